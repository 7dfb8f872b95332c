"""The figures of a report, laid out once for every form that it takes."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from itertools import chain, count
from statistics import median
from typing import Any

from longear.bench.scores import Row, Scores, figure, interval
from longear.bench.scoring import DURATIONS, POSITIONS, position
from longear.bench.sets import lat

FACETS = (
    "duration",
    "scenario",
    "position",
    "language",
    "kind",
    "level",
    "dimension",
    "tier",
    "edit",
)
# Values that have an order of their own; any others are sorted.
ORDER = (*DURATIONS, *POSITIONS, "S", "M", "L", "perception", "understanding", "reasoning")
SECONDS = "seconds"
DIFFERENCE = "vs first"
DRIFT = "Median signed error in seconds, by position"


@dataclass(frozen=True)
class Cell:
    value: float
    interval: tuple[float, float] | None = None
    style: str = "z.1f"
    rows: int | None = None
    """In a breakdown, how many rows the figure rests on."""

    def __str__(self) -> str:
        return format(self.value, self.style)

    @property
    def detail(self) -> str:
        """The interval and the count of rows, where it has them."""
        between = " to " if "+" in self.style else "–"
        bounds = between.join(format(bound, self.style) for bound in self.interval or ())
        return ", ".join(filter(None, (bounds, f"n={self.rows}" if self.rows else "")))


@dataclass(frozen=True)
class Table:
    """One line for each run."""

    title: str
    columns: list[str]
    lines: dict[str, list[Cell | None]]
    facet: str | None = None
    """What the columns are values of. Without one, they are measures."""


@dataclass(frozen=True)
class Chapter:
    task: str
    title: str
    short: str
    about: str
    rows: dict[str, list[Row]]
    """By run."""
    tables: list[Table]


def chapters(runs: Sequence[Scores], every_interval: bool = False) -> list[Chapter]:
    """The first figure of a line has an interval; with `every_interval`, so do the breakdowns."""
    wording = tomllib.loads(files(__package__).joinpath("wording.toml").read_text("utf-8"))
    names, found = distinct_names(runs), []
    for task, entry in wording["tasks"].items():
        rows = {
            n: [r for r in run.rows if r.task == task] for n, run in zip(names, runs, strict=True)
        }
        if rows := {name: own for name, own in rows.items() if own}:
            tables = list(_tables(task, entry["measures"], rows, every_interval))
            same = len({frozenset(row.id for row in own) for own in rows.values()}) == 1
            about = entry["about"] + ("" if same else " These runs did not score the same rows.")
            found.append(Chapter(task, entry["title"], entry["short"], about, rows, tables))
    return found


def warnings(runs: Sequence[Scores]) -> list[str]:
    """What a reader must know before any figure."""
    return [f"Warning: {run.about['warning']}." for run in runs if "warning" in run.about]


def distinct_names(runs: Sequence[Scores]) -> list[str]:
    """One system's scores on different tasks share a line; other namesakes are numbered."""
    names: list[str] = []
    tasks = [{row.task for row in run.rows} for run in runs]
    for run, own in zip(runs, tasks, strict=True):
        taken = {name for name, theirs in zip(names, tasks, strict=False) if own & theirs}
        numbered = (f"{run.name} ({number})" for number in count(2))
        names.append(next(name for name in chain([run.name], numbered) if name not in taken))
    return names


def summary(report: Sequence[Chapter]) -> Table:
    """Each task's first figure."""
    firsts = {chapter.short: chapter.tables[0] for chapter in report}
    names = dict.fromkeys(name for table in firsts.values() for name in table.lines)
    lines = {n: [t.lines[n][0] if n in t.lines else None for t in firsts.values()] for n in names}
    return Table("Run", [f"{short}: {t.columns[0]}" for short, t in firsts.items()], lines)


