"""What is stored of each tenth of a second.

speech         probability of speech
sound_logits   a byte for each of `classes()`, `LOGIT_STEP` apart
spectrum       dB in 40 mel bands, as bytes
rest_spectrum  the same, of all but the speech
rest_level     dB relative to full scale, of all but the speech
onsets         how sharply that rises, five times a frame
"""

from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from longear.models.arrays import Floats
from longear.span import Span
from longear.tracks.frames import Frames, frames_in

FRAME_RATE = 10  # frames a second
LOGIT_STEP = 1 / 8


@cache
def classes() -> tuple[str, ...]:
    """The head's outputs: labels, `speech`, `event` (any sound event) and `other` (unnamed)."""
    return tuple(
        files("longear.models").joinpath("sound_events/classes.txt").read_text("utf-8").splitlines()
    )


def probability(frames: Frames, name: str) -> Floats:
    return from_bytes(frames["sound_logits"][:, classes().index(name)])


def to_bytes(logits: Floats) -> NDArray[np.int8]:
    return np.asarray(np.rint(logits / LOGIT_STEP).clip(-127, 127), np.int8)


def from_bytes(logits: NDArray[np.int8]) -> Floats:
    """Stored logits as probabilities."""
    chances: Floats = 1 / (1 + np.exp(logits.astype(np.float32) * -LOGIT_STEP))
    return chances


def cut(frames: Frames, span: Span) -> Frames:
    """What search by example needs of the frames inside `span`; at least one frame."""
    inside = during(span)
    first = min(inside.start, len(frames["speech"]) - 1)
    names = "speech", "sound_logits", "spectrum", "rest_spectrum"
    return {name: frames[name][first : inside.stop] for name in names}


def during(span: Span) -> slice:
    return frames_in(span, FRAME_RATE)
