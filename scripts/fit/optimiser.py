"""The optimiser and schedule with which the speaker and sound networks are trained."""

import time
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import torch
from torch import Tensor, nn

WARM_UP = 40  # steps
REPORT = 250  # steps


class Muon(torch.optim.Optimizer):
    """Momentum with orthogonalised steps (Jordan et al., 2024), for convolutions too.

    PyTorch's own takes only matrices.
    """

    def __init__(self, parameters: Iterable[nn.Parameter], decay: float) -> None:
        super().__init__(parameters, {"lr": 0.0, "decay": decay})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            momentum.lerp_(weight.grad, 0.07)
            with mixed_precision():
                step = _orthogonal(weight.grad.lerp(momentum, 0.93).flatten(1))
            weight.mul_(1 - group["lr"] * group["decay"])
            weight.sub_(
                step.reshape(weight.shape), alpha=group["lr"] * 0.2 * max(step.shape) ** 0.5
            )


def _orthogonal(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    x = matrix / (matrix.norm() + 1e-9)
    for _ in range(4):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


def mixed_precision() -> torch.autocast:
    """bfloat16, where the processor has it. Emulated, it is slower than float32."""
    native = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return torch.autocast("cpu", torch.bfloat16, enabled=native)


def descend(
    network: nn.Module,
    edges: tuple[str, ...],
    loss: Callable[[int], Tensor],
    steps: int,
    rate: float,
    decay: float = 0.1,
) -> Iterator[int]:
    """Train, and yield the step at each report. `loss` draws a fresh batch for the given step.

    `edges` names the first and last layers, which take AdamW, as the biases do.
    """
    torch.set_flush_denormal(True)
    inner, outer = [], []
    for key, weight in network.named_parameters():
        (outer if key.startswith(edges) or weight.ndim < 2 else inner).append(weight)
    optimisers = [Muon(inner, decay), torch.optim.AdamW(outer, weight_decay=0.01, fused=True)]
    losses = []
    for step in range(1, steps + 1):
        value = loss(step)
        network.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5)
        for optimiser in optimisers:
            share = min(step / WARM_UP, 1.4 * (1 - (step - 1) / steps), 1)
            optimiser.param_groups[0]["lr"] = rate * share
            optimiser.step()
        losses.append(value.item())
        if step % REPORT == 0 or step == steps:
            print(step, f"{np.mean(losses[-REPORT:]):.3f} {time.process_time():.0f} s", flush=True)
            yield step
