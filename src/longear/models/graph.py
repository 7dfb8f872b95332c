"""Write ONNX graphs straight from weights, so that converting a model needs no PyTorch."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import DTypeLike, NDArray
from onnx import helper, numpy_helper
from safetensors import SafetensorError, safe_open

from longear.errors import ModelError
from longear.models.arrays import Array

Operand = str | Array | float | Sequence[int]
"""A value's name, or a constant: a float is float32, and a list of whole numbers is int64."""

_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATORS = {
    "DynamicQuantizeMatMul",
    "FastGelu",
    "MatMulIntegerToFloat",
    "MultiHeadAttention",
}
MIDDLE = np.array(128, np.uint8)  # the zero point that puts signed values into unsigned bytes


class Checkpoint:
    """The tensors of a folder's safetensors files, read one at a time as float32."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # A repository may hold the same weights twice, as `model.fp32-*.safetensors` too.
        paths = [*folder.glob("model.safetensors")] or [*folder.glob("model-*.safetensors")]
        try:
            files: list[Any] = [safe_open(path, "numpy") for path in paths]
        except SafetensorError as error:
            raise ModelError(f"the weights in {folder} are damaged ({error})") from error
        self._files = {name: file for file in files for name in file.keys()}  # noqa: SIM118

    def __contains__(self, name: str) -> bool:
        return name in self._files

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        if name not in self:
            raise ModelError(f"{self._folder} has no model.safetensors with the tensor {name}")
        return np.asarray(self._files[name].get_tensor(name), np.float32)


class Graph:
    """A graph being built. Any ONNX operator is a method: `graph.Softmax(x, axis=-1)`."""

    def __init__(self, int8: bool) -> None:
        self.int8 = int8
        self._model = helper.make_model(
            helper.make_graph([], "longear", [], []),
            opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid(_RUNTIME_DOMAIN, 1)],
            ir_version=10,
        )
        self._graph = self._model.graph

    def __getattr__(self, operator: str) -> Callable[..., str]:
        return partial(self._single, operator)

    def input(self, name: str, dtype: DTypeLike, shape: Sequence[int | str] | None = None) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._graph.input.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def node(self, operator: str, outputs: int, *inputs: Operand, **attributes: Any) -> list[str]:
        """An operator with several outputs. `""` skips an optional input."""
        names = [f"{operator}{len(self._graph.node)}.{i}" for i in range(outputs)]
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        operands = [self.constant(operand) for operand in inputs]
        node = helper.make_node(operator, operands, names, domain=domain, **attributes)
        self._graph.node.append(node)
        return names

    def linear(
        self, x: str, weight: Array, bias: Array | None = None, *, last_axis: int = -1
    ) -> str:
        """`x @ weight.T + bias`. In int8 each row of `x` is scaled alone, whatever its batch.

        If `x` can be empty, give `last_axis` counted from the first: ONNX Runtime 1.28 and earlier
        do not reduce an empty tensor along a negative axis.
        """
        if self.int8:
            levels, scales = _quantize(weight)
            rows, row_scales = self.to_bytes(x, last_axis)
            product = self.MatMulIntegerToFloat(rows, levels.T, 1.0, scales, MIDDLE)
            y = self.Mul(product, row_scales)
        else:
            y = self.MatMul(x, weight.T)
        return y if bias is None else self.Add(y, bias)

    def linear_at_one_scale(self, x: str, weight: Array, bias: Array | None = None) -> str:
        """The same, a seventh faster, for rows that belong together and are of much one size."""
        if not self.int8:
            return self.linear(x, weight, bias)
        levels, scales = _quantize(weight)
        return self.DynamicQuantizeMatMul(x, levels.T, scales, "", "" if bias is None else bias)

    def smoothed_norm(
        self, x: str, gain: Array, shift: Array, weight: Array, bias: Array
    ) -> tuple[str, Array, Array]:
        """A layer norm's output, with the weight and bias for the product that follows it.

        Some channels are far larger than the rest, and would take all of int8's range. So the
        activations and the weights each get half of the excess (Xiao et al., 2023).
        """
        moved = np.sqrt((np.abs(gain) + 1e-3) / (weight.std(0) + 1e-9))
        return self.LayerNormalization(x, gain / moved), weight * moved, bias + weight @ shift

    def to_bytes(self, x: str, last_axis: int = -1) -> tuple[str, str]:
        """`x` as unsigned bytes around `MIDDLE`, and the size of a step in each row."""
        steps = self.steps(x, 127.0, last_axis)
        return self.QuantizeLinear(self.Div(x, steps), 1.0, MIDDLE), steps

    def steps(self, x: str, levels: float, axis: int) -> str:
        """The step that divides the largest magnitude along `axis` into `levels`."""
        largest = self.Max(self.ReduceMax(x, [axis]), self.Neg(self.ReduceMin(x, [axis])), 1e-10)
        return self.Mul(largest, 1 / levels)

    def save(self, path: Path, outputs: Mapping[str, str], single_file: bool = False) -> None:
        """Weights go in a file beside `path`, which loads by mapping and may pass 2 GB."""
        for name, value in outputs.items():
            self._graph.node.append(helper.make_node("Identity", [value], [name]))
            self._graph.output.append(helper.make_empty_tensor_value_info(name))
        location = f"{path.name}.data"
        onnx.save(self._model, path, save_as_external_data=not single_file, location=location)

    def _single(self, operator: str, *inputs: Operand, **attributes: Any) -> str:
        return self.node(operator, 1, *inputs, **attributes)[0]

    def constant(self, operand: Operand) -> str:
        """A name by which several operators can share it."""
        if isinstance(operand, str):
            return operand
        if not isinstance(operand, np.ndarray):
            operand = np.array(operand, np.float32 if isinstance(operand, float) else np.int64)
        name = f"constant{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(operand, name))
        return name


def _quantize(weight: Array) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Signed bytes, with a scale for each output, that no CPU can overflow.

    Without VNNI, x86 adds two neighbouring products in 16 bits, which is safe while the two weights
    sum to 128 at most. Bounding pairs keeps nearly a bit more than the usual 7-bit weights do.
    """
    pairs = np.abs(weight[:, :-1] + weight[:, 1:])
    scales = np.maximum(pairs.max(1), np.abs(weight).max(1)).clip(1e-12) / 127
    return np.rint(weight / scales[:, None]).astype(np.int8), scales.astype(np.float32)
