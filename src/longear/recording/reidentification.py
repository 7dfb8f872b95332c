"""The same audio in other bytes: a file whose tags were edited, or that was saved again.

A recording is known by its bytes, so such a file is a new one. Its spectrum is compared with that
of the recordings that it may have come from, second by second.

    the very same samples      it takes their tracks and corrections, and is not transcribed again
    mostly the same sound      it takes the corrections that lie where the sound is the same
    anything else              nothing; the corrections stay with the earlier audio
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from longear.indexing.pipeline import frames
from longear.jobs import Progress
from longear.recording.options import Options
from longear.store import Entry
from longear.store.corrections import Correction
from longear.store.inheritance import Forerunner, Inheritance

Bands = NDArray[np.uint8]

RATE = 25  # frames of `bands` a second
SAME_LENGTH = 0.5  # seconds; encoders pad the ends
LOW_BANDS = 24  # up to about 2.5 kHz, which every codec and telephone keeps
DELAY = 3  # frames by which an encoder may have moved it all; a correction takes that in its stride
SMOOTHING = 5  # frames
DEPTH = 35.0  # dB under the loud parts; below that, codecs and noise filters do as they like
# In dB of mean difference over a second. Another codec, gain or sample rate stays under this, and
# the same speech a fifth of a second out of place is well over it.
ALIKE = 3.5


def inherit(entry: Entry, options: Mapping[str, Any], progress: Progress) -> None:
    """Take over what is known of the same audio. With no forerunner, this reads no audio."""
    succession = Inheritance(entry)
    fresh = entry.settings("sounds") is None and not entry.corrections()
    here = succession.at_this_path(again=fresh)
    forerunners = here + _elsewhere(succession, entry) if fresh else here
    for old in forerunners:
        chosen = Options.of(options, old.options if fresh else entry.options)
        if (fresh or old.corrections) and _take(succession, entry, old, chosen, fresh, progress):
            break
    if here:
        succession.settle()


def _elsewhere(succession: Inheritance, entry: Entry) -> list[Forerunner]:
    """Tag editors rename files too, and a converted file has another suffix."""
    length = entry.source().estimated_duration
    return [old for old in succession.lasting(length, SAME_LENGTH) if old.corrections or _gone(old)]


def _gone(old: Forerunner) -> bool:
    """A file whose folder is missing too may be on a disk that is not plugged in."""
    return all(Path(path).parent.is_dir() and not os.path.lexists(path) for path in old.paths)


def _take(
    succession: Inheritance,
    entry: Entry,
    old: Forerunner,
    chosen: Options,
    fresh: bool,
    progress: Progress,
) -> bool:
    """Whether `old` is mostly the same audio."""
    if not (blocks := [block["bands"] for block in succession.frames(old)]):
        return False
    if entry.duration is None:
        entry.save_audio(entry.source(chosen.audio_tracks))
    before, now = np.concatenate(blocks), frames(entry, chosen, progress)["bands"]
    identical = np.array_equal(before, now)
    alike, telling = _aligned(before, now)
    if not (identical or alike[telling].sum() > telling.sum() / 2):
        return False
    fitting = [c.id for c in old.corrections if identical or _fits(c, alike)]
    whole = abs(len(before) - len(now)) <= SAME_LENGTH * RATE and bool(alike.all())
    drop = whole and len(fitting) == len(old.corrections) and _gone(old)
    succession.take(old, fitting, identical and fresh, drop)
    return True


def _aligned(before: Bands, now: Bands) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """The comparison at whichever delay makes the two most alike."""
    delays = (
        delay for delay in range(-DELAY, DELAY + 1) if abs(delay) < min(len(before), len(now))
    )
    tries = (_compare(before[max(0, -delay) :], now[max(0, delay) :]) for delay in delays)
    return max(tries, key=lambda compared: compared[0].mean())


def _compare(before: Bands, now: Bands) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For each second that both have: whether they sound alike, and whether either sounds."""
    count = min(len(before), len(now))
    old, new = _loudness(before[:count]), _loudness(now[:count])
    seconds = np.arange(0, len(old), RATE // SMOOTHING)
    sounding = np.add.reduceat((np.maximum(old, new) > 0).sum(1), seconds)
    difference = np.add.reduceat(np.abs(old - new).sum(1), seconds)
    # A few faint cells are no evidence, so they are set against a fair share of the whole.
    return difference < ALIKE * np.maximum(sounding, 2 * LOW_BANDS), sounding > 0


def _loudness(bands: Bands) -> NDArray[np.float32]:
    """Decibels above a floor that follows the recording's own gain."""
    power = np.power(np.float32(10), bands[:, :LOW_BANDS] / np.float32(20))
    level = 10 * np.log10(np.add.reduceat(power, np.arange(0, len(power), SMOOTHING)))
    above: NDArray[np.float32] = (level - np.quantile(level.max(1), 0.9) + DEPTH).clip(0)
    return above


def _fits(correction: Correction, alike: NDArray[np.bool_]) -> bool:
    """A name goes with a whole voice. Anything else needs its own stretch unchanged."""
    own = alike[int(correction.start) : int(correction.end) + 1]
    return correction.kind == "name" or (
        correction.end <= len(alike) + DELAY / RATE and bool(own.all())
    )
