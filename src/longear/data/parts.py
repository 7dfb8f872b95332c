"""A stage that makes rows recording by recording, and keeps each share so that it can resume."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path

from longear import jobs
from longear.data.records import Annotation
from longear.data.reviewed import Reviewed
from longear.errors import AudioError, InputError
from longear.jobs import record_io
from longear.jobs.ledgers import FolderLedger
from longear.jobs.record_io import Record


@dataclass(frozen=True)
class Part:
    """One recording's share of a stage."""

    rows: list[Record] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    settled: bool = True
    """False where another run might do better, as after a model's bad reply."""


@dataclass
class Written:
    """A run's account, which each of its steps adds to."""

    rows: dict[str, int] = field(default_factory=dict)
    """How many each file has."""
    notes: list[str] = field(default_factory=list)
    failed: int = 0
    """How many recordings, rows or files are left for another run to try again."""

    def fail(self, note: str) -> None:
        self.notes.append(note)
        self.failed += 1


Plan = Callable[[Annotation], tuple[str, Callable[[], Part]]]
"""From a recording to the digest of what its part is made from, and the way to make it."""

_Job = tuple[str, Callable[[], Part]]


def stage_rows(
    reviewed: Reviewed,
    kept: Path,
    plan: Plan,
    written: Written,
    workers: int = 1,
    progress: jobs.Progress = jobs.no_progress,
) -> Iterator[Record]:
    """Every recording's rows, each with its split. A recording that fails is noted and skipped."""

    def planned(name: str) -> tuple[str, _Job]:
        try:
            made_from, make = plan(reviewed.annotation(name))
        except (AudioError, InputError) as error:
            made_from, make = "failed", partial(_failed, error)
        return f"{name}/{made_from}", (name, make)

    if workers < 1:
        raise InputError(f"--workers must be 1 or more, not {workers}")
    folder = reviewed.folder
    if not (names := folder.names()):
        raise InputError(f"{folder.path} has no recordings; run longear data annotate")
    splits = folder.splits()
    ledger = _SettledParts(kept, Part)
    made = jobs.run(map(planned, names), _make, ledger, workers if workers > 1 else jobs.HERE)
    for number, ((name, _), part) in enumerate(made, 1):
        written.notes += [f"{name}: {note}" for note in part.notes]
        written.failed += not part.settled
        yield from (row | {"split": splits[name]} for row in part.rows)
        progress("recordings", number, len(names))


def write_rows(
    rows: Iterable[tuple[Path, Record]], replaced: Iterable[Path], written: Written
) -> Written:
    """Write each row to its file, and delete those of `replaced` that get none.

    A run that fails, or makes no row at all, changes no file.
    """
    rows = iter(rows)
    if not (first := next(rows, None)):
        cause = written.notes[-1] if written.notes else "run longear data tasks"
        raise InputError(f"no row could be made; {cause}")
    counts = record_io.write_records(chain([first], rows), replaced)
    written.rows = {str(path): count for path, count in sorted(counts.items())}
    return written


def _make(job: _Job) -> Part:
    try:
        return job[1]()
    except (AudioError, InputError) as error:
        return _failed(error)


def _failed(error: Exception) -> Part:
    return Part(notes=[str(error)], settled=False)


class _SettledParts(FolderLedger[Part]):
    def __setitem__(self, key: str, part: Part, /) -> None:
        if part.settled:
            super().__setitem__(key, part)
