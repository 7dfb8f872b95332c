"""Train the voice model: python scripts/fit/voice_model.py CLIPS

A small time-delay network learns to tell speakers apart from 1.2 s of log-mel. Each speaker is also
played at four other speeds, and each of those counts as a new person.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
import voice_clips
from scipy.signal import resample_poly
from torch import Tensor, nn
from torch.nn import functional
from voice_clips import Clips, excerpt
from voice_layers import Layer, degrade, export_convolution, fit

from longear.audio import RATE
from longear.models.graph import Graph
from longear.models.mel import log_mel
from longear.models.voice import VOICE_MODEL, WIDTH, levelled

SPEEDS = (34, 37, 40, 43, 46)  # fortieths
MOST_SECONDS = 90  # of one speaker, so that the few long ones do not crowd out the rest
FRAMES = 120
BATCH = 96
SCALE, MARGIN = 20, 0.15  # of the additive-margin softmax


class Network(nn.Module):
    """Each frame gives a vector and a weight; the weighted sum over any span is its embedding."""

    def __init__(self) -> None:
        super().__init__()
        self.first, self.second = Layer(80, 256, 3, 2), Layer(256, 192, 3, 2)
        self.third, self.wide = Layer(192, 192, 3), Layer(384, 768, 1)
        self.gate = nn.Conv1d(384, 1, 1)
        self.out, self.centre = nn.Conv1d(768, WIDTH, 1), nn.BatchNorm1d(WIDTH)

    def forward(self, mel: Tensor) -> Tensor:
        near = self.second(self.first(mel))
        both = torch.cat([near, self.third(near)], 1)
        weights = self.gate(both).sigmoid().transpose(1, 2)
        pooled = self.wide(both) @ (weights / weights.sum(1, keepdim=True))
        return self.centre(self.out(functional.dropout(pooled, 0.1, self.training)))[..., 0]

    def export(self, path: Path) -> None:
        graph = Graph(int8=False)
        mel = graph.input("mel", np.float32, [1, 80, "frames"])
        near = self.second.export(graph, self.first.export(graph, mel))
        both = graph.Concat(near, self.third.export(graph, near), axis=1)
        out = nn.utils.fuse_conv_bn_eval(self.out, self.centre)
        vectors = export_convolution(graph, self.wide.export(graph, both), out)
        weights = graph.Sigmoid(export_convolution(graph, both, self.gate))
        graph.save(path, {"vectors": vectors, "weights": weights}, single_file=True)


def people(clips: Clips, rng: np.random.Generator) -> list[np.ndarray]:
    """One log-mel for each speaker at each speed."""
    mels = []
    for voice in clips.voices.values():
        most = max(MOST_SECONDS // len(voice), 4) * RATE
        joined = np.concatenate([excerpt([clip], min(most, len(clip)), rng) for clip in voice])
        mels += [log_mel(resample_poly(joined, 40, speed)).astype(np.float16) for speed in SPEEDS]
    return mels


def train(clips: Clips, steps: int) -> Network:
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    mels = people(clips, rng)
    beds = [log_mel(clip) for clip in clips.music + clips.ambience] * 20
    beds += [log_mel(clip) for clip in clips.sounds if len(clip) > RATE]
    shares = np.array([len(mel) for mel in mels]) ** 0.6
    network = Network()
    centres = nn.Parameter(0.02 * torch.randn(len(mels), WIDTH))

    def loss() -> Tensor:
        who = torch.tensor(rng.choice(len(mels), BATCH, p=shares / shares.sum()))
        speech = torch.tensor(np.stack([excerpt([mels[i]], FRAMES, rng) for i in who])).float()
        bed = torch.tensor(np.stack([excerpt(beds, FRAMES, rng) for _ in who]))
        mel = torch.tensor(levelled(degrade(speech, bed, least_snr=6).numpy()))
        band = torch.arange(80)[:, None] - torch.randint(80, (BATCH, 1, 1))
        mel *= (band < 0) | (band >= torch.randint(10, (BATCH, 1, 1)))
        cosines = functional.normalize(network(mel)) @ functional.normalize(centres).T
        margins = MARGIN * functional.one_hot(who, len(mels))
        return functional.cross_entropy(SCALE * (cosines - margins), who)

    fit([*network.parameters(), centres], loss, steps)
    return network.eval()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help="the folder that holds clips.tsv")
    parser.add_argument("--steps", type=int, default=2600)
    parser.add_argument("--out", type=Path, default=VOICE_MODEL)
    arguments = parser.parse_args()
    train(voice_clips.load(arguments.clips), arguments.steps).export(arguments.out)
