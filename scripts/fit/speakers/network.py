"""The built-in speaker encoder: convolutions over the spectrogram, then over time."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from longear.models.graph import Graph
from scripts.fit.convolutions import Layer, export_convolution

WIDTH = 128


class Network(nn.Module):
    """Each 40 ms gives a vector and a weight; the weighted mean over a span is its embedding."""

    def __init__(self) -> None:
        super().__init__()
        self.picture = nn.Sequential(
            Layer(1, 32, (5, 3), (2, 2)),  # 40 bands, 50 frames a second
            Layer(32, 48, (3, 3), (2, 2)),  # 20 bands, 25 frames a second
            Layer(48, 48, (3, 3)),
            Layer(48, 64, (3, 3), (2, 1)),  # 10 bands
            Layer(64, 256, (10, 1), padding=(0, 0)),
        )
        self.context = nn.ModuleList(Layer(256, 256, (1, 3)) for _ in range(2))
        self.wide, self.gate = Layer(256, 1024, (1, 1)), nn.Conv2d(256, 1, 1)
        self.out, self.centre = nn.Conv2d(1024, WIDTH, 1), nn.BatchNorm2d(WIDTH)
        self.to(memory_format=torch.channels_last)

    def forward(self, mel: Tensor) -> Tensor:
        x = self.picture(mel[:, None].contiguous(memory_format=torch.channels_last))
        for layer in self.context:
            x = x + layer(x)
        weights = self.gate(x)[:, 0].sigmoid()
        pooled = (weights / weights.sum(2, keepdim=True)) @ self.wide(x)[:, :, 0].mT
        dropped = functional.dropout(pooled.mT[..., None], 0.1, self.training)
        return self.centre(self.out(dropped)).flatten(1)

    def export(self, path: Path) -> None:
        graph = Graph(int8=False)
        x = graph.Unsqueeze(graph.input("mel", np.float32, [1, 80, "frames"]), [1])
        for layer in self.picture:
            x = layer.export(graph, x)
        for layer in self.context:
            x = graph.Add(x, layer.export(graph, x))
        out = nn.utils.fuse_conv_bn_eval(self.out, self.centre)
        vectors = export_convolution(graph, self.wide.export(graph, x), out)
        weights = graph.Sigmoid(export_convolution(graph, x, self.gate))
        outputs = {"vectors": graph.Squeeze(vectors, [2]), "weights": graph.Squeeze(weights, [2])}
        graph.save(path, outputs, single_file=True)
