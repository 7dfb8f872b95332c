"""Sentence embeddings from BERT-shaped checkpoints, run in ONNX Runtime."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from longear.models import hub
from longear.models.arrays import unit

Vectors = NDArray[np.float32]

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MAX_TOKENS = 128  # What the model was trained on, and where sentence-transformers cuts its input.
_FILES = ("config.json", "model.safetensors", "tokenizer.json")


class Embedder:
    """Texts as unit vectors, whose products say how alike their meanings are.

    The default is int8. `exact` keeps float32, for scores that must agree with other programs'.
    """

    def __init__(self, name: str = MULTILINGUAL, exact: bool = False, threads: int = 1) -> None:
        # A stored timeline needs no model, and these take longer to import than it does to read.
        from longear.models.pieces import Pieces
        from longear.models.runtime import Session

        form = "float32-1" if exact else "int8-1"
        folder = hub.converted(name, form, _FILES, partial(_convert, exact=exact))
        self.pieces = Pieces(folder)
        # Most of the model is this table, of which a query reads a few rows.
        self._table = np.load(folder / "table.npy", mmap_mode="r")
        self.width: int = self._table.shape[1]
        self._session = Session(folder / "model.onnx", threads)

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """One row for each text: the mean of its tokens' states."""
        means = [self.states(ids[: MAX_TOKENS - 2]).mean(0) for ids in self.pieces(texts)]
        return unit(np.array(means, np.float32).reshape(len(texts), self.width))

    def states(self, ids: Sequence[int]) -> Vectors:
        """The last layer's state at each token, and at the marks that open and close the text."""
        rows = self._table[[self.pieces.first, *ids, self.pieces.last]]
        states: Vectors = self._session(tokens=rows.astype(np.float32)[None])[0][0]
        return states


def _convert(source: Path, target: Path, exact: bool) -> None:
    from longear.models import pieces
    from longear.models.graph import Checkpoint, Graph

    config = json.loads((source / "config.json").read_text("utf-8"))
    weights, graph = Checkpoint(source), Graph(int8=not exact)

    def linear(x: str, name: str) -> str:
        return graph.linear(x, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def norm(x: str, name: str) -> str:
        scale, bias = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]
        return graph.LayerNormalization(x, scale, bias, epsilon=config["layer_norm_eps"])

    x = graph.input("tokens", np.float32, [1, "length", config["hidden_size"]])
    places = weights["embeddings.position_embeddings.weight"]
    places = places + weights["embeddings.token_type_embeddings.weight"][0]
    x = graph.Add(x, graph.Slice(places, [0], graph.Shape(x, start=1, end=2)))
    x = norm(x, "embeddings")
    for layer in (f"encoder.layer.{i}" for i in range(config["num_hidden_layers"])):
        parts = [linear(x, f"{layer}.attention.self.{p}") for p in ("query", "key", "value")]
        attended = graph.MultiHeadAttention(*parts, num_heads=config["num_attention_heads"])
        attended = linear(attended, f"{layer}.attention.output.dense")
        x = norm(graph.Add(x, attended), f"{layer}.attention.output")
        wide = graph.Gelu(linear(x, f"{layer}.intermediate.dense"))
        x = norm(graph.Add(x, linear(wide, f"{layer}.output.dense")), f"{layer}.output")
    graph.save(target / "model.onnx", {"states": x})
    table = weights["embeddings.word_embeddings.weight"]
    np.save(target / "table.npy", table if exact else table.astype(np.float16))
    pieces.convert(source, target)
