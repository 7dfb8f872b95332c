"""Who speaks when, and what each voice is like.

Importing this package loads no model, so checking an index against `VERSION` stays quick.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from longear.tracks.frames import Frames
from longear.tracks.records import Utterance, Voice

if TYPE_CHECKING:
    from longear.audio import Block
    from longear.models.sound_events import Features

VERSION = 2
MOST_SPEAKERS = 256


def measure(block: "Block", features: "Features") -> Frames:
    """One block's frames, which `longear.tracks.speakers.frames` describes."""
    from longear.tracks.speakers import measuring

    return measuring.measure(block, features.mel)


def assign(
    frames: Frames, utterances: Sequence[Utterance], count: int | None = None
) -> tuple[tuple[Utterance, ...], tuple[Voice, ...]]:
    """The utterances with speakers, split where the speaker changes, and the speakers' voices.

    `count` is the number of speakers, if it is known. Fewer come back only if there are fewer
    phrases than that.
    """
    from longear.tracks.speakers import turns, voices

    spoken = turns.assign(frames, utterances, count)
    return spoken, voices.describe(frames, spoken)
