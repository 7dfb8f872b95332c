"""Pack a stream's speech into windows of 30 s, and keep the map back to the clock.

    recording   speech speech . . . . music . . . . speech  speech speech
    windows     [speech speech | speech] [speech speech]

Long stretches without speech are left out. Each window is filled as far as a good pause allows,
since a recogniser does better with context.
"""

from bisect import bisect
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from longear.audio import RATE
from longear.tracks.runs import runs

FRAME_RATE = 50  # frames a second
FRAMES = 30 * FRAME_RATE  # in a full window; no recogniser is given more at once
STEP = RATE // FRAME_RATE  # samples in a frame

_MAYBE_SPEECH = 0.2  # Low, because a missed word is worse than a wasted second.
CLEAR_SPEECH = 0.7
CERTAIN_SPEECH = 0.95  # A real "Okay." reaches this, and music that passes for speech rarely does.
_MARGIN = 12  # frames kept on each side of speech, for soft onsets and to leave a pause a pause
_EARLIEST_CUT = 21 * FRAME_RATE  # Most talk has a clear pause in any 9 s.
_PAUSE = 21  # frames over which a cut's quiet is judged: longer than a stop consonant
_DB_PER_SECOND = 1.2  # how much quieter a pause must be for each second of window that it wastes
_SPEECH_DB = 25  # what certain speech adds to a frame's level when looking for a pause
_QUIET_SHARE = 0.25  # of the way from a window's floor to the peaks of its speech, in dB
_AUDIBLE = 0.04  # RMS of a phrase's loud frames, -28 dBFS: the soft end of ordinary recordings
_MOST_GAIN = 100.0
_SHORTEST_WORD = 6  # frames
_FLOOR_DB = -90  # Digital silence would otherwise stretch every range of levels.


