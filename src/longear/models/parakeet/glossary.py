"""Put a glossary's terms in place of words that are spelt much like them, if the sound agrees.

Each candidate is scored against the same encoder states as the words that it would replace. So,
unlike a bias on tokens, this cannot write half a term, or a term where nothing like it was said.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from rapidfuzz import fuzz, process

from longear.models.arrays import Array
from longear.models.parakeet.model import Parakeet
from longear.models.parakeet.words import CONTEXT, TokenWord

_ALIKE = 60  # percent of letters in common, under which a term is not worth scoring
_SHORTEST = 0.7  # of the letters of the term, or of the words, whichever has more
_EXTRA_WORDS = 2  # An unknown name is often heard as several short words.
# How much less likely a term may be than the model's own words. A spelling that the model has never
# seen costs more the longer it is, while a short term is easily mistaken for an ordinary word.
_NATS_A_LETTER, _MOST_NATS = 1.5, 15.0
_PUNCTUATED = re.compile(r"(\W*)(.*?)((?:'s)?\W*)")


def respell(
    model: Parakeet, states: Array, words: Sequence[TokenWord], terms: Sequence[str]
) -> list[TokenWord]:
    tried = [(*_tried(model, states, words, *c), c[0]) for c in _candidates(words, terms)]
    result, taken = [[word] for word in words], np.zeros(len(words), bool)
    for margin, new, run in sorted(tried, key=lambda trial: -trial[0]):
        if margin > 0 and not taken[run].any():
            taken[run] = True
            result[run] = [new, *[[]] * (run.stop - run.start - 1)]
    return [word for group in result for word in group]


def _candidates(words: Sequence[TokenWord], terms: Sequence[str]) -> Iterator[tuple[slice, str]]:
    """For each term, the runs of words most like it. The model skips words at little cost, so a
    run that takes in a neighbour as well would pass too, and lose that word."""
    longest = max(len(term.split()) for term in terms) + _EXTRA_WORDS
    runs = [
        slice(first, stop)
        for first in range(len(words))
        for stop in range(first + 1, min(first + longest, len(words)) + 1)
    ]
    heard = [_letters("".join(word.text for word in words[run])) for run in runs]
    likeness = process.cdist(terms, heard, scorer=fuzz.ratio, processor=_letters)
    for term, row in zip(terms, likeness, strict=True):
        taken = np.zeros(len(words), bool)
        for at in sorted(np.flatnonzero(row >= _ALIKE), key=lambda at: -row[at]):
            lengths = len(heard[at]), len(_letters(term))
            if not taken[runs[at]].any() and min(lengths) >= _SHORTEST * max(lengths):
                taken[runs[at]] = True
                yield runs[at], term


def _tried(
    model: Parakeet, states: Array, words: Sequence[TokenWord], run: slice, term: str
) -> tuple[float, list[TokenWord]]:
    """By how many nats the term clears its bar, and its words."""
    old = words[run]
    found = _PUNCTUATED.fullmatch(" ".join(word.text for word in old))
    opening, said, closing = found.groups() if found else ("", "", "")
    text = opening + term + closing
    new = [*old] if said == term else _spread(text, old)
    allowed = min(_NATS_A_LETTER * len(_letters(term)), _MOST_NATS)
    # No sound tells "WorkShop" from "workshop". But a mere capital may make "will" a name.
    unheard = len(old) > 1 or not term[1:].islower()
    if said == term or (_letters(said) == _letters(term) and unheard):
        return allowed, new
    before = [token.id for word in words[: run.start] for token in word.tokens][-CONTEXT:]
    end = words[run.stop].first if run.stop < len(words) else len(states)
    part = states[old[0].first : max(end, old[0].first + 1)]
    theirs = model.likelihood(part, before, [token.id for word in old for token in word.tokens])
    ours = model.likelihood(part, before, model.tokenizer.encode(text).ids)
    return ours - theirs + allowed, new


def _spread(text: str, old: Sequence[TokenWord]) -> list[TokenWord]:
    """The words of `text`, which share the time of those that they replace."""
    texts, confidence = text.split(), min(word.confidence for word in old)
    edges = np.linspace(old[0].first, old[-1].stop, len(texts) + 1).round().astype(int).tolist()
    return [TokenWord(t, edges[n], edges[n + 1], confidence, ()) for n, t in enumerate(texts)]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
