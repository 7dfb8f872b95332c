"""Search by meaning, in any number of recordings: retrieve, then rerank."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from longear.search.constraints import Constraints
from longear.search.document import Document
from longear.search.plan import Speech
from longear.search.query import Query, query_of
from longear.search.ranking import Ranking
from longear.search.results import FOUND, Result
from longear.search.retrieval import Excerpt, Scope, retrieve
from longear.search.weights import Weights
from longear.span import Span

FRUITFUL = 1 / 3  # If this share of the excerpts had a match, the next likeliest are read too.


@dataclass(frozen=True)
class PassageSearch:
    documents: Sequence[Document]
    scope: Scope
    speech: Speech
    mentions: Mapping[int, Sequence[range]]
    """Where each document has the very words."""
    weights: Weights
    rerank: bool = True
    view: Sequence[Span] | None = None

    def __call__(self, least: int) -> Iterator[Result]:
        """Every passage that is found, and poorer ones as far as it takes to make `least`."""
        minutes = sum(self.documents[position].whole.end for position in self.scope) / 60
        given = 0
        for excerpts in retrieve(self.documents, self.scope, self._query):
            each = (r.passages(self.speech.breadth, minutes) for r in self.rankings(excerpts))
            before = given
            for result in heapq.merge(*each, key=lambda result: -result.match.score):
                if result.match.score < FOUND and given >= least:
                    break
                yield result
                given += 1
            if given <= least or given - before < FRUITFUL * len(excerpts):
                return

    def first_rankings(self) -> list[Ranking]:
        """Those of the likeliest excerpts, not yet reranked."""
        return self.rankings(next(retrieve(self.documents, self.scope, self._query), []))

    def rankings(self, excerpts: Sequence[Excerpt]) -> list[Ranking]:
        """One for the excerpts that the English models can read, and one for the others."""
        groups: dict[bool, list[tuple[Excerpt, Constraints]]] = {}
        for excerpt in excerpts:
            transcript, position = excerpt.document.transcript, excerpt.position
            english = (
                self.rerank and transcript.english.any(1).mean() > 0.5 and self._query.is_english
            )
            constraints = Constraints(
                self.documents[position],
                slice(excerpt.offset, excerpt.offset + len(transcript)),
                self.speech,
                self.scope[position],
                self.mentions.get(position, ()),
                self.view,
            )
            groups.setdefault(bool(english), []).append((excerpt, constraints))
        return [Ranking(self._query, own, english, self.weights) for english, own in groups.items()]

    @property
    def _query(self) -> Query:
        return query_of(self.speech.text, self.speech.wording or self.speech.text)
