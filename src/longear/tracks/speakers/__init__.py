"""Speaker diarization: who speaks when, and what each voice is like.

Importing this package loads no model, so checking an index against `VERSION` stays quick.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from longear.tracks.frames import Frames
from longear.tracks.records import Utterance, Voice

if TYPE_CHECKING:
    from longear.audio import Block
    from longear.models.sound_events import Features
    from longear.tracks.speakers.embedding import Embedder

VERSION = 3
MOST_SPEAKERS = 256


def measure(block: "Block", features: "Features") -> Frames:
    """One block's frames, which `longear.tracks.speakers.frames` describes."""
    from longear.tracks.speakers import measuring

    return measuring.measure(block, len(features.mel))


def assign(
    frames: Frames, utterances: Sequence[Utterance], embed: "Embedder", count: int | None = None
) -> tuple[tuple[Utterance, ...], tuple[Voice, ...]]:
    """The utterances with speakers, split where the speaker changes, and the speakers' voices.

    `count` is the number of speakers, if it is known. Fewer come back only if there are fewer
    phrases than that.
    """
    from longear.tracks.speakers import turns, voices
    from longear.tracks.speakers.clusters import Clusters
    from longear.tracks.speakers.segments import segments

    if not (parts := segments(utterances)):
        return (), ()
    rows = Clusters.of(parts, embed(parts), frames, embed.encoder.apart)
    speakers = turns.label(parts, rows, utterances, count)
    spoken = tuple(turns.split(utterances, parts, [f"Speaker {n + 1}" for n in speakers]))
    embeddings = rows.pooled(speakers).voice
    return spoken, voices.describe(frames, spoken, embeddings, embed.encoder.identity)
