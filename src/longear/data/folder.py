"""A set's folder: the one place that knows where its parts are.

    set.json                    the format's version, and each recording's split
    audio/NAME.ext              a copy of each recording, or a link to it
    annotations/NAME.json       its four tracks and its timeline
    labels/NAME.json            its labels, as `tasks` last made them
    labels/kept/NAME/ID.json    labels that someone has judged, which no later run replaces
    meta/, task/                all of it in LAT-Bench's layout, written by `publish`

Nothing refers to the folder's own path, so it can be moved.
"""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path, PurePath
from typing import Annotated, Self, TypeVar

from filelock import FileLock
from pydantic import Field

from longear.data import release
from longear.data.records import TRACKS, Annotation, Label, TaskName
from longear.data.splits import DEFAULT_SHARES, deal
from longear.errors import AudioError, InputError, StoreError
from longear.jobs import record_io
from longear.jobs.record_io import Record, writing

Read = TypeVar("Read")

FORMAT = 1
LONGEST_STEM = 48  # characters: at four bytes each, a name stays within a file system's 255

# A split's name becomes a folder's.
_Split = Annotated[str, Field(pattern=r"^\w[\w .-]{0,63}$")]
_Share = Annotated[float, Field(ge=0, allow_inf_nan=False)]


@dataclass(frozen=True)
class _Version:
    format: int


@dataclass(frozen=True)
class _Contents(_Version):
    shares: dict[_Split, _Share] = field(default_factory=DEFAULT_SHARES.copy)
    splits: dict[str, _Split] = field(default_factory=dict)


@dataclass(frozen=True)
class _Made:
    made_from: str = ""
    labels: tuple[Label, ...] = ()


