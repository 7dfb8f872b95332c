"""Search by meaning: every run of consecutive sentences is a candidate passage.

A summary draws its words from all over its passage. So each token of the query is matched with its
closest token in the run, and a run grows for as long as that brings better matches.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from longear.models.arrays import Floats, unit
from longear.models.embedder import MAX_TOKENS, Embedder, Vectors
from longear.search.transcript import Indices, Transcript
from longear.text.lexical import normal
from longear.tracks.runs import runs

MOST_SENTENCES = 24
LONGEST = 90.0  # seconds, unless one sentence is longer
MARGIN = 0.4  # seconds of the pause on either side that go with a passage

# The log-odds of a run. These are a conditional logistic fit, rounded; see docs/reasoning.md.
COVERAGE = 30.0  # for a query of TYPICAL_TOKENS; it grows as the square root of their number
COSINE = 5.5
TYPICAL_TOKENS = 20
# The same for the first, coarse look, which has only sentence vectors and identical tokens.
COARSE_COVERAGE, COARSE_COSINE = 14.0, 18.0

SHARPNESS = 1.3  # The fit was to soft labels, which leaves its probabilities a little flat.
RIVALS = 80  # runs among which the edges are settled
BLOCK = 32  # sentences whose tokens are unpacked at once, which then fit the processor's cache


@dataclass(frozen=True)
class Evidence:
    """How well each run fits one text."""

    coverage: Floats
    """The mean, over the text's tokens, of the closest match in the run; rare tokens weigh more."""
    cosine: Floats
    """Between the text and the run, both taken from the recording's mean."""
    odds: Floats
    """The two together, as log-odds; minus infinity for a run that was not looked at."""
    tokens: int


@lru_cache(maxsize=64)
def encode(embedder: Embedder, text: str) -> tuple[list[int], Vectors, Vectors]:
    """A query's tokens, a vector for each, and one for the whole."""
    ids = embedder.pieces([normal(text)])[0][:MAX_TOKENS] or [embedder.pieces.last]
    states = embedder.states(ids)
    return ids, unit(states[1:-1]), unit(states.mean(0))


def informativeness(ids: Sequence[int]) -> Floats:
    """The vocabulary is in order of frequency, which tells "the" from "theory" in any language."""
    weights: Floats = np.log(np.array(ids) / 20 + 1)
    return weights


class Runs:
    """Each array has one entry a run."""

    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        count = len(transcript)
        first, extra = np.divmod(np.arange(count * MOST_SENTENCES), MOST_SENTENCES)
        last = np.minimum(first + extra, count - 1)
        short = transcript.ends[last] - transcript.starts[first] <= LONGEST
        kept = (first + extra < count) & (short | (extra == 0))
        self.first: Indices = first[kept]
        self.last: Indices = last[kept]
        margins = np.clip((transcript.starts[1:] - transcript.ends[:-1]) / 2, 0, MARGIN)
        self.starts: Floats = (transcript.starts - np.r_[0, margins])[self.first]
        self.ends: Floats = (transcript.ends + np.r_[margins, 0])[self.last]
        self._norms = self._measure_norms()

    def total(self, values: NDArray[np.generic]) -> Floats:
        """For each run, the sum of its sentences' values."""
        sums = np.r_[0.0, np.cumsum(values)]
        totals: Floats = sums[self.last + 1] - sums[self.first]
        return totals

    def within(self, run: int) -> NDArray[np.bool_]:
        """Which runs are parts of `run`."""
        parts: NDArray[np.bool_] = (self.first >= self.first[run]) & (self.last <= self.last[run])
        return parts

    def weigh(self, text: str, seen: NDArray[np.bool_], fine: bool) -> Evidence:
        """The evidence in the `seen` sentences: token by token if `fine`."""
        transcript = self._transcript
        ids, tokens, vector = encode(transcript.embedder, text)
        matches = self._closest(tokens, seen) if fine else transcript.holds(ids) * seen[:, None]
        coverage = self._covered(matches, self._weights(ids))
        cosine = (
            self.total(transcript.centred @ unit(vector - transcript.mean) * seen) / self._norms
        )
        scale = np.sqrt(min(len(ids), 2 * TYPICAL_TOKENS) / TYPICAL_TOKENS)
        if fine:
            odds = np.where(
                self.total(~seen), -np.inf, COVERAGE * scale * coverage + COSINE * cosine
            )
        else:
            odds = COARSE_COVERAGE * scale * coverage + COARSE_COSINE * cosine
        return Evidence(coverage, cosine, odds, len(ids))

    def summarises(self, text: str, seen: NDArray[np.bool_]) -> float:
        """How well `text` sums up all the `seen` sentences together, from 0 to 1."""
        transcript = self._transcript
        ids, tokens, vector = encode(transcript.embedder, text)
        coverage = self._closest(tokens, seen).max(0) @ self._weights(ids)
        cosine = unit(transcript.sizes[seen] @ transcript.vectors[seen]) @ vector
        return float(coverage + cosine) / 2

    def peaks(self, odds: Floats) -> Iterator[int]:
        """Runs that do not overlap, likeliest first, each with the edges of best expected IoU."""
        odds = odds.copy()
        while np.isfinite(odds).any():
            rivals = np.argpartition(-odds, min(RIVALS, len(odds) - 1))[:RIVALS]
            rivals = rivals[np.isfinite(odds[rivals])]
            starts, ends = self.starts[rivals], self.ends[rivals]
            shared = np.minimum.outer(ends, ends) - np.maximum.outer(starts, starts)
            extent = np.maximum.outer(ends, ends) - np.minimum.outer(starts, starts)
            chances = np.exp(SHARPNESS * (odds[rivals] - odds[rivals].max()))
            best = int(rivals[np.argmax(shared.clip(0) / extent.clip(1e-6) @ chances)])
            yield best
            odds[(self.first <= self.last[best]) & (self.last >= self.first[best])] = -np.inf

    def _weights(self, ids: list[int]) -> Floats:
        weights: Floats = self._transcript.rarity(ids) * informativeness(ids)
        weights /= weights.sum()
        return weights

    def _closest(self, tokens: Vectors, seen: NDArray[np.bool_]) -> Vectors:
        """For each seen sentence and each of `tokens`, the cosine of the closest token there."""
        transcript = self._transcript
        closest = np.zeros((len(transcript), len(tokens)), np.float32)
        for stretch in runs(seen):
            for first in range(stretch.start, stretch.stop, BLOCK):
                last = min(first + BLOCK, stretch.stop)
                offsets = transcript.offsets[first:last] - transcript.offsets[first]
                cosines = transcript.tokens(first, last) @ tokens.T
                closest[first:last] = np.maximum.reduceat(cosines, offsets)
        return closest

    def _covered(self, matches: Floats, weights: Floats) -> Floats:
        table = np.zeros((len(matches), MOST_SENTENCES))
        best = matches
        for extra in range(min(MOST_SENTENCES, len(matches))):
            best = np.maximum(best[: len(matches) - extra], matches[extra:])
            table[: len(best), extra] = best @ weights
        covered: Floats = table[self.first, self.last - self.first]
        return covered

    def _measure_norms(self) -> Floats:
        centred = self._transcript.centred
        table = np.zeros((len(centred), MOST_SENTENCES))
        sums = np.zeros_like(centred)
        for extra in range(min(MOST_SENTENCES, len(centred))):
            sums = sums[: len(centred) - extra]
            sums += centred[extra:]
            table[: len(sums), extra] = np.sqrt(np.einsum("ij,ij->i", sums, sums))
        norms: Floats = table[self.first, self.last - self.first].clip(1e-3)
        return norms
