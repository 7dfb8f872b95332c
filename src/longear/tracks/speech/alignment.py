"""Time words from where the decoder looked while it wrote them.

The best monotonic path through the attention gives each token a run of frames. Unlike Whisper's own
warping, the path may rest between words, so a pause or a skipped sentence belongs to no word.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from longear.models.whisper.model import Hypothesis
from longear.tracks.records import UNSPACED
from longear.tracks.speech.windows import Window

_OPENING = "“‘「『《（(¿¡"

_FAINT = 0.005  # attention that counts for little; an even spread over a window is 0.0007
_LAG = 2  # frames by which attention runs ahead of the sound, against a forced aligner
_NEAR = 10  # frames around a word in which attention still supports it
_REST_IN_QUIET = 2.0  # what a quiet frame earns by resting: as much as a token's clear attention
_REST_IN_SOUND = 0.15  # just above what stray attention earns, so no word stretches over a skip


@dataclass
class Placed:
    """A word in a window: frames `first` up to `last`."""

    text: str
    first: int
    last: int
    logprob: float
    support: float
    """The share of its tokens' attention that fell on or near it. An invented word has little."""


def place(
    hypothesis: Hypothesis, pieces: Sequence[tuple[str, int]], window: Window
) -> list[Placed]:
    """The words of a hypothesis, in order. Those that the window has no room for are left out."""
    words = _words(pieces)
    while words and sum(len(tokens) for _, tokens in words) > len(window):
        words.pop()
    if not words:
        return []
    attention = np.pad(np.stack(hypothesis.attention), ((0, 0), (_LAG, 0)))[:, : len(window)]
    scores = np.log1p(attention / _FAINT)
    rest = np.where(window.quiet(), _REST_IN_QUIET, _REST_IN_SOUND)
    states: list[NDArray[np.floating] | None] = [None]
    for _, tokens in words:
        states += [*scores[tokens], None]
    edges = _best_path(states, rest)

    placed, state = [], 1
    for text, tokens in words:
        first, last = _unbroken(edges[state], edges[state + len(tokens)], window)
        logprob = float(np.mean([hypothesis.logprobs[token] for token in tokens]))
        support = float(attention[tokens, max(0, first - _NEAR) : last + _NEAR].sum(1).mean())
        placed.append(Placed(text, first, last, logprob, support))
        state += len(tokens) + 1
    return placed


def _words(pieces: Sequence[tuple[str, int]]) -> list[tuple[str, list[int]]]:
    """Each word's text, with the positions of those of its tokens that are sounded."""
    words: list[tuple[str, list[int]]] = []
    text, sounded, position = "", list[int](), 0
    for piece, count in pieces:
        spoken = any(character.isalnum() for character in piece)
        apart = piece[:1].isspace() or piece[:1] in _OPENING
        if sounded and (apart or (spoken and UNSPACED.search(text + piece))):
            words.append((text.strip(), sounded))
            text, sounded = "", []
        text += piece
        sounded += range(position, position + count) if spoken else ()
        position += count
    return [*words, (text.strip(), sounded)] if sounded else words


def _best_path(
    states: Sequence[NDArray[np.floating] | None], rest: NDArray[np.floating]
) -> list[int]:
    """The frame at which each state begins. `None` is a rest, which may take no frames at all."""
    best = np.full(len(rest) + 1, -np.inf)
    best[0] = 0
    entries = []
    for scores in states:
        gained = np.concatenate(([0], np.cumsum(rest if scores is None else scores, dtype=float)))
        entries.append(best - gained)
        reach = np.maximum.accumulate(entries[-1])
        best = gained + (reach if scores is None else np.concatenate(([-np.inf], reach[:-1])))
    edges = [len(rest)]
    for scores, entry in zip(reversed(states), reversed(entries), strict=True):
        edges.append(int(entry[: edges[-1] + (scores is None)].argmax()))
    return edges[::-1]


def _unbroken(first: int, last: int, window: Window) -> tuple[int, int]:
    """The longest part of a word that no cut in the recording divides."""
    jumps = first + 1 + np.flatnonzero(np.diff(window.clock[first:last]) > 1)
    edges = [first, *jumps.tolist(), last]
    return max(pairwise(edges), key=lambda part: part[1] - part[0])
