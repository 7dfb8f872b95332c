"""Real rooms: the noise behind people's own microphones, and what broadcasters and apps do to it.

None of it is a sound, ambience or music, however loud it is.
"""

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from longear.audio import RATE, Samples
from longear.audio.operators import rms

TICK = RATE // 50
GRAIN = 8  # ticks
ABOVE_FLOOR = 10 ** (9 / 10)  # Power this far over a clip's floor is taken for speech.


def _power(x: Samples) -> np.ndarray:
    return np.square(x[: len(x) // TICK * TICK]).reshape(-1, TICK).mean(1)


def floor(x: Samples) -> float:
    """The power of the background, apart from any digital silence at the ends."""
    power = _power(x)
    return float(np.percentile(power[power > 1e-11], 12)) if (power > 1e-11).any() else 0.0


def tone(clip: Samples, length: int, rng: Generator) -> Samples | None:
    """The clip's background, drawn out from grains of its pauses. None if it has too few."""
    power = _power(clip)
    quiet = (power < 3 * floor(clip)) & (power > floor(clip) / 3)
    middles = np.flatnonzero(ndimage.minimum_filter1d(quiet, GRAIN + 1, mode="constant"))
    if len(middles) < GRAIN:
        return None
    size = GRAIN * TICK
    starts = rng.choice(middles - GRAIN // 2, (2, length // size + 2)) * TICK
    starts += rng.integers(TICK, size=starts.shape)
    grains = np.lib.stride_tricks.sliding_window_view(clip, size)[starts]
    grains *= np.sin(np.linspace(0, np.pi, size, dtype=np.float32))
    first, second = grains.reshape(2, -1)
    x = first[size // 2 :][:length] + second[:length]
    return x / rms(x)


def dynamics(x: Samples, rng: Generator) -> Samples:
    """The gain at each sample of a compressor, which swells the pauses, or of a noise gate."""
    level = 10 * np.log10(_power(x) + 1e-12)
    release = int(rng.choice([5, 15, 40]))
    held = ndimage.maximum_filter1d(level, release, origin=(release - 1) // 2)
    under = np.percentile(level, 90) - ndimage.uniform_filter1d(held, release // 2)
    if rng.random() < 0.65:
        gain = np.minimum(under * rng.uniform(0.3, 0.8), rng.uniform(5, 15))
    else:
        gain = -np.clip((under - rng.uniform(12, 25)) * 2, 0, rng.uniform(8, 40))
    knots = (np.arange(len(level)) + 0.5) * TICK
    return np.interp(np.arange(len(x)), knots, 10 ** (gain / 20)).astype(np.float32)
