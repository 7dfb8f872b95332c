"""The example's voices as frames and sentences, with no speech model in the way."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from longear.audio import BLOCK_SECONDS, RATE, Block, Samples
from longear.models.sound_events import FrontEnd
from longear.models.voice import BUILT_IN, speaker_encoder
from longear.tracks import edits, sounds, speakers
from longear.tracks.records import Utterance, Word
from longear.tracks.speakers.embedding import Embedder


def blocks_of(channels: Samples) -> Iterator[Block]:
    channels = np.atleast_2d(channels)
    for first in range(0, channels.shape[1], BLOCK_SECONDS * RATE):
        piece = channels[:, first : first + BLOCK_SECONDS * RATE]
        yield Block(first / RATE, piece.mean(0), piece)


def embedder_of(channels: Samples) -> Embedder:
    return Embedder(speaker_encoder(BUILT_IN), lambda: blocks_of(channels))


def frames_of(channels: Samples) -> sounds.Frames:
    """Mono or (channels, samples), measured as indexing does it."""
    front_end, blocks = FrontEnd(), []
    for block in blocks_of(channels):
        features = front_end.features(block.samples)
        measured = [track.measure(block, features) for track in (sounds, speakers, edits)]
        blocks.append(measured[0] | measured[1] | measured[2])
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}


def utterances_of(sentences: Iterable[Mapping[str, Any]]) -> list[Utterance]:
    """The truth's sentences, each with its words spread evenly over it."""
    utterances = []
    for sentence in sentences:
        texts = sentence["text"].split()
        edges = np.linspace(sentence["start"], sentence["end"], len(texts) + 1).tolist()
        words = [Word(*span, text) for span, text in zip(pairwise(edges), texts, strict=True)]
        utterances.append(Utterance.of(words, "en", sentence["speaker"]))
    return utterances
