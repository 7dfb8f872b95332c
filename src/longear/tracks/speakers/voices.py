"""Describe each voice by what can be measured: pitch, pace and loudness."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from longear.models.arrays import Array, unit
from longear.tracks.frames import Frames
from longear.tracks.records import UNSPACED_LANGUAGES, Utterance, Voice
from longear.tracks.speakers.frames import FRAME_RATE, during

FEWEST_PITCHED = 3  # frames; a whisper has none


def describe(
    frames: Frames, utterances: Sequence[Utterance], embeddings: Array, encoder: str
) -> tuple[Voice, ...]:
    """One voice for each speaker, in order of first appearance, as `embeddings` are."""
    said = defaultdict(list)
    for utterance in utterances:
        said[utterance.speaker].append(utterance)
    vectors = unit(embeddings.astype(float)).round(4).tolist()
    return tuple(
        replace(_voice(frames, str(name), spoken), embedding=tuple(vector), encoder=encoder)
        for (name, spoken), vector in zip(said.items(), vectors, strict=True)
    )


def _voice(frames: Frames, name: str, spoken: Sequence[Utterance]) -> Voice:
    heard = np.zeros(len(frames["level"]), bool)
    for utterance in spoken:
        for word in utterance.words:
            heard[during(word)] = True
    heard[-1] |= not heard.any()  # A last word may start on the very edge of the audio.
    pitches = frames["pitch"][heard & (frames["pitch"] > 0)].astype(float)
    power = np.mean(10 ** (frames["level"][heard].astype(float) / 10))
    minutes = max(sum(utterance.duration for utterance in spoken), 1 / FRAME_RATE) / 60
    return Voice(
        name,
        pitch=round(float(np.median(pitches)), 1) if len(pitches) >= FEWEST_PITCHED else None,
        pace=round(sum(map(_length, spoken)) / minutes, 1),
        loudness=round(float(10 * np.log10(power)), 1),
    )


def _length(utterance: Utterance) -> int:
    if utterance.language in UNSPACED_LANGUAGES:
        return sum(map(str.isalnum, utterance.text))
    return len(utterance.words)
