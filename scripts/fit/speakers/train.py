"""Train a speaker network: python -m scripts.fit.speakers.train CLIPS NETWORK"""

import argparse
import copy
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from longear.audio import RATE, operators
from longear.models.voice.built_in import weights_of
from longear.models.voice.levelling import levelled
from scripts.fit import voice_clips
from scripts.fit.channels import BANDS
from scripts.fit.optimiser import descend, mixed_precision
from scripts.fit.speakers.augmentation import Augmenter, cepstra
from scripts.fit.speakers.network import Network, convolutional, time_delay

MOST_SECONDS = 120  # of one speaker, so that the few long ones do not crowd out the rest
SHAPES = ((160, 64), (104, 100), (72, 144))  # crops in a batch, and frames in each
SCALE, MARGIN = 24, 0.15  # of the additive-margin softmax
# The network, the scales of the vocal tract, and the share of crops whose pitch strays.
RECIPES = {
    "convolutional": (convolutional, [0.88, 1, 1.13], 0.6),
    "time_delay": (time_delay, [0.87, 0.93, 1, 1.08, 1.18], 0),
}


def augmenter(folder: Path, tracts: list[float], lively: float) -> Augmenter:
    rng, clips = np.random.default_rng(0), voice_clips.load(folder)
    people = []
    for voice in [*clips.voices.values(), *clips.wild.values()]:
        most = max(MOST_SECONDS // len(voice), 4) * RATE
        people.append(np.concatenate([cepstra(clip[:most]) for clip in voice]))
    hisses = [operators.noise(4 * RATE, rng, slope) for slope in rng.uniform(0, 2.5, 100)]
    beds = [clip for clip in clips.sounds if len(clip) > RATE] + hisses
    for clip in clips.music + clips.ambience:
        beds += [voice_clips.excerpt([clip], 8 * RATE, rng) for _ in range(10)]
    return Augmenter([person for person in people if len(person) > 150], beds, tracts, lively)


def train(network: Network, data: Augmenter, steps: int, out: Path) -> None:
    network.classes = nn.Parameter(0.05 * torch.randn(data.classes, network.width))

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

    for _ in descend(network, ("classes", "gate", "front.0."), loss, steps, 6e-3, decay=0.2):
        copy.deepcopy(network).eval().export(out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help="the folder that holds clips.tsv")
    parser.add_argument("network", choices=RECIPES)
    parser.add_argument("--steps", type=int, default=5000)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    make, *variety = RECIPES[arguments.network]
    data = augmenter(arguments.clips, *variety)
    train(make(), data, arguments.steps, weights_of(arguments.network))
