"""The first, coarse look at a library: which few minutes may hold a passage?

Every window of 1, 2, 4 or 8 sentences is held against the query, by the cosine of their vectors
and by the query's tokens that it has. All the windows of all the recordings are in one array.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

import numpy as np

from longear.models.arrays import Array
from longear.search.candidates import encode, informativeness
from longear.search.document import embedder
from longear.search.index import WIDTHS, SearchIndex, batches
from longear.search.transcript import BATCH, LEVELS
from longear.span import Span

TOKENS = 16  # of the query, the rarest: one bit each, so that a table can weigh any set of them
# In cosine. These two were chosen on the scenes from a coarse grid, whose middle was flat.
COVERAGE = 0.75  # for having all of those tokens
LENGTH = -0.05  # for the log of a window's tokens, since a long one has more of them by chance
MARGIN = 30.0  # seconds around a window that its passage may reach into
BLOCK = 512  # sentences turned to floats at a time, which then fit the processor's cache


class Shortlister:
    def __init__(self, gists: Sequence[SearchIndex]) -> None:
        self._gists = gists
        rows = np.concatenate([gist.arrays["rows"] for gist in gists])
        self._starts, self._sizes = rows["start"].copy(), rows["size"].copy()
        self._norms = rows["norms"].T.copy()
        sums, places = np.cumsum([0, *self._sizes.tolist()]), np.arange(len(rows))
        tokens = sums[np.minimum(places + np.array(WIDTHS)[:, None], len(rows))] - sums[places]
        self._priors = np.where(self._norms > 0, LENGTH * np.log(tokens), -np.inf).astype("f")
        self._firsts = np.cumsum([0, *(len(gist.arrays["rows"]) for gist in gists)])
        self._ids = np.concatenate([gist.arrays["ids"] for gist in gists])
        self._offsets = sums[:-1]
        self._counts = np.bincount(self._ids)
        self._fits = lru_cache(maxsize=4)(self._measure)

    def excerpts(
        self, text: str, among: Collection[SearchIndex], speaker: str | None
    ) -> Iterator[tuple[SearchIndex, Span]]:
        """The likeliest places for `text`, best first, in whole batches of the thinker's notes."""
        if not len(self._ids):
            return
        fits = np.where(self._allowed(set(among), speaker), self._fits(text), -np.inf)
        scores = fits.max(0)
        taken: set[tuple[int, int]] = set()
        while np.isfinite(scores[row := int(scores.argmax())]):
            number = int(np.searchsorted(self._firsts, row, "right")) - 1
            own, width = slice(*self._firsts[number : number + 2]), WIDTHS[fits[:, row].argmax()]
            window = Span(*self._starts[[row, row + width - 1]]).pad(MARGIN)
            span = batches(window)
            # A passage at the excerpt's edge may be cut, and so keeps its own chance.
            for done in (window, Span(span.start + MARGIN, span.end - MARGIN)):
                scores[own][
                    slice(*np.searchsorted(self._starts[own], [done.start, done.end]))
                ] = -np.inf
            parts = {(number, start) for start in range(int(span.start), int(span.end), int(BATCH))}
            if not parts <= taken:
                taken |= parts
                yield self._gists[number], span

    def _allowed(self, among: Collection[SearchIndex], speaker: str | None) -> Array:
        allowed = np.repeat([gist in among for gist in self._gists], np.diff(self._firsts))
        if speaker:
            allowed &= np.concatenate([gist.spoken_by(speaker) for gist in self._gists])
        return allowed

    def _measure(self, text: str) -> Array:
        """A row for each width, and a column for each sentence that a window starts at."""
        ids, _, vector = encode(embedder(), text)
        blocks = (
            vectors[first : first + BLOCK].astype(np.float32) @ (vector / LEVELS)
            for vectors in (gist.arrays["vectors"] for gist in self._gists)
            for first in range(0, len(vectors), BLOCK)
        )
        sums = np.concatenate(list(blocks)) * self._sizes.astype(np.float32)
        held, worth = self._held(ids)
        fits = self._priors.copy()
        for column, width in enumerate(WIDTHS):
            fits[column] += sums / self._norms[column].clip(1e-6) + COVERAGE * worth[held]
            # Each width is twice the one before.
            sums[:-width] += sums[width:]
            held[:-width] |= held[width:]
        return fits

    def _held(self, ids: Sequence[int]) -> tuple[Array, Array]:
        """Each sentence's query tokens as bits, and the share of the query that any set makes."""
        tokens = np.unique(ids)
        counts = np.pad(self._counts, (0, max(0, tokens[-1] + 1 - len(self._counts))))
        rarity = np.log((len(self._sizes) + 1) / np.minimum(counts[tokens] + 1, len(self._sizes)))
        weights = rarity * informativeness(tokens.tolist())
        bits, worth = np.zeros(len(counts), np.uint16), np.zeros(1, np.float32)
        for bit, index in enumerate(np.argsort(-weights)[:TOKENS]):
            bits[tokens[index]] = 1 << bit
            worth = np.concatenate([worth, worth + np.float32(weights[index])])
        return np.bitwise_or.reduceat(bits[self._ids], self._offsets), worth / max(worth[-1], 1e-6)
