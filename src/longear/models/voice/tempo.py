"""The network that hears whether speech was sped up or slowed down. It ships in the wheel."""

from functools import cache
from pathlib import Path

from longear.models.arrays import Floats
from longear.models.runtime import Session
from longear.models.voice.levelling import levelled

EDIT_MODEL = Path(__file__).with_name("edits.onnx")
STRIDE = 8  # mel frames to one of the network's: 12.5 a second
EDIT_CLASSES = ("untouched", "faster", "slower", "noise")


def edit_frames(mel: Floats) -> Floats:
    """For each frame, the probability of each of `EDIT_CLASSES`."""
    chances: Floats = _session()(mel=levelled(mel)[None])[0][0].T
    return chances


@cache
def _session() -> Session:
    return Session(EDIT_MODEL)
