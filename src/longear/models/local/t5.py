"""T5 (Raffel et al. 2020) in int8: an encoder graph, and a decoder graph with a key-value cache."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from longear.models.arrays import Floats
from longear.models.runtime import Session

_BUCKETS, _FAR = 32, 128  # of relative positions; all distances past the second share a bucket
_MASKED = -1e4


class T5:
    def __init__(self, folder: Path, threads: int) -> None:
        config = json.loads((folder / "config.json").read_text("utf-8"))
        self.start, self.stop = config["decoder_start_token_id"], config["eos_token_id"]
        self._empty = np.zeros((1, config["num_heads"], 0, config["d_kv"]), np.float32)
        self._table = np.load(folder / "table.npy", mmap_mode="r")
        self._encoder = Session(folder / "encoder.onnx", threads)
        self._decoder = Session(folder / "decoder.onnx", threads)

    def read(self, prompt: Sequence[int]) -> Callable[[Sequence[int]], Floats]:
        """A function that takes the reply's next tokens, and gives the logits of the one after."""
        places = _buckets(len(prompt), 0, causal=False)
        memory = self._encoder(tokens=self._embedded(prompt), places=places)
        state = dict.fromkeys(self._decoder.outputs[1:], self._empty)
        fixed = dict(zip(self._encoder.outputs, memory, strict=True))
        length = 0

        def step(tokens: Sequence[int]) -> Floats:
            nonlocal length
            tokens = tokens if length else [self.start, *tokens]
            past = {name.removeprefix("next."): value for name, value in state.items()}
            places = _buckets(len(tokens), length, causal=True)
            logits, *cache = self._decoder(
                tokens=self._embedded(tokens), places=places, **past, **fixed
            )
            state.update(zip(state, cache, strict=True))
            length += len(tokens)
            return logits.ravel()

        return step

    def _embedded(self, tokens: Sequence[int]) -> Floats:
        embedded: Floats = self._table[list(tokens)].astype(np.float32)[None]
        return embedded


def _buckets(length: int, past: int, causal: bool) -> NDArray[np.int64]:
    """For each new token, the bucket of every token's relative position; `_BUCKETS` if unseen."""
    offsets = np.arange(past + length) - np.arange(past, past + length)[:, None]
    count = _BUCKETS if causal else _BUCKETS // 2
    exact, distances = count // 2, np.abs(offsets)
    far = exact + np.log(distances.clip(exact) / exact) / np.log(_FAR / exact) * (count - exact)
    buckets = np.where(distances < exact, distances, np.minimum(far + 1e-6, count - 1))
    later = _BUCKETS if causal else buckets + count
    return np.where(offsets > 0, later, buckets).astype(np.int64)


def convert(source: Path, target: Path, config: dict[str, Any]) -> None:
    from longear.models.graph import Checkpoint, Graph

    weights, heads = Checkpoint(source), config["num_heads"]

    def linear(x: str, name: str) -> str:
        return g.linear(x, weights[f"{name}.weight"])

    def norm(x: str, name: str) -> str:
        power = g.Add(g.ReduceMean(g.Mul(x, x), [-1]), config["layer_norm_epsilon"])
        return g.Mul(g.Div(x, g.Sqrt(power)), weights[f"{name}.weight"])

    def by_head(x: str, name: str) -> str:
        split = g.Reshape(linear(x, name), [1, -1, heads, config["d_kv"]])
        return g.Transpose(split, perm=[0, 2, 1, 3])

    def attend(x: str, y: str, name: str, keys: str, values: str, bias: str = "") -> str:
        queries = linear(y, f"{name}.q")
        mixed = g.MultiHeadAttention(
            queries, keys, values, "", "", bias, num_heads=heads, scale=1.0
        )
        return g.Add(x, linear(mixed, f"{name}.o"))

    def feed(x: str, layer: str) -> str:
        y, name = norm(x, f"{layer}.layer_norm"), f"{layer}.DenseReluDense"
        wide = g.Mul(g.FastGelu(linear(y, f"{name}.wi_0")), linear(y, f"{name}.wi_1"))
        return g.Add(x, linear(wide, f"{name}.wo"))

    def begin(stack: str) -> tuple[str, str]:
        table = weights[f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        table = np.vstack([table, np.full((1, heads), _MASKED, np.float32)])
        places = g.input("places", np.int64, ["length", "seen"])
        tokens = g.input("tokens", np.float32, [1, "length", config["d_model"]])
        return tokens, g.Gather(table.T[None].copy(), places, axis=2)

    g, layers = Graph(int8=True), range(config["num_decoder_layers"])
    x, bias = begin("encoder")
    for block in (f"encoder.block.{i}.layer" for i in range(config["num_layers"])):
        y, name = norm(x, f"{block}.0.layer_norm"), f"{block}.0.SelfAttention"
        x = attend(x, y, name, linear(y, f"{name}.k"), linear(y, f"{name}.v"), bias)
        x = feed(x, f"{block}.1")
    x = norm(x, "encoder.final_layer_norm")
    memory = {
        f"memory.{i}.{part}": by_head(x, f"decoder.block.{i}.layer.1.EncDecAttention.{part}")
        for i in layers
        for part in "kv"
    }
    g.save(target / "encoder.onnx", memory)

    g, cache = Graph(int8=True), {}
    x, bias = begin("decoder")
    shape: list[int | str] = [1, heads, "past", config["d_kv"]]
    for i in layers:
        block = f"decoder.block.{i}.layer"
        y, name = norm(x, f"{block}.0.layer_norm"), f"{block}.0.SelfAttention"
        for part in "kv":
            past = g.input(f"past.{i}.{part}", np.float32, shape)
            cache[f"next.{past}"] = g.Concat(past, by_head(y, f"{name}.{part}"), axis=2)
        x = attend(x, y, name, cache[f"next.past.{i}.k"], cache[f"next.past.{i}.v"], bias)
        keys, values = (g.input(f"memory.{i}.{part}", np.float32) for part in "kv")
        y = norm(x, f"{block}.1.layer_norm")
        x = feed(attend(x, y, f"{block}.1.EncDecAttention", keys, values), f"{block}.2")
    last = norm(g.Gather(x, [-1], axis=1), "decoder.final_layer_norm")
    g.save(target / "decoder.onnx", {"logits": linear(last, "lm_head")} | cache)
    np.save(target / "table.npy", weights["shared.weight"].astype(np.float16))
