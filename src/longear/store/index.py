"""The index, and one recording's entry in it."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

from longear import audio
from longear.errors import AudioError, StoreError
from longear.models.arrays import Arrays
from longear.store.catalogue import Catalogue, stamp_of
from longear.store.corrections import Change, Correction, Transcript, corrected
from longear.store.corrections.log import Log, Record, Whereabouts
from longear.store.database import Database
from longear.store.encoding import READERS, read_arrays, read_records, to_json, write_arrays
from longear.store.fingerprint import Fingerprint, FingerprintingSource
from longear.store.folder import INDEX, home
from longear.store.ledger import StoredLedger
from longear.tracks.records import Tracks

Result = TypeVar("Result")
Settings = Mapping[str, Any]
"""The model and settings that a result depends on. They must convert to JSON."""


class Index:
    """Everything known of all recordings. Several processes may use it at once."""

    def __init__(self, folder: Path | None = None) -> None:
        self._database = Database((folder or home()) / INDEX)
        self.catalogue = Catalogue(self._database)

    def entry(self, path: str | os.PathLike[str]) -> "Entry":
        """The entry for a file's content, wherever that was seen before. It may be empty."""
        path = Path(path)
        stamp = stamp_of(audio.require_file(path))
        place = os.fsencode(path.resolve())
        query = "SELECT recording FROM files WHERE path = ? AND stamp = ?"
        if digest := self._database.value(query, place, stamp):
            return Entry(self._database, path, digest, stamp)
        entry = Entry(self._database, path, _digest(path), stamp, place)
        if entry.duration is not None:
            with suppress(StoreError):  # On a full or read-only disk, it is hashed each time.
                entry.note_place()
        return entry

    def known(self, path: Path, digest: str) -> "Entry":
        """The entry with that digest, whether or not its file is there."""
        return Entry(self._database, path, digest)


