"""Labels written out in LAT-Bench's layout, which `bench.sets.lat` reads."""

import math
from collections.abc import Iterable, Iterator

from longear.data.records import Annotation, Label, digest
from longear.jobs import record_io
from longear.jobs.record_io import Record
from longear.reasoning import (
    Caption,
    DenseCaptioning,
    Grounding,
    TargetedCaptioning,
    Task,
    protocol,
)
from longear.span import Span

FILES = ("meta/bench-*-meta.jsonl", "task/bench-*.jsonl")


def placed(annotation: Annotation, labels: list[Label]) -> Iterator[tuple[str, Record]]:
    """One recording's rows, each after the one of `FILES` that it goes to."""
    meta = {"id": annotation.name, "duration": annotation.duration, "scenario": annotation.scenario}
    makers = [record_io.plain(maker) for maker in dict.fromkeys(annotation.provenance.values())]
    yield f"meta/bench-{annotation.language}-meta.jsonl", meta | {"provenance": makers}
    for label, row in rows(labels, annotation.whole):
        yield f"task/bench-{label.language}-{label.task}.jsonl", row


def rows(labels: list[Label], whole: Span) -> Iterator[tuple[Label, Record]]:
    """One recording's rows, each with its first label. Its dense captions share a row."""
    if dense := sorted((label for label in labels if label.task == "DAC"), key=lambda c: c.span):
        ids = [label.id for label in dense]
        row = _row(dense, dense_answer(dense, whole), whole)
        yield dense[0], {"id": f"DAC-{digest(ids)}"} | row | {"labels": ids}
    for label in labels:
        exact = {"span": [label.start, label.end]}
        if label.task == "TAG":
            row = _row([label], bracketed(label, whole), whole)
            yield label, {"id": label.id} | row | {"query": label.text, "kind": label.kind} | exact
        elif label.task == "TAC":
            yield label, {"id": label.id} | _row([label], label.text, whole) | exact


def bracketed(span: Span, whole: Span) -> str:
    """`[MM:SS - MM:SS]`, rounded outwards, but never past the end of the recording."""
    return protocol.write_span(_outwards(span, whole))


def dense_answer(captions: Iterable[Label], whole: Span) -> str:
    """A DAC answer. Times go to the nearest second, so that neighbours do not overlap."""
    bounds = Span(0, math.floor(whole.end))
    return protocol.write_captions(Caption(c.start, c.end, c.text).clip(bounds) for c in captions)


def prompt(label: Label, whole: Span) -> str:
    """The user's turn of the row that holds `label`, as training and inference word it."""
    task: Task = DenseCaptioning(whole)
    if label.task == "TAG":
        task = Grounding(label.text)
    elif label.task == "TAC":  # The span is named even where it is the whole recording.
        task, whole = TargetedCaptioning(_outwards(label, whole)), Span(0, 0)
    return protocol.opening(task, whole, label.language)["content"]


def _outwards(span: Span, whole: Span) -> Span:
    start = math.floor(span.start)
    return Span(start, max(start, min(math.ceil(span.end), math.floor(whole.end))))


def _row(labels: list[Label], answer: str, whole: Span) -> Record:
    asked = {"role": "user", "content": prompt(labels[0], whole)}
    row: Record = {
        "messages": [asked, {"role": "assistant", "content": answer}],
        "audios": [labels[0].recording],
        "provenance": [record_io.plain(p) for p in dict.fromkeys(c.provenance for c in labels)],
    }
    if all(label.verified_by for label in labels):
        row["verified_by"] = sorted({name for label in labels for name in label.verified_by})
    return row
