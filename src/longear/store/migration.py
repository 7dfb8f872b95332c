"""What fills a new or upgraded index, beyond the statements in `schema/`."""

import hashlib
import json
import os
import sqlite3
from pathlib import Path

import numpy as np

from longear.store.corrections import Correction
from longear.store.corrections.log import Log, Record, Whereabouts, logs_in
from longear.store.encoding import read_arrays
from longear.store.fingerprint import Fingerprint

_CORRECTED = """
    SELECT recording, options, path, stamp FROM recordings
    LEFT JOIN (SELECT path, stamp, recording FROM former_files
        UNION ALL SELECT path, stamp, recording FROM files) USING (recording)
    WHERE recording IN (SELECT recording FROM corrections) GROUP BY recording
"""


def to_version_3(connection: sqlite3.Connection, folder: Path) -> None:
    copy_corrections(connection, folder)
    connection.execute("DROP TABLE corrections")
    for (digest,) in connection.execute("SELECT recording FROM recordings").fetchall():
        if fingerprint := _fingerprint_from_frames(connection, digest):
            fingerprint.insert(connection, digest)
            Log(folder, digest).keep(fingerprint)
    restore(connection, folder)


def copy_corrections(connection: sqlite3.Connection, folder: Path) -> None:
    """From the table of schema 2 to their logs. Doing it twice adds nothing."""
    query = """SELECT start, stop, kind, old, new, id, made, changes FROM corrections
        WHERE recording = ? ORDER BY id"""
    for digest, options, path, stamp in connection.execute(_CORRECTED).fetchall():
        rows = connection.execute(query, (digest,))
        records = [_record(Correction(*row), changes) for *row, changes in rows]
        where = Whereabouts(os.fsdecode(path or b""), stamp or "", digest, json.loads(options))
        Log(folder, digest).merge(records, where)


def restore(connection: sqlite3.Connection, folder: Path) -> None:
    """Enter the corrected recordings that the index does not know, as after it was deleted.

    They can then be listed and forgotten by path, and recognised in other bytes.
    """
    headers = {log: header for log in logs_in(folder) if (header := log.header(strict=False))}
    for log, header in sorted(headers.items(), key=lambda pair: pair[1].changed):
        where = header.where
        query = "INSERT OR IGNORE INTO recordings (recording, options, origin) VALUES (?, ?, ?)"
        if not connection.execute(
            query, (log.digest, json.dumps(where.options), where.origin)
        ).rowcount:
            continue
        if where.path:
            query = "INSERT OR REPLACE INTO files VALUES (?, ?, ?)"
            connection.execute(query, (os.fsencode(where.path), where.stamp, log.digest))
        if fingerprint := log.fingerprint():
            fingerprint.insert(connection, log.digest)


def _record(correction: Correction, changes: str) -> Record:
    """Copies of one correction in two versions of a recording get the same key."""
    key = hashlib.sha256(f"{correction.made}{changes}".encode()).hexdigest()[:16]
    return Record(correction, json.loads(changes), key, correction.made)


def _fingerprint_from_frames(connection: sqlite3.Connection, digest: str) -> Fingerprint | None:
    """Schemas 1 and 2 kept the spectrum that a fingerprint is made from among their frames."""
    query = "SELECT key, result FROM results WHERE recording = ? AND ledger = 'frames'"
    rows = connection.execute(query, (digest,))
    try:
        blocks = {int(key): read_arrays(data).get("bands") for key, data in rows}
    except ValueError:  # Damaged frames can be measured again, and must not bar the upgrade.
        return None
    bands = [block for n in range(len(blocks)) if (block := blocks.get(n)) is not None]
    return Fingerprint.of(np.concatenate(bands)) if bands and len(bands) == len(blocks) else None
