"""A recording's loudness over time, as heights to draw: one byte for each 25th of a second."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from longear.audio import BLOCK_SECONDS, RATE, Samples
from longear.indexing.pipeline import frame_settings
from longear.recording.recording import Recording

LEVEL_RATE = 25  # a second, as in the frames that indexing keeps
# The loudest thousandth is let clip, or one bang would flatten hours of speech.
_FULL = 0.999
# Height goes as this power of energy: between amplitude, which hides a quiet voice, and
# decibels, in which everything looks alike.
_CURVE = 0.33
_QUIET = 1e-6  # energy; what never passes this is drawn as the near silence that it is
_BAND_POWER = (10 ** (np.arange(256) / 20 - 10)).astype(np.float32)  # of each byte of `bands`


def waveform(recording: Recording) -> bytes:
    """From what indexing measured, so no audio is decoded."""
    entry, settings = recording.entry, frame_settings(recording.entry)
    stored = entry.arrays("waveform", settings)
    if drawn := stored.get("levels"):
        return drawn["levels"].tobytes()
    frames, count = entry.arrays("frames", settings), math.ceil(recording.duration / BLOCK_SECONDS)
    blocks = (frames.get(str(number)) for number in range(count))
    energies = [_BAND_POWER[block["bands"]].sum(1) for block in blocks if block]
    if len(energies) < count:  # They are being replaced, by indexing with other settings.
        return b""
    stored["levels"] = drawn = {"levels": _heights(np.concatenate(energies))}
    return drawn["levels"].tobytes()


def levels(blocks: Iterable[Samples]) -> bytes:
    """The same for consecutive mono blocks at `RATE`, each but the last of whole seconds."""
    size = RATE // LEVEL_RATE
    cells = (np.pad(block, (0, -len(block) % size)).reshape(-1, size) for block in blocks)
    return _heights(np.concatenate([np.square(part).mean(1) for part in cells])).tobytes()


def _heights(energy: NDArray[np.float32]) -> NDArray[np.uint8]:
    full = max(float(np.quantile(energy, _FULL)), _QUIET)
    return np.asarray(np.rint(255 * np.minimum(energy / full, 1) ** _CURVE), np.uint8)
