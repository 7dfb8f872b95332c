"""The sound head: what is heard in each tenth of a second. docs/sound-model.md is its card."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from longear.models.runtime import Session
from longear.models.sound_events.front import BANDS, FEATURE_RATE, Features

HEAD = Path(__file__).with_name("head.onnx")
CLASSES = Path(__file__).with_name("classes.txt")
FRAME_RATE = 10  # frames a second
COARSE_BANDS = 40


def listen(features: Features) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """For each frame, a logit for each class, and log10 of each band's share that is not speech."""
    logits, rest = _session()(pooled=pooled(features), scaled=features.scaled)
    return logits, np.minimum(rest, 0)


def pooled(features: Features) -> NDArray[np.float32]:
    """The front end's features at the head's frame rate."""
    convolved, layer = (
        x.reshape(-1, FEATURE_RATE // FRAME_RATE, x.shape[1])
        for x in (features.convolved, features.layer)
    )
    mel = features.scaled.reshape(len(layer), -1, BANDS)
    parts = [convolved.mean(1), convolved.max(1), layer.mean(1), mel.min(1), mel.max(1)]
    return np.concatenate(parts, axis=1)


def coarse(mel: NDArray[np.float32]) -> NDArray[np.float32]:
    """A log10 mel spectrogram at the head's frame rate, in `COARSE_BANDS` bands."""
    power = np.power(10, mel).reshape(-1, 100 // FRAME_RATE, COARSE_BANDS, BANDS // COARSE_BANDS)
    spectrum: NDArray[np.float32] = np.log10(power.mean(axis=(1, 3)))
    return spectrum


@cache
def _session() -> Session:
    return Session(HEAD)
