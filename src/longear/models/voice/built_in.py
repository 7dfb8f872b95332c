"""The speaker encoder that ships in the wheel. docs/speakers-and-edits.md is its card."""

from functools import cache
from pathlib import Path

import numpy as np

from longear.audio import Samples
from longear.models.arrays import Array, Floats, unit
from longear.models.mel import log_mel
from longear.models.runtime import Session
from longear.models.voice import BUILT_IN_IDENTITY
from longear.models.voice.levelling import levelled

# The first tells voices apart on the telephone, but splits a lively one. The second does not, and
# hears finer differences of pitch. Side by side, they beat either.
NETWORKS = ("convolutional", "time_delay")

_BASS = 9  # mel bands, up to about 350 Hz
_SLOPE = 0.15  # log10 power a band, by which a voice's bass falls away
_FILTERED = 3.5  # log10 power under that slope, which only a filter explains


def weights_of(network: str) -> Path:
    return Path(__file__).with_name(f"{network}.onnx")


class BuiltInEncoder:
    identity = BUILT_IN_IDENTITY
    apart = 0.205

    def __init__(self) -> None:
        self._sessions = [Session(weights_of(network)) for network in NETWORKS]

    def embed(self, samples: Samples) -> Array:
        mel = levelled(_with_bass(log_mel(samples)))[None]
        frames = (session(mel=mel) for session in self._sessions)
        return np.concatenate([unit((vectors * weights)[0].sum(1)) for vectors, weights in frames])


def _with_bass(mel: Floats) -> Floats:
    """Undo a telephone's cut at 300 Hz, after which all voices look alike to the networks."""
    levels = np.log10((10 ** mel[:, : _BASS + 1]).mean(0)) - _SLOPE * np.arange(_BASS + 1)
    lacking = np.maximum.accumulate(levels[::-1])[::-1] - levels
    if lacking.max() > _FILTERED:
        mel[:, : _BASS + 1] += lacking
    return mel


load = cache(BuiltInEncoder)
