"""Gather words into sentences, by punctuation and by pauses."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

from longear.tracks.records import UNSPACED_LANGUAGES, Utterance, Word

_FULL_STOP = re.compile(r"[.!?。！？…؟।][\"'”’)）」』]*$")
_CLAUSE_END = re.compile(r"[,;:，；：、]$")
_ABBREVIATION = re.compile(r"(Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|vs|e\.g|i\.e|[A-HJ-Z])\.")

_LONG_PAUSE = 1.2  # seconds that end an utterance, whatever the punctuation
_UNSPACED_PAUSE = 0.6  # Whisper punctuates Chinese thinly, so a shorter pause must do.
_BREATH = 0.3  # seconds that do so before an ordinary word with a capital
_LONGEST = 20.0  # seconds; a longer sentence is divided at its clearest break
_CLAUSE_WORTH = 0.3  # seconds of pause that a comma counts for


def sentences(said: Iterable[tuple[Any, ...]], duration: float) -> list[Utterance]:
    """Utterances from words given as start, end, text, language and perhaps confidence."""
    utterances: list[Utterance] = []
    for language, rows in groupby(said, key=lambda row: row[3]):
        words = [
            Word(min(start, duration), min(end, duration), text, *confidence)
            for start, end, text, _, *confidence in rows
        ]
        for sentence in _divide(words, language):
            utterances += (Utterance.of(part, language) for part in _shorten(sentence))
    return utterances


def _divide(words: Sequence[Word], language: str) -> Iterator[Sequence[Word]]:
    pause = _UNSPACED_PAUSE if language in UNSPACED_LANGUAGES else _LONG_PAUSE
    ordinary = {word.text for word in words if word.text.islower()} - {"i"}
    first = 0
    for index, (word, following) in enumerate(pairwise(words), 1):
        # A small letter after "?" goes on: "Is it so?" she asked.
        stop = _FULL_STOP.search(word.text) and not following.text[0].islower()
        # Each window opens with a capital, but the last may have been left without its full stop.
        capital = following.text.istitle() and following.text.lower() in ordinary
        enough = _BREATH if capital and word.text[-1].isalpha() else pause
        if (stop and not _ABBREVIATION.fullmatch(word.text)) or word.gap(following) >= enough:
            yield words[first:index]
            first = index
    yield words[first:]


def _shorten(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    if words[-1].end - words[0].start <= _LONGEST or len(words) < 4:
        yield words
        return

    def clarity(index: int) -> float:
        word = words[index - 1]
        return word.gap(words[index]) + _CLAUSE_WORTH * bool(_CLAUSE_END.search(word.text))

    cut = max(range(len(words) // 4, 3 * len(words) // 4 + 1), key=clarity)
    yield from _shorten(words[:cut])
    yield from _shorten(words[cut:])
