"""Sound events: where the head hears something, which of its classes that is, and how surely."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from longear.models.arrays import Floats
from longear.tracks.frames import Frames
from longear.tracks.records import Event
from longear.tracks.runs import runs
from longear.tracks.sounds.frames import FRAME_RATE, classes, during, from_bytes, probability

# These are no label at all, or last too long to be events.
NO_EVENTS = {"event", "speech", "music"}
LASTING = {"fire", "rain", "running water", "traffic", "waves", "wind"}
# The head learns these so as not to take them for something else, but cannot name them precisely.
UNREPORTED = {
    *("airplane", "can opening", "ceramic breaking", "door", "door creak", "drawer"),
    *("explosion", "fireworks", "frog", "hand saw", "insects", "mouse click", "other", "pig"),
    *("scream", "throat clearing", "train", "washing machine"),
}

# The rest were chosen on validation mixtures; `scripts/fit/sounds/validate.py` fits the weights.
EDGE = 0.2  # of the probability of any event, and of a class's own peak
GAP = 15  # frames; barks or knocks closer than this are one event
SHORTEST = 2  # frames
LIKELY = 0.2  # A class below this is not worth weighing.
OVERLAPPING = 0.8  # Below this, a second class in the same place is only a second guess.
LONG = 2.0  # seconds; up to here, a longer sound is less likely to be a stray syllable
CUE_WEIGHTS = (-1.35, 1.05, 0.17, 0.42)
LOWEST_SCORE = 0.3


def detect(frames: Frames) -> list[Event]:
    events = []
    for event, cues in candidates(frames):
        score = 1 / (1 + math.exp(-np.dot(cues, CUE_WEIGHTS)))
        if score >= LOWEST_SCORE:
            events.append(replace(event, score=round(score, 3)))
    return events


def candidates(frames: Frames) -> Iterator[tuple[Event, list[float]]]:
    """Each possible event, with the cues that tell whether it is right."""
    names = [name for name in classes() if name not in NO_EVENTS | LASTING]
    columns = [classes().index(name) for name in names]
    anything = probability(frames, "event")
    for stretch in runs(anything > EDGE, GAP):
        heard = from_bytes(frames["sound_logits"][stretch, columns])
        for column, run, chance in _name(heard, anything[stretch] > EDGE):
            start, end = ((stretch.start + frame) / FRAME_RATE for frame in (run.start, run.stop))
            event = Event(start, end, names[column], chance)
            if event.label not in UNREPORTED:
                odds = map(_log_odds, (chance, anything[during(event)].max()))
                yield event, [1, *odds, math.log(min(event.duration, LONG))]


def apart_from(events: Iterable[Event], others: list[Event]) -> list[Event]:
    """The events that no entry of `others` with the same label already tells of."""
    return [e for e in events if not any(o.label == e.label and o.overlap(e) for o in others)]


def _name(heard: Floats, active: NDArray[np.bool_]) -> Iterator[tuple[int, slice, float]]:
    """The class, frames and probability of what one stretch holds, most heard first."""
    taken = np.zeros(len(heard), bool)
    for column in np.argsort(-heard.sum(0)).tolist():
        own = heard[:, column]
        if own.max() < LIKELY:
            continue
        for run in runs((own > EDGE * own.max()) & active, GAP):
            chance = float(np.percentile(own[run], 75))
            needed = OVERLAPPING if taken[run].mean() > 1 / 3 else LIKELY
            if chance >= needed and run.stop - run.start >= SHORTEST:
                taken[run] = True
                yield column, run, chance


def _log_odds(chance: float) -> float:
    return math.log(chance / (1.0001 - chance))
