"""Passages from excerpts: rank their windows, rerank the best, and find each one's edges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from longear.models.arrays import Arrays, Floats
from longear.search.constraints import Constraints
from longear.search.features import LONG_QUERY, Fit, reranked, token_weights
from longear.search.query import Query
from longear.search.ranges import Ranges
from longear.search.results import Result
from longear.search.retrieval import Excerpt
from longear.search.segmentation import MARGIN
from longear.search.transcript import Indices, Mask
from longear.search.weights import Weights, chance, log_odds
from longear.span import Span

RERANKED = 12  # windows at a time
RULED_OUT = -20.0  # log-odds of edges that break a relation which their window keeps
MOST_SENTENCES = 24  # in a passage
LONGEST = 90.0  # seconds, unless one sentence is longer
VOTERS = 3  # windows whose passages are weighed together, since the best is often the wrong one
VOTE_SHARPNESS = 0.6  # Below one, this gives the runners-up more say.
RIVALS = 100  # passages of each, among which the edges are settled
FAR_BEHIND = 2.0  # log-odds: a window this far behind the best is about something else
SUREST = 0.99  # Only the very words score 1.
MOST_MINUTES = 600  # Past this, more speech is not taken to hold yet more chance resemblances.


@dataclass(frozen=True)
class Part:
    """One excerpt, against the query."""

    excerpt: Excerpt
    fit: Fit
    constraints: Constraints
    taken: Mask
    """Which sentences are in a passage that has been given."""


class Ranking:
    """The windows of some excerpts. Each array has one entry a window."""

    def __init__(
        self,
        query: Query,
        excerpts: Sequence[tuple[Excerpt, Constraints]],
        english: bool,
        weights: Weights,
    ) -> None:
        """If `english`, the English models are used too."""
        self._query, self._weights = query, weights
        self.kind = "english" if english else "multilingual"
        transcripts = [excerpt.document.transcript for excerpt, _ in excerpts]
        tokens = token_weights(query, transcripts)
        self._parts, features, priors = list[Part](), list[Arrays](), list[Floats]()
        for (excerpt, constraints), transcript in zip(excerpts, transcripts, strict=True):
            closest, windows = transcript.closest(query.tokens), Ranges.windows(transcript)
            fit = Fit(query, excerpt.document, closest, tokens, constraints.exact)
            self._parts.append(Part(excerpt, fit, constraints, np.zeros(len(transcript), bool)))
            features.append(
                fit.of_windows(windows) | ({"retriever": fit.english()} if english else {})
            )
            priors.append(constraints.log_odds(windows))
        self.features = {
            name: np.concatenate([own[name] for own in features]) for name in features[0]
        }
        self._prior = np.concatenate(priors)
        self._owners = np.repeat(np.arange(len(priors)), [len(prior) for prior in priors])
        self._rows = np.concatenate([transcript.windows for transcript in transcripts])
        self.odds = log_odds(weights[f"{self.kind} retrieval"], self.features) + self._prior
        self._reranked = np.zeros(len(self.odds), bool)

    def span(self, window: int) -> Span:
        speech, (first, stop) = self._part(window).fit.document.tracks.speech, self._rows[window]
        return Span(speech[first].start, speech[stop - 1].end)

    def position(self, window: int) -> int:
        """Of its recording, among the engine's documents."""
        return self._part(window).excerpt.position

    def promising(self, stride: int = 1) -> Indices:
        """Of every `stride`th window, the best, and all others that are not far behind."""
        odds = self.odds[::stride]
        order = np.argsort(-odds, kind="stable")
        return stride * order[: max(RERANKED, np.count_nonzero(odds > odds.max() - FAR_BEHIND))]

    def shortlist(self) -> Indices:
        """The best windows that are yet to be reranked."""
        order = np.argsort(-self.odds, kind="stable")
        return order[np.isfinite(self.odds[order]) & ~self._reranked[order]][:RERANKED]

    def rerank(self, windows: Indices) -> Indices:
        """Score those windows afresh, and put them in order."""
        self._reranked[windows] = True
        if self.kind == "english" and len(windows):
            odds = [self._query.relevance(self._text(window)) for window in windows]
            column = self.features.setdefault("reranker", np.zeros(len(self.odds)))
            column[windows] = reranked(np.array(odds))
            own = {name: values[windows] for name, values in self.features.items()}
            self.odds[windows] = log_odds(self._weights["reranking"], own) + self._prior[windows]
        return windows[np.argsort(-self.odds[windows], kind="stable")]

    def passages(self, breadth: float, minutes: float) -> Iterator[Result]:
        """Best first, and apart. `minutes` is the length of all that is being searched."""
        best, ceiling = -np.inf, SUREST
        while pending := self.rerank(self.shortlist()).tolist():
            while pending := [window for window in pending if self._is_free(window)]:
                part, best = self._part(pending[0]), max(best, self.odds[pending[0]])
                voters = [window for window in pending[:VOTERS] if self._part(window) is part]
                window, sentences, span = self._edges(voters, breadth)
                pending.remove(window)
                part.taken[sentences] = True
                sure = log_odds(self._weights[f"{self.kind} score"], self.of_score(window, minutes))
                # A lesser passage has to stand on its own, and near the best.
                standing = chance(FAR_BEHIND + self.odds[voters[0]] - best) / chance(FAR_BEHIND)
                cap = part.constraints.cap(part.fit.best_of(sentences))
                ceiling = min(ceiling, chance(float(sure)) * standing, cap)
                match = part.fit.document.quote(sentences[0], sentences[-1], ceiling, span)
                offset = part.excerpt.offset
                rows = range(offset + sentences.start, offset + sentences.stop)
                yield Result(part.excerpt.position, rows, match)

    def of_score(self, window: int, minutes: float) -> Arrays:
        """The features that tell a window that is meant from one that is merely the closest."""
        return {name: values[window] for name, values in self.features.items()} | {
            "constant": np.array(1.0),
            "query_length": np.log(min(len(self._query.ids), LONG_QUERY)),
            "minutes": np.log(np.clip(minutes, 1, MOST_MINUTES)),
        }

    def candidates(self, window: int, breadth: float) -> tuple[Ranges, Arrays]:
        """The passages that reach into `window`, with their features."""
        part, (first, stop) = self._part(window), self._rows[window]
        transcript = part.fit.document.transcript
        firsts, extra = np.mgrid[max(0, first - MOST_SENTENCES + 1) : stop, :MOST_SENTENCES]
        possible = (firsts + extra >= first) & (firsts + extra < len(transcript))
        ranges = Ranges(transcript, firsts[possible], (firsts + extra)[possible])
        short = (ranges.ends - ranges.starts <= LONGEST) | (ranges.first == ranges.last)
        ranges = ranges[short & (ranges.total(part.taken) == 0)]
        own = (self._owners == self._owners[window]) & self._reranked
        windows = Ranges(transcript, self._rows[own, 0], self._rows[own, 1] - 1)
        shared = ranges.shared(windows)
        chances = np.exp(np.minimum(self.odds[own] - self.odds[window], 0))
        return ranges, part.fit.of_passages(ranges, breadth) | {
            "best_window": shared[:, np.count_nonzero(own[:window])],
            "good_windows": shared @ chances / chances.sum(),
        }

    def _edges(self, windows: Sequence[int], breadth: float) -> tuple[int, range, Span]:
        """The passage with the best expected IoU, if any one of `windows` may be the right one."""
        part, rivals, chances = self._part(windows[0]), [], []
        for window in windows:
            ranges, features = self.candidates(window, breadth)
            asked = part.constraints.log_odds(ranges).clip(RULED_OUT)
            odds = log_odds(self._weights["edges"], features) + asked
            likeliest = np.argsort(-odds)[:RIVALS]
            rivals.append(np.c_[ranges.first, ranges.last, np.full(len(ranges), window)][likeliest])
            own = np.exp(odds[likeliest] - odds.max())
            lead = self.odds[window] - self.odds[windows[0]]
            chances.append(np.exp(VOTE_SHARPNESS * lead) * own / own.sum())
        firsts, lasts, sources = np.vstack(rivals).T
        starts, ends = with_margins(Ranges(part.fit.document.transcript, firsts, lasts))
        shared = np.minimum.outer(ends, ends) - np.maximum.outer(starts, starts)
        extent = np.maximum.outer(ends, ends) - np.minimum.outer(starts, starts)
        best = np.argmax(shared.clip(0) / extent.clip(1e-6) @ np.concatenate(chances))
        return sources[best], range(firsts[best], lasts[best] + 1), Span(starts[best], ends[best])

    def _is_free(self, window: int) -> bool:
        return bool(self._part(window).taken[slice(*self._rows[window])].mean() < 0.5)

    def _part(self, window: int) -> Part:
        return self._parts[int(self._owners[window])]

    def _text(self, window: int) -> str:
        speech = self._part(window).fit.document.tracks.speech[slice(*self._rows[window])]
        return " ".join(utterance.text for utterance in speech)


def with_margins(ranges: Ranges) -> tuple[Floats, Floats]:
    """Their starts and ends, each with a little of the pause beside it."""
    transcript = ranges.transcript
    margins = np.r_[0, np.clip((transcript.starts[1:] - transcript.ends[:-1]) / 2, 0, MARGIN), 0]
    return ranges.starts - margins[ranges.first], ranges.ends + margins[ranges.last + 1]
