"""Versions of one recording: the same audio in other bytes, and what passes between them."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from longear.store.corrections import Correction
from longear.store.corrections.log import Record
from longear.store.fingerprint import Fingerprint
from longear.store.index import Entry

CANDIDATES = 8  # of each kind, which bounds the comparisons for one file
SAME_LENGTH = 0.5  # seconds; encoders pad the ends

# Until a new file is first written to the index, `files` still has what its path held before.
_AT_THIS_PATH = f"""
    SELECT recording, 1e18 AS age FROM files WHERE path = ?1 AND recording != ?2
    UNION SELECT recording, rowid FROM former_files
    WHERE path = ?1 AND recording != ?2 AND (NOT compared OR ?3)
    ORDER BY age DESC LIMIT {CANDIDATES}
"""
_IDENTICAL = f"""
    SELECT recording FROM fingerprints WHERE checksum = ?1 AND checksum != '' AND recording != ?2
    ORDER BY id DESC LIMIT {CANDIDATES}
"""
_SHARING_KEYS = f"""
    SELECT recording FROM (
        SELECT fingerprint AS id, count(*) AS shared FROM fingerprint_keys
        WHERE key IN (SELECT value FROM json_each(?1)) AND seconds BETWEEN ?2 AND ?3
        GROUP BY fingerprint
    ) JOIN fingerprints USING (id)
    WHERE recording != ?4 ORDER BY shared DESC LIMIT {CANDIDATES}
"""
_FORMER = """
    SELECT recording FROM former_files WHERE recording != ?2
    AND (path = ?1 OR path IN (SELECT path FROM files WHERE recording = ?2)) ORDER BY rowid
"""


class Versions:
    """The recordings that may be other versions of `entry`."""

    def __init__(self, entry: Entry) -> None:
        self._entry, self._database = entry, entry._database
        self._place = os.fsencode(entry.real_path)

    def at_this_path(self, again: bool) -> list[Entry]:
        """What the path held before, latest first: even if it has been compared, if `again`."""
        return self._entries(_AT_THIS_PATH, self._place, self._entry.digest, again)

    def any_lasting(self, seconds: float) -> bool:
        query = "SELECT 1 FROM fingerprints WHERE seconds BETWEEN ? AND ? LIMIT 1"
        return bool(self._database.value(query, seconds - SAME_LENGTH, seconds + SAME_LENGTH))

    def resembling(self, fingerprint: Fingerprint) -> list[Entry]:
        """Those of the same length whose fingerprints have most in common with it."""
        keys, seconds = json.dumps(fingerprint.keys(delayed=True)), fingerprint.duration
        lengths = (seconds - SAME_LENGTH, seconds + SAME_LENGTH)
        found = self._entries(_IDENTICAL, fingerprint.checksum, self._entry.digest)
        found += self._entries(_SHARING_KEYS, keys, *lengths, self._entry.digest)
        return list({entry.digest: entry for entry in found}.values())

    def is_gone(self, other: Entry) -> bool:
        """A file whose folder is missing too may be on a disk that is not plugged in."""
        query = "SELECT path FROM files WHERE recording = ? AND path != ?"
        rows = self._database.rows(query, other.digest, self._place)
        return all(is_deleted(os.fsdecode(path)) for (path,) in rows)

    def take_options(self, other: Entry) -> None:
        if not self._entry.options:
            self._entry.remember(other.options)

    def take_tracks(self, other: Entry) -> None:
        """From a recording with the very same samples. If it is gone, they are moved."""
        with self._entry.writing() as connection:
            for table, columns in (
                ("tracks", "name, settings, records"),
                ("results", "ledger, settings, key, result"),
            ):
                # The file's own seek marks and damage are there already, and stay.
                query = f"SELECT ?, {columns} FROM {table} WHERE recording = ?"
                both = (self._entry.digest, other.digest)
                connection.execute(f"INSERT OR IGNORE INTO {table} {query}", both)
                if self.is_gone(other):
                    connection.execute(f"DELETE FROM {table} WHERE recording = ?", (other.digest,))

    def take_place(self, other: Entry) -> None:
        """Count a recording that is gone, and its own earlier versions, as earlier ones here."""
        with self._entry.writing() as connection:
            for query in (
                """UPDATE OR IGNORE former_files SET path = ?1
                    WHERE path IN (SELECT path FROM files WHERE recording = ?2)""",
                """INSERT OR IGNORE INTO former_files (path, stamp, recording)
                    SELECT ?1, stamp, recording FROM files WHERE recording = ?2""",
                "DELETE FROM files WHERE path != ?1 AND recording = ?2",
            ):
                connection.execute(query, (self._place, other.digest))

    def set_origin(self, other: Entry) -> None:
        """Note that it is a version of `other`, which may be the recording itself."""
        with self._entry.writing() as connection:
            query = "UPDATE recordings SET origin = coalesce(origin, ?) WHERE recording = ?"
            for entry in (other, self._entry):
                connection.execute(query, (other.origin or other.digest, entry.digest))

    def mark_compared(self) -> None:
        """The path's earlier recordings need not be compared with this one again."""
        with self._entry.writing() as connection:
            query = "UPDATE former_files SET compared = 1 WHERE path = ?"
            connection.execute(query, (self._place,))

    def unapplied(self) -> list[Correction]:
        """Corrections to what the path held before, which this recording has not taken over."""
        former = self._entries(_FORMER, self._place, self._entry.digest)
        latest = latest_of(record for entry in former for record in entry.log.records())
        for record in self._entry.log.records() if latest else ():
            latest.pop(record.key, None)
        return [record.correction for record in latest.values() if not record.undone]

    def _entries(self, query: str, *values: object) -> list[Entry]:
        rows = self._database.rows(query, *values)
        return [Entry(self._database, self._entry.path, digest) for digest, *_ in rows]


def latest_of(records: Iterable[Record]) -> dict[str, Record]:
    """Of each correction's copies, the one that was changed last; by key, oldest first."""
    return {record.key: record for record in sorted(records, key=lambda record: record.changed)}


def is_deleted(path: str) -> bool:
    return Path(path).parent.is_dir() and not os.path.lexists(path)
