"""Stage 3's prompts: read from trajectory rows, and selected for having mixed rollouts."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from accelerate import PartialState
from accelerate.utils import gather_object

from longear.bench.sets.lat import exact_span
from longear.data.trajectories import VARIANTS, task_of
from longear.errors import InputError
from longear.jobs import Progress, record_io
from longear.models.omni.chat import Chat
from longear.reasoning import Grounding, Match, Reply, protocol
from longear.reasoning.tasks import Refusal
from longear.span import Span
from longear.train.recipe import GrpoStage
from longear.train.rewards import Target, mixed
from longear.train.rollouts import Group, Prompt
from longear.train.rows import Row, own_tokens

Sample = Callable[[Sequence[Prompt], int], list[Group]]
"""From prompts and a seed to their groups."""

SAVE_EVERY = 10  # batches of the selection


def prompt_of(row: Row, chat: Chat, stage: GrpoStage) -> Prompt:
    """Only the row's task and answer are learnt from. Its own turns show that one fits."""
    own_tokens(row, chat, stage.factor)
    recording = row.clips[0]
    try:
        if recording.span:
            raise InputError("its first audio is a crop")
        target = _target(row, Span(0, recording.duration), stage)
    except (KeyError, AttributeError, TypeError, ValueError, Refusal) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{row.where}: no reward can be given for this row ({cause}); "
            "use TAG, TAC or DAC rows from longear data trajectories"
        ) from error
    return recording.path, target


def select(
    prompts: Sequence[Prompt], sample: Sample, stage: GrpoStage, file: Path, progress: Progress
) -> list[Prompt]:
    """The prompts with both right and wrong rollouts. `file` keeps the verdicts so far."""
    verdicts = record_io.load(file, dict[str, list[bool]])["mixed"] if file.exists() else []
    state = PartialState()
    size = stage.batch_size * state.num_processes
    for start in range(len(verdicts), len(prompts), size):
        progress("selecting prompts", start, len(prompts))
        first = start + stage.batch_size * state.process_index
        seed = zlib.crc32(f"{stage.seed} selection {first}".encode())
        own = prompts[first : first + stage.batch_size]
        groups = sample(own, seed) if own else []
        verdicts += gather_object([mixed([r.reward for r in g], stage.right) for g in groups])
        due = start // size % SAVE_EVERY == 0 or len(verdicts) == len(prompts)
        if due and state.is_main_process:
            record_io.save(file, {"mixed": verdicts})
    if not any(verdicts):
        raise InputError(
            f"none of the {len(prompts)} prompts has both right and wrong rollouts; train stage 2 "
            'further, change the recipe\'s "right", or set selection=none'
        )
    return [prompt for prompt, kept in zip(prompts, verdicts, strict=True) if kept]


def _target(row: Row, whole: Span, stage: GrpoStage) -> Target:
    span = exact_span(row.record)
    task = task_of(row.record | ({"span": (span.start, span.end)} if span else {}))
    if task is None:
        raise InputError("it asks for a timeline alone")
    truth = protocol.read_answer(row.record["answer"], task)
    if isinstance(task, Grounding) and span:  # The answer's times are rounded.
        truth = [Match(span.start, span.end, 1.0, "")]
    if isinstance(truth, Reply) or not truth:
        raise InputError("its answer is empty")
    settings = VARIANTS[row.record.get("variant", "full")]
    opening = list(takewhile(lambda message: message["role"] != "assistant", row.messages))
    request = protocol.Request(opening, row.tools)
    return Target(task, truth, whole, replace(settings, max_steps=stage.max_steps), request)
