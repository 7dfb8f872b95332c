"""Cut the fixed front end out of Whisper tiny: its two convolutions and its first layer.

Sounds under speech fade from Whisper's later layers, so more of it would cost time and hear less.
"""

from pathlib import Path

import numpy as np

from longear.models.arrays import Array
from longear.models.graph import Checkpoint, Graph
from longear.models.sound_events.front import BANDS, GRAPH, WIDTH, WINDOW_FRAMES

HEADS = 6
END = 2**31  # of an axis, in a slice


def convert(source: Path, target: Path) -> None:
    checkpoint = Checkpoint(source)
    graph = Graph(int8=True)

    def tensors(name: str) -> list[Array]:
        keys = [f"model.encoder.{name}.{part}" for part in ("weight", "bias")]
        return [checkpoint[key] for key in keys if key in checkpoint]

    def convolve(x: str, name: str, stride: int) -> str:
        weight, bias = tensors(name)
        padded = graph.Pad(x, [1, 0, 1, 0])
        taps = [graph.Slice(padded, [i], [i - 2 or END], [0], [stride]) for i in range(3)]
        flat = weight.transpose(0, 2, 1).reshape(WIDTH, -1)
        return graph.FastGelu(graph.linear(graph.Concat(*taps, axis=1), flat, bias))

    def linear(x: str, name: str) -> str:
        return graph.linear(x, *tensors(f"layers.0.{name}"))

    def norm(x: str, name: str) -> str:
        return graph.LayerNormalization(x, *tensors(f"layers.0.{name}_layer_norm"))

    mel = graph.input("mel", np.float32, ["frames", BANDS])
    convolved = convolve(convolve(mel, "conv1", 1), "conv2", 2)
    positions = tensors("embed_positions")[0][:WINDOW_FRAMES]
    x = graph.Add(graph.Reshape(convolved, [-1, WINDOW_FRAMES, WIDTH]), positions)
    normed = norm(x, "self_attn")
    attended = graph.MultiHeadAttention(
        *(linear(normed, f"self_attn.{part}_proj") for part in "qkv"), num_heads=HEADS
    )
    x = graph.Add(x, linear(attended, "self_attn.out_proj"))
    x = graph.Add(x, linear(graph.FastGelu(linear(norm(x, "final"), "fc1")), "fc2"))
    layer = graph.Reshape(graph.Sub(x, positions), [-1, WIDTH])
    graph.save(target / GRAPH, {"convolved": convolved, "layer": layer}, single_file=True)
