"""From one block of audio to its frames."""

import numpy as np
from numpy.typing import NDArray

from longear.audio import Samples
from longear.models.arrays import Floats
from longear.models.sound_events import Features, head
from longear.models.sound_events.front import STEP
from longear.tracks.frames import Frames
from longear.tracks.sounds.frames import probability, to_bytes

_ONSETS = 5  # a frame: 20 ms apart, which places a tempo within 1%


def measure(samples: Samples, features: Features) -> Frames:
    logits, share = head.listen(features)
    spectrum = head.coarse(features.mel)
    frames: Frames = {
        "sound_logits": to_bytes(logits),
        "spectrum": _as_bytes(spectrum),
        "rest_spectrum": _as_bytes(spectrum + share),
        "rest_level": _rest_level(samples, spectrum, share).astype(np.float16),
        "onsets": _onsets(features.scaled, share).astype(np.float16),
    }
    return frames | {"speech": probability(frames, "speech").astype(np.float16)}


def _as_bytes(spectrum: Floats) -> NDArray[np.uint8]:
    """Whole dB above the spectrogram's floor."""
    return np.rint(10 * spectrum + 100).clip(0, 255).astype(np.uint8)


def _rest_level(samples: Samples, spectrum: Floats, share: Floats) -> Floats:
    frames = np.pad(samples, (0, len(spectrum) * STEP - len(samples))).reshape(-1, STEP)
    part = np.average(np.power(10, share), axis=1, weights=np.power(10, spectrum))
    level: Floats = 10 * np.log10(np.square(frames).mean(1) * part + 1e-12)
    return level


def _onsets(mel: Floats, share: Floats) -> Floats:
    """Spectral flux, in which bands that speech dominates have little say."""
    pooled = mel.reshape(len(share) * _ONSETS, -1, head.COARSE_BANDS, 2).mean(axis=(1, 3))
    rises = np.diff(pooled, axis=0, prepend=pooled[:1]).clip(0).reshape(len(share), _ONSETS, -1)
    flux: Floats = (rises * np.power(10, share)[:, None]).mean(2)
    return flux
