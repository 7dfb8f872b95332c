"""Index many recordings: skip what is finished, go on past what is broken, and report."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal, Self

from longear import jobs
from longear.audio.discovery import media_files
from longear.errors import AudioError, ClusterError, ModelError, StoreError
from longear.indexing import pipeline
from longear.library.summary import Summary, stored_summary, summarise
from longear.recording import remote
from longear.recording.options import Options
from longear.recording.reidentification import reidentify
from longear.store import Index
from longear.store.versions import Versions

# Every other file would fail in the same way.
_FATAL = (ClusterError, ModelError, StoreError)
_BRIEF = 120.0  # seconds, under which one recording cannot keep the cores busy
_MOST_AT_ONCE = 4


@dataclass(frozen=True)
class Report:
    """What became of one file."""

    path: Path
    state: Literal["new", "done", "failed"]
    """`new` if it was listened to now; `done` if the same audio had been, under any name."""
    summary: Summary | None = None
    error: Exception | None = None
    stranded: int = 0
    """Corrections that were made to other audio at this path, and so are not applied."""


@dataclass(frozen=True)
class Totals:
    new: int
    done: int
    failed: int
    seconds: float
    """Of all the files that are now indexed."""
    new_seconds: float

    @classmethod
    def of(cls, reports: Iterable[Report]) -> Self:
        lengths: dict[str, list[float]] = {"new": [], "done": [], "failed": []}
        for report in reports:
            lengths[report.state].append(report.summary.duration if report.summary else 0.0)
        new, done, failed = lengths.values()
        return cls(len(new), len(done), len(failed), sum(new + done), sum(new))


@dataclass(frozen=True)
class _File:
    path: Path
    options: Mapping[str, Any]
    upgrade: bool
    brief: bool = False
    """It is indexed beside others, and so shows no progress of its own."""


def index(
    paths: Iterable[str | os.PathLike[str]],
    options: Mapping[str, Any] | None = None,
    progress: jobs.Progress = jobs.no_progress,
    ray: str | None = None,
    upgrade: bool = True,
) -> Iterator[Report]:
    """Index files and folders, with a report as each file is finished.

    `options` are those of `longear.open`. `ray` is the address of a cluster to do the work.
    Without `upgrade`, tracks that earlier default models made are kept.
    """
    options = options or {}
    chosen = Options.of(options)  # A bad option is refused once, and not for every file.
    workers = remote.workers(ray, options)
    files = [_File(path, options, upgrade) for path in _walk(paths)]
    threads = chosen.threads or jobs.cores()
    at_once = min(threads, len(files), _MOST_AT_ONCE) if ray is None else 1
    shared = {**options, "threads": threads // max(at_once, 1)}
    if at_once > 1:
        workers = jobs.BriefOnThreads(at_once, attrgetter("brief"))
    store, reports, keys = Index(), dict[str, Report](), dict[Path, str]()

    def keyed() -> Iterator[tuple[str, _File]]:
        for file in files:
            keys[file.path], report = _look_up(store, file)
            if report:
                reports[keys[file.path]] = report
            brief = at_once > 1 and not report and _is_brief(file.path)
            yield keys[file.path], replace(file, options=shared, brief=True) if brief else file

    # A callback cannot travel to a worker.
    work = partial(_index, progress=progress) if ray is None else _index
    finished = jobs.run(keyed(), work, reports, workers, ordered=ray is None, rescue=_failure)
    heard: set[str] = set()
    for number, (file, report) in enumerate(finished, 1):
        if report.state == "new" and keys[file.path] in heard:  # a copy, sent at the same time
            _, again = _look_up(store, file)
            report = again or report
        if report.state == "new":
            heard.add(keys[file.path])
            entry = store.known(file.path, keys[file.path])
            report = replace(report, stranded=len(Versions(entry).unapplied()))
        yield replace(report, path=file.path)
        if (ray or file.brief) and report.state == "new":
            progress("Files", number, len(files))


def _walk(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Each path, or a folder's media files, once. A folder that has none is given as it is."""
    found = (file for path in map(Path, paths) for file in list(media_files(path)) or [path])
    return list({os.path.abspath(file): file for file in found}.values())  # noqa: PTH100


def _is_brief(path: Path) -> bool:
    from longear.audio import Source

    try:
        return 0 < Source(path).estimated_duration < _BRIEF
    except AudioError:  # Indexing it will say so.
        return False


def _look_up(store: Index, file: _File) -> tuple[str, Report | None]:
    """The job's key, and its report if there is nothing to do. This loads no track."""
    try:
        if os.path.isdir(file.path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
            raise AudioError(f"{file.path}: holds no audio or video files; check the folder")
        entry = store.entry(file.path)
        reidentify(entry, file.options, jobs.no_progress)  # A worker knows of no other file.
    except Exception as error:
        return str(file.path), _failure(file, error)
    chosen = Options.of(file.options, entry.options)
    summary = stored_summary(entry) if pipeline.is_current(entry, chosen, file.upgrade) else None
    if summary:
        entry.remember(chosen.to_remember())
    return entry.digest, Report(file.path, "done", summary) if summary else None


def _index(file: _File, progress: jobs.Progress = jobs.no_progress) -> Report:
    from longear.recording.recording import open

    def tell(label: str, done: float, total: float) -> None:
        if not file.brief:
            progress(f"{file.path.name} {label}", done, total)

    recording = open(file.path, progress=tell, **file.options)
    with pipeline.alone(recording.entry, tell):  # so that it is not forgotten meanwhile
        if file.upgrade:
            pipeline.index(recording.entry, recording.options, tell, latest=True)
        recording.prepare(tell)
        return Report(file.path, "new" if recording.entry.changed else "done", summarise(recording))


def _failure(file: _File, error: Exception) -> Report:
    if isinstance(error, _FATAL):
        raise error
    return Report(file.path, "failed", error=error)
