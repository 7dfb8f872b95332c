"""Map a Parakeet TDT checkpoint's safetensors into graphs: subsampling, encoder and decoder."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto

from longear.models.arrays import Array, Arrays
from longear.models.graph import Checkpoint, Graph
from longear.models.parakeet.model import MAX_FRAMES
from longear.models.parakeet.pruning import pruning_of

_BATCH_NORM_EPSILON = 1e-5
_PARTS = ("weight", "bias")


def convert(source: Path, target: Path, int8: bool) -> None:
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(source / name, target / name)
    config, weights = json.loads((source / "config.json").read_bytes()), Checkpoint(source)
    pruning = pruning_of(weights) if int8 else {}
    Builder(weights, config, int8).subsampling(target / "subsampling.onnx")
    Builder(weights, config, int8, pruning).encoder(target / "encoder.onnx")
    Builder(weights, config, int8).predictor(target / "predictor.onnx")
    Builder(weights, config, int8).joint(target / "joint.onnx")


class Builder:
    def __init__(
        self, weights: Checkpoint, config: dict[str, Any], int8: bool, pruning: Arrays | None = None
    ) -> None:
        self.pruning, self.outputs = pruning or {}, dict[str, str]()
        self.graph, self.weights, self.config = Graph(int8), weights, config
        self.width: int = config["encoder_config"]["hidden_size"]
        self.heads: int = config["encoder_config"]["num_attention_heads"]

    def subsampling(self, path: Path) -> None:
        """From (time, band) to (time / 8, channel and band)."""
        g = self.graph
        x = g.Unsqueeze(g.input("mel", np.float32, ["time", "bands"]), [0, 1])
        for layer in (0, 2, 3, 5, 6):
            weight, bias = self.parameters(f"encoder.subsampling.layers.{layer}")
            depthwise, strided = layer in (2, 5), {"strides": [2, 2], "pads": [1] * 4}
            shape = strided if weight.shape[-1] > 1 else {}
            x = g.Conv(x, weight, bias, group=len(weight) if depthwise else 1, **shape)
            x = x if depthwise else g.Relu(x)
        g.save(path, {"frames": g.Flatten(g.Transpose(x, perm=[0, 2, 1, 3]), axis=2)})

    def encoder(self, path: Path) -> None:
        g, settings = self.graph, self.config["encoder_config"]
        x = g.input("frames", np.float32, ["time", "width"])
        g.input("whole", np.int64, [1])  # all of the frames, or none
        x = self.linear(x, "encoder.subsampling.linear")
        if settings["scale_input"]:
            x = g.Mul(x, self.width**0.5)
        for name in (f"encoder.layers.{n}" for n in range(settings["num_hidden_layers"])):
            x = g.Add(x, self.feed_forward(x, name, 1))
            x = g.Add(x, self.attention(x, name))
            x = g.Add(x, self.convolution(x, name))
            x = g.Add(x, self.feed_forward(x, name, 2))
            x = g.LayerNormalization(x, *self.parameters(f"{name}.norm_out"))
        g.save(path, self.outputs | {"states": self.linear(x, "encoder_projector")})

    def feed_forward(self, x: str, layer: str, number: int) -> str:
        """Halved, as a Conformer's is. Neurons that English does without take `whole` frames."""
        g, name = self.graph, f"{layer}.feed_forward{number}"
        norm = self.parameters(f"{layer}.norm_feed_forward{number}")
        x, first, first_bias = g.smoothed_norm(x, *norm, *self.parameters(f"{name}.linear1"))
        second, bias = self.parameters(f"{name}.linear2")

        def part(x: str, neurons: Array | slice, bias: Array) -> str:
            hidden = g.linear_at_one_scale(x, first[neurons], first_bias[neurons])
            hidden = self.activation(hidden, name)
            return g.linear(hidden, second[:, neurons] / 2, bias / 2, last_axis=1)

        if (kept := self.pruning.get(f"{name}.kept")) is None:
            return part(x, slice(None), bias)
        shift = self.pruning[f"{name}.shift"].astype(np.float32)
        rest = part(g.Slice(x, [0], "whole"), ~kept, -shift)
        padding = g.Concat([0, 0], g.Sub(g.Shape(x, end=1), "whole"), [0], axis=0)
        return g.Add(part(x, kept, bias + shift), g.Pad(rest, padding))

    def activation(self, x: str, name: str) -> str:
        """Of the feed-forward layer `name`."""
        return self.silu(x)

    def attention(self, x: str, layer: str) -> str:
        """With relative positions (Dai et al., 2019), whose keys are worked out here, once."""
        g, name, size = self.graph, f"{layer}.self_attn", self.width // self.heads
        weights, biases = zip(*(self.parameters(f"{name}.{p}_proj") for p in "qkv"), strict=True)
        content, position = (self.weights[f"{name}.bias_{b}"] for b in "uv")
        joined = self.normed_linear(
            x,
            f"{layer}.norm_self_att",
            np.concatenate((weights[0] * size**-0.5, *weights[1:])),
            np.concatenate(((biases[0] + content.ravel()) * size**-0.5, *biases[1:])),
        )
        by_head = g.Transpose(g.Reshape(joined, [0, 3 * self.heads, size]), perm=[1, 0, 2])
        queries, keys, values = g.node("Split", 3, by_head, axis=0, num_outputs=3)

        table = _positions(self.width) @ self.weights[f"{name}.relative_k_proj.weight"].T
        table = table.reshape(-1, self.heads, size).transpose(1, 0, 2)
        time = g.Shape(x, end=1)
        near = g.Slice(table, g.Sub([MAX_FRAMES], time), g.Add([MAX_FRAMES], time), [1])
        moved = g.Add(queries, ((position - content) * size**-0.5)[:, None])
        by_distance = g.MatMul(moved, g.Transpose(near, perm=[0, 2, 1]))
        # Read as rows that are one shorter, each query's distances line up with the keys.
        row = g.Sub(g.Add(time, time), [1])
        flat = g.Slice(g.Reshape(by_distance, [0, -1]), g.Sub(time, [1]), [-1], [1])
        shifted = g.Slice(g.Reshape(flat, g.Concat([0], time, row, axis=0)), [0], time, [2])

        scores = g.Add(g.MatMul(queries, g.Transpose(keys, perm=[0, 2, 1])), shifted)
        found = g.Transpose(g.MatMul(g.Softmax(scores, axis=-1), values), perm=[1, 0, 2])
        weight, bias = self.parameters(f"{name}.o_proj")
        return g.linear(g.Flatten(found), weight, bias if bias.any() else None)

    def convolution(self, x: str, layer: str) -> str:
        g, name = self.graph, f"{layer}.conv"
        weight, bias = self.parameters(f"{name}.pointwise_conv1")
        wide = self.normed_linear(x, f"{layer}.norm_conv", weight[..., 0], bias)
        values, gates = g.node("Split", 2, wide, axis=1, num_outputs=2)
        x = g.Unsqueeze(g.Transpose(g.Mul(values, g.Sigmoid(gates))), [0, 2])

        kernel, bias = self.parameters(f"{name}.depthwise_conv")
        gain, shift = self.parameters(f"{name}.norm")
        gain = gain / np.sqrt(self.weights[f"{name}.norm.running_var"] + _BATCH_NORM_EPSILON)
        bias = shift + gain * (bias - self.weights[f"{name}.norm.running_mean"])
        kernel, pad = (kernel * gain[:, None, None])[:, :, None], kernel.shape[-1] // 2
        x = g.Conv(x, kernel, bias, group=self.width, pads=[0, pad, 0, pad])
        x = self.silu(g.Transpose(g.Squeeze(x, [0, 2])))
        weight, bias = self.parameters(f"{name}.pointwise_conv2")
        return g.linear(x, weight[..., 0], bias if bias.any() else None)

    def predictor(self, path: Path) -> None:
        """One step of the LSTM that follows the tokens. Its state is (batch, layer and h or c)."""
        g, layers = self.graph, self.config["num_decoder_layers"]
        table = self.weights["decoder.embedding.weight"].astype("f2" if g.int8 else "f4")
        x = g.Cast(g.Gather(table, g.input("tokens", np.int64, ["batch"])), to=TensorProto.FLOAT)
        state = g.input("state", np.float32, ["batch", 2 * layers * table.shape[1]])
        before, after = g.node("Split", 2 * layers, state, axis=1, num_outputs=2 * layers), []
        for layer in range(layers):
            hidden, cell = before[2 * layer : 2 * layer + 2]
            products = (
                g.linear(
                    value, *(self.weights[f"decoder.lstm.{p}_{kind}_l{layer}"] for p in _PARTS)
                )
                for value, kind in ((x, "ih"), (hidden, "hh"))
            )
            admit, forget, new, emit = g.node("Split", 4, g.Add(*products), axis=1, num_outputs=4)
            cell = g.Add(g.Mul(g.Sigmoid(forget), cell), g.Mul(g.Sigmoid(admit), g.Tanh(new)))
            x = g.Mul(g.Sigmoid(emit), g.Tanh(cell))
            after += [x, cell]
        prediction = self.linear(x, "decoder.decoder_projector")
        g.save(path, {"prediction": prediction, "next_state": g.Concat(*after, axis=1)})

    def joint(self, path: Path) -> None:
        """From encoder states plus predictions to the odds of each token, and of each duration."""
        g, tokens = self.graph, self.config["vocab_size"]
        x = g.Relu(g.input("sums", np.float32, ["batch", "width"]))
        sizes = [tokens, len(self.config["durations"])]
        logits, durations = g.node("Split", 2, self.linear(x, "joint.head"), sizes, axis=1)
        odds = {"tokens": logits, "durations": durations}
        g.save(path, {name: g.LogSoftmax(x, axis=-1) for name, x in odds.items()})

    def silu(self, x: str) -> str:
        return self.graph.Mul(x, self.graph.Sigmoid(x))

    def linear(self, x: str, name: str) -> str:
        return self.graph.linear(x, *self.parameters(name))

    def normed_linear(self, x: str, norm: str, weight: Array, bias: Array) -> str:
        normed, weight, bias = self.graph.smoothed_norm(x, *self.parameters(norm), weight, bias)
        return self.graph.linear_at_one_scale(normed, weight, bias)

    def parameters(self, name: str) -> tuple[Array, Array]:
        weight, bias = self.weights[f"{name}.weight"], f"{name}.bias"
        return weight, self.weights[bias] if bias in self.weights else np.zeros(len(weight), "f4")


def _positions(width: int) -> Array:
    """The sinusoids of each distance between two frames, from the furthest back to ahead."""
    distances = np.arange(MAX_FRAMES - 1, -MAX_FRAMES - 1, -1)
    angles = distances[:, None] * 10_000 ** (-np.arange(0, width, 2) / width)
    return np.stack((np.sin(angles), np.cos(angles)), -1).reshape(-1, width).astype(np.float32)