def as_json(report: Sequence[Chapter]) -> dict[str, Any]:
    """By task, table, run and column."""

    def line(table: Table, cells: Sequence[Cell | None]) -> dict[str, Any]:
        filled = ((column, cell) for column, cell in zip(table.columns, cells, strict=True) if cell)
        return {
            column: {"value": cell.value, "interval": cell.interval}
            | ({"rows": cell.rows} if cell.rows else {})
            for column, cell in filled
        }

    return {
        chapter.task: {
            table.title: {name: line(table, cells) for name, cells in table.lines.items()}
            for table in chapter.tables
        }
        for chapter in report
    }


def _tables(
    task: str, listed: Sequence[str], rows: dict[str, list[Row]], every_interval: bool
) -> Iterator[Table]:
    everyone = [row for own in rows.values() for row in own]
    present = {measure for row in everyone for measure in row.tallies}
    measures = [measure for measure in listed if measure in present]
    yield _overall("All", measures, rows)
    for facet in FACETS:
        values = sorted({row.facets[facet] for row in everyone if facet in row.facets}, key=_rank)
        groups = {
            value: {
                n: [row for row in own if row.facets.get(facet) == value] for n, own in rows.items()
            }
            for value in values
        }
        if len(groups) < 2:
            continue
        if facet == "language" and task in lat.TASKS:  # The paper's table has each in full.
            yield from (_overall(value, measures, group) for value, group in groups.items())
        lines = {
            n: [_counted(g[n], measures[0], every_interval) for g in groups.values()] for n in rows
        }
        yield Table(f"{measures[0]} by {facet}", values, lines, facet)
    if any(row.errors for row in everyone):
        yield Table(DRIFT, list(POSITIONS), {n: _drift(own) for n, own in rows.items()}, "drift")


def _overall(title: str, measures: Sequence[str], rows: dict[str, list[Row]]) -> Table:
    lead, *others = measures
    first, compared = next(iter(rows.values())), len(rows) > 1

    def line(own: list[Row]) -> list[Cell | None]:
        difference = [_difference(own, first, lead)] if compared else []
        rest = (_cell(own, measure, False) for measure in others)
        return [_cell(own, lead, True), *difference, *rest, Cell(len(own), style=".0f")]

    columns = [lead, *([DIFFERENCE] if compared else []), *others, "rows"]
    return Table(title, columns, {name: line(own) for name, own in rows.items()})


def _cell(rows: Sequence[Row], measure: str, with_interval: bool) -> Cell | None:
    if (value := figure(rows, measure)) is None:
        return None
    if measure == SECONDS:
        return Cell(value, style=".2f")
    return _percent(value, interval(rows, measure) if with_interval else None)


def _counted(rows: Sequence[Row], measure: str, with_interval: bool) -> Cell | None:
    cell = _cell(rows, measure, with_interval)
    return cell and replace(cell, rows=sum(measure in row.tallies for row in rows))


def _difference(own: Sequence[Row], first: Sequence[Row], measure: str) -> Cell | None:
    """Over the rows that both scored. Pairing them shows a gap that two intervals would hide."""
    by_id = {row.id: row for row in first}
    mine = [row for row in own if row.id in by_id]
    theirs = [by_id[row.id] for row in mine]
    value, other = figure(mine, measure), figure(theirs, measure)
    if own is first or value is None or other is None:
        return None
    return replace(_percent(value - other, interval(mine, measure, theirs)), style="+z.1f")


def _percent(value: float, bounds: tuple[float, float] | None) -> Cell:
    return Cell(100 * value, bounds and (100 * bounds[0], 100 * bounds[1]))


def _drift(rows: Sequence[Row]) -> list[Cell | None]:
    """Medians, since an answer in the wrong place altogether says nothing of drift."""
    errors: dict[str, list[float]] = {name: [] for name in POSITIONS}
    for share, seconds in (error for row in rows for error in row.errors):
        errors[position(share)].append(seconds)
    return [
        Cell(median(values), rows=len(values)) if values else None for values in errors.values()
    ]


def _rank(value: str) -> tuple[int, str]:
    return (ORDER.index(value) if value in ORDER else len(ORDER)), value
