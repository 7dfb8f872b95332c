"""Prepared mixtures as batches, with the targets that the head learns."""

import json
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator

from scripts.fit.sounds.mixtures import FRAMES, is_event

SHORT_EVENT = 25  # frames; a briefer event's frames count for more, since events are what is scored


class Shards:
    """The mixtures of some shard folders, left on disk."""

    def __init__(self, folders: list[Path]) -> None:
        self.spans = [s for f in folders for s in json.loads((f / "spans.json").read_text("utf-8"))]
        self._rows = {
            name: [row for f in folders for row in np.load(f / f"{name}.npy", mmap_mode="r")]
            for name in ("pooled", "scaled", "rest")
        }

    def __len__(self) -> int:
        return len(self.spans)

    def classes(self) -> list[str]:
        """The head's outputs. `event` is any sound event at all."""
        return ["event", *sorted({name for spans in self.spans for name, _, _ in spans})]

    def read(self, name: str, index: int, first: int = 0, last: int = FRAMES) -> torch.Tensor:
        row = self._rows[name][index]
        rate = len(row) // FRAMES
        return torch.from_numpy(np.array(row[first * rate : last * rate])).float()

    def targets(self, index: int, classes: list[str]) -> tuple[torch.Tensor, torch.Tensor]:
        """What is heard in each frame, and how much getting that right counts."""
        heard, weights = torch.zeros(FRAMES, len(classes)), torch.ones(FRAMES, len(classes))
        for name, first, last in self.spans[index]:
            heard[first:last, classes.index(name)] = 1
            if is_event(name, first, last):
                heard[first:last, classes.index("event")] = 1
                weights[first:last] *= max(1, SHORT_EVENT / max(last - first, 3)) ** 0.5
        return heard, weights.clamp(max=3)

    def batch(self, name: str, classes: list[str], size: int, rng: Generator) -> list[torch.Tensor]:
        """Random crops, `size` frames in all: inputs, targets, weights, non-speech shares."""
        length, rows = rng.choice([50, 100, 100, 100, 150, 300]), []
        for index in rng.integers(len(self), size=size // length):
            first = rng.integers(FRAMES - length + 1)
            x, rest = (self.read(part, index, first, first + length) for part in (name, "rest"))
            if name == "scaled":
                x, rest = _disguise(x, rest, rng)
            heard, weights = (t[first : first + length] for t in self.targets(index, classes))
            rows.append((x, heard, weights, rest))
        return [torch.stack(column) for column in zip(*rows, strict=True)]


def _disguise(mel: torch.Tensor, rest: torch.Tensor, rng: Generator) -> tuple[torch.Tensor, ...]:
    """Shift the bands, tilt them and hide a few, so that no mixture is seen the same way twice."""
    bands, shift = mel.shape[1], int(rng.integers(-2, 3))
    tilt = np.interp(np.arange(bands), np.linspace(0, bands, 6), rng.normal(0, 0.07, 6))
    mel = mel[:, (np.arange(bands) + shift).clip(0, bands - 1)] + torch.from_numpy(tilt).float()
    if rng.random() < 0.4:
        low = rng.integers(bands)
        mel[:, low : low + rng.integers(2, 10)] = mel.mean()
    return mel, rest[:, (np.arange(bands // 2) + int(shift / 2)).clip(0, bands // 2 - 1)]
