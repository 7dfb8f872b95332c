"""What rooms, microphones and codecs do to a sound."""

import av
import numpy as np
from numpy.random import Generator
from scipy import fft, signal

from longear.audio import RATE, Samples

_EQUALISER_HERTZ = [0, 100, 250, 600, 1400, 3000, 5500, 8000]
_OPUS_DELAY = 104  # samples at 16 kHz


def decibels(level: float) -> float:
    return float(10 ** (level / 20))


def colour(x: Samples, rng: Generator, speed: float, depth: float) -> Samples:
    """Played `speed` times as fast, through a random equaliser that strays by `depth` dB."""
    before = fft.next_fast_len(len(x))
    after = fft.next_fast_len(round(before / speed))
    spectrum = fft.rfft(x, before)[: after // 2 + 1]
    gains = 10 ** (rng.normal(0, depth, len(_EQUALISER_HERTZ)) / 20)
    spectrum *= np.interp(np.arange(len(spectrum)) * RATE / after, _EQUALISER_HERTZ, gains)
    return fft.irfft(spectrum, after)[: len(x) * after // before]


def reverberate(x: Samples, rng: Generator) -> Samples:
    """From a close microphone in a dry room to a far one in a hall."""
    count = int(rng.uniform(0.15, 1.3) * RATE)
    tail = rng.standard_normal(count) * 10 ** (-3 * np.arange(count) / count)
    tail = signal.lfilter([1], [1, -rng.uniform(0, 0.7)], tail)
    tail *= decibels(rng.uniform(-15, 5)) / np.linalg.norm(tail)
    tail[0] = 1
    return signal.oaconvolve(x, (tail / np.linalg.norm(tail)).astype(np.float32))[: len(x)]


def narrow(x: Samples, rng: Generator) -> Samples:
    """Down a telephone line, or sampled at 8 kHz."""
    spectrum, hertz = fft.rfft(x), fft.rfftfreq(len(x), 1 / RATE)
    low, high = rng.choice([50, 300]), rng.uniform(3400, 3900)
    spectrum *= np.interp(hertz, [low / 2, low, high, high + 200], [0.01, 1, 1, 0])
    return fft.irfft(spectrum, len(x))


def compress(x: Samples, rng: Generator) -> Samples:
    """Through Opus at a low bit rate, and back."""
    encoder = av.CodecContext.create("libopus", "w")
    encoder.sample_rate, encoder.layout, encoder.format = RATE, "mono", "flt"
    encoder.bit_rate = int(rng.uniform(9, 40)) * 1000
    encoder.options = {"compression_level": "1", "frame_duration": "60"}
    frame = av.AudioFrame.from_ndarray(x[None], "flt", "mono")
    frame.sample_rate = RATE
    decoder = av.CodecContext.create("libopus", "r")
    decoder.layout = "mono"
    packets = [*encoder.encode(frame), *encoder.encode(None)]
    wide = np.concatenate([f.to_ndarray()[0] for p in packets for f in decoder.decode(p)])
    # The decoder gives 48 kHz, but nothing above 8 kHz went in.
    return (wide[::3][_OPUS_DELAY:][: len(x)] / 2**15).astype(np.float32)
