"""Plots as SVG, drawn by Matplotlib. Their text stays text, so a page's fonts and colours apply."""

import io
import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from html import escape
from textwrap import fill, shorten
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from longear.bench.report.tables import Cell, Table
from longear.bench.scores import Row
from longear.bench.scoring import POSITIONS

# After Okabe and Ito's palette, which stays distinct with colour blindness.
COLOURS = ("#1478c0", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a8f99", "#7e57c2")
GREY = "#7b8594"  # legible on white and on black
PANEL = (4.2, 2.8)  # inches
ORDERED = ("duration", "position", "tier")  # These get lines, and other facets get bars.
MOST_DOTS = 600
MOST_UPRIGHT = 48  # characters of tick labels that fit side by side

Draw = Callable[[Axes], object]

_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "longear",  # so that the same figures give the same file
    "text.parse_math": False,
    "font.family": "sans-serif",
    "font.size": 9,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.alpha": 0.25,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    **dict.fromkeys(("text.color", "xtick.color", "ytick.color", "axes.edgecolor"), GREY),
}


def svg(title: str, *panels: Draw) -> str:
    """An `<svg>` element with the panels side by side."""
    # Matplotlib's own font lacks Chinese, but it only measures the text: the viewer draws it.
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
        figure = Figure((PANEL[0] * len(panels), PANEL[1]), layout="constrained")
        for number, draw in enumerate(panels, 1):
            draw(figure.add_subplot(1, len(panels), number))
        text, unsigned = io.StringIO(), dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(text, format="svg", transparent=True, metadata=unsigned)
    return f'<svg role="img" aria-label="{escape(title)}"' + text.getvalue().partition("<svg")[2]


def breakdown(table: Table, colours: Mapping[str, str], axes: Axes) -> None:
    """The paper's figure 5: each run's figure for each value of a facet, with its interval."""
    step = (0.3 if table.facet in ORDERED else 0.8) / len(table.lines)
    for place, (name, cells) in enumerate(table.lines.items()):
        xs = np.arange(len(cells)) + step * (place - (len(table.lines) - 1) / 2)
        if table.facet in ORDERED:
            axes.plot(xs, _values(cells), "o-", color=colours[name], markersize=4, linewidth=1.2)
        else:
            axes.bar(xs, _values(cells), step * 0.9, color=colours[name], label=name)
        bounds = np.array([(cell and cell.interval) or (math.nan, math.nan) for cell in cells])
        axes.vlines(xs, bounds[:, 0], bounds[:, 1], color=GREY, linewidth=1)
    labels = [fill(shorten(column, 24, placeholder="…"), 12) for column in table.columns]
    counts = (
        max(c.rows or 0 if c else 0 for c in cs) for cs in zip(*table.lines.values(), strict=True)
    )
    labels = [f"{label}\nn={n}" if n else label for label, n in zip(labels, counts, strict=True)]
    widest = max(len(line) for label in labels for line in label.splitlines())
    axes.set_xticks(range(len(labels)), labels, rotation=90 * (widest * len(labels) > MOST_UPRIGHT))
    axes.set_ylim(0, 100)


def drift(rows: Sequence[Row], medians: Sequence[Cell | None], colour: str, axes: Axes) -> None:
    """Signed error against position, with the median of each third, as the table gives it."""
    errors = np.array([error for row in rows for error in row.errors])
    shown = errors[:: math.ceil(len(errors) / MOST_DOTS)]
    middles = (np.arange(len(POSITIONS)) + 0.5) / len(POSITIONS)
    axes.plot(shown[:, 0].clip(0, 1), shown[:, 1], ".", color=colour, alpha=0.4)
    axes.plot(middles, _values(medians), "s-", color=GREY, gid="medians")
    reach = max(1000, 1.2 * np.abs(errors[:, 1]).max())
    axes.set_yscale("symlog", linthresh=10)
    axes.set(xlim=(0, 1), ylim=(-reach, reach), xticks=middles, xticklabels=POSITIONS)
    axes.yaxis.set_major_formatter(lambda seconds, _: f"{seconds:+g}" if seconds else "0")


def _values(cells: Sequence[Cell | None]) -> list[float]:
    return [cell.value if cell else math.nan for cell in cells]
