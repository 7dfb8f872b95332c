"""A run's folder: its settings, and each finished row, written down as it comes."""

import json
import platform
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path

from longear import jobs
from longear.bench import files
from longear.bench.files import Record
from longear.errors import InputError

SETTINGS, RESULTS, LOCK = "run.json", "results.jsonl", ".lock"
PACKAGES = ("longear", "av", "numpy", "onnxruntime", "tokenizers")


@contextmanager
def alone_in(folder: Path) -> Iterator[None]:
    """Keep other runs out of `folder`. One that comes second is refused, and changes nothing."""

    def refuse() -> None:
        raise InputError(
            f"another run is writing to {folder}; wait for it, or choose another --out"
        )

    with ExitStack() as stack:
        with files.writing(folder):
            stack.enter_context(jobs.exclusive(folder / LOCK, refuse))
        yield


class Journal:
    """A `jobs.Ledger` of rows. A row that failed is written down too, but is not finished."""

    def __init__(self, folder: Path, settings: Record, fresh: bool = False) -> None:
        self._path = folder / RESULTS
        resuming = not fresh and (folder / SETTINGS).is_file()
        if not (fresh or resuming) and self._path.is_file() and self._path.stat().st_size:
            raise InputError(f"{self._path} is not a run's; choose another --out")
        for _, earlier in files.records(folder / SETTINGS, []) if resuming else ():
            _require_same(folder, (earlier or {}).get("settings", {}), settings)
        # A line that a kill cut short is passed over, and its row is done again.
        rows = files.records(self._path, []) if resuming and self._path.is_file() else ()
        self._rows = {row["key"]: row for _, row in rows if row and "key" in row}
        self.about = {"settings": settings, "versions": _versions()}
        # Before the settings, so that a kill never leaves one run's rows under another's name.
        files.write(self._path, map(_line, self._rows.values()))
        files.write(folder / SETTINGS, [files.line_of(self.about)])

    def __contains__(self, key: str, /) -> bool:
        """Whether the row has been tried."""
        return key in self._rows

    def get(self, key: str, /) -> Record | None:
        row = self._rows.get(key)
        return None if row is None or "error" in row else row

    def __setitem__(self, key: str, result: Record, /) -> None:
        self._rows[key] = {"key": key} | result
        with files.writing(self._path), self._path.open("a", encoding="ascii") as file:
            file.write(_line(self._rows[key]))


def _line(row: Record) -> str:
    """In ASCII, so that a line cut short anywhere is still text."""
    return json.dumps(row) + "\n"


def _require_same(folder: Path, earlier: Record, settings: Record) -> None:
    for name in sorted(earlier.keys() | settings.keys()):
        if earlier.get(name) != settings.get(name):
            raise InputError(
                f"{folder} holds a run whose {name} was {earlier.get(name)}, not "
                f"{settings.get(name)}; choose another --out, or start again with --fresh"
            )


def _versions() -> Record:
    machine = f"{platform.system()} {platform.machine()}, {jobs.cores()} cores"
    packages = {name: version(name) for name in PACKAGES}
    return packages | {"python": platform.python_version(), "machine": machine}
