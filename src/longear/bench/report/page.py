"""A report as one HTML file, which runs no script and loads nothing."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from html import escape
from importlib.resources import files
from itertools import cycle
from string import Template

from longear.bench.report import plots
from longear.bench.report.tables import (
    Cell,
    Chapter,
    Table,
    chapters,
    distinct_names,
    summary,
    warnings,
)
from longear.bench.scores import Scores

MOST_NOTES = 50  # of one run; its scores.json has them all

Colours = Mapping[str, str]
"""By run."""


def page(runs: Sequence[Scores]) -> str:
    report, names = chapters(runs, every_interval=True), distinct_names(runs)
    colours = dict(zip(dict.fromkeys(names), cycle(plots.COLOURS)))
    template = Template(files(__package__).joinpath("page.html").read_text("utf-8"))
    return template.substitute(
        warnings=_each('p class="warning"', map(escape, warnings(runs))),
        legend=_each("li", (_run(name, colours) for name in colours)),
        summary=_table(summary(report), colours, bars=len(report)),
        contents=_each("li", (f'<a href="#{c.task}">{escape(c.short)}</a>' for c in report)),
        chapters="\n".join(_chapter(chapter, colours) for chapter in report),
        runs="\n".join(_about(name, run, colours) for name, run in zip(names, runs, strict=True)),
    )


def _chapter(chapter: Chapter, colours: Colours) -> str:
    overall = [_table(table, colours, bars=1) for table in chapter.tables if not table.facet]
    figures = [
        _figure(table, plots.svg(table.title, partial(plots.breakdown, table, colours)), colours)
        for table in chapter.tables
        if table.facet not in (None, "drift")
    ]
    drift = [_drift(chapter, table, colours) for table in chapter.tables if table.facet == "drift"]
    return (
        f'<section id="{chapter.task}"><h2>{escape(chapter.title)}</h2>'
        f"<p>{escape(chapter.about)}</p>"
        f'{"".join(overall)}<div class="figures">{"".join(figures)}</div>{"".join(drift)}</section>'
    )


def _drift(chapter: Chapter, table: Table, colours: Colours) -> str:
    def panel(name: str) -> str:
        draw = partial(plots.drift, chapter.rows[name], table.lines[name], colours[name])
        plot = plots.svg(f"Signed error against position: {name}", draw)
        return f"<div>{_run(name, colours)}{plot}</div>"

    panels = (panel(name) for name, medians in table.lines.items() if any(medians))
    caption = (
        "Drift: seconds late (+) or early (−) against position. The line joins the thirds' medians."
    )
    return _figure(table, f'<div class="panels">{"".join(panels)}</div>', colours, caption)


def _figure(table: Table, plot: str, colours: Colours, caption: str | None = None) -> str:
    return (
        f"<figure><figcaption>{escape(caption or table.title)}</figcaption>{plot}"
        f"<details><summary>As a table</summary>{_table(table, colours)}</details></figure>"
    )


def _table(table: Table, colours: Colours, bars: int = 0) -> str:
    """The first `bars` columns are also drawn, with the best run of each in bold."""
    columns = list(zip(*table.lines.values(), strict=True))[:bars]
    best = [max((cell.value for cell in column if cell), default=None) for column in columns]
    titles = ["" if table.facet else table.title, *table.columns]
    heading = _each('th scope="col"', map(escape, titles))

    def line(name: str, cells: Sequence[Cell | None]) -> str:
        shown = (_bar(c, best[i]) if c and i < bars else _number(c) for i, c in enumerate(cells))
        label = f'<th scope="row">{_run(name, colours)}</th>'
        return f'<tr style="--run:{colours[name]}">{label}{_each("td", shown)}</tr>'

    lines = (line(name, cells) for name, cells in table.lines.items())
    body = f"<thead><tr>{heading}</tr></thead><tbody>{''.join(lines)}</tbody>"
    return f'<div class="scroll" tabindex="0"><table>{body}</table></div>'


def _number(cell: Cell | None) -> str:
    if not cell:
        return "–"
    return f"{cell} <small>{cell.detail}</small>" if cell.detail else str(cell)


def _bar(cell: Cell, best: float | None) -> str:
    low, high = cell.interval or (cell.value, cell.value)
    whisker = f'<u style="left:{max(low, 0):.1f}%;width:{high - max(low, 0):.1f}%"></u>'
    return (
        f'<div class="lead{" best" if cell.value == best else ""}">{_number(cell)}'
        f'<span class="bar"><i style="width:{max(cell.value, 0):.1f}%"></i>{whisker}</span></div>'
    )


def _about(name: str, run: Scores, colours: Colours) -> str:
    facts = {key: value for key, value in run.about.items() if not isinstance(value, dict)}
    for table in run.about.values():
        facts |= table if isinstance(table, dict) else {}
    terms = "".join(f"<dt>{escape(k)}</dt><dd>{escape(str(v))}</dd>" for k, v in facts.items())
    count = f" <small>{len(run.notes)} notes</small>" if run.notes else ""
    notes = _each("li", map(escape, run.notes[:MOST_NOTES]))
    summary = f"<summary>{_run(name, colours)}{count}</summary>"
    return f"<details>{summary}<dl>{terms}</dl><ul>{notes}</ul></details>"


def _run(name: str, colours: Colours) -> str:
    return f'<span class="name" style="--run:{colours[name]}">{escape(name)}</span>'


def _each(tag: str, contents: Iterable[str]) -> str:
    return "".join(f"<{tag}>{content}</{tag.split()[0]}>" for content in contents)
