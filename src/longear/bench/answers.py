"""A thinker's answer to one row, and answer files that each release's own scorers can read."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase

from longear.bench.items import TASKS, Item, TaskName
from longear.bench.sets import audiospan
from longear.jobs import record_io
from longear.jobs.record_io import Record
from longear.reasoning import (
    DenseCaptioning,
    Grounding,
    Question,
    Reasoner,
    Reply,
    Settings,
    TargetedCaptioning,
    Task,
    Trace,
    Trajectory,
)
from longear.reasoning.loop import think_crop_answer
from longear.reasoning.protocol import NOT_FOUND, well_formed, write_captions, write_span
from longear.reasoning.tasks import Outcome
from longear.span import Span

Solve = Callable[[Task], tuple[Outcome, Trace]]


def checked(reasoner: Reasoner, task: Task) -> tuple[Outcome, Trace]:
    """What a user would get."""
    match task:
        case Grounding():
            found = reasoner.find(task.query, task.guess)
            return found, found.trace
        case Question():
            answer = reasoner.ask(task.text, task.options)
            return answer, answer.trace
        case DenseCaptioning() if getattr(reasoner.thinker, "draws_in_turn", False):
            # The row's prompt is for the whole recording, so a checkpoint gets one conversation.
            start = Trajectory(task, (), to_draw=reasoner.settings.timeline)
            written, trajectory = think_crop_answer(
                reasoner.thinker, reasoner.heard, start, task.check, reasoner.settings
            )
            return written, (trajectory,)
        case DenseCaptioning():
            captions = reasoner.captions()
        case TargetedCaptioning():
            captions = reasoner.describe(task.span)
    return captions, captions.trace


def unchecked(reasoner: Reasoner, task: Task) -> tuple[Outcome, Trace]:
    """What a baseline says, with its invented times left in, as in the paper."""
    outcome, trajectory = think_crop_answer(
        reasoner.thinker,
        reasoner.heard,
        Trajectory(task, ()),
        lambda said, _: said,
        reasoner.settings,
    )
    return outcome, (trajectory,)


def answer(name: TaskName, task: Task, solve: Solve, settings: Settings) -> Record:
    outcome, trace = solve(task)
    fields: Record = {}
    if name == "tag" and isinstance(task, Grounding):
        # The benchmark requires a span, but whether one would have been offered is worth knowing.
        fields["guessed"] = not outcome
        if not outcome:
            outcome, more = solve(replace(task, guess=True))
            trace += more
    fields |= form(trace, settings)
    return fields | _response(name, outcome) | {"trace": [step.to_json() for step in trace]}


def form(trace: Trace, settings: Settings) -> Record:
    """Whether a checkpoint kept to the schema of equation 6. Other thinkers have none."""
    turns = [[step.move.written for step in trajectory.steps] for trajectory in trace]
    if not turns or turns[0][0] is None:
        return {}
    verdicts = (
        well_formed([turn or "" for turn in written], trajectory.task, settings)
        for written, trajectory in zip(turns, trace, strict=True)
    )
    return {"well_formed": all(verdicts)}


def write(folder: Path, results: Sequence[tuple[Item, Record]], sample: int | None) -> Path:
    """One task's answers. Its labels are joined in only here, for the scorers that need them."""
    task = results[0][0].task
    rows = [row for item, result in results if (row := _row(item, result))]
    path = folder / f"{task}{f'-{sample}' if sample else ''}.{'json' if task == 'ads' else 'jsonl'}"
    text = json.dumps(rows, indent=1) if task == "ads" else "".join(map(record_io.line_of, rows))
    record_io.write_text(path, text)
    return path


def clear(folder: Path) -> None:
    """Remove what `write` left, which would pass for the answers of the folder's next run."""
    for path in list(folder.glob("*.json*")):
        if path.stem.rstrip("-0123456789") in TASKS:
            path.unlink()


def _row(item: Item, result: Record) -> Record | None:
    names = ("exact", "guessed", "well_formed", "latency", "duration")
    kept: Record = {k: result[k] for k in names if k in result}
    response = result.get("response")
    if item.task in audiospan.TASKS:
        return None if response is None else {"qa_id": item.id, "answer": response, **kept}
    if item.task == "ads":
        return {"audio": item.audio, "prompt": item.prompt, "prediction": response, **kept}
    exact = {"span": [item.span.start, item.span.end]} if item.span else {}
    row = {"id": item.id, "audios": [item.audio], "response": response, "labels": item.label}
    return row | exact | kept


def _response(name: TaskName, outcome: Outcome) -> Record:
    """LAT-Bench's scorers misread decimals, so times are rounded, with `exact` beside them."""
    if isinstance(outcome, Reply):
        letter = outcome.choice is not None and ascii_uppercase[outcome.choice]
        return {"response": letter or outcome.text}
    match name:
        case "tac":
            return {"response": outcome[0].text}
        case "ads":  # BLAB's scorer drops an entry whose text is empty.
            entries = [
                {"advertisement": m.text or "ad", "start": m.start, "end": m.end} for m in outcome
            ]
            return {"response": json.dumps(entries, ensure_ascii=False)}
        case "dac":
            exact = [_exact(c) | {"caption": c.text} for c in outcome]
            return {
                "response": write_captions(outcome),
                "exact": json.dumps(exact, ensure_ascii=False),
            }
    if not outcome:
        return {"response": NOT_FOUND}
    return {
        "response": write_span(outcome[0]),
        "exact": "[{start} - {end}]".format(**_exact(outcome[0])),
    }


def _exact(span: Span) -> dict[str, str]:
    return {"start": f"{span.start:.3f}", "end": f"{span.end:.3f}"}
