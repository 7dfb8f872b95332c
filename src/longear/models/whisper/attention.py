"""Attention over the encoder's frames, in int8.

Every decoded token reads all of the encoder's keys and values, 37 MB in float32 for Whisper base,
so memory speed bounds decoding. They are centred over time and stored as bytes: softmax ignores a
shift of the keys, and the values' mean stands in for the faint attention that rounds to zero.
"""

from collections.abc import Sequence

import numpy as np
from onnx import TensorProto

from longear.models.graph import MIDDLE, Graph, Operand
from longear.models.whisper.merging import Frames

_LEVELS = 63.0  # Seven bits: x86 without VNNI adds two byte products in 16 bits.


def among_frames(g: Graph, projections: Sequence[str], heads: int, frames: Frames) -> str:
    """The encoder's own attention, in which a merged frame counts for all that it holds."""
    if not g.int8:
        batch = (g.Unsqueeze(x, [0]) for x in projections)
        return g.Squeeze(g.MultiHeadAttention(*batch, num_heads=heads), [0])
    queries, keys, values = projections
    keys, key_steps, _ = _narrow(g, keys)
    queries = g.Mul(queries, g.Mul(key_steps, (frames.width // heads) ** -0.5))
    bias = g.Reshape(g.Log(frames.sizes), [-1])
    # Head by head, so that the scores stay in the processor's cache.
    split = (
        g.node("Split", heads, x, axis=axis, num_outputs=heads)
        for x, axis in ((queries, 1), (g.Transpose(keys), 0), (values, 1))
    )
    found = [
        g.MatMul(g.Softmax(g.DynamicQuantizeMatMul(query, key, 1.0, "", bias), axis=-1), value)
        for query, key, value in zip(*split, strict=True)
    ]
    return g.Concat(*found, axis=-1)


def write_memory(
    g: Graph, layer: int, keys: str, values: str, heads: int, width: int
) -> dict[str, str]:
    """The encoder's outputs for one decoder layer, by head, from (time, channel)."""

    def by_head(x: str, *axes: int) -> str:
        split = g.Reshape(x, [1, -1, heads, width // heads])
        return g.Transpose(split, perm=[0, 2, *(axes or (1, 3))])

    parts = {}
    if g.int8:
        keys, key_steps, _ = _narrow(g, keys)
        values, value_steps, value_means = _narrow(g, values)
        parts = {"key_steps": key_steps, "value_steps": value_steps, "value_means": value_means}
    parts = {name: by_head(x) for name, x in (parts | {"values": values}).items()}
    parts["keys"] = by_head(keys, 3, 1)
    if g.int8:
        parts["key_offsets"] = _product(g, np.full((1, width // heads), MIDDLE), parts["keys"])
    return {f"memory.{layer}.{name}": value for name, value in parts.items()}


def read_memory(g: Graph, layer: int, queries: str, bias: str) -> tuple[str, str]:
    """What the queries find, and their attention over time."""

    def part(name: str, dtype: type = np.float32) -> str:
        return g.input(f"memory.{layer}.{name}", dtype)

    if not g.int8:
        attention = g.Softmax(g.Add(g.MatMul(queries, part("keys")), bias), axis=-1)
        return g.MatMul(attention, part("values")), attention

    # The runtime's matrix-vector kernel takes no zero point, so its share is subtracted after.
    levels, steps = g.to_bytes(g.Mul(queries, part("key_steps")))
    scores = g.Sub(_product(g, levels, part("keys", np.int8)), part("key_offsets"))
    attention = g.Softmax(g.Add(g.Mul(scores, steps), bias), axis=-1)
    steps = g.Div(g.ReduceMax(attention, [-1]), 255.0)
    levels = g.QuantizeLinear(g.Div(attention, steps), 1.0, np.array(0, np.uint8))
    found = g.Mul(g.Mul(_product(g, levels, part("values", np.int8)), steps), part("value_steps"))
    return g.Add(found, part("value_means")), attention


def _narrow(g: Graph, x: str) -> tuple[str, str, str]:
    """Bytes, and the step and mean of each channel, from (time, channel)."""
    means = g.ReduceMean(x, [0])
    x = g.Sub(x, means)
    steps = g.steps(x, _LEVELS, axis=0)
    return g.QuantizeLinear(g.Div(x, steps), 1.0, np.array(0, np.int8)), steps, means


def _product(g: Graph, unsigned: Operand, signed: str) -> str:
    return g.Cast(g.MatMulInteger(unsigned, signed), to=TensorProto.FLOAT)