class Entry:
    """One recording in the index. Nothing is stored, not even its name, until a first write."""

    def __init__(
        self, database: Database, path: Path, digest: str, stamp: str = "", new_place: bytes = b""
    ) -> None:
        self.path, self.digest = path, digest
        self._file = path.absolute()
        self.changed = False
        """Whether a track has been saved through this entry."""
        self._database, self._stamp = database, stamp
        self._seen = (new_place, stamp) if new_place else None
        self.log = Log(database.path.parent, digest)

    @property
    def real_path(self) -> Path:
        return self._file.resolve()

    @property
    def duration(self) -> float | None:
        duration: float | None = self._value("duration FROM recordings")
        return duration

    @property
    def revision(self) -> int | None:
        """Changes whenever any process saves a track or changes the corrections."""
        revision: int | None = self._value("revision FROM recordings")
        header = self.log.header(strict=False)
        return header.revised(revision) if header else revision

    @property
    def origin(self) -> str | None:
        """The digest of the first known version of this audio, once that has been looked up."""
        origin: str | None = self._value("origin FROM recordings")
        return origin

    @property
    def fingerprint(self) -> Fingerprint | None:
        query = "SELECT frames, checksum FROM fingerprints WHERE recording = ?"
        rows = self._database.rows(query, self.digest)
        return Fingerprint(*rows[0]) if rows else None

    @property
    def options(self) -> dict[str, Any]:
        """What the user chose when the recording was last indexed."""
        options: dict[str, Any] = json.loads(self._value("options FROM recordings") or "{}")
        return options

    def remember(self, options: Settings) -> None:
        if to_json(options) != to_json(self.options):
            with self.writing() as connection:
                query = "UPDATE recordings SET options = ? WHERE recording = ?"
                connection.execute(query, (to_json(options), self.digest))
                if records := self.log.records():
                    self.log.write(records, self._whereabouts())

    def settings(self, track: str) -> dict[str, Any] | None:
        """What `track` was made with, or None if it has not been made."""
        text = self._value("settings FROM tracks", track)
        return None if text is None else dict(json.loads(text))

    def is_current(self, track: str, settings: Settings) -> bool:
        return to_json(self.settings(track)) == to_json(settings)

    def load(self, track: str) -> tuple[Any, ...]:
        """A track's records as they were saved; none if it has not been made."""
        return read_records(track, self._value("records FROM tracks", track) or "[]")

    def save(self, settings: Mapping[str, Settings], records: Mapping[str, Sequence[Any]]) -> None:
        """Replace the tracks in `records`, all at once. Both mappings are by track name."""
        with self.writing() as connection:
            self._save(connection, settings, records)
        self.changed = True

    def save_audio(self, source: "audio.Source") -> None:
        """Keep what a pass over the whole file found: duration, damage, seek marks, fingerprint."""
        settings = {"tracks": [track.number for track in source.tracks]}
        duration = source.duration
        marks = self.arrays("audio", {})
        marks["marks"] = {**(marks.get("marks") or {}), **source.marks}
        with self.writing() as connection:
            query = "UPDATE recordings SET duration = ? WHERE recording = ?"
            connection.execute(query, (duration, self.digest))
            self._save(connection, {"damage": settings}, {"damage": source.damage})
            if isinstance(source, FingerprintingSource) and source.fingerprint:
                source.fingerprint.insert(connection, self.digest)
                self.log.keep(source.fingerprint)

    def source(self, tracks: Sequence[int] | None = None) -> FingerprintingSource:
        return FingerprintingSource(
            self._named, tracks, self.arrays("audio", {}).get("marks"), self._verify
        )

    def tracks(self) -> Tracks:
        """Every track, with the user's corrections."""
        if (duration := self.duration) is None:
            raise StoreError(f"{self.path} has not been indexed; run longear index on it")
        stored = {f.name: self.load(f.name) for f in fields(Tracks) if f.name in READERS}
        changes = [change for record in self.log.applied() for change in record.changes]
        return corrected(Tracks(duration, **stored), changes)

    def corrections(self) -> list[Correction]:
        """In the order in which they were made."""
        return [record.correction for record in self.log.applied()]

    def undone(self) -> list[Correction]:
        """Those that can be redone, in the order in which they were undone."""
        records = (record for record in self.log.records() if record.undone and record.rows)
        return [record.correction for record in sorted(records, key=lambda r: r.changed)]

    def transcript(self) -> Transcript | None:
        """The user's own transcript, if they gave one."""
        given = [r for r in self.log.applied() if r.correction.kind == "transcript"]
        changes = given[-1].changes if given else []
        return next((change for change in changes if isinstance(change, Transcript)), None)

    def correct(self, drafts: Sequence[tuple[Correction, Sequence[Change]]]) -> list[Correction]:
        """Add corrections, all at once, and give them back with their numbers."""
        return self.merge(Record.new(*draft) for draft in drafts)

    def switch(self, correction: Correction, undone: bool) -> None:
        """Undo a correction, or redo it in its old place among the others."""
        records = (r for r in self.log.records() if r.correction.id == correction.id)
        self.merge(record.switched(undone) for record in records)

    def merge(self, records: Iterable[Record]) -> list[Correction]:
        """Put records in the log. Returns the corrections that this added, undid or redid."""
        with self.writing():
            merged = self.log.merge(records, self._whereabouts())
            if fingerprint := self.fingerprint:
                self.log.keep(fingerprint)
        return [record.correction for record in merged]

    def arrays(self, name: str, settings: Settings) -> StoredLedger[Arrays]:
        """The ledger `name`, of arrays by name."""
        return self._ledger(name, settings, write_arrays, read_arrays)

    def cache(self, name: str, settings: Settings) -> StoredLedger[Arrays]:
        """Like `arrays`, for what a query keeps only to be quicker. A failed write is ignored."""
        return replace(self.arrays(name, settings), optional=True)

    def notes(self) -> StoredLedger[Arrays]:
        """What thinkers have worked out. Notes on an earlier transcript are of no more use."""
        return self.cache("notes", {"transcript": self.settings("transcript")})

    def values(self, name: str, settings: Settings) -> StoredLedger[Any]:
        """Like `arrays`, for results that convert to JSON."""
        return self._ledger(name, settings, lambda value: to_json(value).encode(), json.loads)

    @contextmanager
    def writing(self, durable: bool = False) -> Iterator[sqlite3.Connection]:
        """A transaction in which the recording and its file's place are on record."""
        with self._database.transaction(durable) as connection:
            query = "INSERT OR IGNORE INTO recordings (recording) VALUES (?)"
            connection.execute(query, (self.digest,))
            self._note_place(connection)
            yield connection
        self._seen = None

    def note_place(self) -> None:
        """Record where the file is, so that it need not be hashed again."""
        with self._database.transaction() as connection:
            self._note_place(connection)
        self._seen = None

    def close(self) -> None:
        """Close the whole index, which otherwise happens when it is no longer referred to."""
        self._database.close()

    @property
    def _named(self) -> Path:
        """Messages give the path as the user wrote it, for as long as that means the same file."""
        return self.path if self.path.absolute() == self._file else self._file

    def _whereabouts(self) -> Whereabouts:
        return Whereabouts(str(self.real_path), self._stamp, self.origin, self.options)

    def _verify(self) -> None:
        """Other audio must never be stored, or played, under this recording's name."""
        stamp = stamp_of(audio.require_file(self._named))
        if stamp != self._stamp and _digest(self._named) != self.digest:
            raise AudioError(f"{self.path}: changed since it was opened; open it again")
        self._stamp = stamp

    def _note_place(self, connection: sqlite3.Connection) -> None:
        if self._seen:
            query = "INSERT OR REPLACE INTO files VALUES (?, ?, ?)"
            connection.execute(query, (*self._seen, self.digest))

    def _save(
        self,
        connection: sqlite3.Connection,
        settings: Mapping[str, Settings],
        records: Mapping[str, Sequence[Any]],
    ) -> None:
        rows = [(self.digest, n, to_json(settings[n]), to_json(records[n])) for n in records]
        connection.executemany("INSERT OR REPLACE INTO tracks VALUES (?, ?, ?, ?)", rows)

    def _ledger(
        self,
        name: str,
        settings: Settings,
        encode: Callable[[Result], bytes],
        decode: Callable[[bytes], Result],
    ) -> StoredLedger[Result]:
        return StoredLedger(
            self._database, self.writing, self.digest, name, settings, encode, decode
        )

    def _value(self, selection: str, track: str | None = None) -> Any:
        query = f"SELECT {selection} WHERE recording = ?"
        if track is None:
            return self._database.value(query, self.digest)
        return self._database.value(f"{query} AND name = ?", self.digest, track)


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise AudioError(f"{path}: cannot be read ({error.strerror}); check the disk") from error
