"""One recording's corrections on the disk, apart from the index so that they outlive it.

    corrections/SHA256.jsonl        a header, and then a line for each correction
    corrections/SHA256.fingerprint  by which the same audio is known in other bytes

A file is replaced whole, so readers need no lock. Writers hold a transaction on the index.
"""

import json
import os
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Self

from longear.errors import StoreError
from longear.jobs import replacing
from longear.store.corrections.replay import Change, Correction, read_changes
from longear.store.encoding import to_json
from longear.store.fingerprint import Fingerprint

VERSION = 1
FOLDER = "corrections"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


@dataclass(frozen=True)
class Record:
    """A correction as it is stored. One that is undone stays, so that it can be redone."""

    correction: Correction
    rows: list[Any]
    """One array of fields for each change."""
    key: str
    """Shared by its copies in other versions of the recording."""
    changed: str
    """When it was last made, undone or redone."""
    undone: bool = False

    @classmethod
    def of(cls, correction: Correction, changes: Sequence[Any], key: str, changed: str) -> Self:
        return cls(correction, json.loads(to_json(changes)), key, changed)

    @classmethod
    def new(cls, correction: Correction, changes: Sequence[Change]) -> Self:
        made = datetime.now(UTC).isoformat(timespec="milliseconds")
        return cls.of(replace(correction, made=made), changes, secrets.token_hex(8), now())

    @property
    def changes(self) -> list[Change]:
        return read_changes(self.correction.kind, self.rows)

    def switched(self, undone: bool) -> Self:
        after = datetime.fromisoformat(self.changed) + timedelta(milliseconds=1)
        changed = max(now(), after.isoformat(timespec="microseconds"))  # A clock may be set back.
        return replace(self, undone=undone, changed=changed)


@dataclass(frozen=True)
class Whereabouts:
    """What a new index needs to know of the recording, as of the log's last change."""

    path: str
    stamp: str
    origin: str | None
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Header:
    version: int
    revision: int
    applied: int
    changed: str
    where: Whereabouts

    def revised(self, tracks: int | None) -> int:
        """One revision for the tracks and the corrections together."""
        return (tracks or 0) ^ self.revision


@dataclass(frozen=True)
class Log:
    home: Path
    digest: str

    @property
    def path(self) -> Path:
        return self.home / FOLDER / f"{self.digest}.jsonl"

    def header(self, strict: bool = True) -> Header | None:
        """None if there is no log or, unless `strict`, if it cannot be read."""
        try:
            with self._reading(), self.path.open("rb") as file:
                return self._header(file.readline())
        except StoreError:
            if strict:
                raise
        return None

    def records(self) -> list[Record]:
        """In the order in which they are applied."""
        with self._reading(), self.path.open("rb") as file:
            header = self._header(file.readline())
            lines = map(json.loads, file)
            records = [
                Record(**line | {"correction": Correction(**line["correction"])}) for line in lines
            ]
            if sum(not record.undone for record in records) != header.applied:
                raise ValueError("lines are missing")
            return records
        return []

    def applied(self) -> list[Record]:
        return [record for record in self.records() if not record.undone]

    def write(self, records: Sequence[Record], where: Whereabouts) -> None:
        applied = sum(not record.undone for record in records)
        changed = max(record.changed for record in records)
        header = Header(VERSION, secrets.randbits(62), applied, changed, where)
        lines = (vars(record) | {"correction": asdict(record.correction)} for record in records)
        self.replace("".join(f"{to_json(line)}\n" for line in (asdict(header), *lines)).encode())

    def merge(self, others: Iterable[Record], where: Whereabouts) -> list[Record]:
        """Add the records that are new, and follow any later undoing or redoing of the rest.

        Returns those that were added or changed.
        """
        own, touched = {record.key: record for record in self.records()}, list[Record]()
        last = max((record.correction.id for record in own.values()), default=0)
        for other in others:
            known = own.get(other.key)
            if known is None:
                last = max(last + 1, other.correction.id)
                merged = replace(other, correction=replace(other.correction, id=last))
            elif known.undone != other.undone and known.changed < other.changed:
                content = known if known.rows else other
                correction = replace(content.correction, id=known.correction.id)
                merged = replace(other, correction=correction, rows=content.rows)
            else:
                continue
            own[other.key] = merged
            touched.append(merged)
        if touched:
            self.write(list(own.values()), where)
        return touched

    def erase_undone(self) -> None:
        """Their words go. That they were undone stays known, or a copy could bring them back."""

        def blank(record: Record) -> Record:
            return replace(record, correction=replace(record.correction, old="", new=""), rows=[])

        records = self.records()
        if any(record.undone and record.rows for record in records) and (header := self.header()):
            self.write([blank(r) if r.undone else r for r in records], header.where)

    def erase(self) -> None:
        for path in (self.path, self._fingerprint):
            path.unlink(missing_ok=True)

    def fingerprint(self) -> Fingerprint | None:
        with suppress(OSError, ValueError):  # The recording is still known by its bytes.
            return Fingerprint.from_bytes(self._fingerprint.read_bytes())
        return None

    def keep(self, fingerprint: Fingerprint) -> None:
        """Store the fingerprint beside the log, if there is a log."""
        if self.path.exists() and self.fingerprint() != fingerprint:
            _replace_durably(self._fingerprint, fingerprint.to_bytes())

    def replace(self, content: bytes) -> None:
        _replace_durably(self.path, content)

    @property
    def _fingerprint(self) -> Path:
        return self.path.with_suffix(".fingerprint")

    def _header(self, line: bytes) -> Header:
        fields = json.loads(line)
        if fields["version"] > VERSION:
            raise StoreError(f"a newer longear wrote {self.path}; upgrade longear")
        return Header(**fields | {"where": Whereabouts(**fields["where"])})

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            pass
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise StoreError(
                f"cannot read the corrections in {self.path} ({error}); "
                "restore that file from a backup, or move it away to go on without them"
            ) from error


def logs_in(home: Path) -> list[Log]:
    return [Log(home, path.stem) for path in (home / FOLDER).glob("[!.]*.jsonl")]


def erase_drafts(home: Path) -> None:
    """Those that a killed writer left."""
    for path in (home / FOLDER).glob(".draft-*"):
        path.unlink()


def _replace_durably(path: Path, content: bytes) -> None:
    """On the disk when this returns, and after a power cut either as it was or whole."""
    try:
        path.parent.mkdir(0o700, exist_ok=True)
        with replacing(path) as draft:
            draft.touch(0o600)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
    except OSError as error:
        raise StoreError(
            f"cannot save the corrections in {path.parent} ({error.strerror}); "
            "free some disk space, or make that folder writable"
        ) from error
    with suppress(OSError):  # Windows cannot open a folder, and has no need to.
        descriptor = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
