"""Count a release's recordings, rows and makers. Only its published files are read."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from longear.bench.items import Item
from longear.bench.scoring import DURATIONS, POSITIONS, duration_class, position
from longear.bench.sets import lat, read_release
from longear.data.folder import SetFolder, is_set
from longear.data.splits import leaks
from longear.errors import InputError
from longear.reasoning.replies import captions_in, spans_in
from longear.span import Span

SCENARIOS = ("S1", "S2", "S3", "S4", "S5", "S6")
UNSTATED = "not stated"

_ROWS = ("task", "metadata")


@dataclass(frozen=True)
class TaskCounts:
    """A line of the paper's table 3."""

    samples: int
    events: float | None = None
    """Dense captions a sample."""
    event_seconds: float | None = None
    positions: dict[str, float] = field(default_factory=dict)
    """The share of targets whose middle lies in each third of its recording."""


@dataclass(frozen=True)
class Group:
    recordings: int
    hours: float


@dataclass(frozen=True)
class Stats:
    name: str
    tasks: dict[str, TaskCounts]
    durations: dict[str, dict[str, int]]
    """Figure 3: for each language, its recordings by length."""
    scenarios: dict[str, dict[str, int]]
    languages: dict[str, Group]
    splits: dict[str, Group]
    kinds: dict[str, int]
    """Of grounding queries."""
    makers: dict[str, dict[str, int]]
    """For each rule, model or person, the rows of each task that it had a hand in."""
    verified: dict[str, int]
    """For each task, the rows that a review's export marks as accepted by a person."""
    leaks: list[str]
    """The recordings that repeat speech of another split."""
    notes: list[str]


@dataclass(frozen=True)
class _Recording:
    duration: float
    language: str
    scenario: str
    split: str


def stats(path: str | os.PathLike[str], split: str | None = None) -> Stats:
    """Of any folder that `longear bench run` reads, or of one of its splits."""
    folder = Path(path)
    own = SetFolder(folder) if is_set(folder) else None
    if own and not any((folder / p).is_dir() for p in _ROWS):
        raise InputError(f"{folder} has no labels yet; run longear data tasks on it")
    release = read_release(folder, split=split)
    items = [item for item in release.items if item.task != "absent"]
    recordings = _recordings(items)
    by_task = defaultdict(list)
    for item in sorted(items, key=lambda item: (item.task not in lat.TASKS, _title(item))):
        by_task[_title(item)].append(item)
    makers, verified = _provenance(items)
    lengths = ((r.language, duration_class(r.duration)) for r in recordings)
    splits = {item.recording: item.facets["split"] for item in items if "split" in item.facets}
    leaking = leaks(own.annotations([]), splits) if own else []
    return Stats(
        folder.resolve().name + (f" ({split})" if split else ""),
        {title: _task(rows) for title, rows in by_task.items()},
        _histogram(lengths, DURATIONS),
        _histogram(((r.language, r.scenario) for r in recordings), SCENARIOS),
        _groups((r.language, r.duration) for r in recordings),
        _groups((r.split, r.duration) for r in recordings if splits),
        dict(
            Counter(i.facets.get("kind", UNSTATED) for i in items if i.task == "tag").most_common()
        ),
        makers,
        verified,
        leaking,
        [*release.notes, *(f"{name} repeats speech of another split" for name in leaking)],
    )


def _title(item: Item) -> str:
    task = item.task.upper() if item.task in lat.TASKS else item.task
    return "-".join(filter(None, (task, item.facets.get("language"))))


def _task(items: Sequence[Item]) -> TaskCounts:
    if items[0].task == "dac":
        events = [span.duration for item in items for span, _ in captions_in(item.label)]
        return TaskCounts(len(items), len(events) / len(items), fmean(events) if events else None)
    timed = [(span, i.duration) for i in items if i.duration and (span := _target(i))]
    thirds = Counter(position(span.middle / duration) for span, duration in timed)
    shares = {third: thirds[third] / len(timed) for third in POSITIONS} if timed else {}
    return TaskCounts(len(items), positions=shares)


def _target(item: Item) -> Span | None:
    written = {"tag": str(item.label), "tac": item.prompt}.get(item.task, "")
    return item.span or next(iter(spans_in(written)), None)


def _recordings(items: Iterable[Item]) -> list[_Recording]:
    """Those that have rows and a known length."""
    found: dict[str, _Recording] = {}
    for item in items:
        if item.duration and item.recording not in found:
            facts = (item.facets.get(name, UNSTATED) for name in ("language", "scenario", "split"))
            found[item.recording] = _Recording(item.duration, *facts)
    return list(found.values())


def _histogram(
    pairs: Iterable[tuple[str, str]], classes: Sequence[str]
) -> dict[str, dict[str, int]]:
    counts = Counter(pairs)
    every = [*classes, *sorted({value for _, value in counts} - set(classes))]
    languages = sorted({language for language, _ in counts})
    return {language: {value: counts[language, value] for value in every} for language in languages}


def _groups(pairs: Iterable[tuple[str, float]]) -> dict[str, Group]:
    lengths = defaultdict(list)
    for name, seconds in pairs:
        lengths[name].append(seconds)
    return {name: Group(len(own), sum(own) / 3600) for name, own in sorted(lengths.items())}


def _provenance(items: Sequence[Item]) -> tuple[dict[str, dict[str, int]], dict[str, int]]:
    makers, verified = defaultdict[str, Counter[str]](Counter), Counter[str]()
    for item in items:
        task = _title(item).partition("-")[0]
        verified[task] += item.verified
        for maker in set(map(str, item.makers)) or {UNSTATED}:
            makers[maker][task] += 1
    return {maker: dict(tasks) for maker, tasks in sorted(makers.items())}, dict(
        sorted(verified.items())
    )
