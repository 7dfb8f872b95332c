"""Train the built-in speaker encoder: python -m scripts.fit.speakers.train CLIPS OUT.onnx"""

import argparse
import copy
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from longear.audio import RATE, operators
from longear.models.voice.levelling import levelled
from scripts.fit import voice_clips
from scripts.fit.channels import BANDS
from scripts.fit.optimiser import descend, mixed_precision
from scripts.fit.speakers.augmentation import Augmenter, cepstra
from scripts.fit.speakers.network import WIDTH, Network

MOST_SECONDS = 120  # of one speaker, so that the few long ones do not crowd out the rest
SHAPES = ((160, 64), (104, 100), (72, 144))  # crops in a batch, and frames in each
SCALE, MARGIN = 24, 0.15  # of the additive-margin softmax


def augmenter(folder: Path) -> Augmenter:
    rng, clips = np.random.default_rng(0), voice_clips.load(folder)
    people = []
    for voice in [*clips.voices.values(), *clips.wild.values()]:
        most = max(MOST_SECONDS // len(voice), 4) * RATE
        people.append(np.concatenate([cepstra(clip[:most]) for clip in voice]))
    hisses = [operators.noise(4 * RATE, rng, slope) for slope in rng.uniform(0, 2.5, 100)]
    beds = [clip for clip in clips.sounds if len(clip) > RATE] + hisses
    for clip in clips.music + clips.ambience:
        beds += [voice_clips.excerpt([clip], 8 * RATE, rng) for _ in range(10)]
    return Augmenter([person for person in people if len(person) > 150], beds, rng)


def train(data: Augmenter, steps: int, out: Path) -> None:
    torch.manual_seed(0)
    network = Network()
    network.classes = nn.Parameter(0.05 * torch.randn(data.classes, WIDTH))

    def loss(step: int) -> Tensor:
        count, frames = SHAPES[step % len(SHAPES)]
        heard, who = data.batch(count, frames)
        mel = torch.tensor(levelled(heard.numpy()))
        band = torch.arange(BANDS)[:, None] - torch.randint(BANDS, (count, 1, 1))
        mel *= (band < 0) | (band >= torch.randint(-6, 9, (count, 1, 1)))
        with mixed_precision():
            cosines = functional.normalize(network(mel)) @ functional.normalize(network.classes).T
        cosines = cosines.float()
        cosines[range(count), who] -= MARGIN * min(1, 3 * step / steps)
        return functional.cross_entropy(SCALE * cosines, who)

    for _ in descend(network, ("classes", "gate", "picture.0."), loss, steps, 6e-3, decay=0.2):
        copy.deepcopy(network).eval().export(out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help="the folder that holds clips.tsv")
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int, default=5000)
    arguments = parser.parse_args()
    train(augmenter(arguments.clips), arguments.steps, arguments.out)
