"""LAT-Bench: `meta/bench-EN-meta.jsonl` and `task/bench-EN-TAG.jsonl`, and their like."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from longear.bench.items import Item, Maker, TaskName, credited, facets, makers_of, recording_name
from longear.jobs import record_io
from longear.jobs.record_io import Record
from longear.span import Span

TASKS: tuple[TaskName, ...] = ("tag", "dac", "tac")

_Meta = tuple[float, dict[str, str], tuple[Maker, ...]]
"""A recording's duration, facets and makers."""


def read(folder: Path, notes: list[str]) -> Iterator[Item]:
    meta: dict[str, _Meta] = {}
    for path in sorted(folder.glob("meta/bench-*-meta.jsonl")):
        for name, facts, where in record_io.read(path, _meta, notes):
            if name in meta:
                notes.append(f"{where}: the id {name} is a duplicate")
            meta.setdefault(name, facts)
    for item in _rows(folder, notes):
        if meta and item.recording not in meta:
            notes.append(f"{item.origin}: the recording {item.recording} is not in meta/")
        duration, about, makers = meta.get(item.recording, (None, {}, ()))
        yield replace(item, duration=duration, facets=about | item.facets, annotators=makers)


def turn(record: Record, role: str) -> str:
    """What the first message of `role` says, or nothing."""
    turns = (message for message in record.get("messages", ()) if message["role"] == role)
    return next((str(message["content"]) for message in turns), "")


def exact_span(record: Record) -> Span | None:
    return Span(*map(record_io.seconds, record["span"])) if record.get("span") else None


def _rows(folder: Path, notes: list[str]) -> Iterator[Item]:
    for task in TASKS:
        for path in sorted(folder.glob(f"task/bench-*-{task.upper()}.jsonl")):
            prefix = f"{task.upper()}_{_language(path.name)}"
            yield from _numbered(path, partial(_row, task), prefix, notes)
    if (absent := folder / "absent.jsonl").is_file():
        yield from _numbered(absent, _absent, "absent", notes)


def _numbered(
    path: Path, build: Callable[[Record, str], Item], prefix: str, notes: list[str]
) -> Iterator[Item]:
    """Rows have no id, so each is named as the authors' script numbers it: `TAG_EN-1`."""
    for number, (_, item) in enumerate(record_io.attempts(path, build, notes), 1):
        if item:
            yield replace(item, id=item.id or f"{prefix}-{number}")


def _row(task: TaskName, record: Record, where: str) -> Item:
    prompt, label = turn(record, "user"), turn(record, "assistant")
    if not prompt or not label:
        raise ValueError("`messages` needs a user's turn and an assistant's")
    name, audio = str(record.get("id", "")), str(record["audios"][0])
    about = facets(language=_language(where), kind=record.get("kind"), split=record.get("split"))
    item = Item(task, name, where, audio, prompt, (), label, exact_span(record), facets=about)
    tools = json.loads(given) if isinstance(given := record.get("tools"), str) else given
    return replace(credited(item, record), system=turn(record, "system"), tools=tools)


def _absent(record: Record, where: str) -> Item:
    about = facets(kind=record.get("kind"))
    return Item("absent", "", where, str(record["audio"]), str(record["query"]), facets=about)


def _meta(record: Record, where: str) -> tuple[str, _Meta, str]:
    about = facets(language=_language(where), scenario=record.get("scenario"))
    facts = record_io.seconds(record["duration"]), about, makers_of(record)
    return recording_name(str(record["id"])), facts, where


def _language(path: str) -> str:
    return str(re.findall(r"bench-(.+?)-\w+\.jsonl", Path(path).name)[-1])
