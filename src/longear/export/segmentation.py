"""Speech cut into subtitle cues: the cheapest of all cuttings, by dynamic programming.

A cue costs more for breaking a phrase, for spanning a pause or a sentence's end, and for holding
more than can be read before the next one. So a short sentence joins its neighbour, and a quick
reply shares a cue with its question, where either would otherwise flash by.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import add
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from longear.export import breaks, cues
from longear.export.cues import LINE, Cue, Line
from longear.export.wording import is_right_to_left, one_line
from longear.tracks.records import Utterance, join_words

Values = NDArray[np.float64]

# Costs, against 1 for one more cue and the costs in `breaks`.
CUE_BREAK = 2.0  # times the cost of a line break at the same place
LOPSIDED = 0.8  # for a full line beside an empty one
STRADDLING = 1.5  # for each unfinished end of a cue that also holds a sentence's end
TWO_SENTENCES = 0.8  # for each sentence that ends inside a cue
TWO_SPEAKERS = 1.5
TOO_FAST, EACH_SECOND_SHORT = 1.0, 3.0
FLASHING = 8.0  # for a cue that cannot stay for the shortest time
TOO_LONG = 30.0  # for each second over the longest time
EACH_SECOND_SILENT = 4.0  # inside a cue, beyond a breath

BREATH = 0.5  # seconds; a longer pause is as good a place to break as a comma
MOST_WORDS = 32  # in a cue: two lines of Chinese
_DASH = "-"  # starts each line of a cue with two speakers who are not named


class _Token(NamedTuple):
    """A word, or a speaker's label."""

    text: str
    start: float
    end: float
    speaker: str | None
    language: str
    cost: float
    """Of a break before it, going by the words alone."""
    label: bool = False


def segment(speech: Sequence[Utterance], labelled: bool) -> list[Cue]:
    """Cues timed by their words. If `labelled`, each turn begins with its speaker's name."""
    tokens = list(_tokens(speech, labelled))
    if not tokens:
        return []
    costs, upper = _Layout(tokens).costs(dash=0 if labelled else len(_DASH))
    made = []
    for first, stop in pairwise(_cheapest(costs)):
        middle = first + int(upper[first, stop - first - 1])
        lines = [part for part in (tokens[first:middle], tokens[middle:stop]) if part]
        made.append(_cue(lines, labelled))
    return made


def _tokens(speech: Sequence[Utterance], labelled: bool) -> Iterator[_Token]:
    named = None
    for (speaker, language), run in groupby(speech, lambda u: (u.speaker, u.language)):
        words = [word for utterance in run for word in utterance.words if word.text.strip()]
        if not words:
            continue
        texts, opening = [one_line(word.text) for word in words], breaks.AT_SENTENCE
        if labelled and speaker and speaker != named:
            time = words[0].start
            yield _Token(f"{one_line(speaker)}: ", time, time, speaker, language, opening, True)
            opening = breaks.NEVER
        named = speaker
        costs = [opening, *breaks.break_costs(texts, language)]
        for text, word, cost in zip(texts, words, costs, strict=True):
            yield _Token(text, word.start, word.end, speaker, language, cost)


def _cue(lines: list[list[_Token]], labelled: bool) -> Cue:
    dash = _DASH * (lines[0][0].speaker != lines[-1][0].speaker and not labelled)
    made = []
    for speaker, group in groupby(lines, lambda line: line[0].speaker):
        own = list(group)
        said = [join_words((t.text for t in line if not t.label), line[0].language) for line in own]
        right_to_left = is_right_to_left("".join(said))
        for line, text in zip(own, said, strict=True):
            label = line[0].text if line[0].label else ""
            made.append(Line(f"{dash}{label}{text}".rstrip(), speaker, right_to_left))
    start = lines[0][0].start
    return Cue(start, max(start, lines[-1][-1].end), tuple(made))


def _cheapest(costs: Values) -> list[int]:
    """The places between cues, from 0 to the number of tokens."""
    count = len(costs)
    best, stops = [0.0] * (count + 1), [0] * count
    for first, longest in zip(
        reversed(range(count)), np.isfinite(costs).sum(axis=1)[::-1].tolist(), strict=True
    ):
        totals = list(
            map(add, costs[first, :longest].tolist(), best[first + 1 : first + 1 + longest])
        )
        best[first] = min(totals)
        stops[first] = first + 1 + totals.index(best[first])
    places = [0]
    while places[-1] < count:
        places.append(stops[places[-1]])
    return places


