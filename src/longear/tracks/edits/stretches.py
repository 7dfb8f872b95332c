"""Finding the stretches of frames that a running score favours."""

from collections.abc import Iterable, Iterator

import numpy as np

from longear.models.arrays import Array
from longear.models.voice.tempo import EDIT_CLASSES
from longear.span import Span
from longear.tracks.frames import Frames
from longear.tracks.records import Event
from longear.tracks.speakers.frames import FRAME_RATE, during


def favoured(scores: Array, cost: float) -> Iterator[slice]:
    """The stretches whose scores sum to most, when each stretch must pay `cost`.

    scores  - - + + + - + + - - - - + - -
    found       [---------]                  a dip or a peak worth less than `cost` is ignored
    """
    totals = np.concatenate([[0], np.cumsum(scores, dtype=float)]).tolist()
    low = high = 0
    for at, total in enumerate(totals):
        rise = totals[high] - totals[low]
        if total > totals[high]:
            high = at
        elif total <= totals[low] or totals[high] - total > cost:
            if rise > cost:
                yield slice(low, high)
            low = high = at
    if totals[high] - totals[low] > cost:
        yield slice(low, high)


def chances(frames: Frames, name: str) -> Array:
    """The tempo network's probability of one class, which is never quite 0 or 1."""
    return (frames["edit_chances"][:, EDIT_CLASSES.index(name)] + np.float32(0.5)) / 256


def covered(spans: Iterable[Span], count: int) -> Array:
    """Which of `count` frames lie in any of the spans."""
    inside = np.zeros(count, bool)
    for span in spans:
        inside[during(span)] = True
    return inside


def seconds(stretch: slice) -> float:
    return float(stretch.stop - stretch.start) / FRAME_RATE


def flanks(stretch: slice, reach: float) -> tuple[slice, slice]:
    """The frames within `reach` seconds before it, and after it."""
    count = round(reach * FRAME_RATE)
    before = slice(max(0, stretch.start - count), stretch.start)
    return before, slice(stretch.stop, stretch.stop + count)


def span(stretch: slice) -> Span:
    return Span(*(round(int(edge) / FRAME_RATE, 2) for edge in (stretch.start, stretch.stop)))


def event(stretch: slice, label: str, score: float, **traits: float) -> Event:
    when = span(stretch)
    rounded = tuple((name, round(float(value), 1)) for name, value in traits.items())
    return Event(when.start, when.end, label, round(float(score), 3), rounded)
