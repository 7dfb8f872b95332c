"""What one recording takes over from another that is the same audio in other bytes."""

import json
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from longear.models.arrays import Arrays
from longear.store.corrections import Correction
from longear.store.encoding import read_arrays
from longear.store.index import CORRECTIONS, Entry

_LATEST_FIRST = """
    SELECT recording, 1e18 AS age FROM files WHERE path = ?1 AND recording != ?2
    UNION SELECT recording, rowid FROM former_files
    WHERE path = ?1 AND recording != ?2 AND (NOT compared OR ?3) ORDER BY age DESC
"""
_NOT_HERE = """NOT EXISTS (SELECT 1 FROM corrections own
    WHERE own.recording = ?1 AND own.made = corrections.made AND own.changes = corrections.changes)
"""


@dataclass(frozen=True)
class Forerunner:
    digest: str
    options: dict[str, Any]
    corrections: list[Correction]
    paths: list[str]
    """The other places where it was last seen."""


class Inheritance:
    def __init__(self, entry: Entry) -> None:
        self._entry, self._database = entry, entry._database
        self._place = os.fsencode(entry.path.resolve())

    def at_this_path(self, again: bool) -> list[Forerunner]:
        """What the path held before, latest first: even if it has been compared, if `again`."""
        rows = self._database.rows(_LATEST_FIRST, self._place, self._entry.digest, again)
        return [self._forerunner(digest) for digest, _ in rows]

    def lasting(self, seconds: float, slack: float) -> list[Forerunner]:
        """The other recordings of about that length."""
        query = "SELECT recording FROM recordings WHERE abs(duration - ?) <= ? AND recording != ?"
        rows = self._database.rows(query, seconds, slack, self._entry.digest)
        return [self._forerunner(digest) for (digest,) in rows]

    def frames(self, forerunner: Forerunner) -> Iterator[Arrays]:
        """What was measured of it, block by block, with whichever settings."""
        mine = "FROM results WHERE recording = ? AND ledger = 'frames'"
        keys = self._database.rows(f"SELECT key {mine} ORDER BY key + 0", forerunner.digest)
        for (key,) in keys:
            data = self._database.value(f"SELECT result {mine} AND key = ?", forerunner.digest, key)
            yield read_arrays(data)

    def take(self, old: Forerunner, corrections: Collection[int], tracks: bool, drop: bool) -> None:
        """Copy those corrections and the options, and the `tracks` too; then `drop` the old."""
        both = (self._entry.digest, old.digest)
        with self._entry.writing(durable=True) as connection:
            connection.execute(
                f"""INSERT INTO corrections (recording, kind, made, start, stop, old, new, changes)
                SELECT ?1, kind, made, start, stop, old, new, changes FROM corrections
                WHERE recording = ?2 AND id IN (SELECT value FROM json_each(?3)) AND {_NOT_HERE}
                ORDER BY id""",
                (*both, json.dumps(list(corrections))),
            )
            query = "UPDATE recordings SET options = ? WHERE recording = ? AND options = '{}'"
            connection.execute(query, (json.dumps(old.options), self._entry.digest))
            if tracks:  # The file's own seek marks, damage and frames are there already.
                for table, columns in (
                    ("tracks", "name, settings, records"),
                    ("results", "ledger, settings, key, result"),
                ):
                    query = f"SELECT ?1, {columns} FROM {table} WHERE recording = ?2"
                    connection.execute(f"INSERT OR IGNORE INTO {table} {query}", both)
            if drop:
                connection.execute("DELETE FROM files WHERE recording = ?", (old.digest,))
                connection.execute("DELETE FROM recordings WHERE recording = ?", (old.digest,))

    def settle(self) -> None:
        """Note that the path's earlier recordings need not be compared with this one again."""
        with self._entry.writing() as connection:
            query = "UPDATE former_files SET compared = 1 WHERE path = ?"
            connection.execute(query, (self._place,))

    def stranded(self) -> list[Correction]:
        """Corrections to what the path held before, which this recording has not taken over."""
        former = "recording IN (SELECT recording FROM former_files WHERE path = ?2)"
        query = f"{CORRECTIONS} WHERE {former} AND {_NOT_HERE} ORDER BY id"
        rows = self._database.rows(query, self._entry.digest, self._place)
        return [Correction(*row) for row in rows]

    def _forerunner(self, digest: str) -> Forerunner:
        entry = Entry(self._database, self._entry.path, digest)
        query = "SELECT path FROM files WHERE recording = ? AND path != ?"
        paths = [os.fsdecode(path) for (path,) in self._database.rows(query, digest, self._place)]
        return Forerunner(digest, entry.options, entry.corrections(), paths)
