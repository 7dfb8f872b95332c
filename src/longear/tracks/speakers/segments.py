"""Cut the words into segments, each short enough to hold one voice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from longear.span import Span
from longear.tracks.records import Utterance, Word

PAUSE = 0.3  # seconds between words that end a phrase
LONGEST = 2.5  # seconds: enough to know a voice, and seldom two voices
_CLAUSE_ENDS = tuple(",;:…-—，、；：")


@dataclass(frozen=True, slots=True)
class Segment(Span):
    words: tuple[Word, ...]
    sentence: int
    """Which utterance it is a part of, counted from 0."""


def segments(utterances: Sequence[Utterance]) -> list[Segment]:
    """None crosses a sentence's end or a pause, and only a lone word lasts over `LONGEST`."""
    return [
        Segment(words[0].start, words[-1].end, words, number)
        for number, utterance in enumerate(utterances)
        for phrase in _phrases(utterance.words)
        for words in _halved(phrase)
    ]


def _phrases(words: tuple[Word, ...]) -> Iterator[tuple[Word, ...]]:
    pauses = [at for at in range(1, len(words)) if words[at - 1].gap(words[at]) >= PAUSE]
    return (words[first:stop] for first, stop in pairwise([0, *pauses, len(words)]))


def _halved(words: tuple[Word, ...]) -> list[tuple[Word, ...]]:
    """Cut near the middle, and by preference at a gap or a comma, until all parts are short."""
    whole = Span(words[0].start, words[-1].end)
    if len(words) == 1 or whole.duration <= LONGEST:
        return [words]

    def merit(at: int) -> float:
        before, after = words[at - 1], words[at]
        seam = before.gap(after) / PAUSE + before.text.endswith(_CLAUSE_ENDS)
        return seam - 3 * abs(after.start - whole.middle) / whole.duration

    cut = max(range(1, len(words)), key=merit)
    return _halved(words[:cut]) + _halved(words[cut:])
