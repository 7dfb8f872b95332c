"""Sound events, music and ambience, and whether anyone is speaking.

Importing this package loads no model, so checking an index against `VERSION` stays quick.
"""

from typing import TYPE_CHECKING

from longear.tracks.frames import Frames
from longear.tracks.records import Event
from longear.tracks.sounds.frames import FRAME_RATE, classes, cut
from longear.tracks.sounds.likeness import similar

if TYPE_CHECKING:
    from longear.audio import Block
    from longear.models.sound_events import Features

__all__ = ["FRAME_RATE", "VERSION", "Frames", "cut", "detect", "detectable", "measure", "similar"]

VERSION = 4

Events = tuple[Event, ...]


def detectable() -> frozenset[str]:
    """The sounds, music and ambience that the built-in model reports. This loads no model."""
    from longear.tracks.sounds.events import UNREPORTED

    return frozenset(classes()) - UNREPORTED - {"event", "speech"}


def measure(block: "Block", features: "Features", sound_model: str | None = None) -> Frames:
    """One block's frames. `frames["speech"]` is the probability of speech, at `FRAME_RATE`."""
    from longear.tracks.sounds import measuring, tagging

    frames = measuring.measure(block.samples, features)
    return frames | tagging.measure(block.samples, sound_model) if sound_model else frames


def detect(frames: Frames, sound_model: str | None = None) -> tuple[Events, Events, Events]:
    """The sounds, music and ambience in a whole recording's frames, each in time order."""
    from longear.tracks.sounds import backgrounds, events, prominence, tagging, traits

    music = backgrounds.music(frames)
    sounds = prominence.sounds(backgrounds.other_than(music, events.detect(frames)), frames)
    ambience = prominence.ambience(backgrounds.ambience(frames), frames)
    if sound_model:
        sounds, music, ambience = tagging.join(frames, sound_model, (sounds, music, ambience))
    return (
        tuple(sorted(events.apart_from(sounds, ambience))),
        tuple(traits.of_music(event, frames) for event in sorted(music)),
        tuple(traits.of_ambience(event, frames) for event in sorted(ambience)),
    )
