"""Ledgers on disk, by which a run resumes, and the check that it resumes with the same settings."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from longear.errors import InputError
from longear.jobs import record_io
from longear.jobs.record_io import Record

Result = TypeVar("Result")


@dataclass(frozen=True)
class FolderLedger(Generic[Result]):
    """One JSON file for each result, so that threads and processes need no lock.

    A key is `NAME`, or `NAME/DIGEST`, of which only the latest is kept. A damaged file counts as
    missing.
    """

    folder: Path
    kind: type[Result]

    def get(self, key: str, /) -> Result | None:
        name, _, digest = key.partition("/")
        path = self.folder / f"{name}.json"
        try:
            stale = digest and record_io.load(path, dict).get("made_from") != digest
            return None if stale else record_io.load(path, self.kind)
        except InputError:
            return None

    def __setitem__(self, key: str, result: Result, /) -> None:
        name, _, digest = key.partition("/")
        record_io.save(self.folder / f"{name}.json", vars(result) | {"made_from": digest})


class Journal:
    """One JSONL file, appended to as results come. A row with an `error` is tried again."""

    def __init__(self, path: Path, resume: bool) -> None:
        self._path = path
        # A line that a kill cut short is passed over, and its row is done again.
        rows = record_io.records(path, []) if resume and path.is_file() else ()
        self._rows = {row["key"]: row for _, row in rows if row and "key" in row}
        record_io.write_text(path, "".join(map(_ascii_line, self._rows.values())), follow=True)

    def __contains__(self, key: str, /) -> bool:
        """Whether the row has been tried."""
        return key in self._rows

    def get(self, key: str, /) -> Record | None:
        row = self._rows.get(key)
        return None if row is None or "error" in row else row

    def __setitem__(self, key: str, result: Record, /) -> None:
        self._rows[key] = {"key": key} | result
        with record_io.writing(self._path), self._path.open("a", encoding="ascii") as file:
            file.write(_ascii_line(self._rows[key]))


def require_same(folder: Path, earlier: Record, settings: Record) -> None:
    """Refuse to resume a run that was started with other settings."""
    for name in sorted(earlier.keys() | settings.keys()):
        if earlier.get(name) != settings.get(name):
            raise InputError(
                f"{folder} holds a run whose {name} was {earlier.get(name)}, not "
                f"{settings.get(name)}; choose another --out, or start again with --fresh"
            )


def _ascii_line(row: Record) -> str:
    """A line of ASCII that is cut short anywhere is still text."""
    return json.dumps(row) + "\n"
