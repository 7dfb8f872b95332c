"""Merge neighbouring encoder frames that are nearly alike.

Whisper has 50 frames a second, and a vowel or a pause fills many with much the same vector. Merging
them, layer by layer, halves the encoder's work with no retraining.
Only neighbours merge, so every frame still has its time. The idea is that of token merging
(Bolya et al., 2023).
"""

import numpy as np
from onnx import TensorProto

from longear.models.graph import Graph
from longear.models.whisper.budget import FRAMES, ROUNDS

_LAST_RESORT = 1e3  # beyond any real cost
_FIRST = np.array(0)  # axis


class Frames:
    """The encoder's sequence while its graph is built, from the frames that enter it."""

    def __init__(self, g: Graph, width: int) -> None:
        self.g, self.width = g, width
        self.entering = g.input("entering", np.int64, ["frames"])
        self._left = g.input("left", np.int64, [len(ROUNDS)])
        sizes = g.Sub(*self._pairs(g.Concat(self.entering, [FRAMES], axis=0))[::-1])
        self.sizes = g.Cast(g.Unsqueeze(sizes, [1]), to=TensorProto.FLOAT)
        starts = g.ScatterElements([0] * FRAMES, self.entering, g.Expand([1], g.Shape(sizes)))
        self.groups = g.Sub(g.CumSum(starts, _FIRST), [1])
        """For each original frame, the frame that it has become part of."""

    def before_layer(self, x: str, layer: int, layers: int) -> str:
        for number, (sixth, _) in enumerate(ROUNDS):
            if layer == round(sixth * layers / 6):
                x = self._merge(x, self.g.Gather(self._left, [number]))
        return x

    def _merge(self, x: str, count: str) -> str:
        g = self.g
        costs, surplus = self._costs(x), g.Sub(g.Shape(x, end=1), count)
        _, joins = g.node("TopK", 2, costs, surplus, largest=0, sorted=0)
        starts = g.ScatterElements(g.Expand([1], g.Shape(costs)), joins, g.Expand([0], surplus))
        places = g.Concat([0], g.CumSum(starts, _FIRST), axis=0)

        def total(values: str, width: int) -> str:
            zeros = g.ConstantOfShape(g.Concat(count, [width], axis=0))
            return g.ScatterND(zeros, g.Unsqueeze(places, [1]), values, reduction="add")

        x = total(g.Mul(x, self.sizes), self.width)
        self.sizes, self.groups = total(self.sizes, 1), g.Gather(places, self.groups)
        return g.Div(x, self.sizes)

    def _costs(self, x: str) -> str:
        """Ward's cost of joining each frame to the next.

        A join must be cheaper than those on both sides of it, since a chain of joins would smear
        a slow change of sound into one frame.
        """
        g = self.g
        earlier, later = self._pairs(g.LayerNormalization(x, np.ones(self.width, np.float32)))
        difference = g.Sub(later, earlier)
        distance = g.ReduceMean(g.Mul(difference, difference), [-1])
        sizes = self._pairs(self.sizes)
        costs = g.Reshape(g.Mul(distance, g.Div(g.Mul(*sizes), g.Add(*sizes))), [-1])
        before, after = g.Pad(costs, [1, -1], np.inf), g.Pad(costs, [-1, 1], np.inf)
        cheapest = g.And(g.Less(costs, before), g.LessOrEqual(costs, after))
        return g.Where(cheapest, costs, g.Add(costs, _LAST_RESORT))

    def _pairs(self, x: str) -> tuple[str, str]:
        return self.g.Slice(x, [0], [-1]), self.g.Slice(x, [1], [FRAMES + 1])