class SetFolder:
    """An existing set. Several processes may use it at once."""

    def __init__(self, path: str | os.PathLike[str], hook: record_io.Hook | None = None) -> None:
        self.path, self._hook = Path(path), hook
        self._contents = self.path / "set.json"
        self._suffixes = frozenset[str]()
        if not is_set(path):
            raise InputError(f"{path} is not a set; make one with longear data annotate")
        if (found := record_io.load(self._contents, _Version).format) > FORMAT:
            raise StoreError(
                f"{path} has format {found}, but this longear knows only {FORMAT}; upgrade longear"
            )

    @classmethod
    def create(cls, path: str | os.PathLike[str]) -> Self:
        """The set at `path`, made if need be. A folder that holds something else is refused."""
        path = Path(path)
        visible = {entry.name for entry in path.glob("[!.]*")}
        if not (path / "set.json").exists():
            if visible:
                raise InputError(f"{path} is neither a set nor empty; choose another folder")
            record_io.save(path / "set.json", record_io.plain(_Contents(FORMAT)))
        return cls(path)

    def names(self) -> list[str]:
        """The recordings that have been annotated."""
        return sorted(path.stem for path in self.path.glob("annotations/[!.]*.json"))

    def annotation(self, name: str) -> Annotation:
        path = self._file("annotations", name)
        if not path.is_file():
            raise InputError(f"{self.path} has no recording {name!r}")
        return replace(record_io.load(path, Annotation, self._hook), name=name)

    def annotations(self, notes: list[str] | None = None) -> Iterator[Annotation]:
        """Each in turn. Given `notes`, one that cannot be read is noted there and passed over."""
        return self._each(self.annotation, notes)

    def save_annotation(self, annotation: Annotation) -> None:
        """Each entry is written with the paper's `timestamp` beside its exact times."""
        members = record_io.plain(annotation)
        for track in TRACKS:
            members[track] = [{"timestamp": _timestamp(e)} | e for e in members[track]]
        record_io.save(self._file("annotations", annotation.name), members)

    def audio(self, name: str) -> Path:
        # A glob lists the whole folder, so the suffixes that have been met are tried first.
        likely = map(self._file("audio", name).with_suffix, self._suffixes)
        pattern = f"audio/{name}.*"
        if path := _first_file(likely) or _first_file(self.path.glob(pattern)):
            self._suffixes |= {path.suffix}
            return path
        raise AudioError(
            f"{self.path / pattern} is missing or a broken link; "
            "run longear data annotate on the folder that now holds the recording"
        )

    def add_audio(self, name: str, source: Path, link: bool = False) -> None:
        """Copy a recording into the set, or link to it, unless it is there."""
        with suppress(AudioError):
            self.audio(name)
            return
        self.drop_audio(name)  # There may be a broken link.
        target = self.path / f"audio/{name}{source.suffix.lower() or '.audio'}"
        with record_io.replacing(target) as draft:
            if link:
                draft.symlink_to(source.resolve())
            else:
                shutil.copyfile(source, draft)

    def drop_audio(self, name: str) -> None:
        for path in list(self.path.glob(f"audio/{name}.*")):
            path.unlink(missing_ok=True)

    def links(self) -> dict[Path, list[str]]:
        """For each file outside the set, the recordings whose audio is a link to it."""
        links: dict[Path, list[str]] = {}
        for path in filter(Path.is_symlink, self.path.glob("audio/[!.]*")):
            links.setdefault(path.resolve(), []).append(path.stem)
        return links

    def withdraw(self, name: str) -> None:
        """Take a recording out. Its labels, verdicts and split are there if it is added again."""
        self._file("annotations", name).unlink(missing_ok=True)
        self.drop_audio(name)

    def labels(self, name: str | None = None, task: TaskName | None = None) -> list[Label]:
        """The labels of one recording or of all, by task and then by time."""
        if name is None:
            return [label for name in self.names() for label in self.labels(name, task)]
        folder = self._file("labels/kept", name).with_suffix("")
        kept = [
            record_io.load(path, Label, self._hook) for path in sorted(folder.glob("[!.]*.json"))
        ]
        made = [a for a in self._made(name).labels if not any(_clash(a, b) for b in kept)]
        chosen = (label for label in (*kept, *made) if task in (None, label.task))
        return sorted(chosen, key=lambda label: (label.task, label.span, label.text))

    def labels_made_from(self, name: str) -> str:
        return self._made(name).made_from

    def save_labels(self, name: str, labels: Iterable[Label], made_from: str = "") -> None:
        """Replace a recording's labels, but for those that are kept."""
        entries = [{"id": label.id} | record_io.plain(label) for label in labels]
        record_io.save(self._file("labels", name), {"made_from": made_from, "labels": entries})

    def keep(self, label: Label) -> None:
        """Make `label` outlive every later run. Call this before recording a verdict on it."""
        path = self._file("labels/kept", label.recording).with_suffix("") / f"{label.id}.json"
        if not path.exists():
            record_io.save(path, record_io.plain(label))

    def splits(self, shares: Mapping[str, float] | None = None, seed: int = 0) -> dict[str, str]:
        """Each recording's split. New ones are dealt by `shares`, or else by the last given."""
        held = record_io.load(self._contents, _Contents).splits
        if not shares and held.keys() >= set(self.names()):
            return held  # With no lock, which a set that may only be read cannot give.
        with self.lock():
            before = record_io.load(self._contents, _Contents)
            after = replace(before, shares=dict(shares or before.shares or DEFAULT_SHARES))
            if set(self.names()) - before.splits.keys():
                dealt = deal(self.annotations([]), before.splits, after.shares, seed)
                after = replace(after, splits=dealt)
            elif shares and after != before:
                raise InputError(
                    "--splits would change nothing, since a recording is dealt only once; "
                    f'to deal all afresh, empty "splits" in {self._contents}'
                )
            if after != before:
                record_io.save(self._contents, record_io.plain(after))
        return after.splits

    def set_splits(self, splits: Mapping[str, str]) -> None:
        """Put recordings in the given splits, as when they come from another set."""
        with self.lock():
            before = record_io.load(self._contents, _Contents)
            after = replace(before, splits={**before.splits, **splits})
            record_io.save(self._contents, record_io.plain(after))

    def publish(self, notes: list[str] | None = None) -> None:
        """Bring `meta/` and `task/` up to date. `notes` is as for `annotations`."""
        splits = self.splits()

        def rows(name: str) -> list[tuple[Path, Record]]:
            made = release.placed(self.annotation(name), self.labels(name))
            split = {"split": splits[name]} if name in splits else {}
            try:
                return [(self.path / file, row | split) for file, row in made]
            except InputError as error:
                raise InputError(f"a label of {name} cannot be published: {error}") from error

        with self.lock():
            old = [path for pattern in release.FILES for path in self.path.glob(pattern)]
            record_io.write_records(chain.from_iterable(self._each(rows, notes)), old)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Held while a file that covers all recordings is rewritten. It is not re-entrant."""
        with writing(self._contents), FileLock(self.path / ".lock"):
            yield

    def _each(self, read: Callable[[str], Read], notes: list[str] | None) -> Iterator[Read]:
        for name in self.names():
            try:
                yield read(name)
            except InputError as error:
                if notes is None:
                    raise
                notes.append(str(error))

    def _made(self, name: str) -> _Made:
        path = self._file("labels", name)
        return record_io.load(path, _Made, self._hook) if path.exists() else _Made()

    def _file(self, part: str, name: str) -> Path:
        if not re.fullmatch(r"[\w-]{1,100}", name):
            raise InputError(f"{self.path} has no recording {name[:100]!r}")
        return self.path / part / f"{name}.json"


def is_set(path: str | os.PathLike[str]) -> bool:
    return Path(path, "set.json").is_file()


def name_for(source: PurePath, sha256: str) -> str:
    """A recording's id: its file's name, and enough of its digest to set it apart."""
    stem = re.sub(r"[^\w-]+", "_", source.stem)[:LONGEST_STEM].strip("_-")
    return f"{stem or 'audio'}-{sha256[:10]}"


def _first_file(paths: Iterable[Path]) -> Path | None:
    return next(filter(Path.is_file, paths), None)


def _clash(made: Label, kept: Label) -> bool:
    """A query has one answer, a span one caption, and dense captions do not overlap."""
    if made.task != kept.task:
        return False
    if made.task == "DAC":
        return made.overlap(kept) > 0 or made.id == kept.id
    return made.text == kept.text if made.task == "TAG" else made.span == kept.span


def _timestamp(entry: Mapping[str, float]) -> str:
    times = (divmod(round(entry[edge]), 60) for edge in ("start", "end"))
    return "-".join(f"{minutes}:{seconds:02}" for minutes, seconds in times)
