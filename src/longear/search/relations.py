"""Before, after, during and near, over many candidates at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from longear.models.arrays import Floats
from longear.search.plan import Order
from longear.span import Span

NEAR = 45.0  # seconds: "around 12:30" is seldom further out
HALF_CLOSE = {"before": 60.0, "after": 60.0, "during": 1.0, "near": 5.0}  # seconds


@dataclass(frozen=True)
class Bound:
    """A relation whose anchors have been found. Keeping it with any one of them is enough."""

    order: Order
    anchors: Sequence[Span]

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


def edges(spans: Sequence[Span]) -> tuple[Floats, Floats]:
    return np.array([span.start for span in spans]), np.array([span.end for span in spans])
