"""A trajectory as a row of `messages`, `audios` and `tools`, and its replay through the loop."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from longear.data.records import Language
from longear.data.trajectories.oracle import Example
from longear.errors import InputError
from longear.jobs.record_io import Record
from longear.reasoning import (
    DenseCaptioning,
    Grounding,
    Heard,
    Move,
    NoAnswer,
    Section,
    Settings,
    Step,
    TargetedCaptioning,
    Trajectory,
    protocol,
)
from longear.reasoning.loop import think_crop_answer
from longear.reasoning.tasks import Outcome, Refusal
from longear.span import Span
from longear.tracks.records import Tracks

TIMELINE = "timeline"
"""Stage 1's rows: their task, and the name of their file."""
VARIANTS = {
    "full": Settings(),
    "no-timeline": Settings(timeline=False),
    "no-cropping": Settings(cropping=False),
    "direct": Settings(timeline=False, cropping=False),
}
"""Stage 2's rows by the name of their file: the paper's method, and its ablations."""

_CROP = re.compile(r"(.*)#t=(\d+(?:\.\d+)?),(\d+(?:\.\d+)?)", re.DOTALL)


def audio_of(entry: str) -> tuple[str, Span | None]:
    """An entry of `audios`: a path from the rows' folder, and the part of that file, if not all."""
    crop = _CROP.fullmatch(entry)
    return (crop[1], Span(float(crop[2]), float(crop[3]))) if crop else (entry, None)


def task_of(row: Record) -> Grounding | TargetedCaptioning | DenseCaptioning | None:
    """What a row asks. None is the timeline."""
    match row["task"]:
        case "timeline":
            return None
        case "TAG":
            return Grounding(row["query"], guess=True)
        case "TAC":
            return TargetedCaptioning(Span(*row["span"]))
        case "DAC":
            return DenseCaptioning(Span(*row["span"]))
    raise InputError(f"{row['task']!r} is not a task; a row has timeline, TAG, TAC or DAC")


def timeline_row(
    timeline: Sequence[Section], audio: str, whole: Span, language: Language
) -> Record:
    answer = protocol.write_timeline(timeline)
    messages = [protocol.opening(None, whole, language), {"role": "assistant", "content": answer}]
    return _row(TIMELINE, messages, [audio], answer, "", whole, whole, language)


def example_row(
    example: Example, timeline: Sequence[Section], moves: Sequence[Move], audio: str, whole: Span
) -> Record:
    heard = _silent(whole)
    steps = (Step(move, tuple(map(heard.crop_audio, move.crop))) for move in moves)
    trajectory = Trajectory(example.task, tuple(timeline), tuple(steps))
    # Crops are written as the W3C's media fragments.
    crops = [f"{audio}#t={crop.span.start:g},{crop.span.end:g}" for crop in trajectory.crops]
    answer = protocol.write_answer(example.task, example.answer)
    query, span = (
        (example.task.query, example.span)
        if isinstance(example.task, Grounding)
        else ("", example.task.span)
    )
    messages = protocol.conversation(trajectory, whole, example.language)
    return _row(
        example.name, messages, [audio, *crops], answer, query, span, whole, example.language
    )


def replay(row: Record, settings: Settings) -> None:
    """Raise `Refusal` unless the row, read as inference reads a model, gives its own answer."""
    task, whole = task_of(row), Span(0.0, row["duration"])
    turns = [message["content"] for message in row["messages"] if message["role"] == "assistant"]
    if not protocol.well_formed(turns, task, settings):
        raise Refusal("its turns do not follow the schema")
    script = _Script(turns)
    if any(section.end > whole.end for section in script.timeline()):
        raise Refusal("its timeline runs past the recording")
    if task is None:
        answer, crops = protocol.write_timeline(script.timeline()), []
    else:
        try:
            start = Trajectory(task, script.timeline())
            check: Callable[[Outcome, Span], Outcome] = task.check
            outcome, run = think_crop_answer(script, _silent(whole), start, check, settings)
        except NoAnswer as error:
            raise Refusal(f"the loop refuses it ({error.trajectory.steps[-1].refusal})") from error
        if protocol.conversation(run, whole, row["language"]) != row["messages"]:
            raise Refusal("the loop gives another conversation")
        answer, crops = protocol.write_answer(task, outcome), [crop.span for crop in run.crops]
    if answer != row["answer"]:
        raise Refusal(f"it replays to {answer[:80]!r}, not to its answer")
    if [span for _, span in map(audio_of, row["audios"])] != [None, *crops]:
        raise Refusal("its audio is not what its calls crop")


@dataclass(frozen=True)
class _Script:
    """A thinker that says the given turns."""

    turns: Sequence[str]

    def timeline(self) -> tuple[Section, ...]:
        return protocol.read_timeline(self.turns[0])

    def think(self, trajectory: Trajectory) -> Move:
        turn = self.turns[min(len(trajectory.steps), len(self.turns) - 1)]
        return protocol.read_turn(turn, trajectory.task).move


def _silent(whole: Span) -> Heard:
    return Heard(Tracks(whole.end), lambda _: np.zeros(0, np.float32))


def _row(
    task: str,
    messages: list[protocol.Message],
    audios: list[str],
    answer: str,
    query: str,
    span: Span,
    whole: Span,
    language: Language,
) -> Record:
    """Every row has every field, with one type, as readers built on Arrow require."""
    row = {
        "task": task,
        "language": language,
        "duration": float(whole.end),
        "messages": messages,
        "audios": audios,
        "answer": answer,
        "query": query,
        "span": [float(span.start), float(span.end)],
    }
    return row | {"tools": protocol.tools(task_of(row), language)}
