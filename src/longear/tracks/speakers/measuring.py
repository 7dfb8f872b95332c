"""From one block of audio to its frames."""

import numpy as np

from longear.audio import RATE, Block, Samples
from longear.models.arrays import Array, Floats
from longear.models.mel import HOP
from longear.tracks.frames import Frames
from longear.tracks.speakers.frames import FRAME_RATE

STEP = round(RATE / FRAME_RATE)  # samples in a frame
CHANNELS = 16  # The count can change within a file, so frames have room for this many.
SILENT = 1e-12  # power: -120 dB

_PITCH_RATE = RATE // 2
_LOWEST, _HIGHEST = 60, 450  # Hz: speaking voices
_PITCH_WINDOW = 512  # samples: four periods of the lowest voice
_PERIODIC = 0.75  # autocorrelation above which a frame has a pitch
_OCTAVE_COST = 0.06  # Twice the period correlates as well as the period does, so it must pay.


def measure(block: Block, mel_frames: int) -> Frames:
    count = -(-mel_frames * HOP // STEP)
    return {
        "pitch": _pitch(_fitted(block.samples, count)).astype(np.float16),
        "level": (10 * np.log10(_power(block.samples, count))).astype(np.float16),
        "channels": _balance(block.channels, count),
    }


def _fitted(samples: Samples, count: int) -> Samples:
    return np.pad(samples, (0, count * STEP - len(samples)))


def _power(samples: Samples, count: int) -> Floats:
    power: Floats = _fitted(samples, count).reshape(count, STEP).var(1) + SILENT
    return power


def _balance(channels: Samples, count: int) -> Array:
    power = np.zeros((count, CHANNELS))
    for number, channel in enumerate(channels):
        power[:, number % CHANNELS] += _power(channel, count)
    parts: Array = np.rint(255 * np.sqrt(power / power.sum(1, keepdims=True)))
    return parts.astype(np.uint8)


def _pitch(samples: Samples) -> Floats:
    """The peak of each frame's autocorrelation, corrected for the window (Boersma, 1993)."""
    halved = np.pad(samples[::2] + samples[1::2], (0, _PITCH_WINDOW))
    windows = np.lib.stride_tricks.sliding_window_view(halved, _PITCH_WINDOW)[: -1 : STEP // 2]
    taper = np.hanning(_PITCH_WINDOW).astype(np.float32)
    tapered = (windows - windows.mean(1, keepdims=True)) * taper
    lags = np.arange(_PITCH_RATE // _HIGHEST, _PITCH_RATE // _LOWEST)
    likeness = _autocorrelation(tapered)[:, lags] / _autocorrelation(taper[None])[:, lags]
    best = (likeness - _OCTAVE_COST * np.log2(lags)).argmax(1)
    periodic = (likeness.max(1) > _PERIODIC) & (best > 0)  # Rumble peaks at the shortest lag.
    return np.where(periodic, _PITCH_RATE / lags[best], 0).astype(np.float32)


def _autocorrelation(rows: Floats) -> Floats:
    sums = np.fft.irfft(np.abs(np.fft.rfft(rows, 3 * _PITCH_WINDOW // 2)) ** 2)
    return (sums / (sums[:, :1] + SILENT)).astype(np.float32)
