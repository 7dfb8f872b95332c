"""Anyone's answers, paired with the rows that they answer.

Read here: longear's own files, AudioSpan's `qa_id` and `answer`, BLAB's `audio` and `prediction`,
and LAT-Audio's two shapes, `response` with `labels` and `final_prediction` with `ground_truth`.
"""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from longear.bench.items import Item, TaskName, facets, recording_name
from longear.bench.sets import lat
from longear.errors import InputError
from longear.jobs import record_io
from longear.jobs.record_io import Record, first

# Beside any of the others, an `answer` is the reference.
ANSWER_FIELDS = ("response", "final_prediction", "prediction", "answer")
LABEL_FIELDS = ("labels", "ground_truth")


@dataclass(frozen=True, slots=True)
class Prediction:
    item: Item
    response: Any = None
    """As written; None where the row was not answered."""
    exact: str | None = None
    """The same answer with its times unrounded."""
    guessed: bool | None = None
    """Whether the system would rather have said "not found"."""
    latency: float | None = None
    well_formed: bool | None = None
    """Whether a checkpoint's trajectory followed the schema."""

    @property
    def text(self) -> str:
        value = self.exact or ("" if self.response is None else self.response)
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def read_alone(path: Path, task: TaskName, notes: list[str]) -> list[Prediction]:
    """Rows that carry their own references."""
    if task not in lat.TASKS:
        raise InputError(f"{task} answers hold no references; name the release folder with --set")

    def row(record: Record, where: str) -> Prediction:
        label, span = first(record, *LABEL_FIELDS), lat.exact_span(record)
        about = facets(language=str(record.get("task", "")).partition("_")[2])
        item = Item(task, _name(record), where, _audio(record), "", (), label, span, facets=about)
        return prediction_of(item, record)

    before = len(notes)
    rows = list(record_io.attempts(path, row, notes))
    if not any(prediction for _, prediction in rows):
        cause = notes[before] if notes[before:] else f"{path} is empty"
        raise InputError(f"{cause}; where answers hold no references, name the release with --set")
    # A record that cannot be read is still a row of the benchmark, and it has no answer.
    rows_or_zeros = ((w, p or Prediction(Item(task, w, w, "", ""))) for w, p in rows)
    return list(_first_of_each(_with_own_ids(list(rows_or_zeros)), notes).values())


def read_against(path: Path, items: Sequence[Item], notes: list[str]) -> list[Prediction]:
    """One prediction for each item. A row names its item by id, or by recording and prompt."""
    by_id = {item.id: item for item in items}
    by_prompt = {(item.recording, item.prompt.strip()): item for item in items}

    def row(record: Record, where: str) -> Prediction | None:
        name, recording = _name(record), recording_name(_audio(record))
        prompt = (lat.turn(record, "user") or str(record.get("query", ""))).strip()
        item = by_id.get(name or recording)
        if not item or item.prompt.strip() != prompt:  # A number may count the rows of a subset.
            item = by_prompt.get((recording, prompt), item)
        if item:
            return prediction_of(item, record)
        notes.append(f"{where}: the id {name or recording or '(none given)'} is unknown")
        return None

    found = _first_of_each(((w, p) for w, p in record_io.attempts(path, row, notes) if p), notes)
    if not found:
        raise InputError(
            f"no row of {path} answers one of the release's {items[0].task} rows, such as "
            f"{items[0].id}; check --task and --set"
        )
    return [found.get(item.id) or Prediction(item) for item in items]


def _with_own_ids(rows: list[tuple[str, Prediction]]) -> Iterator[tuple[str, Prediction]]:
    """A row with no id of its own is named after its reference, which other runs' files share.

    Where one id has several references, ids name recordings, and no row has its own.
    """
    labelled = {(p.item.id, str(p.item.label)) for _, p in rows if p.item.id}
    shared, seen = len(labelled) > len({name for name, _ in labelled}), Counter[int]()
    for where, prediction in rows:
        item = prediction.item
        if shared or not item.id:
            mark = zlib.crc32(repr((item.id, item.recording, item.label)).encode())
            seen[mark] += 1
            item = replace(item, id=f"{mark:08x}-{seen[mark]}")
        yield where, replace(prediction, item=item)


def _first_of_each(
    rows: Iterable[tuple[str, Prediction]], notes: list[str]
) -> dict[str, Prediction]:
    kept: dict[str, Prediction] = {}
    for where, prediction in rows:
        if kept.setdefault(name := prediction.item.id, prediction) is not prediction:
            notes.append(f"{where}: the id {name} is a duplicate; its first answer counts")
    return kept


def prediction_of(item: Item, record: Record) -> Prediction:
    """A duration beside an answer was decoded, so it overrules the release's."""
    if record.get("duration"):
        item = replace(item, duration=record_io.seconds(record["duration"]))
    response = first(record, *ANSWER_FIELDS)
    latency = None if record.get("latency") is None else record_io.seconds(record["latency"])
    exact, guessed, formed = (record.get(k) for k in ("exact", "guessed", "well_formed"))
    exact = exact if isinstance(exact, str) else None  # Others use the name for "exact match".
    return Prediction(item, response, exact, guessed, latency, formed)


def _name(record: Record) -> str:
    if "sample_index" in record:
        return f"{record.get('task')}-{record['sample_index']}"
    name = record.get("qa_id", record.get("id"))
    return "" if name is None else str(name)


def _audio(record: Record) -> str:
    audio = record.get("audios") or record.get("audio_path") or record.get("audio") or ""
    return str(audio[0] if isinstance(audio, list) else audio)