@dataclass(frozen=True)
class Window:
    """Audio as a row of 20 ms frames, which need not be neighbours in the recording."""

    samples: NDArray[np.float32]
    """(frames, STEP)"""
    clock: NDArray[np.int64]
    """Each frame's number in the recording."""
    speech: NDArray[np.float32]
    """The chance that somebody speaks in each frame."""

    def __len__(self) -> int:
        return len(self.clock)

    def __getitem__(self, frames: slice | NDArray[np.bool_]) -> "Window":
        return Window(self.samples[frames], self.clock[frames], self.speech[frames])

    def __add__(self, other: "Window") -> "Window":
        return Window(
            np.concatenate((self.samples, other.samples)),
            np.concatenate((self.clock, other.clock)),
            np.concatenate((self.speech, other.speech)),
        )

    def levels(self) -> NDArray[np.float32]:
        """dB in each frame, after a first difference that takes out hum and rumble."""
        power = np.square(np.diff(self.samples)).mean(1)
        levels: NDArray[np.float32] = 10 * np.log10(power + 10 ** (_FLOOR_DB / 10))
        return levels

    def quiet(self) -> NDArray[np.bool_]:
        """The frames in which nothing is said, judged against the voice that is nearest."""
        levels = self.levels()
        floor = np.percentile(levels, 8)
        nearby = sliding_window_view(np.pad(levels, FRAME_RATE, "edge"), 2 * FRAME_RATE + 1).max(1)
        quiet: NDArray[np.bool_] = levels < floor + _QUIET_SHARE * (nearby - floor)
        return quiet | (self.speech < _MAYBE_SPEECH)

    def spoken(self) -> NDArray[np.bool_]:
        """The frames in which something is clearly said."""
        return (self.speech > CLEAR_SPEECH) & ~self.quiet()

    def has_speech(self) -> bool:
        return bool(len(self) and self.spoken().sum() >= _SHORTEST_WORD)

    def near(self, frames: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Those frames, and a margin around them."""
        return _smooth(frames.astype(np.float32), 2 * _MARGIN + 1) > 0

    def gaps(self, covered: Iterable[slice], least: int) -> list[slice]:
        """The stretches between those `covered` that have `least` frames of clear speech."""
        spoken = self.spoken()
        edges = [0, *(edge for part in covered for edge in (part.start, part.stop)), len(self)]
        gaps = (slice(*gap) for gap in list(pairwise(edges))[::2])
        return [gap for gap in gaps if spoken[gap].sum() >= least]

    def surely_speech(self) -> bool:
        """Whether two seconds or more can be nothing else."""
        return bool((self.spoken() & (self.speech > CERTAIN_SPEECH)).sum() >= 2 * FRAME_RATE)

    def audio(self) -> NDArray[np.float32]:
        """The samples, with faint phrases brought up, since recognisers hear those much worse."""
        gains = np.ones((len(self), 1), np.float32)
        for phrase in self.phrases(FRAME_RATE // 2, _PAUSE // 2):
            level = np.percentile(np.sqrt(np.square(self.samples[phrase]).mean(1)), 90)
            gains[phrase] = np.clip(_AUDIBLE / (level + 1e-9), 1, _MOST_GAIN)
        return (self.samples * gains).ravel()

    def best_pause(self, first: int, last: int, db_per_second: float = 0.0) -> int:
        """The frame between `first` and `last` at which a cut does least harm."""
        busy = _smooth(self.levels() + _SPEECH_DB * self.speech, _PAUSE)
        busy -= db_per_second * np.arange(len(self)) / FRAME_RATE
        return first + int(busy[first:last].argmin())

    def phrases(self, shortest: int, pause: int) -> list[slice]:
        """Parts with `shortest` frames of speech or more, divided in the longest pauses first."""
        quiet = self.quiet()
        spoken = np.concatenate(([0], np.cumsum(~quiet)))
        cuts = [0, len(self)]
        for run in sorted(runs(quiet), key=lambda run: run.start - run.stop):
            cut = (run.start + run.stop) // 2
            at = bisect(cuts, cut)
            shorter = min(spoken[cut] - spoken[cuts[at - 1]], spoken[cuts[at]] - spoken[cut])
            if run.stop - run.start >= pause and shorter >= shortest:
                cuts.insert(at, cut)
        return [slice(start, end) for start, end in pairwise(cuts)]


def framed(first_frame: int, samples: NDArray[np.float32], speech: NDArray[np.float32]) -> Window:
    """A stretch of the recording, with its chances of speech at any even rate."""
    frames = np.pad(samples, (0, -len(samples) % STEP)).reshape(-1, STEP)
    steps = np.arange(len(frames))
    places = (steps + 0.5) * len(speech) / len(frames) - 0.5
    chances = np.interp(places, np.arange(len(speech)), speech).astype(np.float32)
    return Window(frames, first_frame + steps, chances)


def pack(stream: Iterable[Window]) -> Iterator[Window]:
    """Windows, from stretches of speech in their order."""
    held: Window | None = None
    for stretch in stream:
        held = stretch if held is None else held + stretch
        while len(held) > FRAMES + _PAUSE:
            cut = held[: FRAMES + _PAUSE].best_pause(_EARLIEST_CUT, FRAMES, _DB_PER_SECOND)
            yield deepcopy(held[:cut])  # A view would keep all that is held, while it waits.
            held = held[cut:]
    if held is not None and len(held) > FRAMES:
        cut = held.best_pause(_EARLIEST_CUT, FRAMES - FRAME_RATE)
        yield held[:cut]
        held = held[cut:]
    if held:
        yield held


def speech_only(stream: Iterable[Window]) -> Iterator[Window]:
    """Frames within a margin of speech. A stretch's last frames wait to see what follows."""
    tail: Window | None = None
    done = 0
    for stretch in stream:
        joined = stretch if tail is None else tail + stretch
        ready = max(done, len(joined) - _MARGIN)
        yield joined[done:ready][_near_speech(joined)[done:ready]]
        kept = max(0, ready - _MARGIN)
        tail, done = joined[kept:], ready - kept
    if tail is not None:
        yield tail[done:][_near_speech(tail)[done:]]


def _near_speech(window: Window) -> NDArray[np.bool_]:
    return window.near(window.speech >= _MAYBE_SPEECH)


def _smooth(values: NDArray[np.float32], width: int) -> NDArray[np.float32]:
    padded = np.pad(values, width // 2, mode="edge")
    return np.convolve(padded, np.full(width, 1 / width, np.float32), "valid")
