"""The index as a list of files: which are known, and taking them out again."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace

from longear.store import migration
from longear.store.corrections.log import Log, erase_drafts, logs_in
from longear.store.database import Database

_PLACES = """
    SELECT path, stamp, recording, revision, iif(finished.name IS NULL, NULL, duration),
        EXISTS (SELECT 1 FROM former_files WHERE path = files.path), coalesce(origin, recording)
    FROM files LEFT JOIN recordings USING (recording)
    LEFT JOIN (SELECT recording, name FROM tracks WHERE name = 'sounds') finished USING (recording)
    ORDER BY files.rowid
"""
_HELD = """
    SELECT recording FROM files WHERE path = ?1
    UNION SELECT recording FROM former_files WHERE path = ?1
"""


@dataclass(frozen=True, slots=True)
class Place:
    """A file as it was last seen."""

    stamp: str
    recording: str
    revision: int | None
    duration: float | None
    """None unless the sounds are there, which are the last track to be made."""
    rewritten: bool
    """Whether the path has held other bytes."""
    origin: str
    """Shared by all versions of the same audio."""
    corrections: int = 0


def stamp_of(state: os.stat_result) -> str:
    # The change time catches a file that was replaced with its modification time kept.
    return f"{state.st_size} {state.st_mtime_ns} {state.st_ctime_ns}"


class Catalogue:
    """Every path is a real one: absolute, and with no link in it."""

    def __init__(self, database: Database) -> None:
        self._database, self._home = database, database.path.parent

    def places(self) -> dict[str, Place]:
        """By path, in the order in which they were seen."""
        places = {os.fsdecode(path): Place(*row) for path, *row in self._database.rows(_PLACES)}
        headers = {log.digest: log.header(strict=False) for log in logs_in(self._home)}
        for path, place in places.items():
            if header := headers.get(place.recording):
                revision = header.revised(place.revision)
                places[path] = replace(place, revision=revision, corrections=header.applied)
        return places

    def paths(self) -> set[str]:
        """Every path that anything is stored under."""
        query = "SELECT path FROM files UNION SELECT path FROM former_files"
        return {os.fsdecode(path) for (path,) in self._database.rows(query)}

    def sizes(self) -> set[int]:
        """The sizes in bytes of the known recordings. A file of another size is none of them."""
        query = """SELECT stamp FROM files JOIN recordings USING (recording)
            UNION SELECT stamp FROM former_files"""
        return {int(stamp.split()[0]) for (stamp,) in self._database.rows(query) if stamp}

    def held_at(self, path: str) -> set[str]:
        """The recording at `path`, and those that were there before it."""
        return {recording for (recording,) in self._database.rows(_HELD, os.fsencode(path))}

    def origin_of(self, prefix: str) -> str | None:
        """The origin of the recording whose digest begins with `prefix`."""
        query = """SELECT coalesce(origin, recording) FROM recordings
            WHERE recording >= ?1 AND recording < ?1 || 'g'"""
        origin: str | None = self._database.value(query, prefix)
        return origin

    def versions(self, recording: str) -> set[str]:
        """The recording, and all that are the same audio in other bytes."""
        query = "SELECT recording FROM recordings WHERE ?1 IN (origin, recording)"
        return {recording} | {
            row[0] for row in self._database.rows(query, self.origin_of(recording))
        }

    def log(self, recording: str) -> Log:
        return Log(self._home, recording)

    def restore(self) -> None:
        """Enter any recording of which there are corrections, and nothing in the index."""
        with self._database.transaction() as connection:
            migration.restore(connection, self._home)

    def forget(
        self, paths: Collection[str], recordings: Collection[str], corrections: Collection[str]
    ) -> None:
        """Erase the recordings and the paths, and the corrections of those in `corrections`.

        Other corrections stay, with the paths and fingerprints that they can be found by.
        """
        with self._database.transaction(durable=True) as connection:
            erase_drafts(self._home)
            for digest in recordings:
                log = self.log(digest)
                if kept := digest not in corrections and bool(log.applied()):
                    log.erase_undone()
                else:
                    log.erase()
                # Every other table's rows go with the one in `recordings`.
                for table in ("tracks", "results") if kept else ("files", "recordings"):
                    connection.execute(f"DELETE FROM {table} WHERE recording = ?", (digest,))
                query = "UPDATE recordings SET duration = NULL WHERE recording = ?"
                connection.execute(query, (digest,))
            for path in map(os.fsencode, paths):
                held = {recording for (recording,) in connection.execute(_HELD, (path,))}
                if held.isdisjoint(recordings):
                    for table in ("files", "former_files"):
                        connection.execute(f"DELETE FROM {table} WHERE path = ?", (path,))
        self._database.scrub()
