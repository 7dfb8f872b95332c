"""Finding the words that a correction was made to, in any model's transcript.

Two models time the same word differently, so a cut by time alone would double or lose a word at
an edge. An anchor therefore keeps the words on both sides of each edge, and every word of a new
transcript goes with the side that it is most like.

    corrected        ... the | lunch slipped | because ...
    another model    ... the launch | slipped because | ...      where the same times fall
    found            ... the | launch slipped | because ...
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from longear.span import Span, hull
from longear.tracks.records import UNSPACED, UNSPACED_LANGUAGES, Utterance, Word

DRIFT = 1.0  # seconds by which two models' times for one word may differ
# What speaks for two words being one. Sharing all their time counts 1.
UNTOUCHED, SPELLED_ALIKE, ON_ITS_SIDE = 10.0, 2.0, 0.1

_SPACED_WORD = rf"[¿¡]?(?:[!-~’]|(?!{UNSPACED.pattern})\w)+"
_CHARACTER = re.compile(rf"[“‘「『（《]*(?:{_SPACED_WORD}|\S)[^\w\s“‘「『（《]*")


class Line(NamedTuple):
    """A word, and what it takes from its utterance."""

    word: Word
    utterance: int
    language: str
    speaker: str | None


@dataclass
class Found:
    """The utterances around an anchor word by word, to be changed and then put back."""

    speech: list[Utterance]
    utterances: slice
    lines: list[Line]
    first: int
    stop: int

    def put(self, lines: Sequence[Line]) -> None:
        """Replace the anchor's own words."""
        every = [*self.lines[: self.first], *lines, *self.lines[self.stop :]]
        self.speech[self.utterances] = [
            Utterance.of((line.word for line in run), language, speaker)
            for (_, language, speaker), run in groupby(every, key=lambda line: line[1:])
        ]


@dataclass(frozen=True, slots=True)
class Anchor(Span):
    inside: tuple[Word, ...]
    """Its own words near its edges: as they were heard, and as they were corrected."""
    beside: tuple[Word, ...]

    @classmethod
    def of(cls, own: Sequence[Word], speech: Sequence[Utterance]) -> "Anchor":
        span = hull(own)
        near, inside = span.pad(2 * DRIFT), dict.fromkeys(own)
        around = (word for utterance in speech[reaching(speech, near)] for word in utterance.words)
        return cls(
            span.start,
            span.end,
            tuple(word for word in inside if _depth(span, word) < 2 * DRIFT),
            tuple(word for word in around if word not in inside and not word.gap(near)),
        )

    def find(self, speech: list[Utterance]) -> Found:
        """The unbroken run of words that belongs most to the anchor. It may be empty."""
        near = reaching(speech, self.pad(DRIFT))
        lines = [
            Line(part, index, utterance.language, utterance.speaker)
            for index, utterance in enumerate(speech[near])
            for word in utterance.words
            for part in self._parts(word, utterance.language)
        ]
        place = sum(line.word.middle < self.middle for line in lines)
        best, run, total, first = 0.0, (place, place), 0.0, 0
        for index, line in enumerate(lines):
            if total <= 0:
                total, first = 0.0, index
            total += self._belonging(line.word, line.language)
            if total > best:
                best, run = total, (first, index + 1)
        return Found(speech, near, lines, *run)

    def _parts(self, word: Word, language: str) -> list[Word]:
        """Models group Chinese characters differently, so an edge may fall within a word."""
        settled = abs(_depth(self, word)) > DRIFT or word in self.inside + self.beside
        return [word] if settled else characters(word, language)

    def _belonging(self, word: Word, language: str) -> float:
        """Above zero for a word of the anchor's own, and below for a neighbour."""
        depth = _depth(self, word)
        if abs(depth) > DRIFT:
            return UNTOUCHED if depth > 0 else -UNTOUCHED
        inside, beside = (_likeness(word, side, language) for side in (self.inside, self.beside))
        return inside - beside + (ON_ITS_SIDE if depth >= 0 else -ON_ITS_SIDE)


def reaching(spans: Sequence[Span], span: Span) -> slice:
    """Those of `spans` that touch `span`. Like utterances, they must be in order and apart."""
    first = bisect_left(spans, span.start, key=lambda other: other.end)
    return slice(first, bisect_right(spans, span.end, first, key=lambda other: other.start))


def split(text: str, language: str) -> list[str]:
    """Words with their punctuation. In an unspaced script, characters and other scripts' words."""
    return _CHARACTER.findall(text) if language in UNSPACED_LANGUAGES else text.split()


def spread(texts: Sequence[str], span: Span) -> list[Word]:
    """Words that fill `span`, each for a time that goes with its length."""
    sums = list(accumulate((len(bare(text)) + 1 for text in texts), initial=0))
    times = [min(span.start + span.duration * part / sums[-1], span.end) for part in sums[1:-1]]
    edges = pairwise([span.start, *times, span.end])
    return [Word(start, end, text) for (start, end), text in zip(edges, texts, strict=False)]


def characters(word: Word, language: str) -> list[Word]:
    parts = spread(split(word.text, language), word)
    return [replace(part, confidence=word.confidence) for part in parts]


def bare(text: str) -> str:
    """A word without its case and punctuation."""
    return "".join(filter(str.isalnum, text.casefold()))


def _depth(span: Span, word: Word) -> float:
    """How far inside `span` the word lies, in seconds; below zero outside it."""
    return min(word.middle - span.start, span.end - word.middle)


def _likeness(word: Word, others: Sequence[Word], language: str) -> float:
    def likenesses() -> Iterator[float]:
        for other in others:
            for part in characters(other, language) if word.gap(other) < DRIFT else ():
                nearness = max(0.0, 1 - abs(word.middle - part.middle) / DRIFT)
                alike = bare(word.text) == bare(part.text)
                yield word.overlap(part) / (word.duration or 1) + SPELLED_ALIKE * nearness * alike

    return UNTOUCHED if word in others else max(likenesses(), default=0.0)
