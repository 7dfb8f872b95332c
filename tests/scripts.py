"""Tracks made from a written script, for testing what reads tracks without first hearing audio."""

import re
from collections.abc import Iterable

import numpy as np

from longear.reasoning import Heard, Reasoner, Settings
from longear.thinkers.builtin import BuiltinThinker, Models
from longear.tracks.records import Tracks, Utterance, Word


def utterance(start: float, end: float, text: str, speaker: str | None = "Speaker 1") -> Utterance:
    """A sentence whose words share its time evenly."""
    language = "en" if text.isascii() else "zh"
    texts = text.split() if language == "en" else re.findall(r"\w\W*", text)
    times = np.linspace(start, end, len(texts) + 1).tolist()
    return Utterance.of(map(Word, times, times[1:], texts), language, speaker)


def read_out(lines: Iterable[str], speaker: str = "Speaker 1") -> tuple[Utterance, ...]:
    """One line every six seconds, each five seconds long."""
    return tuple(utterance(6 * i, 6 * i + 5, line, speaker) for i, line in enumerate(lines))


def heard(tracks: Tracks) -> Heard:
    return Heard(tracks, lambda span: np.zeros(round(span.duration * 16_000), np.float32))


def reasoner(tracks: Tracks, models: Models | None = None, **settings) -> Reasoner:
    recording = heard(tracks)
    return Reasoner(recording, BuiltinThinker(recording, models=models), Settings(**settings))
