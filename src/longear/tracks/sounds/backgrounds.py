"""Music and ambience: what goes on for a while, and so is judged over all of that while."""

from collections.abc import Iterator, Mapping

import numpy as np

from longear.models.arrays import Floats
from longear.tracks.frames import Frames
from longear.tracks.labels import label
from longear.tracks.paths import best_path
from longear.tracks.records import Event
from longear.tracks.runs import runs
from longear.tracks.sounds.events import GAP, UNREPORTED, apart_from
from longear.tracks.sounds.frames import FRAME_RATE, classes, from_bytes, probability

RATE = 2  # decisions a second
DOUBT = 0.03  # No moment is surer than this allows, since neighbouring frames err together.
# Where music is masked, the head falls back towards how often it met music: 1 time in 4.
MUSIC_EVEN = 0.3
AMBIENCE_EVEN = 0.4  # It meets loud rooms more often than weather, and is slow to name the weather.
STING = 0.7  # the probability given to brief music that was heard as an event
STING_SHARE = 0.6  # of the evidence for its best name; the head never met music as an event
SAME_SPAN = 0.7  # IoU
# What a change costs, in log-odds summed over decisions. A sure decision is worth 3.5.
MUSIC_COST = 8.0  # A sting of three seconds is found.
AMBIENCE_COST = 20.0
RELABEL_COST = 60.0  # Rain is briefly like a stream far more often than it turns into one.


def music(frames: Frames) -> list[Event]:
    heard = probability(frames, "music")
    for sting in _stings(frames):
        heard[sting] = heard[sting].clip(STING)
    return spells("music", _slowly(heard), MUSIC_COST, MUSIC_EVEN)


def other_than(music: list[Event], sounds: list[Event]) -> list[Event]:
    """The sounds that are not just a brief piece of that music under another name."""
    return [sound for sound in sounds if all(sound.iou(piece) < SAME_SPAN for piece in music)]


def ambience(frames: Frames) -> list[Event]:
    return ambiences({name: _slowly(probability(frames, name)) for name in kinds()}, AMBIENCE_EVEN)


def kinds() -> list[str]:
    """The ambiences that the built-in model reports."""
    return [
        name for name in classes() if label(name).track == "ambience" and name not in UNREPORTED
    ]


def spells(name: str, heard: Floats, cost: float, even: float = 0.5) -> list[Event]:
    """Where `name` goes on, from its probability at each decision."""
    return [_event(name, run, heard) for run in _lasting(heard, cost, even)]


def ambiences(heard: Mapping[str, Floats], even: float) -> list[Event]:
    """Whether there is an ambience is decided before which, since kinds share the evidence."""
    names, table = list(heard), np.stack(list(heard.values()), axis=1)
    events = [
        _event(names[column], part, table[:, column])
        for run in _lasting(table.sum(1).clip(max=1), AMBIENCE_COST, even)
        for column, part in _leaders(table, run)
    ]
    beside = [event for name in names for event in spells(name, heard[name], 2 * AMBIENCE_COST)]
    return events + apart_from(beside, events)


def _stings(frames: Frames) -> Iterator[slice]:
    """Brief music strikes the head as a sound event, for which music is still a good name."""
    names = [name for name in classes() if name not in ("event", "speech")]
    columns = [classes().index(name) for name in names]
    either = probability(frames, "event") + probability(frames, "music")
    for run in runs((either > 0.5) & (probability(frames, "speech") < 0.5), GAP):
        evidence = from_bytes(frames["sound_logits"][run, columns]).sum(0)
        if evidence[names.index("music")] >= STING_SHARE * evidence.max():
            yield run


def _leaders(table: Floats, run: slice) -> Iterator[tuple[int, slice]]:
    path = best_path(np.log(table[run] + DOUBT), RELABEL_COST)
    for column in np.unique(path):
        for part in runs(path == column):
            yield int(column), slice(run.start + part.start, run.start + part.stop)


def _lasting(heard: Floats, cost: float, even: float) -> list[slice]:
    """The runs in which something goes on. A probability of `even` tells neither way."""
    if not (heard > even).any():
        return []
    odds = np.stack([(1 - heard) * even, heard * (1 - even)], axis=1)
    return runs(best_path(np.log(odds / odds.sum(1, keepdims=True) + DOUBT), cost) == 1)


def _slowly(heard: Floats) -> Floats:
    """From a value a frame to a value a decision."""
    width = FRAME_RATE // RATE
    means: Floats = heard[: len(heard) // width * width].reshape(-1, width).mean(1)
    return means


def _event(name: str, run: slice, heard: Floats) -> Event:
    return Event(run.start / RATE, run.stop / RATE, name, round(float(heard[run].mean()), 3))
