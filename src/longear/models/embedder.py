"""Text encoders: a vector for a text, and one for each of its tokens."""

from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from longear.models import hub
from longear.models.arrays import unit
from longear.models.bert import Bert
from longear.models.bert import Vectors as Vectors

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MAX_TOKENS = 128  # What the model was trained on, and where sentence-transformers cuts its input.


class TextEncoder(Protocol):
    @property
    def identity(self) -> str:
        """Part of the key of everything that is stored from its vectors. It loads no model."""

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each text."""

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text's tokens. A rarer token has a higher number."""

    def states(self, ids: Sequence[int]) -> Vectors:
        """A vector for each token, between two for the marks that open and close the text."""


class Embedder:
    """A sentence-transformers model with mean pooling, loaded when first used.

    The default is int8. `exact` keeps float32, for scores that must agree with other programs'.
    """

    def __init__(self, name: str = MULTILINGUAL, exact: bool = False, threads: int = 1) -> None:
        self._name, self._exact, self._threads = name, exact, threads
        self.identity = f"{hub.identity(name)} {'float32' if exact else 'int8'}"

    def __call__(self, texts: Sequence[str]) -> Vectors:
        means = [self.states(ids[: MAX_TOKENS - 2]).mean(0) for ids in self.tokenize(texts)]
        return unit(np.array(means, np.float32).reshape(len(texts), self._bert.width))

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        return self._bert.pieces(texts)

    def states(self, ids: Sequence[int]) -> Vectors:
        bert = self._bert
        return bert(bert.rows([bert.pieces.first, *ids, bert.pieces.last]))

    @cached_property
    def _bert(self) -> Bert:
        return Bert(self._name, self._exact, self._threads)
