"""Names for a recording's speakers, from the voices that were named in other recordings."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from longear.library.results import Suggestion
from longear.models.voice import BUILT_IN_IDENTITY
from longear.store.corrections.names import is_given
from longear.store.speakers import Speaker
from longear.tracks.records import Voice

ALIKE = 0.75  # cosine
ALIKE_BUILT_IN = 0.83  # To the built-in encoder, strangers on the telephone reach 0.82.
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
        alike = ALIKE_BUILT_IN if speaker.voice.encoder == BUILT_IN_IDENTITY else ALIKE
        if best >= alike and best - rival >= LEAD:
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