class _Layout:
    """The tokens on one endless line. Place `n` is before token `n`, and the last is the end."""

    def __init__(self, tokens: list[_Token]) -> None:
        self._count = len(tokens)
        pairs = list(pairwise(tokens))
        spaces = np.array([*(_is_spaced(a, b) for a, b in pairs), False], float)
        widths = np.array([cues.width(token.text) for token in tokens])
        seconds = np.array([cues.reading_time(token.text) for token in tokens])
        self._left = _padded(np.r_[0, np.cumsum(widths + spaces)])
        self._right = _padded(np.r_[0, np.cumsum(widths + spaces) - spaces], np.inf)
        self._read = _padded(np.r_[0, np.cumsum(seconds + spaces / cues.READING_SPEED)])

        starts, ends = np.array([(token.start, token.end) for token in tokens]).T
        self._next_start = _padded(np.r_[starts, ends[-1] + cues.LONGEST])
        self._last_end = _padded(np.r_[0, ends])
        pauses = np.maximum(self._next_start - self._last_end, 0)
        # A pause is shared: the cue before it may need to stay, and the one after to come early.
        self._lead = np.clip(pauses / 2 - cues.GAP, 0, cues.EARLIEST)
        self._silence = np.cumsum(np.maximum(pauses - BREATH, 0))

        costs = _padded(np.array([*(token.cost for token in tokens), breaks.AT_SENTENCE]))
        self._ends_sentence = (costs == breaks.AT_SENTENCE).astype(float)
        self._sentences = np.cumsum(self._ends_sentence)
        relief = np.minimum(pauses / BREATH, 1) * np.maximum(costs - breaks.AT_PUNCTUATION, 0)
        self._line_break = np.where(
            _padded(np.array([0, *(token.label for token in tokens)])), breaks.BEFORE_CLAUSE, costs
        )
        self._cue_break = CUE_BREAK * np.where(costs < breaks.NEVER, costs - relief / 2, costs)
        turns = [(a.speaker, a.language) != (b.speaker, b.language) for a, b in pairs]
        self._turns = np.cumsum(_padded(np.array([0, *turns, 1])))

    def costs(self, dash: int) -> tuple[Values, NDArray[np.int8]]:
        """By first token and length less one: a cue's cost, and the tokens on its upper line.

        The cost is infinite from the first length on that does not fit.
        """
        costs = np.full((MOST_WORDS, self._count), np.inf)
        upper = np.zeros(costs.shape, np.int8)
        for length in range(1, MOST_WORDS + 1):
            wrapping, upper[length - 1] = self._wrapping(length, dash)
            if not np.isfinite(wrapping).any():
                break
            costs[length - 1] = wrapping + self._showing(length)
        costs[np.logical_or.accumulate(np.isinf(costs))] = np.inf
        return costs.T, upper.T

    def _wrapping(self, length: int, dash: int) -> tuple[Values, NDArray[np.int8]]:
        """For each cue of `length` tokens, the cost of its best line break, and where that is."""
        at = self._at
        left, right = at(self._left, 0), at(self._right, length)
        turns = at(self._turns, length - 1) - at(self._turns, 0)
        single = ((right - left <= LINE) & (turns == 0)) | (length == 1)
        least, upper = np.where(single, 0.0, np.inf), np.full(self._count, length, np.int8)
        # Only cues that need two lines, and may fit on them, are looked at further.
        firsts = np.flatnonzero(~single & (right - left <= 2 * LINE + 1) & (turns <= 1))
        left, right, turns = left[firsts], right[firsts], turns[firsts]
        room = LINE - dash * turns
        for count in range(1, length):
            places = firsts + count
            above, below = self._right[places] - left, right - self._left[places]
            at_turn = self._turns[places] - self._turns[places - 1] == turns
            cost = self._line_break[places] + LOPSIDED * np.abs(above - below) / LINE
            better = at_turn & (above <= room) & (below <= room) & (cost < least[firsts])
            least[firsts[better]], upper[firsts[better]] = cost[better], count
        least[firsts] += TWO_SPEAKERS * turns
        return least, upper

    def _showing(self, length: int) -> Values:
        """For each cue of `length` tokens, what it costs apart from its line break."""
        at = self._at

        def inside(running_sum: Values) -> Values:
            return at(running_sum, length - 1) - at(running_sum, 0)

        start, end = at(self._next_start, 0), at(self._last_end, length)
        latest = np.minimum(at(self._next_start, length) - cues.GAP, end + cues.LATEST)
        room = latest - start + at(self._lead, 0)
        short = np.maximum(at(self._read, length) - at(self._read, 0) - room, 0)
        sentences = inside(self._sentences)
        unfinished = 2 - at(self._ends_sentence, 0) - at(self._ends_sentence, length)
        cost: Values = (
            1
            + at(self._cue_break, length)
            + TWO_SENTENCES * sentences
            + STRADDLING * unfinished * (sentences > 0)
            + EACH_SECOND_SILENT * inside(self._silence)
            + TOO_FAST * (short > 0)
            + EACH_SECOND_SHORT * short
            + FLASHING * (room < cues.SHORTEST)
            + TOO_LONG * np.maximum(end - start - cues.LONGEST, 0)
        )
        return cost

    def _at(self, values: Values, offset: int) -> Values:
        """For each token, the value at the place that is `offset` tokens further on."""
        return values[offset : offset + self._count]


def _padded(values: Values, beyond: float | None = None) -> Values:
    """With room to look a whole cue past the end."""
    return np.append(values, np.full(MOST_WORDS, values[-1] if beyond is None else beyond))


def _is_spaced(before: _Token, after: _Token) -> bool:
    joined = join_words((before.text[-1], after.text[0]), after.language)
    return not before.label and " " in joined
