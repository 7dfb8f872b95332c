"""A benchmark's release folder, in any of the three layouts, or in several at once."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from longear.bench.items import TASKS, Item, TaskName
from longear.bench.sets import audiospan, blab, lat
from longear.errors import AudioError, InputError

NOT_AUDIO = frozenset({".json", ".jsonl", ".md", ".py", ".srt", ".tar", ".txt", ".vtt"})


@dataclass(frozen=True)
class Release:
    folder: Path
    items: tuple[Item, ...]
    notes: tuple[str, ...]
    """Rows that could not be read, and other faults of the release."""
    audio_folder: Path

    def audio_of(self, item: Item) -> Path:
        """The file at the row's path, or else the one of that name under the audio folder."""
        for root in (self.audio_folder, self.folder):
            if (root / item.audio).is_file():
                return root / item.audio
        # An anchor recording may be named after the native one that it was made from.
        found = self._by_name.get(item.recording, []) if item.task != "chain" else []
        if len(found) == 1:
            return found[0]
        if found:
            raise AudioError(f"{item.audio} could be {found[0]} or {found[1]}; keep only one")
        if item.task in audiospan.TASKS:
            command = audiospan.REBUILD if item.task == "chain" else audiospan.UNPACK
            raise AudioError(f"{item.audio} is not unpacked; in {self.folder}, run: {command}")
        raise AudioError(
            f"no audio named {item.recording} under {self.audio_folder}; "
            "name the folder that holds it with --audio"
        )

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        paths: dict[str, list[Path]] = {}
        for path in sorted(self.audio_folder.rglob("*.*")):
            if path.suffix.lower() not in NOT_AUDIO and path.parent.name != "anchor":
                paths.setdefault(path.stem, []).append(path)
        return paths


def read_release(
    folder: Path,
    tasks: Collection[TaskName] = (),
    language: str | None = None,
    audio: Path | None = None,
    split: str | None = None,
) -> Release:
    """The rows of `tasks`, or of every task, in `language`, or in any, of `split`, or of all."""
    notes: list[str] = []
    found = [item for layout in (lat, audiospan, blab) for item in layout.read(folder, notes)]
    if not found:
        raise InputError(
            notes[0]
            if notes
            else f"{folder} holds no benchmark; give the folder with LAT-Bench's task/, "
            "AudioSpan's metadata/ or BLAB's advertisement_localization.json"
        )
    elsewhere: set[TaskName] = set()  # the tasks that only other splits have
    if split:
        splits = sorted({item.facets["split"] for item in found if "split" in item.facets})
        if split not in splits:
            raise InputError(
                f"{folder} has no split {split!r}; it has {', '.join(splits) or 'none'}"
            )
        elsewhere = {item.task for item in found}
        found = [item for item in found if item.facets.get("split") == split]
        elsewhere -= {item.task for item in found}
    items = [
        item
        for item in _with_recording_facts(_distinct(found, notes))
        if item.task in (tasks or TASKS)
        and (not language or item.facets.get("language") == language.upper().replace("ZH", "CN"))
    ]
    absent = set(tasks) - {item.task for item in items}
    missing = ", ".join(sorted(absent))
    if absent - elsewhere or not items:
        held = dict.fromkeys(f"{i.task} {i.facets.get('language', '')}".strip() for i in found)
        raise InputError(
            f"{folder} has no {language or 'usable'} rows for {missing or 'any task'}; "
            f"it holds {', '.join(held)}{f'; {notes[0]}' if notes else ''}"
        )
    notes += [f"the split {split} has no rows for {missing}"] * bool(missing)
    return Release(folder, tuple(items), tuple(notes), audio or folder)


def _distinct(items: Sequence[Item], notes: list[str]) -> list[Item]:
    """AudioSpan uses one id in two modes, so an id need only be distinct within its task."""
    first: dict[tuple[str, str], Item] = {}
    for item in items:
        if (kept := first.setdefault((item.task, item.id), item)) is not item:
            notes.append(f"{item.origin}: the id {item.id} is a duplicate of {kept.origin}")
    return list(first.values())


def _with_recording_facts(items: Sequence[Item]) -> list[Item]:
    """What one layout says of a recording also holds for another's questions about it."""
    known = {item.recording: item for item in items if item.duration}

    def completed(item: Item, other: Item) -> Item:
        shared = {k: v for k, v in other.facets.items() if k in ("language", "scenario")}
        return replace(item, duration=other.duration, facets=shared | item.facets)

    return [i if i.duration else completed(i, known.get(i.recording, i)) for i in items]
