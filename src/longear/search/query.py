"""A query's subject, as the models see it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from longear.models.arrays import unit
from longear.models.embedder import MAX_TOKENS, Vectors
from longear.search.models import QUERY, embedder, reranker, retriever
from longear.text.lexical import normal, words

# The English vocabulary has most English words whole, and cuts up those of other languages.
FOREIGN_PIECES = 1.8  # a word
FEWEST_WORDS = 3  # Any fewer may be names or jargon, which are cut up too.


@dataclass(frozen=True)
class Query:
    subject: str
    """What is looked for, token by token."""
    wording: str
    """The whole clause. The English models were trained on questions, and do better with it."""

    @cached_property
    def ids(self) -> list[int]:
        return embedder().tokenize([normal(self.subject)])[0][:MAX_TOKENS] or [0]

    @property
    def tokens(self) -> Vectors:
        return unit(self._states[1:-1])

    @property
    def vector(self) -> Vectors:
        return unit(self._states.mean(0))

    @cached_property
    def is_english(self) -> bool:
        found = words(self.wording)
        if sum(not word.isascii() for word in found) * FEWEST_WORDS >= len(found):
            return False
        pieces = retriever().tokenize([" ".join(found)])[0]
        return len(found) < FEWEST_WORDS or len(pieces) < FOREIGN_PIECES * len(found)

    @cached_property
    def english_vector(self) -> Vectors:
        vector: Vectors = retriever()([QUERY + self.wording])[0]
        return vector

    def relevance(self, passage: str) -> float:
        """The reranker's log-odds."""
        return _relevance(self.wording, passage)

    @cached_property
    def _states(self) -> Vectors:
        return embedder().states(self.ids)


# One search may try several readings of a query, which share their subjects and passages.
query_of = lru_cache(maxsize=1024)(Query)


@lru_cache(maxsize=2**14)
def _relevance(wording: str, passage: str) -> float:
    return reranker()(wording, [passage])[0]
