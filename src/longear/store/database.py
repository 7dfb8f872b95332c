"""The SQLite file: opening it, checking its version, and writing to it beside other processes."""

import sqlite3
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from longear.errors import StoreError
from longear.store import migration
from longear.store.corrections.log import logs_in
from longear.store.folder import make_private

SCHEMA_VERSION = 3  # `schema/N.sql` brings an index from the version before to version N.
# Every write is brief, so a longer wait means that the other program is stuck.
PATIENCE = 30.0  # seconds

_FIXES = {
    "SQLITE_BUSY": "wait for the other program that is writing to it",
    "SQLITE_FULL": "free some disk space and run again; finished work is kept",
}
_DAMAGED = ("SQLITE_NOTADB", "SQLITE_CORRUPT")
# Reading beside a writer needs two more files, which a full or read-only disk does not allow.
_UNWRITABLE = ("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_IOERR", "SQLITE_FULL")


def _statements(version: int) -> Iterator[str]:
    """One at a time, since `executescript` would end the transaction."""
    statement = ""
    for line in (Path(__file__).parent / f"schema/{version}.sql").read_text("utf-8").splitlines():
        statement += f"{line}\n"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""


class Database:
    """One connection, which any thread may use."""

    _connection: sqlite3.Connection
    close: Callable[[], object]

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._snapshot: object = None
        """While the file is read without locks, its state when it was opened."""
        self._may_hold_corrections = False
        with self._guarded():
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            try:
                self._connect()
            except sqlite3.DatabaseError as error:
                if _is(error, _DAMAGED):
                    self._rescue_corrections()
                raise

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._guarded():
            if self._snapshot and self._snapshot != self._state():
                self._reconnect()
            return self._connection.execute(query, values).fetchall()

    def value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self, durable: bool = False) -> Iterator[sqlite3.Connection]:
        """All or nothing. It outlives a killed process and, if `durable`, a power cut too."""
        with self._guarded():
            if self._snapshot:
                self._reconnect()  # There may be room by now.
            with self._begun(durable) as connection:
                yield connection

    def scrub(self) -> None:
        """Leave no trace of deleted rows, in the file's free space or in its write-ahead log."""
        try:
            self.rows("VACUUM")
        finally:  # Without room for that, the zeros of `secure_delete` still reach the file.
            blocked = self.value("PRAGMA wal_checkpoint(TRUNCATE)")
        if blocked:
            raise StoreError(
                f"another program is reading {self.path}, so its log still holds what was "
                "forgotten; close that program, and the log is removed"
            )

    def _connect(self) -> None:
        try:
            self._open(self.path.absolute().as_uri())
            self._snapshot = None
        except sqlite3.OperationalError as error:
            # With nothing in the write-ahead log, the file alone is the whole index.
            state = self._state() if _is(error, _UNWRITABLE) and self.path.is_file() else None
            if state is None:
                raise
            try:
                self._open(f"{self.path.absolute().as_uri()}?immutable=1", upgrade=False)
            except sqlite3.DatabaseError:
                raise error from None
            self._snapshot = state

    def _reconnect(self) -> None:
        close, connection = self.close, self._connection
        try:
            self._connect()
        except Exception:
            self.close, self._connection = close, connection
            raise
        close()

    def _open(self, uri: str, upgrade: bool = True) -> None:
        self._connection = sqlite3.connect(
            uri, PATIENCE, isolation_level=None, check_same_thread=False, uri=True
        )
        self.close = weakref.finalize(self, self._connection.close)
        try:
            make_private(self.path.parent)  # SQLite gives its other files the mode of this one.
            self._connection.execute("PRAGMA secure_delete = ON")
            if self._version() < SCHEMA_VERSION:
                if not upgrade:
                    raise sqlite3.OperationalError
                self._upgrade()
            self._connection.execute("PRAGMA foreign_keys = ON")
        except Exception:
            self.close()
            raise

    def _state(self) -> object:
        """Changes when another process writes. None while the write-ahead log holds anything."""
        with suppress(FileNotFoundError):
            if Path(f"{self.path}-wal").stat().st_size:
                return None
        state = self.path.stat()
        return state.st_size, state.st_mtime_ns

    @contextmanager
    def _begun(self, durable: bool) -> Iterator[sqlite3.Connection]:
        with self._connection as connection:
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def _version(self) -> int:
        version: int = self._connection.execute("PRAGMA user_version").fetchone()[0]
        if version > SCHEMA_VERSION:
            raise StoreError(
                f"the index {self.path} has schema version {version}, but this longear knows only "
                f"{SCHEMA_VERSION}; upgrade longear, or set LONGEAR_HOME to another folder"
            )
        return version

    def _upgrade(self) -> None:
        self._use_write_ahead_log()
        with self._begun(durable=True) as connection:
            # Asked again, since another process may have got there first.
            for version in range(self._version(), SCHEMA_VERSION):
                for statement in _statements(version + 1):
                    connection.execute(statement)
                if version + 1 == 3:
                    migration.to_version_3(connection, self.path.parent)
            connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")

    def _rescue_corrections(self) -> None:
        """An index before schema 3 holds the corrections, and they may still be readable."""
        self._may_hold_corrections = not logs_in(self.path.parent)
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(self.path)) as connection:
            # With this, SQLite reads what it can of a file that is cut short.
            connection.execute("PRAGMA writable_schema = ON")
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            self._may_hold_corrections = version < 3
            if version == 2:
                migration.copy_corrections(connection, self.path.parent)
                self._may_hold_corrections = False

    def _use_write_ahead_log(self) -> None:
        """Lets readers work beside a writer. SQLite does not wait for this statement's lock."""
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.DatabaseError, OSError) as error:
            message = f"cannot use the index {self.path} ({error}); {self._fix(error)}"
            raise StoreError(message) from error

    def _fix(self, error: Exception) -> str:
        if not _is(error, _DAMAGED):
            usual = "free some disk space, or set LONGEAR_HOME to a writable folder"
            return _FIXES.get(getattr(error, "sqlite_errorname", ""), usual)
        if self._may_hold_corrections:
            return (
                "restore it from a backup, or move it away and a new index will be made; "
                "any corrections that an earlier longear stored in it go with it"
            )
        return "move it away, and a new index will be made; your corrections are kept apart from it"


def _is(error: Exception, names: tuple[str, ...]) -> bool:
    return str(getattr(error, "sqlite_errorname", "")).startswith(names)
