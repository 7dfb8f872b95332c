"""The paper's figure 3, as an SVG file: recordings by length and by scenario, for each language."""

from collections.abc import Mapping
from functools import partial
from itertools import cycle

from matplotlib.axes import Axes

from longear.bench.report import plots
from longear.bench.report.tables import Cell, Table
from longear.data.stats.counts import Stats


def figure(stats: Stats) -> str:
    return plots.svg(
        "Recordings by length and by scenario",
        partial(_bars, "Recordings by length in minutes, %", stats.durations),
        partial(_bars, "Recordings by scenario, %", stats.scenarios),
    )


def _bars(title: str, counts: Mapping[str, Mapping[str, int]], axes: Axes) -> None:
    """Each language's bars add up to a hundred."""
    lines: dict[str, list[Cell | None]] = {
        f"{language}: {sum(own.values()):,}": [
            Cell(100 * n / sum(own.values())) for n in own.values()
        ]
        for language, own in counts.items()
    }
    columns = [name.removesuffix(" min") for name in next(iter(counts.values()))]
    plots.breakdown(Table(title, columns, lines), dict(zip(lines, cycle(plots.COLOURS))), axes)
    axes.set_title(title, loc="left")
    axes.legend(frameon=False)
