"""Rerankers: a query and a passage are read together, which is slower and surer than a cosine."""

from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from longear.models.arrays import Arrays
from longear.models.bert import Bert

MS_MARCO = "cross-encoder/ms-marco-MiniLM-L6-v2"
QUERY_TOKENS, PASSAGE_TOKENS = 64, 256  # read of each; the model has 512 positions


class Reranker(Protocol):
    """Nothing that it gives is stored, so it needs no identity."""

    def __call__(self, query: str, passages: Sequence[str]) -> list[float]:
        """The log-odds that each passage is relevant."""


class CrossEncoder:
    """A BERT classifier of text pairs with one output, in int8, loaded when first used."""

    def __init__(self, name: str = MS_MARCO) -> None:
        self._name = name

    def __call__(self, query: str, passages: Sequence[str]) -> list[float]:
        asked, *texts = self._bert.pieces([query, *passages])
        return [self._score(asked[:QUERY_TOKENS], text[:PASSAGE_TOKENS]) for text in texts]

    def _score(self, query: list[int], passage: list[int]) -> float:
        bert, head = self._bert, self._head
        first = [bert.pieces.first, *query, bert.pieces.last]
        rows = bert.rows([*first, *passage, bert.pieces.last])
        rows[len(first) :] += head["second_segment"]
        pooled = np.tanh(head["pooler"] @ bert(rows)[0] + head["pooler_bias"])
        return float(head["classifier"] @ pooled + head["classifier_bias"][0])

    @cached_property
    def _bert(self) -> Bert:
        return Bert(self._name)

    @cached_property
    def _head(self) -> Arrays:
        return self._bert.head()
