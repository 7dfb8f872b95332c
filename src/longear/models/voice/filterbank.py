"""Kaldi's log-mel filterbank, which WeSpeaker's and 3D-Speaker's models take."""

from functools import cache

import numpy as np

from longear.audio import RATE, Samples
from longear.models.mel import HOP, WINDOW

BANDS = 80
HAMMING = np.hamming(WINDOW).astype(np.float32)
POVEY = (np.hanning(WINDOW) ** 0.85).astype(np.float32)

_FFT = 512
_LOWEST = 20.0  # Hz
_PRE_EMPHASIS = np.float32(0.97)


def filterbank(samples: Samples, taper: Samples) -> Samples:
    """The natural log of power as (frames, `BANDS`), with Kaldi's defaults and no dither."""
    frames = np.lib.stride_tricks.sliding_window_view(samples, WINDOW)[::HOP]
    frames = frames - frames.mean(1, keepdims=True)
    frames -= _PRE_EMPHASIS * np.concatenate([frames[:, :1], frames[:, :-1]], axis=1)
    power = np.abs(np.fft.rfft(frames * taper, _FFT)) ** 2
    # Not a BLAS product, which would start threads of its own.
    mel = np.einsum("fk,bk->fb", power, _filters())
    logs: Samples = np.log(np.maximum(mel, np.finfo(np.float32).eps))
    return logs


@cache
def _filters() -> Samples:
    """Triangles of height one, evenly spaced on the HTK mel scale."""
    mels = np.log1p(np.fft.rfftfreq(_FFT, 1 / RATE) / 700)
    edges, step = np.linspace(np.log1p(_LOWEST / 700), mels[-1], BANDS + 2, retstep=True)
    triangles: Samples = (1 - np.abs(mels - edges[1:-1, None]) / step).clip(0).astype(np.float32)
    return triangles
