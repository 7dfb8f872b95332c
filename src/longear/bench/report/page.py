"""A report as one HTML file, which runs no script and loads nothing."""

from collections.abc import Sequence
from functools import partial
from importlib.resources import files
from itertools import cycle

from jinja2 import StrictUndefined, Template

from longear.bench.report import plots, tables
from longear.bench.report.tables import Chapter, Table
from longear.bench.scores import Scores


def page(runs: Sequence[Scores]) -> str:
    report, names = tables.chapters(runs, every_interval=True), tables.distinct_names(runs)
    colours = dict(zip(dict.fromkeys(names), cycle(plots.COLOURS)))

    def breakdown(table: Table) -> str:
        return plots.svg(table.title, partial(plots.breakdown, table, colours))

    def drift(chapter: Chapter, table: Table, name: str) -> str:
        draw = partial(plots.drift, chapter.rows[name], table.lines[name], colours[name])
        return plots.svg(f"Signed error against position: {name}", draw)

    source = files(__package__).joinpath("page.html").read_text("utf-8")
    template: Template = Template(source, autoescape=True, undefined=StrictUndefined)
    return template.render(
        report=report,
        runs=zip(names, runs, strict=True),
        colours=colours,
        summary=tables.summary(report),
        warnings=tables.warnings(runs),
        breakdown=breakdown,
        drift=drift,
    )
