"""Samples as arrays: their rate, their offset from zero, and the mono mix."""

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]
"""Full scale is 1. Mono is (samples,); several channels are (channels, samples)."""

RATE = 16_000  # samples a second, which every model here listens at

# Wide stereo music stays above this correlation; a miswired channel is close to -1.
OPPOSED = -0.5
# Polarity changes over 10 ms, so that the change makes no click.
TURN = RATE // 100
# Sound averages to far less than this share of its RMS level, so a larger mean is a DC offset.
MIN_OFFSET = 0.05


def to_index(seconds: float, rate: int = RATE) -> int:
    """The one rounding rule from seconds to samples."""
    return round(seconds * rate)


def without_offset(channels: Samples) -> Samples:
    """The channels less any DC offset. Digital silence, as in a gap or a mute, stays at zero."""
    return np.stack([_centred(channel) for channel in channels])


def _centred(channel: Samples) -> Samples:
    total = float(channel.sum())
    if total**2 <= MIN_OFFSET**2 * float(np.square(channel).sum()) * np.count_nonzero(channel):
        return channel
    # A lone zero is only the waveform on its way across.
    sounding = channel != 0
    sounding[1:-1] |= sounding[:-2] & sounding[2:]
    centred: Samples = channel - sounding * np.float32(total / np.count_nonzero(sounding))
    return centred


def mono(channels: Samples) -> Samples:
    """The channels' mean, with each turned over for the seconds in which it cancels the others."""
    total: Samples = channels[0]
    for channel in channels[1:]:
        total = total + _in_phase(channel, total)
    return total / np.float32(len(channels))


def _in_phase(channel: Samples, others: Samples) -> Samples:
    seconds = np.arange(0, len(channel), RATE)
    shared, own, theirs = (
        np.add.reduceat(a * b, seconds)
        for a, b in ((channel, others), (channel, channel), (others, others))
    )
    opposed = shared < OPPOSED * np.sqrt(own) * np.sqrt(theirs)
    if not opposed.any():
        return channel
    knots = (seconds[:, None] + [TURN // 2, RATE - TURN // 2]).ravel()
    signs = np.interp(np.arange(len(channel)), knots, np.repeat(np.where(opposed, -1, 1), 2))
    turned: Samples = channel * signs.astype(np.float32)
    return turned
