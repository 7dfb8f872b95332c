"""The few clauses that best stand for everything said in a span."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np

from longear.models.arrays import unit
from longear.models.embedder import Vectors
from longear.search.transcript import Transcript
from longear.span import Span
from longear.text.lexical import cue, words
from longear.tracks.records import Word, join_words

WHOLE_SENTENCE = 22  # words; a longer sentence may be quoted in part
SHORTEST_CLAUSE = 7  # words
BRIEF_REPLY = 8  # words: an answer this short is quoted with its question or not at all
RAGGED = 0.005  # cosine given up for not cutting a sentence

_CLAUSE_END = re.compile(r"[,;:，；：]\W*$")
_FRAME = r"^(?:{acknowledgement}[,.，]\s*)+(?=\w)|{hesitation}[,.，]?\s*"


@dataclass(frozen=True, slots=True)
class Excerpt(Span):
    text: str
    speaker: str | None
    opens: bool
    """Whether it starts a sentence."""
    reply: bool
    """Whether it answers the clause before it."""
    vector: Vectors = field(compare=False)
    index: int = 0
    """Its place among the span's clauses."""


def shortening(
    transcript: Transcript, span: Span, budgets: Iterable[int]
) -> Iterator[list[Excerpt]]:
    """For each budget of words in turn, the clauses whose sum is closest to that of them all."""
    for longest, alike in groupby(budgets, key=lambda budget: min(WHOLE_SENTENCE, budget)):
        groups = _groups(transcript, span, longest)
        for budget in alike:
            yield [clause for index in _choose(groups, budget) for clause in groups[index]]


def _groups(transcript: Transcript, span: Span, longest: int) -> list[list[Excerpt]]:
    """Clauses of up to `longest` words, each with the brief reply to it."""
    rows = np.flatnonzero(transcript.inside([span]))
    rows = rows if transcript.fillers[rows].all() else rows[~transcript.fillers[rows]]
    found = (clause for row in rows.tolist() for clause in _clauses(transcript, row, span, longest))
    groups: list[list[Excerpt]] = []
    for index, clause in enumerate(found):
        if not (groups and clause.reply and len(words(clause.text)) <= BRIEF_REPLY):
            groups.append([])
        groups[-1].append(replace(clause, index=index))
    return groups


def _choose(groups: Sequence[Sequence[Excerpt]], budget: int) -> range:
    """The unbroken stretch of the groups that is closest in meaning to them all."""
    sizes = np.cumsum([0, *(sum(len(words(c.text)) for c in group) for group in groups)])
    if sizes[-1] <= budget:
        return range(len(groups))
    vectors = np.array([sum(clause.vector for clause in group) for group in groups])
    sums, whole = np.cumsum([0 * vectors[0], *vectors], 0), unit(vectors.sum(0))
    ragged = np.array([*(not group[0].opens for group in groups), False]) * RAGGED
    stops = np.searchsorted(sizes, sizes + budget, "right")
    blocks = [(a, b) for a in range(len(groups)) for b in range(a + 1, stops[a])]
    if not blocks:
        return range(0)
    first, stop = np.array(blocks).T
    fits = unit(sums[stop] - sums[first]) @ whole - ragged[first] - ragged[stop]
    return range(*blocks[fits.argmax()])


def _clauses(transcript: Transcript, row: int, span: Span, longest: int) -> Iterator[Excerpt]:
    """The part of a sentence that lies in `span`, in pieces short enough to quote."""
    utterance, tokens = transcript.speech[row], transcript.tokens(row, row + 1)
    spoken = utterance.words
    # Tokens are spread over the words by their letters, which is near enough to rank by.
    places = np.cumsum([0, *(len(word.text) + 1 for word in spoken)])
    places = np.rint(places * len(tokens) / places[-1]).astype(int)
    inside = [index for index, word in enumerate(spoken) if span.covers(word.middle)]
    for part in _divided(spoken, inside, longest):
        text = join_words((spoken[index].text for index in part), utterance.language)
        text = cue(_FRAME).sub("", re.sub(r'["“”]', "", text)).strip()
        if words(text):
            yield Excerpt(
                spoken[part[0]].start,
                spoken[part[-1]].end,
                text,
                utterance.speaker,
                opens=part[0] == 0,
                reply=part[0] == 0 and bool(transcript.replies[row]),
                vector=tokens[places[part[0]] : places[part[-1] + 1]].sum(0),
            )


def _divided(spoken: Sequence[Word], part: list[int], most: int) -> Iterator[list[int]]:
    """`part` in pieces of up to `most` words, cut at the clearest break nearest its middle."""
    if len(part) < 2 or sum(len(words(spoken[index].text)) for index in part) <= most:
        yield part
        return

    def clarity(cut: int) -> float:
        word, following = spoken[part[cut - 1]], spoken[part[cut]]
        roomy = min(cut, len(part) - cut) >= SHORTEST_CLAUSE
        marked = bool(_CLAUSE_END.search(word.text))
        return roomy + marked + word.gap(following) - abs(cut / len(part) - 0.5)

    cut = max(range(1, len(part)), key=clarity)
    yield from _divided(spoken, part[:cut], most)
    yield from _divided(spoken, part[cut:], most)
