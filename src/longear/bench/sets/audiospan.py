"""AudioSpan: `metadata/{accuracy,rubric,chain}/{S,M,L}.jsonl`.

The fields of rubric and chain records are unverified; every guess at them is in this file.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from string import ascii_uppercase

from longear.bench.items import Item, Rubric, TaskName, credited, facets
from longear.jobs import record_io
from longear.jobs.record_io import Record, first
from longear.reasoning.replies import without_letters

TASKS: tuple[TaskName, ...] = ("accuracy", "chain", "rubric")

UNPACK = "python prepare/unpack_audio.py --buckets native"
REBUILD = f"{UNPACK},events && python prepare/prepare_anchor.py"


def read(folder: Path, notes: list[str]) -> Iterator[Item]:
    for task in TASKS:
        for path in sorted(folder.glob(f"metadata/{task}/*.jsonl")):
            yield from record_io.read(path, partial(_question, task, path.stem), notes)


def _question(task: TaskName, tier: str, record: Record, where: str) -> Item:
    name, profile = str(record["qa_id"]), record.get("question_profile") or {}
    language = re.search(r"(?:^|_)(EN|CN|ZH)_", name)
    about = facets(
        language=language and language[1].replace("ZH", "CN"),
        tier=tier,
        level=profile.get("level"),
        dimension=profile.get("dimension"),
        edit=record.get("edit"),
        split=record.get("split"),
    )
    item = Item(task, name, where, str(record["audio_path"]), str(record["question"]), facets=about)
    item = credited(item, record)
    if task == "rubric":
        return replace(item, label=_rubric(record))
    options = tuple(without_letters([str(option) for option in record["options"]]))
    letters, right = list(ascii_uppercase[: len(options)]), str(record["correct_option"]).strip()
    if right.upper() not in letters:
        raise ValueError(f"`correct_option` is {right!r}, which is none of the options")
    item = replace(item, options=options, label=letters.index(right.upper()))
    return replace(item, chain=_place(record, item)) if task == "chain" else item


def _place(record: Record, item: Item) -> tuple[str, int]:
    """Without these fields, a recording has one chain, in the order of its ids' last digit."""
    step = record.get("step") or (item.id[-1] if item.id[-1].isdecimal() else 0)
    return str(record.get("chain_id") or item.audio), int(step)


def _rubric(record: Record) -> Rubric:
    given = first(record, "rubric", "rubrics", "criteria")
    entries = first(given, "criteria", "items") if isinstance(given, dict) else given
    if not isinstance(entries, list):
        raise ValueError("its rubric is not a list of criteria")
    entries = [entry if isinstance(entry, dict) else {"text": entry} for entry in entries]
    weights = tuple(float(entry.get("weight", entry.get("points", 1))) for entry in entries)
    if not any(weight > 0 for weight in weights):
        raise ValueError("no criterion has a positive weight")
    criteria = tuple(str(first(entry, "criterion", "description", "text")) for entry in entries)
    return Rubric(criteria, weights, str(record.get("reference_answer", record.get("answer", ""))))
