"""Speech cut into subtitle cues that can be read at a glance."""

import math
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from operator import add

from longear.span import Span
from longear.tracks.records import Utterance, Word, join_words

# The usual limits of broadcast subtitles: two lines of 42 letters or 16 Chinese characters.
LINE = 42
WIDE_CHARACTER = LINE / 16
LONGEST = 7.0  # seconds

# What a break costs, against 1 for each cue and for a wholly lopsided pair of lines.
_AT_PAUSE, _MID_PHRASE, _AFTER_SHORT_WORD, _MID_WORD = 0.2, 0.6, 0.9, 2.0
_PAUSE = 0.15  # seconds
_SHORT_WORD = 3  # letters: mostly articles and prepositions, which belong with what follows


@dataclass(frozen=True, slots=True)
class Cue(Span):
    lines: tuple[str, ...]
    speaker: str | None = None


def width(text: str) -> float:
    """Room taken on a line, in letters."""
    if text.isascii():
        return len(text)
    return sum(
        WIDE_CHARACTER if unicodedata.east_asian_width(c) in "WF" else not unicodedata.combining(c)
        for c in text
    )


def cut(utterance: Utterance, prefix: str = "") -> Iterator[Cue]:
    """The cheapest cutting into cues. `prefix` goes before the first word."""
    words, text = utterance.words, _Text(utterance, prefix)
    # For each number of words: the least cost of showing them, and the last cue's line starts.
    best: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
    for stop in range(1, len(words) + 1):
        choices: list[tuple[float, tuple[int, ...]]] = []
        for first, cost, starts in text.wraps(stop):
            if choices and words[stop - 1].end - words[first].start > LONGEST:
                break
            # Squaring favours cues of equal length over a full one and a stray word.
            fullness = (text.width(first, stop) / (2 * LINE)) ** 2
            choices.append((best[first][0] + 1 + fullness + cost + 2 * text.breaks[stop], starts))
        best.append(min(choices))
    stops = [len(words)]
    while stops[-1]:
        stops.append(best[stops[-1]][1][0])
    for first, stop in pairwise(reversed(stops)):
        lines = tuple(text.line(*ends) for ends in pairwise((*best[stop][1], stop)))
        yield Cue(words[first].start, words[stop - 1].end, lines, utterance.speaker)


class _Text:
    """An utterance laid out on one endless line. Places are counted in words."""

    def __init__(self, utterance: Utterance, prefix: str) -> None:
        self._language, self._prefix = utterance.language, prefix
        self._words = words = [word.text for word in utterance.words]
        widths = [width(self.line(place, place + 1)) for place in range(len(words))]
        spaces = [" " in join_words((a[-1], b[0]), self._language) for a, b in pairwise(words)]
        self._starts = list(accumulate(map(add, widths, spaces), initial=0.0))
        self._ends = [0.0, *map(add, self._starts, widths)]
        self.breaks = [
            0.0,
            *map(_break_cost, utterance.words, utterance.words[1:], _joints(utterance)),
            0.0,
        ]
        """What a break costs before each word, and at the end."""

    def line(self, first: int, stop: int) -> str:
        return ("" if first else self._prefix) + join_words(self._words[first:stop], self._language)

    def width(self, first: int, stop: int) -> float:
        return self._ends[stop] - self._starts[first]

    def wraps(self, stop: int) -> Iterator[tuple[int, float, tuple[int, ...]]]:
        """Each cue that can end at `stop`, shortest first: its start, cost and lines' starts."""
        starts, ends = self._starts, self._ends
        lower = bisect_left(starts, ends[stop] - LINE)  # the first word that a last line can hold
        for first in reversed(range(stop)):
            if first >= lower or stop - first == 1:
                yield first, 0.0, (first,)
                continue
            even, least, chosen = starts[first] + ends[stop], math.inf, 0
            for place in range(lower, bisect_right(ends, starts[first] + LINE, hi=stop)):
                cost = abs(ends[place] + starts[place] - even) / LINE + self.breaks[place]
                if cost < least:
                    least, chosen = cost, place
            if not chosen:
                return
            yield first, least, (first, chosen)


def _joints(utterance: Utterance) -> list[bool]:
    """For each pair of neighbours, whether they are parts of one word of the language."""
    texts = [word.text for word in utterance.words]
    if utterance.language not in ("zh", "yue"):
        return [text.startswith(("-", "'", "’", "%")) for text in texts[1:]]
    import rjieba

    ends = set(accumulate(map(len, rjieba.cut("".join(texts)))))
    return [place not in ends for place in accumulate(map(len, texts[:-1]))]


def _break_cost(before: Word, after: Word, joined: bool) -> float:
    if joined:
        return _MID_WORD
    if unicodedata.category(before.text[-1]) in ("Po", "Pe", "Pf"):
        return 0.0
    if before.gap(after) >= _PAUSE:
        return _AT_PAUSE
    short = before.text.isascii() and len(before.text) <= _SHORT_WORD
    return _AFTER_SHORT_WORD if short else _MID_PHRASE
