"""The head's two networks. They learn apart and err differently, so their mean beats either."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from longear.models.sound_events.front import BANDS, WIDTH
from longear.models.sound_events.head import COARSE_BANDS

POOLED = 3 * WIDTH + 2 * BANDS


class Context(nn.Module):
    """A residual step that shows each frame the mean of those within `reach` of it."""

    def __init__(self, width: int, reach: int) -> None:
        super().__init__()
        self.reach = reach
        self.norm = nn.LayerNorm(width)
        self.spread = nn.Linear(width, width + width // 2)
        self.gather = nn.Linear(width + width // 2, width)
        nn.init.zeros_(self.gather.weight)

    def forward(self, x: Tensor) -> Tensor:
        own, shared = self.spread(self.norm(x)).split([x.shape[2] // 2, x.shape[2]], dim=2)
        around = self._sum(shared.relu()) / self._sum(torch.ones_like(x[:1, :, :1]))
        return x + self.gather(torch.cat([own.relu(), around], dim=2))

    def _sum(self, x: Tensor) -> Tensor:
        totals = functional.pad(x.float(), (0, 0, self.reach + 1, self.reach)).cumsum(1)
        return totals[:, 2 * self.reach + 1 :] - totals[:, : -2 * self.reach - 1]


def _over_time(width: int, reaches: list[int]) -> nn.Module:
    return nn.Sequential(*(Context(width, reach) for reach in reaches), nn.LayerNorm(width))


class FeatureNet(nn.Module):
    """Reads the front end. It also says how much of each band is not speech."""

    def __init__(self, outputs: int, width: int = 192) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(POOLED))
        self.register_buffer("scale", torch.ones(POOLED))
        self.project = nn.Linear(POOLED, width)
        self.neighbours = nn.Linear(3 * width, width)
        self.over_time = _over_time(width, [3, 10, 25, 80])
        self.classify = nn.Linear(width, outputs)
        self.separate = nn.Linear(width, COARSE_BANDS)

    def forward(self, pooled: Tensor) -> tuple[Tensor, Tensor]:
        x = (pooled - self.mean) * self.scale
        if self.training:  # Whole features drop out: neighbouring frames would make up for one.
            x = x * functional.dropout(torch.ones_like(x[:, :1]), 0.25)
        x = self.project(x)
        padded = functional.pad(x.relu(), (0, 0, 1, 1))
        x = x + self.neighbours(torch.cat([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], dim=2))
        x = self.over_time(x)
        return self.classify(x), self.separate(x)


class SpectrumNet(nn.Module):
    """Reads the spectrogram as a picture, so what it learns at one pitch holds at another."""

    def __init__(self, outputs: int, width: int = 160) -> None:
        super().__init__()
        self.convolve = nn.Sequential(
            _convolution(1, 16, (4, 5), (2, 2), (1, 2)),  # 50 frames a second, 40 bands
            _convolution(16, 32, (5, 3), (5, 1), (0, 1)),  # 10 frames a second
            nn.MaxPool2d((1, 2)),
            _convolution(32, 48, (3, 3), (1, 1), (1, 1)),
            nn.MaxPool2d((1, 2)),
            _convolution(48, 64, (3, 3), (1, 2), (1, 1)),  # 5 bands
        )
        self.project = nn.Linear(64 * 5, width)
        self.over_time = _over_time(width, [3, 10, 25, 80])
        self.classify = nn.Linear(width, outputs)
        self.separate = nn.Linear(width, COARSE_BANDS)

    def forward(self, scaled: Tensor) -> tuple[Tensor, Tensor]:
        x = self.convolve(scaled[:, None].contiguous(memory_format=torch.channels_last))
        x = self.over_time(self.project(x.permute(0, 2, 3, 1).flatten(2)))
        return self.classify(x), self.separate(x)


def _convolution(inputs: int, outputs: int, *shape: tuple[int, int]) -> nn.Module:
    """`shape` is the kernel, stride and padding, each as (time, frequency)."""
    layers = nn.Conv2d(inputs, outputs, *shape, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True)
    return nn.Sequential(*layers).to(memory_format=torch.channels_last)


class Head(nn.Module):
    """Both networks, on one stretch of audio, as the product runs them."""

    def __init__(self, features: FeatureNet, spectrum: SpectrumNet) -> None:
        super().__init__()
        self.features, self.spectrum = features, spectrum

    def forward(self, pooled: Tensor, scaled: Tensor) -> tuple[Tensor, ...]:
        pairs = zip(self.features(pooled[None]), self.spectrum(scaled[None]), strict=True)
        return tuple((first + second)[0] / 2 for first, second in pairs)
