"""Train one of the head's two networks on prepared mixtures, going on from any earlier run."""

import argparse
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from scripts.fit.sounds.network import FeatureNet, SpectrumNet
from scripts.fit.sounds.shards import Shards

NETWORKS = {"pooled": FeatureNet, "scaled": SpectrumNet}  # by the input that each reads
BATCH = 2100  # frames
RATE = 3e-3
DECAY = 0.1
REST_WEIGHT = 0.5
CHOICE_WEIGHT = 0.7
PRIOR = -4.5  # logit; most classes are absent most of the time


class Muon(torch.optim.Optimizer):
    """Momentum with orthogonalised steps (Jordan et al., 2024), for convolutions too.

    PyTorch's own takes only matrices, and works in bfloat16, which most CPUs emulate slowly.
    """

    def __init__(self, parameters: Iterable[nn.Parameter]) -> None:
        super().__init__(parameters, {"lr": RATE})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            momentum.lerp_(weight.grad, 0.07)
            step = _orthogonal(weight.grad.lerp(momentum, 0.93).flatten(1))
            weight.mul_(1 - group["lr"] * DECAY)
            weight.sub_(
                step.reshape(weight.shape), alpha=group["lr"] * 0.2 * max(step.shape) ** 0.5
            )


def _orthogonal(matrix: torch.Tensor) -> torch.Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    x = matrix / (matrix.norm() + 1e-9)
    for _ in range(4):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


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
    logits, separated = network(x)
    each = functional.binary_cross_entropy_with_logits(logits, heard, weights) * heard.shape[2]
    shares = (heard * weights)[..., named] / heard[..., named].sum(2, keepdim=True).clamp(min=1)
    choice = -(shares * logits[..., named].log_softmax(2)).sum(2).mean()
    return each + CHOICE_WEIGHT * choice + REST_WEIGHT * functional.l1_loss(separated, rest)


def train(network: nn.Module, name: str, shards: Shards, steps: int, rate: float) -> None:
    classes, rng = shards.classes(), np.random.default_rng(steps)
    named = [i for i, label in enumerate(classes) if label not in ("event", "speech")]
    inner, outer = [], []
    for key, weight in network.named_parameters():
        edge = key.startswith(("classify", "separate", "convolve.0.")) or weight.ndim < 2
        (outer if edge else inner).append(weight)
    optimizers = [Muon(inner), torch.optim.AdamW(outer, RATE, weight_decay=0.01, fused=True)]
    losses = []
    for step in range(steps):
        loss = _loss(network, shards.batch(name, classes, BATCH, rng), named)
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = rate * min(
                (step + 1) / 40, 1.4 * (1 - step / steps), 1
            )
            optimizer.step()
        losses.append(loss.item())
        if (step + 1) % 250 == 0:
            print(step + 1, f"{np.mean(losses[-250:]):.3f} {time.process_time():.0f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that `prepare` filled")
    parser.add_argument("network", choices=NETWORKS)
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--rate", type=float, default=RATE, help="the peak learning rate")
    args = parser.parse_args()

    torch.manual_seed(0)
    torch.set_flush_denormal(True)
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
