"""Stages 1 and 2: supervised fine-tuning, with the loss on the model's own turns only."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from longear.errors import InputError
from longear.jobs import Progress, no_progress
from longear.models.omni.chat import Example
from longear.models.omni.loading import load_chat
from longear.train import batches
from longear.train.examples import Examples
from longear.train.output import Trained
from longear.train.recipe import SupervisedStage
from longear.train.rows import Clip, Row, custom_tools, fingerprint, own_tokens, read_rows
from longear.train.run import Run

Bundle = Sequence[Row]
"""Rows of one recording, which are read in one pass."""


def train_supervised(
    paths: Sequence[Path],
    checkpoint: str | Path,
    out: Path,
    stage: SupervisedStage,
    *,
    timeline: bool,
    dev: Path | None = None,
    fresh: bool = False,
    progress: Progress = no_progress,
) -> Trained:
    """Stage 1 if `timeline`, else stage 2. Every row is checked before any weight is fetched."""
    chat = load_chat(checkpoint)
    files = [read_rows(path, progress) for path in paths]
    rows, held_out = (
        [row for file in files for row in file],
        read_rows(dev, progress) if dev else [],
    )
    _require_stage(rows, timeline)
    tokens = {row: own_tokens(row, chat, stage.factor) for row in rows + held_out}
    plan = _plan([_bundles(file, stage) for file in (files if stage.curriculum else [rows])], stage)
    examples = Examples(chat, stage)

    def passes(step: int) -> list[list[Example]]:
        own = batches.own_share(plan[step]) if step < len(plan) else []
        starts = range(0, len(own), stage.batch_size)
        return [examples.of(_rows(own[start : start + stage.batch_size])) for start in starts]

    run = Run(stage, checkpoint, out, len(plan), fingerprint(rows), progress, fresh)
    run.tools = custom_tools(rows)
    with run, ThreadPoolExecutor(1) as reader:
        coming = None
        for step in run.steps():
            ready = coming.result() if coming else passes(step)
            coming = reader.submit(passes, step + 1)  # Audio is decoded while the model runs.
            loss = _learn(run, ready, sum(tokens[row] for row in _rows(plan[step])))
            run.update({"loss": loss})
            if held_out and run.due():
                total = sum(tokens[row] for row in held_out)
                run.log({"dev/loss": _loss(run, _bundles(held_out, stage), examples.of, total)})
    return run.result


def _learn(run: Run, passes: Sequence[Sequence[Example]], tokens: int) -> float:
    """Each of a step's `tokens` weighs the same, however the step is split."""
    total = 0.0
    for examples in passes:
        loss = -run.model(examples).sum() * run.accelerator.num_processes / tokens
        run.backward(loss)
        total += loss.item()
    return total


def _loss(
    run: Run, bundles: Sequence[Bundle], encode: Callable[[Bundle], list[Example]], tokens: int
) -> float:
    with run.whole() as omni:
        total = sum(-omni(encode(bundle)).sum().item() for bundle in batches.own_share(bundles))
    return float(total * run.accelerator.num_processes / tokens)


def _bundles(rows: Sequence[Row], stage: SupervisedStage) -> list[Bundle]:
    alike: dict[Clip, list[Row]] = defaultdict(list)
    for row in rows:
        alike[row.clips[0]].append(row)
    size = stage.together
    return [same[n : n + size] for same in alike.values() for n in range(0, len(same), size)]


def _plan(phases: Sequence[Sequence[Bundle]], stage: SupervisedStage) -> list[list[Bundle]]:
    """Every step's bundles, phase after phase. Given `steps`, each phase has its share."""
    total = sum(map(len, phases))
    steps, before = batches.step_count(total, stage), 0
    plan: list[list[Bundle]] = []
    for bundles in phases:
        before += len(bundles)
        count = round(steps * before / total) - len(plan)
        plan += [batches.batch(bundles, step, stage) for step in range(count)]
    return plan


def _rows(bundles: Sequence[Bundle]) -> list[Row]:
    return [row for bundle in bundles for row in bundle]


def _require_stage(rows: Sequence[Row], timeline: bool) -> None:
    """Rows of the other stage may be mixed in, but cannot be all that there is."""
    if all("task" in row.record and (row.record["task"] == "timeline") != timeline for row in rows):
        other = "trajectory" if timeline else "timeline"
        raise InputError(f"{rows[0].where}: these are {other} rows; run longear train {other}")
