"""Edits that a transcript cannot show: silence, noise, and changes of speed or level.

Importing this package loads no model, so checking an index against `VERSION` stays quick.
"""

from typing import TYPE_CHECKING

from longear.span import Span
from longear.tracks.frames import Frames
from longear.tracks.records import Event, Tracks

if TYPE_CHECKING:
    from longear.audio import Block
    from longear.models.sound_events import Features

VERSION = 4


def measure(block: "Block", features: "Features") -> Frames:
    """One block's frames, which `longear.tracks.edits.measuring` describes."""
    from longear.tracks.edits import measuring

    return measuring.measure(features.mel)


def detect(frames: Frames, tracks: Tracks) -> tuple[Event, ...]:
    """The edits, in time order. `frames` holds the speakers' too, and `tracks` all the others."""
    from longear.tracks.edits import dropouts, levels, masking, speed

    found = [*dropouts.detect(frames, tracks), *masking.detect(frames)]
    found += [*speed.detect(frames, tracks, found)]
    found += [*levels.detect(frames, tracks, found)]
    return tuple(sorted(event.clip(Span(0, tracks.duration)) for event in found))
