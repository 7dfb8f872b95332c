"""Train the tempo network: python -m scripts.fit.edits.tempo CLIPS

It says of each frame whether the audio is untouched, sped up, slowed down or masked by noise.
The last class only keeps noise from passing for slow speech: `masking.py` finds noise itself.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from scipy.signal import resample_poly
from torch import Tensor, nn
from torch.nn import functional

from longear.audio import RATE, operators
from longear.models.graph import Graph
from longear.models.mel import log_mel
from longear.models.voice.levelling import levelled
from longear.models.voice.tempo import EDIT_CLASSES, EDIT_MODEL, STRIDE
from scripts.fit import voice_clips
from scripts.fit.channels import recorded
from scripts.fit.convolutions import Layer, export_convolution
from scripts.fit.optimiser import descend, mixed_precision
from scripts.fit.voice_clips import Clips, excerpt

UNTOUCHED, FASTER, SLOWER, NOISE = range(len(EDIT_CLASSES))
SHARES = (0.52, 0.2, 0.2, 0.08)  # of the classes in training
FRAMES = 320
BATCH = 40
WIDTH = 80


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        sizes, dilations = (80, WIDTH, WIDTH), (1, 2, 4)
        self.strided = nn.Sequential(*(Layer(size, WIDTH, (1, 3), (1, 2)) for size in sizes))
        self.dilated = nn.ModuleList(Layer(WIDTH, WIDTH, (1, 3), dilation=d) for d in dilations)
        self.out = nn.Conv2d(WIDTH, len(EDIT_CLASSES), 1)
        self.to(memory_format=torch.channels_last)

    def forward(self, mel: Tensor) -> Tensor:
        x = self.strided(mel[:, :, None].contiguous(memory_format=torch.channels_last))
        for layer in self.dilated:
            x = x + layer(x)
        return self.out(x)[:, :, 0]

    def export(self, path: Path) -> None:
        graph = Graph(int8=False)
        x = graph.Unsqueeze(graph.input("mel", np.float32, [1, 80, "frames"]), [2])
        for layer in self.strided:
            x = layer.export(graph, x)
        for layer in self.dilated:
            x = graph.Add(x, layer.export(graph, x))
        chances = graph.Softmax(graph.Squeeze(export_convolution(graph, x, self.out), [2]), axis=1)
        graph.save(path, {"chances": chances}, single_file=True)


class Examples:
    """Log-mel of one voice in which one class gives way to another at a random frame."""

    def __init__(self, clips: Clips, rng: np.random.Generator) -> None:
        self.rng = rng
        takes = [clip for voice in clips.voices.values() for clip in voice[:5]]
        takes += [np.concatenate([*map(_trimmed, voice)]) for voice in clips.wild.values()]
        self.takes = [self._versions(clip) for clip in takes if len(clip) > 3 * RATE]
        self.beds = [log_mel(clip) for clip in clips.music + clips.ambience * 2] * 10
        self.beds += [log_mel(clip) for clip in clips.sounds if len(clip) > RATE]
        slopes = [0, 1, 2, *rng.uniform(-0.3, 2, 3)] * 8
        self.noises = [log_mel(operators.noise(8 * RATE, rng, slope)) for slope in slopes]

    def draw(self) -> tuple[np.ndarray, np.ndarray]:
        take = self.takes[self.rng.integers(len(self.takes))]
        first = self.rng.choice(len(SHARES), p=SHARES)
        mel, labels = self._of(take, first), np.full(FRAMES // STRIDE, first)
        if self.rng.random() < 0.4:
            cut = self.rng.integers(len(labels))
            mel[cut * STRIDE :], labels[cut:] = self._of(take, None)[cut * STRIDE :], UNTOUCHED
            turn = self.rng.choice([0, len(labels) - cut])
            mel, labels = np.roll(mel, turn * STRIDE, 0), np.roll(labels, turn)
        return mel, labels

    def _of(self, take: list[np.ndarray], label: int | None) -> np.ndarray:
        version = take[label if label in (FASTER, SLOWER) else UNTOUCHED]
        mel = excerpt([version], FRAMES, self.rng).astype(np.float32)
        if label == NOISE:
            return self._over(mel, self.noises, self.rng.uniform(0, 24))
        if self.rng.random() < (0.25 if label == UNTOUCHED else 0.05):  # Two talk at once.
            other = self.takes[self.rng.integers(len(self.takes))]
            version = other[label or UNTOUCHED].astype(np.float32)
            return self._over(mel, [version], self.rng.uniform(-12, 0))
        if label == UNTOUCHED and self.rng.random() < 0.25:  # Loud and noisy, yet no edit.
            return self._over(mel, self.beds, self.rng.uniform(-8, 30))
        return mel

    def _over(self, mel: np.ndarray, pool: list[np.ndarray], decibels: float) -> np.ndarray:
        power, cover = 10**mel, 10 ** excerpt(pool, FRAMES, self.rng)
        return np.log10(power + cover * (power.mean() / cover.mean() * 10 ** (decibels / 10)))

    def _versions(self, clip: np.ndarray) -> list[np.ndarray]:
        """Resampling stands in for people who simply talk fast or slowly."""
        clip = resample_poly(clip[: 16 * RATE], 40, self.rng.integers(35, 45))
        tempos = (self.rng.uniform(*operators.USUAL_AMOUNTS[kind]) for kind in ("faster", "slower"))
        versions = [clip, *(operators.change_tempo(clip, tempo) for tempo in tempos)]
        return [log_mel(version).astype(np.float16) for version in versions]


def _trimmed(clip: np.ndarray) -> np.ndarray:
    """Without the silence at its ends, which has no tempo."""
    loud = np.flatnonzero(np.abs(clip) > np.abs(clip).max() / 8)
    return clip[max(0, loud[0] - RATE // 5) : loud[-1] + RATE // 5] if len(loud) else clip


def train(clips: Clips, steps: int) -> Network:
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    examples, network = Examples(clips, rng), Network()

    def loss(step: int) -> Tensor:
        mels, labels = zip(*(examples.draw() for _ in range(BATCH)), strict=True)
        bed = np.stack([excerpt(examples.beds, FRAMES, rng) for _ in range(BATCH)])
        mel = recorded(10 ** torch.tensor(np.stack(mels)).float(), 10 ** torch.tensor(bed))
        with mixed_precision():
            logits = network(torch.tensor(levelled(mel.numpy())))
        return functional.cross_entropy(logits.float(), torch.tensor(np.stack(labels)))

    list(descend(network, ("out",), loss, steps, 6e-3))
    return network.eval()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help="the folder that holds clips.tsv")
    parser.add_argument("--steps", type=int, default=2500)
    parser.add_argument("--out", type=Path, default=EDIT_MODEL)
    arguments = parser.parse_args()
    train(voice_clips.load(arguments.clips), arguments.steps).export(arguments.out)
