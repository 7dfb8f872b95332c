"""A run's folder: its settings, and each finished row, written down as it comes."""

import platform
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path

from longear import jobs
from longear.errors import InputError
from longear.jobs import record_io
from longear.jobs.ledgers import Journal, require_same
from longear.jobs.record_io import Record

SETTINGS, RESULTS, LOCK = "run.json", "results.jsonl", ".lock"
PACKAGES = ("longear", "av", "numpy", "onnxruntime", "tokenizers")


@contextmanager
def opened(folder: Path, about: Record, fresh: bool) -> Iterator[Journal]:
    """The journal of the run in `folder`. A second run at once is refused, and changes nothing."""

    def refuse() -> None:
        raise InputError(
            f"another run is writing to {folder}; wait for it, or choose another --out"
        )

    with ExitStack() as stack:
        with record_io.writing(folder / LOCK):
            stack.enter_context(jobs.exclusive(folder / LOCK, refuse))
        results, resume = folder / RESULTS, not fresh and (folder / SETTINGS).is_file()
        if not (fresh or resume) and results.is_file() and results.stat().st_size:
            raise InputError(f"{results} is not a run's; choose another --out")
        for _, earlier in record_io.records(folder / SETTINGS, []) if resume else ():
            require_same(folder, _system(earlier or {}), _system(about))
        # Before the settings, so that a kill never leaves one run's rows under another's name.
        journal = Journal(results, resume)
        record_io.write_text(folder / SETTINGS, record_io.line_of(about))
        yield journal


def _system(about: Record) -> Record:
    """What must not change within a run: another version of longear answers otherwise."""
    return {**about.get("settings", {}), "longear": about.get("versions", {}).get("longear")}


def versions() -> Record:
    machine = f"{platform.system()} {platform.machine()}, {jobs.cores()} cores"
    packages = {name: version(name) for name in PACKAGES}
    return packages | {"python": platform.python_version(), "machine": machine}
