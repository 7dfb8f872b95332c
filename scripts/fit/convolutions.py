"""The layer of which the speaker and tempo networks are built, and its export to ONNX."""

import numpy as np
from onnx import TensorProto
from torch import nn

from longear.models.graph import Graph


class Layer(nn.Sequential):
    """Convolution, batch normalisation and ReLU. Sizes are as (frequency, time)."""

    def __init__(self, inputs, outputs, size, stride=(1, 1), padding=None, dilation=1) -> None:
        padding = padding or (size[0] // 2, dilation * (size[1] // 2))
        convolution = nn.Conv2d(inputs, outputs, size, stride, padding, (1, dilation), bias=False)
        super().__init__(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))

    def export(self, graph: Graph, x: str) -> str:
        fused = nn.utils.fuse_conv_bn_eval(self[0], self[1])
        return graph.Relu(export_convolution(graph, x, fused))


def export_convolution(graph: Graph, x: str, layer: nn.Conv2d) -> str:
    """Weights are stored as float16, and widened once, when the model loads.

    `CastLike` would abort the process in ONNX Runtime 1.23 to 1.28.
    """
    weight, bias = (
        graph.Cast(tensor.detach().numpy().astype(np.float16), to=TensorProto.FLOAT)
        for tensor in (layer.weight, layer.bias)
    )
    return graph.Conv(
        x, weight, bias, strides=layer.stride, pads=layer.padding * 2, dilations=layer.dilation
    )
