"""A small instruction-tuned T5 that reads a passage and weighs the options of a question."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from string import ascii_uppercase

import numpy as np
from numpy.typing import NDArray

from longear import jobs
from longear.models import hub

READER = "google/flan-t5-base"
_FILES = ("config.json", "model.safetensors", "tokenizer.json")
_PROMPT = """Read the passage and answer the question.

{passage}

Question: {question}
Options:
{options}
Answer:"""
# T5's relative positions on each side: exact up to the first, then logarithmic up to the second.
_NEAR, _FAR, _BUCKETS = 8, 128, 16


def reader_name() -> str | None:
    """`LONGEAR_READER` names another Flan-T5 checkpoint or a folder, or is "none"."""
    name = os.environ.get("LONGEAR_READER") or READER
    return None if name.lower() == "none" else name


class Reader:
    """It knows English only."""

    def __init__(self, name: str = READER) -> None:
        from tokenizers import Tokenizer

        from longear.models.runtime import Session

        folder = hub.converted(name, "int8-1", _FILES, _convert)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._table = np.load(folder / "table.npy", mmap_mode="r")
        self._session = Session(folder / "model.onnx", jobs.cores())

    def __call__(self, passage: str, question: str, options: Sequence[str]) -> NDArray[np.float32]:
        """Each option's log-probability of being the answer."""
        ids = self._tokenizer.encode(prompt(passage, question, options)).ids
        tokens = self._table[ids].astype(np.float32)[None]
        logits = self._session(tokens=tokens, places=_places(len(ids)))[0][0, -1, : len(options)]
        chances: NDArray[np.float32] = logits - np.logaddexp.reduce(logits)
        return chances


def prompt(passage: str, question: str, options: Sequence[str]) -> str:
    listed = "\n".join(f"({a}) {b}" for a, b in zip(ascii_uppercase, options, strict=False))
    return _PROMPT.format(passage=passage, question=question, options=listed)


def _places(length: int) -> NDArray[np.int64]:
    """The bucket of each token's position relative to each other's."""
    offsets = np.arange(length) - np.arange(length)[:, None]
    distances = np.abs(offsets)
    far = _NEAR + np.log(distances.clip(_NEAR) / _NEAR) / np.log(_FAR / _NEAR) * (_BUCKETS - _NEAR)
    buckets = np.where(distances < _NEAR, distances, np.minimum(far + 1e-6, _BUCKETS - 1))
    places: NDArray[np.int64] = buckets.astype(np.int64) + _BUCKETS * (offsets > 0)
    return places


def _convert(source: Path, target: Path) -> None:
    """The encoder, and the decoder as far as the letter in an answer such as (A)."""
    from tokenizers import Tokenizer

    from longear.models.graph import Checkpoint, Graph, Operand

    config = json.loads((source / "config.json").read_text("utf-8"))
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    weights, graph = Checkpoint(source), Graph(int8=True)

    def linear(x: str, name: str) -> str:
        return graph.linear(x, weights[f"{name}.weight"])

    def norm(x: str, name: str) -> str:
        power = graph.Add(graph.ReduceMean(graph.Mul(x, x), [-1]), config["layer_norm_epsilon"])
        return graph.Mul(graph.Div(x, graph.Sqrt(power)), weights[f"{name}.weight"])

    def attend(x: str, layer: str, name: str, bias: Operand = "", memory: str = "") -> str:
        y = norm(x, f"{layer}.layer_norm")
        q, k, v = (linear(y if p == "q" else memory or y, f"{layer}.{name}.{p}") for p in "qkv")
        mixed = graph.MultiHeadAttention(
            q, k, v, "", "", bias, num_heads=config["num_heads"], scale=1.0
        )
        return graph.Add(x, linear(mixed, f"{layer}.{name}.o"))

    def feed(x: str, layer: str) -> str:
        y, name = norm(x, f"{layer}.layer_norm"), f"{layer}.DenseReluDense"
        wide = graph.Mul(graph.FastGelu(linear(y, f"{name}.wi_0")), linear(y, f"{name}.wi_1"))
        return graph.Add(x, linear(wide, f"{name}.wo"))

    positions = "{}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
    x = graph.input("tokens", np.float32, [1, "length", config["d_model"]])
    places = graph.input("places", np.int64, ["length", "length"])
    bias = graph.Gather(weights[positions.format("encoder")].T[None].copy(), places, axis=2)
    for block in (f"encoder.block.{i}.layer" for i in range(config["num_layers"])):
        x = feed(attend(x, f"{block}.0", "SelfAttention", bias), f"{block}.1")
    memory = norm(x, "encoder.final_layer_norm")

    table, ids = weights["shared.weight"], tokenizer.get_vocab()
    x = graph.Identity(table[[config["decoder_start_token_id"], ids["▁("]]][None])
    causal = (
        weights[positions.format("decoder")][[[0, 0], [1, 0]], :].transpose(2, 0, 1)[None].copy()
    )
    causal[..., 0, 1] = -1e4
    for block in (f"decoder.block.{i}.layer" for i in range(config["num_decoder_layers"])):
        x = attend(x, f"{block}.0", "SelfAttention", causal)
        x = feed(attend(x, f"{block}.1", "EncDecAttention", memory=memory), f"{block}.2")
    letters = weights["lm_head.weight"][[ids[a] for a in ascii_uppercase]]
    logits = graph.MatMul(norm(x, "decoder.final_layer_norm"), letters.T.copy())
    graph.save(target / "model.onnx", {"logits": logits})
    np.save(target / "table.npy", table.astype(np.float16))
    tokenizer.save(str(target / "tokenizer.json"))
