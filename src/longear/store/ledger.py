"""A `jobs.Ledger` kept in the index, so that a killed run takes up where it stopped."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from longear.errors import StoreError
from longear.store.database import Database
from longear.store.encoding import to_json

Result = TypeVar("Result")

_MINE = "recording = ? AND ledger = ?"


@dataclass(frozen=True)
class StoredLedger(Generic[Result]):
    """One recording's results of one kind.

    Those made with other settings are never seen, and are dropped at the first write.
    """

    database: Database
    writing: Callable[[], AbstractContextManager[sqlite3.Connection]]
    recording: str
    name: str
    settings: object
    encode: Callable[[Result], bytes]
    decode: Callable[[bytes], Result]
    optional: bool = False
    """Whether a write may fail unseen, as it does on a full or read-only disk."""

    def get(self, key: str, /) -> Result | None:
        query = f"SELECT result FROM results WHERE {_MINE} AND settings = ? AND key = ?"
        data = self.database.value(query, *self._identity, key)
        return None if data is None else self.decode(data)

    def __setitem__(self, key: str, result: Result, /) -> None:
        row = (*self._identity, key, self.encode(result))
        with self._tolerance(), self.writing() as connection:
            # Not before, so that a run which fails at once costs nothing that was stored.
            stale = f"DELETE FROM results WHERE {_MINE} AND settings != ?"
            connection.execute(stale, self._identity)
            connection.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?)", row)

    def clear(self) -> None:
        """Drop every result, whatever its settings."""
        with self.writing() as connection:
            connection.execute(f"DELETE FROM results WHERE {_MINE}", self._identity[:2])

    def prune(self, prefix: str, kept: Sequence[str]) -> None:
        """Drop the results whose keys begin with `prefix`, but for those `kept`."""
        stale = f"{_MINE} AND instr(key, ?) = 1 AND key NOT IN (SELECT value FROM json_each(?))"
        with self._tolerance(), self.writing() as connection:
            values = (*self._identity[:2], prefix, json.dumps(kept))
            connection.execute(f"DELETE FROM results WHERE {stale}", values)

    def _tolerance(self) -> AbstractContextManager[None]:
        return suppress(StoreError) if self.optional else nullcontext()

    @cached_property
    def _identity(self) -> tuple[str, str, str]:
        digest = hashlib.sha256(to_json(self.settings).encode()).hexdigest()[:16]
        return self.recording, self.name, digest
