"""The log-mel spectrograms that speech and sound models start from."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from longear.audio import RATE

HOP = 160  # samples: 100 frames a second
WINDOW = 400  # samples
_AT_ONCE = 125  # frames, which then stay in the processor's cache


def log_mel(samples: NDArray[np.float32], bands: int = 80) -> NDArray[np.float32]:
    """Whisper's: log10 power as (frames, bands). Frame `i` is centred on sample `i * HOP`."""
    padded = np.pad(samples, WINDOW // 2, mode="reflect")
    power = _mel_power(padded, np.hanning(WINDOW + 1)[:-1], WINDOW, bands)
    return np.log10(np.maximum(power, np.float32(1e-10)))


def nemo_mel(samples: NDArray[np.float32], bands: int) -> NDArray[np.float32]:
    """NeMo's, which Parakeet takes: the natural log, after pre-emphasis, on the same frames."""
    padded = np.pad(samples, WINDOW // 2)
    padded[WINDOW // 2 + 1 : -WINDOW // 2] -= np.float32(0.97) * samples[:-1]
    power = _mel_power(padded, np.hanning(WINDOW), 512, bands)
    power += 2**-24
    return np.log(power)


def _mel_power(
    padded: NDArray[np.float32], taper: NDArray[np.float64], size: int, bands: int
) -> NDArray[np.float32]:
    """`size` is that of the Fourier transform."""
    frames = np.lib.stride_tricks.sliding_window_view(padded, WINDOW)[::HOP][:-1]
    mel = np.empty((len(frames), bands), np.float32)
    # NumPy stays in single precision, which is twice as fast, only where it has to scale.
    scaled = size * taper.astype(np.float32)
    bins, weights, firsts = _filters(bands, size)
    for part in (slice(first, first + _AT_ONCE) for first in range(0, len(mel), _AT_ONCE)):
        spectrum = np.fft.rfft(frames[part] * scaled, size, norm="forward")
        power = spectrum.real**2 + spectrum.imag**2
        # A sum over each band's few bins, since a BLAS product would start threads of its own.
        mel[part] = np.add.reduceat(power[:, bins] * weights, firsts, axis=1)
    return mel


def whisper_scale(mel: NDArray[np.float32]) -> NDArray[np.float32]:
    """The range that Whisper was trained on: the top 80 dB, mapped to about -1 to 1."""
    scaled: NDArray[np.float32] = (np.maximum(mel, mel.max() - 8) + 4) / 4
    return scaled


@cache
def _filters(
    bands: int, size: int
) -> tuple[NDArray[np.intp], NDArray[np.float32], NDArray[np.intp]]:
    """Slaney's equal-area triangles (linear below 1 kHz, logarithmic above), in sparse form."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * step))
    low, centre, high = edges[:-2, None], edges[1:-1, None], edges[2:, None]
    hertz = np.fft.rfftfreq(size, 1 / RATE)
    slopes = np.minimum((hertz - low) / (centre - low), (high - hertz) / (high - centre))
    triangles = np.maximum(slopes, 0) * 2 / (high - low)
    band, bins = np.nonzero(triangles)
    return bins, triangles[band, bins].astype(np.float32), np.searchsorted(band, np.arange(bands))
