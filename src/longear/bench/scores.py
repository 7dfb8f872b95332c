"""Scored rows, and the figures and intervals that are drawn from them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from longear.errors import InputError
from longear.jobs import record_io

FILE = "scores.json"
RESAMPLES = 1000
COVERAGE = 0.95

Tally = tuple[float, float]
"""A part and a whole. Every figure is a sum of parts over a sum of wholes, pooled F1 included."""


@dataclass(slots=True)
class Row:
    """One query, recording or chain: the unit that the bootstrap draws."""

    task: str
    id: str
    facets: dict[str, str]
    tallies: dict[str, Tally]
    errors: list[tuple[float, float]] = field(default_factory=list)
    """For each target, where it lies in the recording (0 to 1) and the signed error in seconds."""


@dataclass
class Scores:
    name: str
    rows: list[Row]
    notes: list[str]
    about: dict[str, Any] = field(default_factory=dict)
    """Settings and versions."""

    def save(self, folder: Path) -> None:
        rows = [[row.task, row.id, row.facets, row.tallies, row.errors] for row in self.rows]
        record_io.write_text(folder / FILE, record_io.line_of(vars(self) | {"rows": rows}))

    @staticmethod
    def load(folder: Path) -> "Scores":
        def build(saved: record_io.Record, where: str) -> Scores:
            rows = [Row(*row) for row in saved["rows"]]
            return Scores(saved["name"], rows, saved["notes"], saved["about"])

        for scores in record_io.read(folder / FILE, build, []) if (folder / FILE).is_file() else ():
            return scores
        raise InputError(
            f"{folder} holds no readable {FILE}; give a folder made by `bench run` or by "
            "`bench score --out`"
        )


def pooled(rows: Iterable[Row]) -> list[Row]:
    """One row for each id, with its sampled runs added up, which averages them."""
    kept: dict[tuple[str, str], Row] = {}
    for row in rows:
        first = kept.setdefault((row.task, row.id), row)
        if first is not row:
            first.errors += row.errors
            for measure, (part, whole) in row.tallies.items():
                so_far = first.tallies.get(measure, (0.0, 0.0))
                first.tallies[measure] = (so_far[0] + part, so_far[1] + whole)
    return list(kept.values())


def figure(rows: Iterable[Row], measure: str) -> float | None:
    tallies = [row.tallies[measure] for row in rows if measure in row.tallies]
    whole = sum(tally[1] for tally in tallies)
    return sum(tally[0] for tally in tallies) / whole if whole else None


def interval(
    rows: Sequence[Row], measure: str, less: Sequence[Row] = ()
) -> tuple[float, float] | None:
    """A percentile bootstrap over rows, seeded so that a report is the same each time.

    With `less`, the same rows from another run, it is the paired interval of the difference.
    """
    runs = [rows, less] if less else [rows]
    tallies = np.array([[row.tallies.get(measure, (0, 0)) for row in run] for run in runs], float)
    tallies = tallies[:, tallies[..., 1].all(axis=0)]
    if (count := tallies.shape[1]) < 2:
        return None
    generator = np.random.default_rng(0)
    draws = (generator.integers(count, size=count) for _ in range(RESAMPLES))
    sums = np.array([np.bincount(drawn, minlength=count) @ tallies for drawn in draws])
    figures = sums[..., 0] / sums[..., 1]
    spread = figures[:, 0] - figures[:, 1] if less else figures[:, 0]
    low, high = np.quantile(spread, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2])
    return float(low), float(high)
