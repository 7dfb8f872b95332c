"""What the models make of a few minutes of speech: the unit that is stored and redone."""

from collections.abc import Iterator, Sequence

import numpy as np

from longear.models.arrays import Array, Arrays, unit
from longear.models.embedder import MAX_TOKENS, Vectors
from longear.search.models import PASSAGE, embedder, retriever
from longear.text.lexical import normal
from longear.tracks.records import Utterance

VERSION = 4  # Raise it when the same speech would give other arrays.
WINDOW = 45  # tokens, or about 35 words: enough for a question with its answer
WIDTH = 384  # of both encoders' vectors
LEVELS = 400  # steps of a byte to a unit; a unit vector's components stay under a third


def embed(speech: Sequence[Utterance]) -> Arrays:
    """For each sentence its `sizes` and `vectors`; for each token its `ids` and `tokens`; and for
    each of the `windows` the retriever's vector in `english`, or zeros in another language."""
    texts = [normal(utterance.text) for utterance in speech]
    ids = [found[: 2 * MAX_TOKENS] or [0] for found in embedder().tokenize(texts)] if texts else []
    states = [embedder().states(sentence) for sentence in ids]
    sizes = np.array([len(sentence) for sentence in ids], np.int32)
    windows = list(_windows(sizes))
    english = np.zeros((len(windows), WIDTH), np.float32)
    for row, (first, stop) in enumerate(windows):
        if 2 * sum(utterance.language == "en" for utterance in speech[first:stop]) > stop - first:
            english[row] = retriever()([PASSAGE + " ".join(texts[first:stop])])[0]
    none = np.empty((0, WIDTH), np.float32)
    return {
        "sizes": sizes,
        "vectors": unit(np.vstack([none, *(s.mean(0) for s in states)])).astype(np.float16),
        "ids": np.array([token for sentence in ids for token in sentence], np.int32),
        "tokens": to_bytes(unit(np.vstack([none, *(sentence[1:-1] for sentence in states)]))),
        "windows": np.array(windows, np.int32).reshape(-1, 2),
        "english": to_bytes(english),
    }


def to_bytes(vectors: Array) -> Array:
    """Unit vectors, at one byte a component."""
    levels: Array = np.rint(vectors * LEVELS).clip(-127, 127).astype(np.int8)
    return levels


def cosines(stored: Array, vectors: Vectors) -> Vectors:
    """Between each row of `to_bytes` and one vector, or each column of several."""
    products: Vectors = stored.astype(np.float32) @ (vectors / np.float32(LEVELS))
    return products


def _windows(sizes: Array) -> Iterator[tuple[int, int]]:
    """Ranges of whole sentences, each beginning near the middle of the one before."""
    offsets = np.r_[0, np.cumsum(sizes)]
    first = stop = 0
    while stop < len(sizes):
        stop = max(first + 1, stop + 1, int(np.abs(offsets - offsets[first] - WINDOW).argmin()))
        yield first, stop
        first = max(first + 1, int(np.abs(2 * offsets - offsets[first] - offsets[stop]).argmin()))
