"""Train one of the head's two networks on prepared mixtures, going on from any earlier run."""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from scripts.fit.optimiser import descend, mixed_precision
from scripts.fit.sounds.network import FeatureNet, SpectrumNet
from scripts.fit.sounds.shards import Shards

NETWORKS = {"pooled": FeatureNet, "scaled": SpectrumNet}  # by the input that each reads
BATCH = 2100  # frames
RATE = 3e-3
REST_WEIGHT = 0.5
CHOICE_WEIGHT = 0.7
PRIOR = -4.5  # logit; most classes are absent most of the time


def untrained(name: str, shards: Shards) -> nn.Module:
    network = NETWORKS[name](len(shards.classes()))
    nn.init.constant_(network.classify.bias, PRIOR)
    if name == "pooled":
        sample = torch.cat([shards.read(name, i)[::5] for i in range(200)])
        network.mean, network.scale = sample.mean(0), 1 / (sample.std(0) + 0.01)
    return network


def _loss(network: nn.Module, batch: list[torch.Tensor], named: list[int]) -> torch.Tensor:
    """Is each class heard; of the `named` ones, which; and how much of the sound is speech."""
    x, heard, weights, rest = batch
    with mixed_precision():
        logits, separated = (output.float() for output in network(x))
    each = functional.binary_cross_entropy_with_logits(logits, heard, weights) * heard.shape[2]
    shares = (heard * weights)[..., named] / heard[..., named].sum(2, keepdim=True).clamp(min=1)
    choice = -(shares * logits[..., named].log_softmax(2)).sum(2).mean()
    return each + CHOICE_WEIGHT * choice + REST_WEIGHT * functional.l1_loss(separated, rest)


def train(network: nn.Module, name: str, shards: Shards, steps: int, rate: float) -> None:
    classes, rng = shards.classes(), np.random.default_rng(steps)
    named = [i for i, label in enumerate(classes) if label not in ("event", "speech")]

    def loss(step: int) -> torch.Tensor:
        return _loss(network, shards.batch(name, classes, BATCH, rng), named)

    list(descend(network, ("classify", "separate", "convolve.0."), loss, steps, rate))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that `prepare` filled")
    parser.add_argument("network", choices=NETWORKS)
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--rate", type=float, default=RATE, help="the peak learning rate")
    args = parser.parse_args()

    torch.manual_seed(0)
    kinds = "training", "conversation", "conversation"  # False alarms in talk cost the most.
    made = (path for kind in kinds for path in sorted(args.work.glob(f"{kind}-*/spans.json")))
    shards = Shards([path.parent for path in made])
    network, path = untrained(args.network, shards), args.work / f"{args.network}.pt"
    if path.exists():
        network.load_state_dict(torch.load(path)["weights"])
    train(network, args.network, shards, args.steps, args.rate)
    state = {"classes": shards.classes(), "weights": network.state_dict()}
    torch.save(state, path)


if __name__ == "__main__":
    main()
