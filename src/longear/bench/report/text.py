"""A report as rows of text, and as Markdown."""

import re
from collections.abc import Iterator, Sequence

from longear.bench.report.tables import Cell, Chapter, Table, chapters, warnings
from longear.bench.scores import Scores


def rows_of(table: Table) -> list[list[str]]:
    """The heading, then each run."""
    lines = ([name, *map(_shown, cells)] for name, cells in table.lines.items())
    return [[table.title, *table.columns], *lines]


def markdown(runs: Sequence[Scores]) -> str:
    return "\n\n".join([*map(escaped, warnings(runs)), *_blocks(chapters(runs))]) + "\n"


def markdown_table(table: Table) -> str:
    return markdown_rows(rows_of(table))


def markdown_rows(rows: Sequence[Sequence[str]]) -> str:
    heading, *lines = ([escaped(cell) for cell in row] for row in rows)
    rule = ["---", *["---:"] * (len(heading) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, rule, *lines))


def _blocks(report: Sequence[Chapter]) -> Iterator[str]:
    yield (
        "Figures are percentages, except seconds and rows. Ranges are 95% bootstrap intervals, "
        "and n counts the rows behind a figure."
    )
    for chapter in report:
        yield f"## {chapter.title}"
        yield chapter.about
        yield from map(markdown_table, chapter.tables)


def _shown(cell: Cell | None) -> str:
    return "-" if not cell else f"{cell} ({cell.detail})" if cell.detail else str(cell)


def escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&]", r"\\\g<0>", " ".join(text.split()))
