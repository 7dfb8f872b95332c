"""BERT-shaped checkpoints in ONNX Runtime: the trunk of the embedder and of the reranker."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from longear.models import hub
from longear.models.arrays import Arrays

Vectors = NDArray[np.float32]

_FILES = ("config.json", "model.safetensors", "tokenizer.json")


class Bert:
    """Int8, unless `exact`. Several threads may call it at once."""

    def __init__(self, name: str, exact: bool = False, threads: int = 1) -> None:
        # A stored timeline needs no model, and these take longer to import than it does to read.
        from longear.models.pieces import Pieces
        from longear.models.runtime import Session

        form = "float32-1" if exact else "int8-1"
        self._folder = hub.converted(name, form, _FILES, partial(_convert, exact=exact))
        self.pieces = Pieces(self._folder)
        # Most of the model is this table, of which a query reads a few rows.
        self._table = np.load(self._folder / "table.npy", mmap_mode="r")
        self.width: int = self._table.shape[1]
        self._session = Session(self._folder / "model.onnx", threads)

    def rows(self, ids: Sequence[int]) -> Vectors:
        """The input embedding of each token."""
        rows: Vectors = self._table[list(ids)].astype(np.float32)
        return rows

    def head(self) -> Arrays:
        """A classifier's weights beyond those of the trunk."""
        return load_file(self._folder / "head.safetensors")

    def __call__(self, rows: Vectors) -> Vectors:
        """The last layer's state at each of one text's input embeddings."""
        states: Vectors = self._session(tokens=rows[None])[0][0]
        return states


def _convert(source: Path, target: Path, exact: bool) -> None:
    from longear.models import pieces
    from longear.models.graph import Checkpoint, Graph

    config = json.loads((source / "config.json").read_text("utf-8"))
    checkpoint, graph = Checkpoint(source), Graph(int8=not exact)
    classifier = "classifier.weight" in checkpoint
    prefix = "bert." if classifier else ""

    def weight(name: str) -> Vectors:
        return checkpoint[prefix + name]

    def linear(x: str, name: str) -> str:
        return graph.linear(x, weight(f"{name}.weight"), weight(f"{name}.bias"))

    def norm(x: str, name: str) -> str:
        scale, bias = weight(f"{name}.LayerNorm.weight"), weight(f"{name}.LayerNorm.bias")
        return graph.LayerNormalization(x, scale, bias, epsilon=config["layer_norm_eps"])

    x = graph.input("tokens", np.float32, [1, "length", config["hidden_size"]])
    segments = weight("embeddings.token_type_embeddings.weight")
    places = weight("embeddings.position_embeddings.weight") + segments[0]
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
    table = weight("embeddings.word_embeddings.weight")
    np.save(target / "table.npy", table if exact else table.astype(np.float16))
    pieces.convert(source, target)
    if classifier:
        head = {
            "second_segment": segments[1] - segments[0],
            "pooler": weight("pooler.dense.weight"),
            "pooler_bias": weight("pooler.dense.bias"),
            "classifier": checkpoint["classifier.weight"][0],
            "classifier_bias": checkpoint["classifier.bias"],
        }
        save_file(head, target / "head.safetensors")
