"""The two networks of the built-in speaker encoder."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from longear.models.graph import Graph
from scripts.fit.channels import BANDS
from scripts.fit.convolutions import Layer, export_convolution


class Network(nn.Module):
    """Each 40 ms gives a vector and a weight; the weighted mean over a span is its embedding."""

    def __init__(self, front: list[Layer], depth: int, wide: int, width: int) -> None:
        super().__init__()
        self.width, channels = width, front[-1][0].out_channels
        self.front = nn.Sequential(*front)
        self.context = nn.ModuleList(Layer(channels, channels, (1, 3)) for _ in range(depth))
        self.wide, self.gate = Layer(channels, wide, (1, 1)), nn.Conv2d(channels, 1, 1)
        self.out, self.centre = nn.Conv2d(wide, width, 1), nn.BatchNorm2d(width)
        self.to(memory_format=torch.channels_last)

    def forward(self, mel: Tensor) -> Tensor:
        x = self.front(mel[:, None].contiguous(memory_format=torch.channels_last))
        for layer in self.context:
            x = x + layer(x)
        weights = self.gate(x)[:, 0].sigmoid()
        pooled = (weights / weights.sum(2, keepdim=True)) @ self.wide(x)[:, :, 0].mT
        dropped = functional.dropout(pooled.mT[..., None], 0.1, self.training)
        return self.centre(self.out(dropped)).flatten(1)

    def export(self, path: Path) -> None:
        graph = Graph(int8=False)
        x = graph.Unsqueeze(graph.input("mel", np.float32, [1, BANDS, "frames"]), [1])
        for layer in self.front:
            x = layer.export(graph, x)
        for layer in self.context:
            x = graph.Add(x, layer.export(graph, x))
        out = nn.utils.fuse_conv_bn_eval(self.out, self.centre)
        vectors = export_convolution(graph, self.wide.export(graph, x), out)
        weights = graph.Sigmoid(export_convolution(graph, x, self.gate))
        outputs = {"vectors": graph.Squeeze(vectors, [2]), "weights": graph.Squeeze(weights, [2])}
        graph.save(path, outputs, single_file=True)


def convolutional() -> Network:
    """Reads the spectrogram as a picture, so what it learns at one pitch holds at another."""
    front = [
        Layer(1, 32, (5, 3), (2, 2)),  # 40 bands, 50 frames a second
        Layer(32, 48, (3, 3), (2, 2)),  # 20 bands, 25 frames a second
        Layer(48, 48, (3, 3)),
        Layer(48, 64, (3, 3), (2, 1)),  # 10 bands
        Layer(64, 256, (10, 1), padding=(0, 0)),
    ]
    return Network(front, depth=2, wide=1024, width=128)


def time_delay() -> Network:
    """Reads all the bands at once, so it keeps the place of each harmonic."""
    front = [Layer(1, 256, (BANDS, 3), (1, 2), (0, 1)), Layer(256, 192, (1, 3), (1, 2))]
    return Network(front, depth=1, wide=768, width=80)
