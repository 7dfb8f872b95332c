"""Map a Whisper checkpoint's safetensors into an encoder graph and a decoder graph."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto

from longear.errors import ModelError
from longear.models.arrays import Array
from longear.models.graph import Checkpoint, Graph
from longear.models.whisper import attention
from longear.models.whisper.budget import FRAMES
from longear.models.whisper.merging import Frames

_SETTINGS = ("config.json", "generation_config.json")
_EMBEDDINGS, _HEAD = "model.decoder.embed_tokens.weight", "proj_out.weight"
_CONTENDERS = 8  # tokens


def convert(source: Path, target: Path, int8: bool) -> None:
    settings: dict[str, Any] = {}
    for name in _SETTINGS:
        if (source / name).exists():
            settings |= json.loads((source / name).read_bytes())
    if settings.get("model_type") != "whisper":
        raise ModelError(
            f"{source} is not a Whisper checkpoint; give one in the transformers format, "
            "with config.json, tokenizer.json and model.safetensors"
        )
    layers, heads = settings["decoder_layers"], settings["decoder_attention_heads"]
    # OpenAI's own choice for a checkpoint that names no heads: all of the upper half.
    upper_half = [[layer, head] for layer in range(layers // 2, layers) for head in range(heads)]
    named = [pair for pair in settings.get("alignment_heads") or [] if pair[0] < layers]
    settings["alignment_heads"] = named or upper_half
    (target / "settings.json").write_text(json.dumps(settings))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")

    weights = Checkpoint(source)
    _Builder(weights, settings, int8, one_scale=True).encoder(target / "encoder.onnx")
    _Builder(weights, settings, int8, one_scale=False).decoder(target / "decoder.onnx")


class _Builder:
    def __init__(
        self, weights: Checkpoint, settings: dict[str, Any], int8: bool, one_scale: bool
    ) -> None:
        """`one_scale` suits a graph whose rows all come from one window."""
        self.graph = g = Graph(int8)
        self._linear_after_norm = g.linear_at_one_scale if one_scale else g.linear
        self.weights = weights
        self.settings = settings
        self.width: int = settings["d_model"]

    def encoder(self, path: Path) -> None:
        """From one window's mel to what each decoder layer attends to."""
        g, heads = self.graph, self.settings["encoder_attention_heads"]
        frames, layers = Frames(g, self.width), self.settings["encoder_layers"]
        x = g.input("mel", np.float32, [2 * FRAMES, self.settings["num_mel_bins"]])
        x = self.convolve(x, "encoder.conv1", g.constant(np.arange(2 * FRAMES)))
        x = self.convolve(x, "encoder.conv2", g.Mul(frames.entering, [2]))
        x = g.Add(x, g.Gather(self.tensor("encoder.embed_positions.weight"), frames.entering))
        for layer in range(layers):
            x = frames.before_layer(x, layer, layers) if g.int8 else x
            name = f"encoder.layers.{layer}"
            attended = attention.among_frames(g, self.projections(x, name), heads, frames)
            x = g.Add(x, self.linear(attended, f"{name}.self_attn.out_proj"))
            x = self.feed_forward(x, name)
        x = self.norm(x, "encoder.layer_norm")

        outputs = {"groups": frames.groups}
        for layer in range(self.settings["decoder_layers"]):
            name = f"decoder.layers.{layer}.encoder_attn"
            keys, values = (self.linear(x, f"{name}.{p}_proj") for p in "kv")
            outputs |= attention.write_memory(
                g, layer, keys, values, self.settings["decoder_attention_heads"], self.width
            )
        g.save(path, outputs)

    def decoder(self, path: Path) -> None:
        """From new tokens and the cache to the next token's odds and where the model looked."""
        g, heads = self.graph, self.settings["decoder_attention_heads"]
        table = self.table(_EMBEDDINGS)
        x = g.Gather(table, g.input("tokens", np.int64, ["batch", "new"]))
        positions = g.input("positions", np.int64, ["new"])
        places = g.Gather(self.tensor("decoder.embed_positions.weight"), positions)
        x = g.Add(g.Cast(x, to=TensorProto.FLOAT), places)
        bias = g.input("bias", np.float32, ["batch", 1, 1, "frames"])

        outputs, looks = {}, []
        for layer in range(self.settings["decoder_layers"]):
            name = f"decoder.layers.{layer}"
            shape = ["batch", heads, "past", self.width // heads]
            past = [g.input(f"past.{layer}.{part}", np.float32, shape) for part in "kv"]
            inputs = [*self.projections(x, name), "", "", "", *past]
            attended, outputs[f"next.past.{layer}.k"], outputs[f"next.past.{layer}.v"] = g.node(
                "MultiHeadAttention", 3, *inputs, num_heads=heads, unidirectional=1
            )
            x = g.Add(x, self.linear(attended, f"{name}.self_attn.out_proj"))

            projection = self.parameters(f"{name}.encoder_attn.q_proj")
            scaled = (part * (self.width // heads) ** -0.5 for part in projection)
            queries = self.heads(self.normed_linear(x, f"{name}.encoder_attn_layer_norm", *scaled))
            attended, weights = attention.read_memory(g, layer, queries, bias)
            attended = g.Reshape(g.Transpose(attended, perm=[0, 2, 1, 3]), [0, 0, self.width])
            x = g.Add(x, self.linear(attended, f"{name}.encoder_attn.out_proj"))
            x = self.feed_forward(x, name)
            if aligned := [h for at, h in self.settings["alignment_heads"] if at == layer]:
                looks.append(g.Gather(g.Gather(weights, -1, axis=2), aligned, axis=1))

        outputs["logprobs"] = g.LogSoftmax(self.logits(g.Gather(x, -1, axis=1), table), axis=-1)
        outputs["attention"] = g.ReduceMean(g.Concat(*looks, axis=1), [1], keepdims=0)
        g.save(path, outputs)

    def logits(self, x: str, embeddings: str) -> str:
        """Rounding can swap two close tokens, so the best few are scored again without it."""
        g, norm, tied = self.graph, "decoder.layer_norm", _HEAD not in self.weights
        head = self.weights[_EMBEDDINGS if tied else _HEAD]
        logits = self.normed_linear(x, norm, head, np.zeros(len(head), np.float32))
        if not g.int8:
            return logits
        _, best = g.node("TopK", 2, logits, [_CONTENDERS], sorted=0)
        rows = g.Cast(
            g.Gather(embeddings if tied else self.table(_HEAD), best), to=TensorProto.FLOAT
        )
        exact = g.MatMul(rows, g.Unsqueeze(self.norm(x, norm), [2]))
        return g.ScatterElements(logits, best, g.Squeeze(exact, [2]), axis=1)

    def table(self, name: str) -> str:
        """A row for each token, of which few are ever read."""
        return self.graph.constant(self.weights[name].astype("f2" if self.graph.int8 else "f4"))

    def convolve(self, x: str, name: str, frames: str) -> str:
        """The convolution at `frames` alone, as a product with each and its two neighbours."""
        g, (weight, bias) = self.graph, self.parameters(name)
        taps = g.Gather(g.Pad(x, [1, 0, 1, 0]), g.Add(g.Unsqueeze(frames, [1]), [0, 1, 2]))
        flat = weight.transpose(0, 2, 1).reshape(len(weight), -1)
        return self.gelu(g.linear(g.Flatten(taps), flat, bias))

    def projections(self, x: str, layer: str) -> list[str]:
        """Queries, keys and values, from one product."""
        weights, biases = zip(
            *(self.parameters(f"{layer}.self_attn.{p}_proj") for p in "qkv"), strict=True
        )
        norm = f"{layer}.self_attn_layer_norm"
        joined = self.normed_linear(x, norm, np.concatenate(weights), np.concatenate(biases))
        return self.graph.node("Split", 3, joined, axis=-1, num_outputs=3)

    def feed_forward(self, x: str, layer: str) -> str:
        hidden = self.normed_linear(
            x, f"{layer}.final_layer_norm", *self.parameters(f"{layer}.fc1")
        )
        return self.graph.Add(x, self.linear(self.gelu(hidden), f"{layer}.fc2"))

    def gelu(self, x: str) -> str:
        """The tanh form is a third cheaper, and its error is far below one int8 step."""
        return self.graph.FastGelu(x) if self.graph.int8 else self.graph.Gelu(x)

    def heads(self, x: str) -> str:
        """(batch, time, width) to (batch, head, time, channel)."""
        split = self.graph.Reshape(x, [0, 0, self.settings["decoder_attention_heads"], -1])
        return self.graph.Transpose(split, perm=[0, 2, 1, 3])

    def linear(self, x: str, name: str) -> str:
        return self.graph.linear(x, *self.parameters(name))

    def normed_linear(self, x: str, norm: str, weight: Array, bias: Array) -> str:
        smoothed = self.graph.smoothed_norm(x, *self.parameters(norm), weight, bias)
        return self._linear_after_norm(*smoothed)

    def norm(self, x: str, name: str) -> str:
        return self.graph.LayerNormalization(x, *self.parameters(name))

    def parameters(self, name: str) -> tuple[Array, Array]:
        weight = self.tensor(f"{name}.weight")
        if name.endswith("k_proj"):
            return weight, np.zeros(len(weight), np.float32)
        return weight, self.tensor(f"{name}.bias")

    def tensor(self, name: str) -> Array:
        return self.weights[f"model.{name}"]
