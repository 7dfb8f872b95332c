"""One stage's training, on one process or many: the model, its updates, its curves, its state."""

import json
import math
import time
import zlib
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any, Self

import torch
from accelerate import Accelerator, DistributedType
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter

from longear.errors import InputError, ModelError, StoreError
from longear.jobs import Progress, no_progress
from longear.models import hub
from longear.models.omni.model import Omni
from longear.train import batches
from longear.train.batches import Item
from longear.train.optimisers import optimisers, pace
from longear.train.output import Output, Trained
from longear.train.recipe import Stage
from longear.train.weights import gathered, local, to_save, trainable

LAST_STEPS = 50  # over which the result averages each metric
HARMLESS = ("save_every", "cache_gb")  # Settings that change no weight, and may differ on resuming.


class Run:
    """
    with Run(stage, checkpoint, out, total_steps, data) as run:
        for step in run.steps():
            run.backward(loss_of(run.model, run.share(items, step)))
            run.update({"loss": ...})
    run.result

    An unfinished run goes on from its last saved step, and a finished one has no steps left.
    """

    result: Trained
    omni: Omni
    model: Any
    """`omni`, wrapped for many processes and mixed precision: call this one to train."""

    def __init__(
        self,
        stage: Stage,
        checkpoint: str | Path,
        out: Path,
        total_steps: int,
        data: str,
        progress: Progress = no_progress,
        fresh: bool = False,
    ) -> None:
        self.accelerator = Accelerator(
            mixed_precision="bf16" if stage.precision == "bf16" else "no",
            cpu=batches.processes().device.type == "cpu",
        )
        self.stage, self._checkpoint, self._total = stage, checkpoint, total_steps
        self._main: bool = self.accelerator.is_main_process
        self._sharded = self.accelerator.distributed_type == DistributedType.FSDP
        self._require_support()
        self._progress, self._fresh = progress if self._main else no_progress, fresh
        self._output = Output(out)
        if Path(checkpoint).expanduser().resolve() == out.resolve():
            raise InputError(f"{out} is the checkpoint to start from; choose another folder")
        self._settings = json.loads(json.dumps(asdict(stage))) | {
            "checkpoint": hub.identity(str(checkpoint)),
            "rows": data,
            "processes": [self.accelerator.num_processes, "FSDP" if self._sharded else "plain"],
        }
        if not fresh:
            self._output.require_same(
                {k: v for k, v in self._settings.items() if k not in HARMLESS}
            )
        self._step, self._began = 0, (time.monotonic(), time.process_time())
        self._recent: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=LAST_STEPS))
        self._copy: Omni | None = None
        self.tools: list[dict[str, Any]] | None = None
        """Saved with the model, so that inference offers what it was trained with."""

    def __enter__(self) -> Self:
        self._stack = ExitStack()
        if not self._fresh and (result := self._output.result()):
            self.result, self._step = result, self._total
            return self
        with ExitStack() as stack:
            if self._main:
                stack.enter_context(self._output.lock())
            self._prepare()
            if self._main:
                self._output.begin(self._settings, self._fresh)
            self.accelerator.wait_for_everyone()
            if state := self._output.latest():
                self._restore(state)
            if self._main:
                curves = SummaryWriter(
                    self._output.curves, purge_step=self._step + 1, flush_secs=10
                )
                self._curves = stack.enter_context(curves)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def steps(self) -> Iterator[int]:
        """The steps still to take, counted from 0. After the last, the model is written."""
        for step in range(self._step, self._total):
            self._progress("training", step, self._total)
            seed = (self.stage.seed, step, self.accelerator.process_index)
            torch.manual_seed(zlib.crc32(repr(seed).encode()))
            self._step = step + 1
            yield step
            if self._step == self._total:
                self._publish()
            elif self.due():
                self._save()

    def due(self) -> bool:
        """Whether the step in hand ends with the state, or the model, being written."""
        return self._step % self.stage.save_every == 0 or self._step == self._total

    def share(self, items: Sequence[Item], step: int) -> list[Item]:
        """This process's items for a step: `batch_size` times `accumulation` of them."""
        return batches.own_share(batches.batch(items, step, self.stage))

    def backward(self, loss: Tensor) -> None:
        """Gradients add up over calls, and are averaged over processes. All must call alike."""
        self.accelerator.backward(loss)

    def update(self, metrics: Mapping[str, float]) -> None:
        """Take the step, and log `metrics` beside its rate and its gradient's norm."""
        norm = float(gathered(self.accelerator.clip_grad_norm_(self._trained(), self.stage.clip)))
        if not math.isfinite(norm):
            raise ModelError(
                f"the gradient is not finite at step {self._step}; lower the learning rate"
            )
        share = pace(self._step - 1, self._total, self.stage)
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = optimiser.defaults["lr"] * share
            optimiser.step()
            optimiser.zero_grad()
        self.log(metrics)
        if self._main:
            self._curves.add_scalar("gradient_norm", norm, self._step)
            self._curves.add_scalar("learning_rate", self.stage.learning_rate * share, self._step)

    def log(self, metrics: Mapping[str, float]) -> None:
        """Each is averaged over the processes, so all must give the same names."""
        values = torch.tensor([*map(float, metrics.values())], device=self.accelerator.device)
        means = self.accelerator.reduce(values, "mean").tolist()
        for name, mean in zip(metrics, means, strict=True):
            if name.startswith("dev/"):  # It is measured seldom, and on all of its rows.
                self._recent[name].clear()
            self._recent[name].append(mean)
            if self._main:
                self._curves.add_scalar(name, mean, self._step)

    @contextmanager
    def whole(self) -> Iterator[Omni]:
        """The present weights unsharded, which each process may run as often as it likes."""
        omni = self._unsharded() if self._sharded else self.omni
        try:
            with torch.no_grad(), self.accelerator.autocast():
                yield omni.eval()
        finally:
            self.omni.train()
            if self._copy:
                self._copy.cpu()

    def _require_support(self) -> None:
        if self.accelerator.distributed_type == DistributedType.DEEPSPEED or (
            self._sharded and not self.accelerator.is_fsdp2
        ):
            raise InputError("weights are sharded with FSDP 2 only; see longear train show fsdp")
        if self._sharded and self.stage.muon_rate:
            raise InputError("Muon needs whole matrices; drop muon_rate, or train without FSDP")

    def _prepare(self) -> None:
        self.omni = trainable(self._checkpoint, self.stage)
        self.model, *self._optimisers = self.accelerator.prepare(
            self.omni, *optimisers(self.omni, self.stage)
        )

    def _trained(self) -> list[Tensor]:
        return [
            w for one in self._optimisers for group in one.param_groups for w in group["params"]
        ]

    def _unsharded(self) -> Omni:
        half = torch.bfloat16 if self.stage.precision == "bf16" else torch.float32
        self._copy = self._copy or trainable(self._checkpoint, self.stage).to(half)
        copies, weights = self._copy.state_dict(), self.omni.state_dict()
        for name, weight in weights.items():
            copies[name].copy_(gathered(weight))
        return self._copy.to(self.accelerator.device)

    def _spent(self) -> tuple[float, float]:
        return time.monotonic() - self._began[0], time.process_time() - self._began[1]

    def _file(self, folder: Path) -> Path:
        return folder / f"state-{self.accelerator.process_index if self._sharded else 0}.pt"

    def _save(self) -> None:
        """Only what is trained. Random numbers need no saving, since each step seeds its own."""
        state = {
            "step": self._step,
            "weights": [local(weight) for weight in self._trained()],
            "optimisers": [optimiser.state_dict() for optimiser in self._optimisers],
            "recent": {name: list(values) for name, values in self._recent.items()},
            "spent": self._spent(),
        }
        if self._main or self._sharded:
            with self._output.draft() as draft:
                torch.save(state, self._file(draft))
        self.accelerator.wait_for_everyone()
        if self._main:
            self._curves.flush()
            self._output.keep(self._step)
        self.accelerator.wait_for_everyone()

    def _restore(self, folder: Path) -> None:
        try:
            state = torch.load(self._file(folder), None if self._sharded else "cpu")
        except Exception as error:  # PyTorch raises many kinds for a damaged file.
            raise StoreError(f"{folder} is damaged; add --fresh to start again") from error
        for weight, saved in zip(self._trained(), state["weights"], strict=True):
            local(weight).copy_(saved)
        for optimiser, saved in zip(self._optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        for name, values in state["recent"].items():
            self._recent[name].extend(values)
        self._step = state["step"]
        self._began = (self._began[0] - state["spent"][0], self._began[1] - state["spent"][1])

    def _publish(self) -> None:
        weights = to_save(self.omni, self.stage, keep=self._main)
        self.result = Trained(
            str(self._output.path),
            self._total,
            sum(weight.numel() for weight in self._trained()),
            *self._spent(),
            {name: fmean(values) for name, values in self._recent.items()},
        )
        if self._main:
            with self._output.draft() as draft:
                self.omni.chat.tools = self.tools
                self.omni.save(draft, weights)
            self._output.publish(self.result)
        self.accelerator.wait_for_everyone()
