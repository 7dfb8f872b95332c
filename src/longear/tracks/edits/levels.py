"""Stretches whose level was turned up or down.

A voice raised or lowered changes its spectrum too, and leaves the room as it was. A fader changes
nothing but the level, of pauses and words alike. So each frame is matched by the shape of its
spectrum with the same speaker's frames elsewhere, and only then are their levels compared.
"""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from longear.models.arrays import Array
from longear.tracks.edits.gains import Spectra
from longear.tracks.edits.stretches import event, favoured, flanks, seconds
from longear.tracks.frames import Frames
from longear.tracks.records import Event, Tracks
from longear.tracks.speakers.frames import FRAME_RATE

# Of the signs in `_signs`; scripts/fit/edits/levels.py fits them.
WEIGHTS = Path(__file__).with_name("levels.json")
# The probability from which a change is reported. It is under a half since the weights were fitted
# on trials with far more loud and soft phrases than real talk has.
SURE = 0.4
# dB. Readers swell and sink by less than this of their own accord, and leave their pauses as they
# were; a 5 dB edit seldom measures less.
LEAST = 4.0

SUSPECT = 2.0  # dB from which a frame counts towards a change: under half the least edit
EVIDENCE = 4.0  # dB seconds beyond that
LONGEST = 90.0  # seconds; a longer change would outnumber the frames that it is compared with
MARGIN = 10.0  # seconds around a suspect stretch in which its true edges are sought
EDGE = round(2.5 * FRAME_RATE)  # frames each side of an edge over which its step is measured
FEWEST = round(3 * FRAME_RATE)  # frames that a change must rest on


@dataclass(frozen=True)
class Change:
    """A suspect stretch, its gain in dB, and the signs for and against a fader."""

    stretch: slice
    gain: float
    signs: dict[str, float]

    @property
    def label(self) -> str:
        return "louder" if self.gain > 0 else "quieter"

    @property
    def chance(self) -> float:
        weights = _weights()
        odds = weights["bias"] + sum(weights[name] * value for name, value in self.signs.items())
        return 1 / (1 + math.exp(-odds))


def detect(frames: Frames, tracks: Tracks, others: Sequence[Event]) -> Iterator[Event]:
    spectra = Spectra(frames, tracks, others)
    for change in changes(spectra):
        moved = abs(change.gain) >= LEAST and change.signs["pauses"] >= LEAST / 2
        if moved and change.chance >= SURE:
            spectra.undo(change.stretch, change.gain)
            yield event(change.stretch, change.label, change.chance, gain=change.gain)


def changes(spectra: Spectra) -> Iterator[Change]:
    """The plainest first. Each is examined only when asked for, so that it sees any `undo`."""
    gains = spectra.running_gains()
    suspects = [
        (stretch, sign)
        for sign in (1, -1)
        for stretch in favoured(_votes(sign * gains, SUSPECT), EVIDENCE * FRAME_RATE)
        if seconds(stretch) <= LONGEST
    ]
    suspects.sort(key=lambda suspect: -abs(np.nanmedian(gains[suspect[0]])))
    return filter(None, (_examine(spectra, *suspect) for suspect in suspects))


def _examine(spectra: Spectra, suspect: slice, sign: int) -> Change | None:
    before, after = flanks(suspect, MARGIN)
    ranges = sign * spectra.gains(slice(before.start, after.stop), apart_from=suspect)
    known = np.flatnonzero(~np.isnan(ranges[:, 0]))
    ranges, at = ranges[known], known + before.start
    gains, suspected = ranges.mean(1), (at >= suspect.start) & (at < suspect.stop)
    if not suspected.any():
        return None
    inside = _best(_votes(gains, max(SUSPECT, float(np.median(gains[suspected])) / 2)))
    if inside.stop - inside.start < FEWEST:
        return None
    stretch = slice(at[inside.start], at[inside.stop - 1] + 1)
    gain = sign * float(np.median(gains[inside]))
    signs = _signs(ranges, inside, spectra.level[at[inside]], sign * spectra.rise(stretch))
    return Change(stretch, gain, signs | {"cuts": spectra.cuts(stretch)})


def _signs(ranges: Array, inside: slice, level: Array, rise: float) -> dict[str, float]:
    """In dB, but for `length`. Each is capped where more of it says nothing new."""
    gains = ranges.mean(1)
    own = gains[inside]
    sides = (own[:EDGE], gains[: inside.start][-EDGE:]), (own[-EDGE:], gains[inside.stop :][:EDGE])
    steps = [np.median(within) - np.median(out) for within, out in sides if len(out) > EDGE // 4]
    capped = {
        "words": (np.median(own[level >= np.median(level)]), 6),
        "gain": (np.median(own), 10),
        "pauses": (np.median(own[level <= np.percentile(level, 15)]), 6),
        "peaks": (rise, 6),
        "step": (min(steps, default=0), 7),
        "spread": (np.median(np.abs(own - np.median(own))), 5),
        "colour": (np.median(ranges[inside], axis=0).std(), 3),
        "length": (math.log(seconds(inside)), math.log(20)),
    }
    return {name: float(np.clip(value, 0, cap)) for name, (value, cap) in capped.items()}


def _votes(gains: Array, threshold: float) -> Array:
    """Bounded, so that one badly matched frame cannot outvote its neighbours.

    A frame with no gain votes faintly against, which ends a stretch where the speech does.
    """
    return np.nan_to_num(np.clip(gains - threshold, -2 * threshold, 2 * threshold), nan=-0.3)


def _best(votes: Array) -> slice:
    """The one stretch whose votes sum to most."""
    totals = np.concatenate([[0], np.cumsum(votes)])
    last = int((totals - np.minimum.accumulate(totals)).argmax())
    return slice(int(totals[: last + 1].argmin()), last)


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS.read_bytes())
    return weights
