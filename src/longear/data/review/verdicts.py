"""Verdicts on disk: a folder of JSON lines that are only ever added to.

Each writer has a file of its own, so none waits for or damages another's, and merging the work
of several machines is copying their files into one folder.
"""

import json
import math
import os
import re
import threading
import unicodedata
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AwareDatetime, TypeAdapter

from longear.data.review.claims import Content
from longear.errors import InputError, StoreError
from longear.jobs import record_io
from longear.jobs.record_io import read_text

VERSION = 1
MAX_NAME = 64  # characters

Decision = Literal["accept", "reject", "undo"]


@dataclass(frozen=True, slots=True)
class Verdict:
    id: str
    reviewer: str
    time: Annotated[datetime, AwareDatetime]
    decision: Decision
    subject: str
    """The key of the claim that is judged or, for an undo, the id of the verdict taken back."""
    content: Content | None = None
    """The claim as the reviewer left it."""
    note: str = ""
    ruling: bool = False
    """Given to settle a dispute, with the other verdicts in view."""
    version: int = VERSION


_VERDICT = TypeAdapter(Verdict)


def reviewer_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise InputError(f"a reviewer needs a name of 1 to {MAX_NAME} printable characters")
    return name


class VerdictStore:
    """Every verdict in a folder. Threads may share a store, and processes a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        self._verdicts: dict[str, Verdict] = {}
        self._spellings: dict[str, str] = {}
        self._latest: dict[str, datetime] = {}
        self._sizes: dict[Path, int] = {}
        self._own: dict[str, Path] = {}
        self.refresh()

    def refresh(self) -> None:
        """Take in what other writers have added."""
        with self._lock:
            for path in _files(self.folder):
                if (size := path.stat().st_size) != self._sizes.get(path):
                    for verdict in _read(path):
                        self._keep(verdict)
                    self._sizes[path] = size

    def spelling(self, reviewer: str) -> str:
        """The name as it was first written, so that "Ann" and "ann" are not two people."""
        return self._spellings.setdefault(reviewer.casefold(), reviewer)

    def get(self, id: str) -> Verdict | None:
        return self._verdicts.get(id)

    def revision(self) -> int:
        """Grows with every verdict and undo, whoever gave it."""
        self.refresh()
        return len(self._verdicts)

    def history(self) -> list[Verdict]:
        """The verdicts that have not been taken back, oldest first."""
        self.refresh()
        with self._lock:
            verdicts = sorted(self._verdicts.values(), key=lambda v: (v.time, v.id))
        undone = {(v.reviewer, v.subject) for v in verdicts if v.decision == "undo"}
        return [v for v in verdicts if v.decision != "undo" and (v.reviewer, v.id) not in undone]

    def latest(self) -> dict[str, list[Verdict]]:
        """By claim, each reviewer's last verdict and last ruling, oldest first."""
        last: dict[str, dict[tuple[str, bool], Verdict]] = {}
        for verdict in self.history():
            given = last.setdefault(verdict.subject, {})
            given.pop((verdict.reviewer, verdict.ruling), None)
            given[verdict.reviewer, verdict.ruling] = verdict
        return {key: list(given.values()) for key, given in last.items()}

    def add(self, verdict: Verdict) -> Verdict:
        """Returns once the verdict is on the disk. One with a known id is not added twice."""
        with self._lock:
            if known := self._verdicts.get(verdict.id):
                return known
            # A second thought must come later than the first, even if this clock runs behind.
            if latest := self._latest.get(verdict.reviewer.casefold()):
                verdict = replace(verdict, time=max(verdict.time, latest + timedelta.resolution))
            self._append(verdict)
            return self._keep(verdict)

    def merge(self, source: Path) -> list[Verdict]:
        """Copy in the verdicts of a file or folder that are new here, all or none."""
        paths = [source] if source.is_file() else _files(source)
        if not paths:
            raise InputError(f"{source} holds no verdicts; name a set, or its review folder")
        with self._lock:
            self.refresh()
            found = {verdict.id: verdict for path in paths for verdict in _read(path)}
            if new := [verdict for id, verdict in found.items() if id not in self._verdicts]:
                record_io.write_text(self.folder / _file_name("merged"), "".join(map(_line, new)))
            return [self._keep(verdict) for verdict in new]

    def _keep(self, verdict: Verdict) -> Verdict:
        if (name := self.spelling(verdict.reviewer)) != verdict.reviewer:
            verdict = replace(verdict, reviewer=name)
        person = name.casefold()
        self._latest[person] = max(verdict.time, self._latest.get(person, verdict.time))
        return self._verdicts.setdefault(verdict.id, verdict)

    def _append(self, verdict: Verdict) -> None:
        path = self._own.pop(verdict.reviewer, None) or self.folder / _file_name(verdict.reviewer)
        try:
            self.folder.mkdir(exist_ok=True)
            with path.open("ab") as file:
                first = not file.tell()
                file.write(_line(verdict).encode())
                file.flush()
                os.fsync(file.fileno())
                size = file.tell()
            if first:
                _sync_names(self.folder)
        except OSError as error:
            # The file may now end in half a line, so the next verdict starts a new one.
            with suppress(OSError):
                if not path.stat().st_size:
                    path.unlink()
            raise StoreError(
                f"cannot save the verdict in {self.folder} ({error.strerror}); "
                "free some space, or make that folder writable"
            ) from error
        self._own[verdict.reviewer], self._sizes[path] = path, size


def new_id() -> str:
    return uuid.uuid4().hex


def _file_name(reviewer: str) -> str:
    slug = "-".join(re.findall(r"\w+", reviewer.lower()))[:32] or "reviewer"
    return f"{slug}-{datetime.now(UTC):%Y%m%d}-{new_id()[:8]}.jsonl"


def _sync_names(folder: Path) -> None:
    """A new file outlives a power cut only once the folders that name it are written too."""
    for path in (folder, folder.parent) if os.name == "posix" else ():
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _line(verdict: Verdict) -> str:
    """In ASCII, so that a line cut short anywhere is still text."""
    return json.dumps(asdict(verdict), default=datetime.isoformat) + "\n"


def _files(folder: Path) -> list[Path]:
    return sorted(folder.rglob("[!.]*.jsonl"))


def _read(path: Path) -> Iterator[Verdict]:
    """A damaged line is refused, since the verdict that it held may have been a rejection."""
    lines = read_text(path).split("\n")
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                yield _parsed(line, f"{path}:{number}")
        except (ValueError, RecursionError) as error:
            # A last line without its end was cut short, and was never reported as saved.
            if number < len(lines) or line.rstrip("\0")[:1] not in "{":
                raise StoreError(
                    f"{path}:{number}: not a verdict; fix the line, or delete it if it held none"
                ) from error


def _parsed(line: str, where: str) -> Verdict:
    record = json.loads(line)
    version = record.get("version") if isinstance(record, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise StoreError(
            f"{where}: a verdict of version {version}, but this longear knows only {VERSION}; "
            "upgrade longear"
        )
    verdict = _VERDICT.validate_python(record)
    said = verdict.content
    if verdict.decision == "accept" and not (said and 0 <= said.start < said.end < math.inf):
        raise ValueError("an acceptance holds the span that was accepted")
    return verdict
