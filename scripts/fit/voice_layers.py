"""What the voice and edit networks share: augmentation, a layer, the schedule and the export."""

import math
from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor, nn

from longear.models.graph import Graph

LN10 = math.log(10)


def degrade(mel: Tensor, background: Tensor, least_snr: float) -> Tensor:
    """Log-mel (batch, frames, bands) as heard in another room, over a bed, by another mike."""
    count, frames, bands = mel.shape
    power, bed = (mel * LN10).exp(), (background * LN10).exp()
    echoing = count // 5
    lag = torch.arange(frames)[:, None] - torch.arange(frames)
    decay = torch.empty(echoing, 1, 1).uniform_(1.5, 5)  # frames: an RT60 of 0.2 to 0.7 s
    tails = (-lag.clamp(0, 60) / decay).exp() * ((lag > 0) & (lag < 60)) / decay
    power[:echoing] += torch.rand(echoing, 1, 1) * tails @ power[:echoing]
    snr = least_snr + 45 * torch.rand(count, 1, 1)
    scale = power.mean((1, 2), keepdim=True) / (bed.mean((1, 2), keepdim=True) + 1e-12)
    ripples = torch.arange(1, 9)
    curves = torch.cos(ripples[:, None] * torch.linspace(0, math.pi, bands))
    colour = (torch.randn(count, 1, len(ripples)) * 0.15 / ripples.sqrt()) @ curves
    heard = (power + bed * scale * 10 ** (-snr / 10)).log10() + colour
    telephoned = count // 16
    heard[-telephoned:, :, bands * 25 // 32 :] -= 5  # above 4 kHz
    return heard


class Layer(nn.Sequential):
    """Convolution over time, batch normalisation and ReLU."""

    def __init__(self, inputs: int, outputs: int, size: int, stride: int = 1, dilation: int = 1):
        convolution = nn.Conv1d(inputs, outputs, size, stride, dilation * (size // 2), dilation)
        super().__init__(convolution, nn.BatchNorm1d(outputs), nn.ReLU())

    def export(self, graph: Graph, x: str) -> str:
        return graph.Relu(
            export_convolution(graph, x, nn.utils.fuse_conv_bn_eval(self[0], self[1]))
        )


def export_convolution(graph: Graph, x: str, layer: nn.Conv1d) -> str:
    """Weights are stored as float16, and widened once, when the model loads."""
    weight, bias = (
        graph.CastLike(tensor.detach().numpy().astype(np.float16), 0.0)
        for tensor in (layer.weight, layer.bias)
    )
    return graph.Conv(
        x, weight, bias, strides=layer.stride, pads=layer.padding * 2, dilations=layer.dilation
    )


def fit(parameters: Iterable[nn.Parameter], loss: Callable[[], Tensor], steps: int) -> None:
    """AdamW on one cycle. `loss` draws a fresh batch each time."""
    torch.set_flush_denormal(True)
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, steps, pct_start=0.1)
    losses = []
    for step in range(1, steps + 1):
        optimiser.zero_grad()
        value = loss()
        value.backward()
        optimiser.step()
        schedule.step()
        losses.append(value.item())
        if step % 200 == 0:
            print(f"step {step}: loss {np.mean(losses[-200:]):.3f}", flush=True)
