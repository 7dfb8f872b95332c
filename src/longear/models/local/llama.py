"""Decoder-only models of Llama's architecture in int8, with the multipliers that Granite adds."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from longear.models.arrays import Array, Floats
from longear.models.runtime import Session

_MASKED = -1e4


class Llama:
    def __init__(self, folder: Path, threads: int) -> None:
        config = json.loads((folder / "config.json").read_text("utf-8"))
        width = config["hidden_size"] // config["num_attention_heads"]
        self.stop = config["eos_token_id"]
        self._rates = config["rope_theta"] ** -(np.arange(0, width, 2) / width)
        self._empty = np.zeros((config["num_key_value_heads"], 1, 0, width), np.float32)
        self._table = np.load(folder / "table.npy", mmap_mode="r")
        self._decoder = Session(folder / "decoder.onnx", threads)

    def read(self, prompt: Sequence[int]) -> Callable[[Sequence[int]], Floats]:
        """A function that takes the reply's next tokens, and gives the logits of the one after."""
        state = dict.fromkeys(self._decoder.outputs[1:], self._empty)
        length = 0

        def step(tokens: Sequence[int]) -> Floats:
            nonlocal length
            tokens = list(tokens if length else [*prompt, *tokens])
            positions = np.arange(length, length := length + len(tokens))
            angles = np.tile(positions[:, None] * self._rates, 2)
            logits, *cache = self._decoder(
                tokens=self._table[tokens].astype(np.float32),
                cosines=np.cos(angles).astype(np.float32),
                sines=np.sin(angles).astype(np.float32),
                mask=(np.arange(length) > positions[:, None]) * np.float32(_MASKED),
                **{name.removeprefix("next."): value for name, value in state.items()},
            )
            state.update(zip(state, cache, strict=True))
            return logits.ravel()

        return step


def convert(source: Path, target: Path, config: dict[str, Any]) -> None:
    from longear.models.graph import Checkpoint, Graph

    weights, g, cache = Checkpoint(source), Graph(int8=True), {}
    groups, size = config["num_key_value_heads"], config["hidden_size"]
    width = size // config["num_attention_heads"]
    residual = config.get("residual_multiplier", 1.0)
    cosines, sines, mask = (g.input(name, np.float32) for name in ("cosines", "sines", "mask"))

    def norm(x: str, name: str) -> str:
        power = g.Add(g.ReduceMean(g.Mul(x, x), [-1]), config["rms_norm_eps"])
        return g.Mul(g.Div(x, g.Sqrt(power)), weights[f"{name}.weight"])

    def by_head(x: str, weight: Array) -> str:
        """(group, head in the group, token, channel). A group's heads share keys and values."""
        split = g.Reshape(g.linear(x, weight), [0, groups, -1, width])
        return g.Transpose(split, perm=[1, 2, 0, 3])

    def rotated(x: str) -> str:
        first, second = g.node("Split", 2, x, axis=-1, num_outputs=2)
        return g.Add(g.Mul(x, cosines), g.Mul(g.Concat(g.Neg(second), first, axis=-1), sines))

    def attend(y: str, i: int) -> str:
        q, k, v, o = (weights[f"model.layers.{i}.self_attn.{part}_proj.weight"] for part in "qkvo")
        for part, new in (("k", rotated(by_head(y, k))), ("v", by_head(y, v))):
            past = g.input(f"past.{i}.{part}", np.float32, [groups, 1, "past", width])
            cache[f"next.{past}"] = g.Concat(past, new, axis=2)
        queries = rotated(by_head(y, q * config.get("attention_multiplier", width**-0.5)))
        scores = g.MatMul(queries, g.Transpose(cache[f"next.past.{i}.k"], perm=[0, 1, 3, 2]))
        mixed = g.MatMul(g.Softmax(g.Add(scores, mask), axis=-1), cache[f"next.past.{i}.v"])
        return g.linear(g.Reshape(g.Transpose(mixed, perm=[2, 0, 1, 3]), [-1, size]), o * residual)

    def feed(y: str, layer: str) -> str:
        if (joined := f"{layer}.shared_mlp.input_linear.weight") in weights:
            gate, up = np.split(weights[joined], 2)
            down = weights[f"{layer}.shared_mlp.output_linear.weight"]
        else:
            gate, up, down = (
                weights[f"{layer}.mlp.{part}_proj.weight"] for part in ("gate", "up", "down")
            )
        opened = g.linear(y, gate)
        return g.linear(g.Mul(g.Mul(opened, g.Sigmoid(opened)), g.linear(y, up)), down * residual)

    x = g.input("tokens", np.float32, ["length", size])
    x = g.Mul(x, float(config.get("embedding_multiplier", 1.0)))
    for i in range(config["num_hidden_layers"]):
        layer = f"model.layers.{i}"
        x = g.Add(x, attend(norm(x, f"{layer}.input_layernorm"), i))
        x = g.Add(x, feed(norm(x, f"{layer}.post_attention_layernorm"), layer))
    table = weights["model.embed_tokens.weight"]
    head = table if config["tie_word_embeddings"] else weights["lm_head.weight"]
    last = norm(g.Gather(x, [-1]), "model.norm")
    logits = g.Mul(g.linear(last, head), 1 / config.get("logits_scaling", 1.0))
    g.save(target / "decoder.onnx", {"logits": logits} | cache)
    np.save(target / "table.npy", table.astype(np.float16))
