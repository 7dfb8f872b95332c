"""Corrected words, put in place of whatever a model heard there."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from longear.span import Span, hull
from longear.store.corrections.anchors import DRIFT, Anchor, Found, Line, bare, reaching, split
from longear.store.corrections.spelling import Spelling
from longear.tracks.records import Utterance, Word, join_words
from longear.tracks.speech.sentences import sentences


@dataclass(frozen=True)
class Patch:
    anchor: Anchor
    words: tuple[Word, ...]
    language: str
    cleared: tuple[Span, ...] = ()
    """Where the user deleted or rewrote what was said, hesitations included."""
    spelling: Spelling | None = None
    """The replacement that gave the words, if they come from one."""

    def __post_init__(self) -> None:
        if not all(word.text.strip() for word in self.words):
            raise ValueError("a word is empty")

    def apply(self, speech: list[Utterance], hesitations: list[Word]) -> None:
        near = reaching(hesitations, hull([self.anchor, *self.cleared]).pad(DRIFT))
        hesitations[near] = (word for word in hesitations[near] if not self._replaces(word))
        found = self.anchor.find(speech)
        before = found.lines[found.first - 1] if found.first else None
        after = found.lines[found.stop] if found.stop < len(found.lines) else None
        room = (before.word.end if before else 0.0, after.word.start if after else math.inf)
        hosts = found.lines[found.first : found.stop]
        words = _fitted(self._respelled(hosts), *room)
        if not hosts and before and after and before.utterance == after.utterance:
            hosts = [before]
        found.put(list(self._hosted(words, hosts, found) if hosts else self._alone(words)))

    def _replaces(self, hesitation: Word) -> bool:
        """Whether it was deleted, or is among the user's own words."""
        cleared = self.cleared if self.words else (self.anchor, *self.cleared)
        return any(span.covers(hesitation.middle) for span in cleared) or any(
            bare(word.text) == bare(hesitation.text) and word.gap(hesitation) < DRIFT / 2
            for word in self.words
        )

    def _respelled(self, hosts: Sequence[Line]) -> Sequence[Word]:
        """Where another model heard the old words too, its times, capitals and punctuation stay."""
        heard = join_words((line.word.text for line in hosts), self.language)
        if not (self.spelling and self.words and hosts):
            return self.words
        respelled = self.spelling.apply(heard, self.language)
        texts = split(respelled, self.language)
        if [*map(bare, texts)] != [bare(word.text) for word in self.words]:
            return self.words
        timed = [line.word for line in hosts] if len(hosts) == len(texts) else self.words
        return [reworded(word, text) for word, text in zip(timed, texts, strict=True)]

    def _hosted(self, words: Sequence[Word], hosts: Sequence[Line], found: Found) -> Iterator[Line]:
        """Each word joins the utterance that it is spoken in, and so keeps its speaker."""
        kept = {line.utterance for line in found.lines[: found.first] + found.lines[found.stop :]}
        lines = {line.utterance: line for line in hosts}
        utterances = found.speech[found.utterances]
        for word in words:
            moment = Span(word.middle, word.middle)
            index = min(lines, key=lambda index: moment.gap(utterances[index]))
            language = lines[index].language if index in kept else self.language
            yield Line(word, index, language, lines[index].speaker)

    def _alone(self, words: Sequence[Word]) -> Iterator[Line]:
        """Speech that the model missed makes utterances of its own, by nobody known."""
        said = ((word.start, word.end, word.text, self.language) for word in words)
        for number, utterance in enumerate(sentences(said, math.inf), 1):
            yield from (Line(word, -number, self.language, None) for word in utterance.words)


def reworded(word: Word, text: str) -> Word:
    """`text` at the word's time. A word that a person changed has no confidence."""
    return word if text == word.text else Word(word.start, word.end, text)


def _fitted(words: Sequence[Word], start: float, end: float) -> Sequence[Word]:
    """The words, squeezed if need be so that they lie between their neighbours."""
    if not words or (start <= words[0].start and words[-1].end <= end):
        return words
    own = hull(words)
    first, last = (min(max(time, start), max(start, end)) for time in (own.start, own.end))
    scale = (last - first) / (own.duration or 1)

    def moved(time: float) -> float:
        return min(first + (time - own.start) * scale, last)

    return [replace(word, start=moved(word.start), end=moved(word.end)) for word in words]
