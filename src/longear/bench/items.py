"""One row of a benchmark, whichever release it came from."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, get_args

from longear.errors import InputError
from longear.span import Span

TaskName = Literal["tag", "dac", "tac", "absent", "ads", "accuracy", "chain", "rubric"]
TASKS: tuple[TaskName, ...] = get_args(TaskName)


class Maker(NamedTuple):
    by: str
    name: str
    seed: object = None

    def __str__(self) -> str:
        return f"{self.by}: {self.name}" + ("" if self.seed is None else f", seed {self.seed}")


@dataclass(frozen=True, slots=True)
class Rubric:
    criteria: tuple[str, ...]
    weights: tuple[float, ...]
    reference: str = ""


@dataclass(frozen=True, slots=True)
class Item:
    """A thinker gets the audio, `prompt` and `options`. The label is the scorer's alone."""

    task: TaskName
    id: str
    origin: str
    """`file:line`."""
    audio: str
    """A path or an id, as the release names it."""
    prompt: str
    options: tuple[str, ...] = ()
    label: Any = None
    """LAT-Bench's answer as written, BLAB's spans, the right option's index, or a `Rubric`."""
    span: Span | None = None
    """The target in exact seconds, where the release gives one beside a rounded answer."""
    duration: float | None = None
    chain: tuple[str, int] = ("", 0)
    """Which chain this question belongs to, and its place there."""
    facets: dict[str, str] = field(default_factory=dict)
    """What figures are broken down by: language, scenario, kind, level, dimension, edit."""
    system: str = ""
    tools: Any = None
    """The row's own system prompt and tool schemas, if it has them. A checkpoint is given both."""
    makers: tuple[Maker, ...] = ()
    """Who made the row, by its `provenance`."""
    annotators: tuple[Maker, ...] = ()
    """Who annotated its recording, likewise."""
    verified: bool = False
    """Whether a review's export marks it as accepted by a person."""

    @property
    def recording(self) -> str:
        return recording_name(self.audio)


def task_named(word: str) -> TaskName:
    for task in TASKS:
        if task == word.strip().lower():
            return task
    raise InputError(f"{word!r} is not a task; choose from {', '.join(TASKS)}")


def recording_name(audio: str) -> str:
    """The same name for an id and for any machine's path to its file."""
    return re.sub(r"^.*[/\\]|\.[A-Za-z]\w{1,3}$", "", audio)


def makers_of(record: dict[str, Any]) -> tuple[Maker, ...]:
    given = record.get("provenance")
    entries = [e for e in given if isinstance(e, dict)] if isinstance(given, list) else []
    return tuple(Maker(str(e.get("by")), str(e.get("name")), e.get("seed")) for e in entries)


def credited(item: Item, record: dict[str, Any]) -> Item:
    """`item`, with who made and who verified its row."""
    names = record.get("verified_by")
    return replace(item, makers=makers_of(record), verified=isinstance(names, list) and any(names))


def facets(**values: object) -> dict[str, str]:
    return {name: str(value) for name, value in values.items() if value}
