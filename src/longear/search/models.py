"""The models that search uses. Each is loaded when first called; docs/search.md says why these."""

from functools import cache

from longear.models.embedder import Embedder, TextEncoder
from longear.models.reranker import CrossEncoder, Reranker

ENGLISH = "intfloat/e5-small-v2"
QUERY, PASSAGE = "query: ", "passage: "  # It was trained with these before each text.


@cache
def embedder() -> TextEncoder:
    """For sentences and tokens, in any language."""
    return Embedder()


@cache
def retriever() -> TextEncoder:
    """For windows of English speech, and the queries asked of them."""
    return Embedder(ENGLISH)


@cache
def reranker() -> Reranker:
    """For English only."""
    return CrossEncoder()


def identity() -> list[str]:
    """Part of the key of every stored vector."""
    return [embedder().identity, retriever().identity]
