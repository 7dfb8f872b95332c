"""Before, after, during and near, over many candidates at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from longear.models.arrays import Floats
from longear.search.plan import Order, Relation
from longear.search.results import FOUND, GUESS, Result, best_first
from longear.span import Span

NEAR = 45.0  # seconds: "around 12:30" is seldom further out
HALF_CLOSE = {"before": 60.0, "after": 60.0, "during": 1.0, "near": 5.0}  # seconds
LASTING = 20.0  # seconds; an event this long is a background, and more of it is a better match


@dataclass(frozen=True)
class Bound:
    """A relation whose anchors have been found. Keeping it with any one of them is enough."""

    order: Order
    anchors: Sequence[Span]

    @classmethod
    def of(cls, relation: Relation, anchors: Sequence[Span]) -> "Bound":
        if relation.edge:
            times = (getattr(anchor, relation.edge) for anchor in anchors)
            anchors = [Span(time, time) for time in times]
        return cls(relation.order, anchors)

    def gaps(self, starts: Floats, ends: Floats) -> Floats:
        """Seconds from each candidate to its nearest anchor; infinite if the relation fails."""
        gaps = np.full(len(starts), np.inf)
        middles = (starts + ends) / 2
        for anchor in self.anchors:
            gap = np.maximum(anchor.start - ends, starts - anchor.end)
            holds = {
                "before": middles < anchor.start,
                "after": middles > anchor.end,
                "during": -gap >= np.minimum(ends - starts, anchor.duration) / 2,
                "near": gap <= NEAR,
            }[self.order]
            gaps = np.minimum(gaps, np.where(holds, gap.clip(0), np.inf))
        return gaps


def closeness(bounds: Sequence[Bound], starts: Floats, ends: Floats) -> Floats:
    """From 1, for a candidate right at its anchors, to 0 for one that breaks a relation."""
    close = np.ones(len(starts))
    for bound in bounds:
        close /= 1 + bound.gaps(starts, ends) / HALF_CLOSE[bound.order]
    return close


def chosen(found: Sequence[Result], bounds: Sequence[Bound], place: int | None) -> list[Result]:
    """Of one recording's occurrences that keep the relations, the one at `place`, or all ranked."""
    close = closeness(bounds, *edges([result.match for result in found]))
    kept = [(result, near) for result, near in zip(found, close.tolist(), strict=True) if near]
    if not kept:
        return []
    if place is not None:
        timed = sorted((_within(result, bounds) for result, _ in kept), key=lambda r: r.match.start)
        index = place - (place > 0)
        if place and -len(timed) <= index < len(timed):
            return [timed[index]]
        return [timed[-1 if index > 0 else 0].scored(GUESS)]
    worths = [near * r.match.score * max(1.0, r.match.duration / LASTING) for r, near in kept]
    most = max(worths) or 1
    top = kept[worths.index(max(worths))][0].match.score
    # The scores fall in order of worth, and stay on their side of `FOUND`.
    return best_first(
        _within(result, bounds).scored(min(top, FOUND + (top - FOUND) * worth / most))
        for worth, (result, _) in sorted(zip(worths, kept, strict=True), key=lambda pair: -pair[0])
    )


def _within(result: Result, bounds: Sequence[Bound]) -> Result:
    """A background "during" something else is only the part of it that is."""
    match = result.match
    for bound in bounds:
        if bound.order == "during" and match.duration > LASTING:
            anchor = max(bound.anchors, key=match.overlap)
            match = match.clip(anchor) if anchor.duration > LASTING / 2 else match
    return result._replace(match=match)


def edges(spans: Sequence[Span]) -> tuple[Floats, Floats]:
    return np.array([span.start for span in spans]), np.array([span.end for span in spans])
