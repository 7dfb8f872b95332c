"""One recording's rows, carried to another machine's index and back.

The user's corrections go out, so that work there sees them. They never come back, so none that
was made in the meantime can be lost.
"""

from dataclasses import dataclass
from typing import Any

from longear.store.fingerprint import Fingerprint
from longear.store.index import Entry

_TABLES = ("tracks", "results")


@dataclass(frozen=True)
class Parcel:
    duration: float | None
    options: str
    revision: int
    rows: dict[str, list[tuple[Any, ...]]]
    """By table."""
    fingerprint: Fingerprint | None
    corrections: bytes | None


def pack(entry: Entry) -> Parcel | None:
    """All that is stored of a recording, if anything is, except where its files are."""
    with entry._database.transaction() as connection:  # so that the tables agree

        def select(columns: str, table: str) -> list[Any]:
            query = f"SELECT {columns} FROM {table} WHERE recording = ? ORDER BY rowid"
            return connection.execute(query, (entry.digest,)).fetchall()

        for duration, options, revision in select("duration, options, revision", "recordings"):
            rows = {table: select("*", table) for table in _TABLES}
            log = entry.log.path.read_bytes() if entry.log.header() else None
            return Parcel(duration, options, revision, rows, entry.fingerprint, log)
    return None


def plant(entry: Entry, parcel: Parcel) -> None:
    """Fill an entry that is still empty."""
    take_back(entry, parcel)
    if parcel.corrections:
        entry.log.replace(parcel.corrections)


def take_back(entry: Entry, parcel: Parcel) -> None:
    """Replace the tracks, and the work behind them. The corrections stay as they are."""
    with entry.writing() as connection:
        for table, rows in parcel.rows.items():
            connection.execute(f"DELETE FROM {table} WHERE recording = ?", (entry.digest,))
            for row in rows:
                connection.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        if parcel.fingerprint:
            parcel.fingerprint.insert(connection, entry.digest)
            entry.log.keep(parcel.fingerprint)
        query = "UPDATE recordings SET duration = ?, options = ?, revision = ? WHERE recording = ?"
        connection.execute(query, (parcel.duration, parcel.options, parcel.revision, entry.digest))
