"""Finding the words that a correction was made to, in any model's transcript.

Two models time the same word differently, so a cut by time alone would double or lose a word at
an edge. An anchor therefore keeps the words on both sides of each edge. A new transcript is aligned
with them, by spelling first and by time second, and each word goes with its partner's side.

    corrected        ... the | lunch slipped | because ...
    another model    ... the launch | slipped because | ...      where the same times fall
    found            ... the | launch slipped | because ...
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from longear.span import Span, hull
from longear.tracks.records import UNSPACED, UNSPACED_LANGUAGES, Utterance, Word

DRIFT = 1.0  # seconds by which two models' times for one word commonly differ
CONTEXT = 2.0  # seconds of words that an anchor keeps on each side of an edge
# How surely a word lies on one side of an edge: by its time alone, by a partner, or beyond doubt.
_BY_TIME, _PAIRED, _CERTAIN = 0.1, 1.0, 10.0
_SPELLING_WEIGHT = 3.0  # in a pairing, where having the same times counts 1
_SIMILAR = 60  # per cent; spellings that have less in common are no evidence

_SPACED_WORD = rf"[¿¡]?(?:[!-~’]|(?!{UNSPACED.pattern})\w)+"
_CHARACTER = re.compile(rf"[“‘「『（《]*(?:{_SPACED_WORD}|\S)[^\w\s“‘「『（《]*")


class Line(NamedTuple):
    """A word, and what it takes from its utterance."""

    word: Word
    utterance: int
    language: str
    speaker: str | None


class _Slot(NamedTuple):
    """The time of a word that an anchor keeps, with its spellings as heard and as corrected."""

    span: Span
    own: bool
    spellings: set[str]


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
        near, inside = span.pad(CONTEXT), dict.fromkeys(own)
        around = (word for utterance in speech[reaching(speech, near)] for word in utterance.words)
        return cls(
            span.start,
            span.end,
            tuple(word for word in inside if _depth(span, word) <= CONTEXT + word.duration / 2),
            tuple(word for word in around if word not in inside and not word.gap(near)),
        )

    def find(self, speech: list[Utterance]) -> Found:
        """The unbroken run of words that belongs most to the anchor. It may be empty."""
        near = reaching(speech, self.pad(CONTEXT))
        lines = [
            Line(part, index, utterance.language, utterance.speaker)
            for index, utterance in enumerate(speech[near])
            for word in utterance.words
            for part in self._parts(word, utterance.language)
        ]
        sides, place = self._sides(lines)
        best, run, total, first = 0.0, (place, place), 0.0, 0
        for index, side in enumerate(sides):
            if total <= 0:
                total, first = 0.0, index
            total += side
            if total > best:
                best, run = total, (first, index + 1)
        return Found(speech, near, lines, *run)

    def _parts(self, word: Word, language: str) -> list[Word]:
        """Models group Chinese characters differently, so an edge may fall within a word."""
        settled = abs(_depth(self, word)) > CONTEXT or word in self.inside + self.beside
        return [word] if settled else characters(word, language)

    def _sides(self, lines: Sequence[Line]) -> tuple[list[float], int]:
        """For each word, above zero if it is the anchor's own; and how many come before those."""
        words, known = [line.word for line in lines], {*self.inside, *self.beside}
        sides = [self._side(word) for word in words]
        place = sum(word.middle < self.middle for word in words)
        doubtful = {
            index
            for index, word in enumerate(words)
            if word not in known and abs(_depth(self, word)) < CONTEXT
        }
        if not doubtful:
            return sides, place
        slots = self._slots(lines[min(doubtful)].language)
        own = [slot for slot in slots if slot.own]
        near = {n: word for n, word in enumerate(words) if word in known or n in doubtful}
        for index, slot in _aligned(near, slots):
            verdicts = {index: _PAIRED if slot.own else -_PAIRED}
            if not slot.own:
                earlier = slot.span.middle < self.middle
                place = max(place, index + 1) if earlier else min(place, index)
            elif bare(words[index].text) in slot.spellings:
                # Past the anchor's very first or last word lies only what this model added.
                before = range(index) if slot is own[0] else ()
                after = range(index + 1, len(words)) if slot is own[-1] else ()
                verdicts |= dict.fromkeys([*before, *after], -_PAIRED)
            for number in doubtful.intersection(verdicts):
                sides[number] = verdicts[number]
        return sides, place

    def _side(self, word: Word) -> float:
        if word in self.inside or word in self.beside:
            return _CERTAIN if word in self.inside else -_CERTAIN
        depth = _depth(self, word)
        return math.copysign(_CERTAIN if abs(depth) > DRIFT else _BY_TIME, depth)

    def _slots(self, language: str) -> list[_Slot]:
        slots: dict[Span, _Slot] = {}
        for words, own in ((self.inside, True), (self.beside, False)):
            for part in (part for word in words for part in characters(word, language)):
                slot = slots.setdefault(part.span, _Slot(part.span, own, set()))
                slot.spellings.add(bare(part.text))
        return sorted(slots.values(), key=lambda slot: slot.span.middle)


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


def _aligned(words: Mapping[int, Word], slots: Sequence[_Slot]) -> list[tuple[int, _Slot]]:
    """Words' numbers paired with slots, in order, so that the sum of likenesses is greatest."""
    best = [[0.0] * (len(slots) + 1) for _ in range(len(words) + 1)]
    for row, word in enumerate(words.values()):
        for column, slot in enumerate(slots):
            paired = best[row][column] + _likeness(word, slot)
            best[row + 1][column + 1] = max(paired, best[row][column + 1], best[row + 1][column])
    numbers, pairs, row, column = list(words), [], len(words), len(slots)
    while row and column:
        if best[row][column] == best[row - 1][column]:
            row -= 1
        elif best[row][column] == best[row][column - 1]:
            column -= 1
        else:
            row, column = row - 1, column - 1
            pairs.append((numbers[row], slots[column]))
    return pairs[::-1]


def _likeness(word: Word, slot: _Slot) -> float:
    apart = abs(word.middle - slot.span.middle)
    if apart > CONTEXT:
        return 0.0
    spelling = max(ratio(bare(word.text), text, score_cutoff=_SIMILAR) for text in slot.spellings)
    timing = (word.iou(slot.span) + max(0.0, 1 - 2 * apart / DRIFT)) / 2
    return _SPELLING_WEIGHT * (spelling / 100) ** 2 * (1 - apart / (2 * CONTEXT)) + timing
