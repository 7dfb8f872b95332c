"""Gather Parakeet's tokens into words."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from longear.models.arrays import Array
from longear.models.parakeet.model import Parakeet, Token

CONTEXT = 6  # tokens that a word is scored after

_SPACE = "▁"


class TokenWord(NamedTuple):
    text: str
    first: int
    stop: int
    """It is sounded in the encoder's frames from `first` up to this one."""
    confidence: float
    """The chance of all its letters."""
    tokens: Sequence[Token]


def words_of(model: Parakeet, tokens: Sequence[Token]) -> list[TokenWord]:
    """Punctuation joins the word before it, and takes no time."""
    groups: list[list[Token]] = []
    for token in tokens:
        if not groups or model.pieces[token.id].startswith(_SPACE):
            groups.append([])
        groups[-1].append(token)
    words: list[TokenWord] = []
    for group in groups:
        text = "".join(model.pieces[token.id] for token in group).lstrip(_SPACE)
        sounded = [token for token in group if any(map(str.isalnum, model.pieces[token.id]))]
        if words and (words[-1].first, words[-1].text) == (group[0].frame, text.rstrip(".,")):
            words.pop()  # Nobody says a word twice in one frame: the decoder was looping.
        if sounded:
            stop = sounded[-1].frame + max(1, sounded[-1].duration)
            confidence = math.prod(token.confidence for token in sounded)
            words.append(TokenWord(text, group[0].frame, stop, confidence, group))
        elif words and text:
            last = words.pop()
            words.append(last._replace(text=f"{last.text} {text}", tokens=[*last.tokens, *group]))
    return words


def continued(
    model: Parakeet, states: Array, words: Sequence[TokenWord], before: Sequence[Token]
) -> list[TokenWord]:
    """`words`, the first with or without a capital, as is likelier after the tokens `before`.

    A segment is decoded as if it opened a sentence, since the model invents words when it is
    given the last segment's to go on from.
    """
    first, context = words[0], [token.id for token in before[-CONTEXT:]]
    part = states[first.first : max(words[1].first, first.first + 1) if words[1:] else len(states)]
    text = max(
        (first.text, first.text[0].swapcase() + first.text[1:]),
        key=lambda text: model.likelihood(part, context, model.tokenizer.encode(text).ids),
    )
    return [first._replace(text=text), *words[1:]]
