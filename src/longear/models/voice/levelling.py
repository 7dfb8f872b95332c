"""The input of the two networks that we train on voices."""

import numpy as np

from longear.models.arrays import Floats

_PEAK_REACH = 60  # mel frames each side: long enough to hold a vowel, short enough for a turn
_DEPTH = 8.0  # log10 power below the nearby peak that is kept


def levelled(mel: Floats) -> Floats:
    """Log-mel as (..., bands, frames), against the nearby peak, so that gain changes nothing."""
    peaks = mel.max(-1)
    padded = np.pad(peaks, [(0, 0)] * (peaks.ndim - 1) + [(_PEAK_REACH, _PEAK_REACH)], "edge")
    nearby = np.lib.stride_tricks.sliding_window_view(padded, 2 * _PEAK_REACH + 1, -1).max(-1)
    scaled = (np.maximum(mel - nearby[..., None], -_DEPTH) + 3.5) / 1.5
    return np.ascontiguousarray(scaled.swapaxes(-1, -2), np.float32)
