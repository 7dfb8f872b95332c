"""Names for a recording's speakers, from the voices that were named in other recordings."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from longear.library.results import Suggestion
from longear.store.corrections.names import is_given
from longear.store.speakers import Speaker
from longear.tracks.records import Voice

# Strangers reach 0.72 with the built-in encoder, on the telephone above all; see docs/library.md.
ALIKE = 0.75  # cosine
LEAD = 0.05  # over the closest voice of any other name


def suggest(speakers: Sequence[Speaker], known: Iterable[tuple[Voice, Path]]) -> list[Suggestion]:
    """At most one for each speaker who has no name yet."""
    named = [(voice, file) for voice, file in known if is_given(voice.speaker)]
    suggestions = []
    for speaker in speakers:
        if speaker.named or not speaker.voice:
            continue
        closest = _closest(speaker.name, speaker.voice, named)
        best, rival = [*(suggestion.score for suggestion in closest), 0.0, 0.0][:2]
        if best >= ALIKE and best - rival >= LEAD:
            suggestions.append(closest[0])
    return suggestions


def _closest(speaker: str, own: Voice, named: Iterable[tuple[Voice, Path]]) -> list[Suggestion]:
    """Each name's closest voice, closest first. Two encoders' vectors have nothing in common."""
    alike = [
        Suggestion(speaker, voice.speaker, float(np.dot(own.embedding, voice.embedding)), file)
        for voice, file in named
        if voice.encoder == own.encoder and len(voice.embedding) == len(own.embedding)
    ]
    best: dict[str, Suggestion] = {}
    for suggestion in sorted(alike, key=lambda suggestion: -suggestion.score):
        best.setdefault(suggestion.name, suggestion)
    return list(best.values())
