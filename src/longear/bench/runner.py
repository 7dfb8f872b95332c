"""Put a release's rows to a thinker, recording by recording."""

import hashlib
import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any

import longear
from longear import jobs
from longear.audio import Source
from longear.bench import answers
from longear.bench.experiment import Experiment
from longear.bench.items import Item
from longear.bench.prompts import pose, request_of
from longear.bench.sets import Release
from longear.errors import AudioError, LongearError, ServerError, WorkerLostError
from longear.jobs.ledgers import Journal
from longear.jobs.record_io import Record
from longear.reasoning import Heard, NoAnswer, Reasoner, Settings, Task
from longear.reasoning.loop import MAX_STEPS
from longear.recording import remote
from longear.thinkers.factory import ThinkerMaker, admit, thinker_maker
from longear.tracks.records import Tracks

# So many server errors in a row mean that the server is at fault, and not the rows.
PATIENCE = 8
DAC_STEPS = 6  # as in the authors' script: a crop for each of five sections, and the answer

Recordings = dict[Path | AudioError, list[Item]]


class _ServerDown(ServerError):
    """`PATIENCE` has run out."""


@dataclass(frozen=True)
class _Row:
    key: str
    item: Item
    sample: int | None
    again: bool = False
    """Whether it failed before. It then says nothing of the server, or no run would get past it."""


@dataclass(frozen=True)
class _Batch:
    """One recording's unfinished rows, as a worker is given them."""

    path: Path
    options: Mapping[str, Any]
    experiment: Experiment
    rows: Sequence[_Row]


_Answers = Iterator[tuple[_Row, Record]]
_Plan = Mapping[Path | AudioError, Sequence[_Row]]


def answer_all(
    recordings: Recordings,
    experiment: Experiment,
    journal: Journal,
    progress: jobs.Progress,
    ray: str | None = None,
) -> list[tuple[Item, int | None, Record]]:
    """Each row's result in each sampled run. One that failed holds an `error`."""
    plan = {path: _rows(path, items, experiment) for path, items in recordings.items()}
    rows = [row for own in plan.values() for row in own]
    results = {row.key: result for row in rows if (result := journal.get(row.key))}
    # Nothing is opened for a recording whose rows are all finished.
    unfinished = (
        (path, [replace(row, again=row.key in journal) for row in own if row.key not in results])
        for path, own in plan.items()
    )
    left = {path: own for path, own in unfinished if own}
    if ray is None:
        answered = _answer_here(left, experiment, journal, progress)
    else:
        answered = _answer_on(remote.workers(ray, experiment.given), left, experiment, journal)
    for row, result in _while_the_server_answers(answered):
        results[row.key] = result
        progress("answering", len(results), len(rows))
    return [(row.item, row.sample, results[row.key]) for row in rows]


def _while_the_server_answers(answered: _Answers) -> _Answers:
    failures = 0
    for row, result in answered:
        yield row, result
        failures = failures + (not row.again) if result.get("fault") == ServerError.__name__ else 0
        if failures == PATIENCE:
            raise _ServerDown(f"{result['error']}; run the same command again to resume")


def _answer_here(
    plan: _Plan, experiment: Experiment, journal: jobs.Ledger[Record], progress: jobs.Progress
) -> _Answers:
    options = experiment.options
    makers = {s: thinker_maker(replace(options, sample=s)) for s in experiment.samples}
    workers = options.requests if options.server else jobs.HERE
    for path, rows in plan.items():
        hear = cache(partial(_open, path, experiment, progress))
        for sample, run in groupby(rows, lambda row: row.sample):
            work = _worker(hear, makers[sample], experiment)
            yield from jobs.run(((row.key, row) for row in run), work, journal, workers)


def _answer_on(
    workers: jobs.Workers, plan: _Plan, experiment: Experiment, journal: jobs.Ledger[Record]
) -> _Answers:
    batches = []
    for path, rows in plan.items():
        if isinstance(path, AudioError):
            yield from ((row, _failure(path, row)) for row in rows)
        else:
            batches.append((str(path), _Batch(path, experiment.given, experiment, rows)))
    for _, answered in jobs.run(
        batches, _answer_batch, {}, workers, ordered=False, rescue=_failed_batch
    ):
        for row, result in answered:
            journal[row.key] = result
        yield from answered


def _answer_batch(batch: _Batch) -> list[tuple[_Row, Record]]:
    """On a worker."""
    experiment = replace(batch.experiment, given=batch.options)
    answered = _answer_here({batch.path: batch.rows}, experiment, {}, jobs.no_progress)
    kept = []
    with suppress(_ServerDown):  # The caller meets the same errors, and stops there too.
        for answer in _while_the_server_answers(answered):
            kept.append(answer)
    return kept


def _failed_batch(batch: _Batch, error: Exception) -> list[tuple[_Row, Record]]:
    if not isinstance(error, AudioError | WorkerLostError):
        raise error
    return [(row, _failure(error, row)) for row in batch.rows]


def by_recording(release: Release) -> Recordings:
    """Rows by their file, or by why it cannot be found. Where none can be, nothing is begun."""
    groups: Recordings = {}
    for item in release.items:
        try:
            groups.setdefault(release.audio_of(item), []).append(item)
        except AudioError as error:
            groups[error] = [item]
    errors = [key for key in groups if isinstance(key, AudioError)]
    if len(errors) == len(groups):
        raise errors[0]
    return groups


def _open(path: Path | AudioError, experiment: Experiment, progress: jobs.Progress) -> Heard:
    if isinstance(path, AudioError):
        raise path
    options = experiment.options
    if options.checkpoint or options.baseline not in (None, "bm25"):  # These read no tracks.
        admit(options, path, options.audio_tracks)
        source = Source(path, options.audio_tracks)
        return Heard(Tracks(source.duration), source.crop)

    def indexing(label: str, done: float, total: float) -> None:
        progress(f"{path.name} {label}", done, total)

    recording = longear.open(path, progress=indexing, **experiment.given)
    if not options.baseline:
        recording.prepare()
    return recording.heard


def _worker(
    hear: Callable[[], Heard], make: ThinkerMaker, experiment: Experiment
) -> Callable[[_Row], Record]:
    """Indexing and the timeline come first, so that they are in no row's latency."""
    options = experiment.options
    try:
        heard = hear()
        settings = Settings(options.steps or MAX_STEPS, experiment.timeline, experiment.cropping)
        reasoner = Reasoner(heard, make(heard), settings)
        if experiment.timeline and not options.checkpoint:  # which draws one in each trajectory
            reasoner.timeline()
    except Exception as error:  # Whatever one recording raises, the others can still be heard.
        return partial(_failure, error)

    def work(row: _Row) -> Record:
        item = row.item
        known, began = {"id": item.id, "duration": heard.tracks.duration}, time.perf_counter()
        own = reasoner
        try:
            task = pose(item.task, item.prompt, item.options, heard.whole)
            if options.checkpoint:
                own = _prompted(reasoner, item, task, experiment)
            solve = answers.unchecked if options.baseline else answers.checked
            result = answers.answer(item.task, task, partial(solve, own), own.settings)
        except Exception as error:  # Whatever one row raises, the others can still be answered.
            trace = (error.trajectory,) if isinstance(error, NoAnswer) else ()
            return known | _failure(error, row) | answers.form(trace, own.settings)
        return known | {"latency": round(time.perf_counter() - began, 4)} | result

    return work


def _prompted(reasoner: Reasoner, item: Item, task: Task, experiment: Experiment) -> Reasoner:
    """A checkpoint is asked as the authors' script asks it: in the row's own words."""
    from longear.thinkers.checkpoint.thinker import CheckpointThinker

    assert isinstance(reasoner.thinker, CheckpointThinker)
    request = request_of(item, task, reasoner.heard.whole)
    thinker = replace(reasoner.thinker, request=request, constrained=experiment.constrained)
    steps = experiment.options.steps or (DAC_STEPS if item.task == "dac" else MAX_STEPS)
    return Reasoner(reasoner.heard, thinker, replace(reasoner.settings, max_steps=steps))


def _failure(error: Exception, row: _Row) -> Record:
    trace = [error.trajectory.to_json()] if isinstance(error, NoAnswer) else []
    message = str(error) if isinstance(error, LongearError) else f"unexpected {error!r}"
    return {"id": row.item.id, "error": message, "fault": type(error).__name__, "trace": trace}


def _rows(path: Path | AudioError, items: Sequence[Item], experiment: Experiment) -> list[_Row]:
    """A row whose prompt has been edited, or whose audio has been replaced, is a new row."""
    stamp = None
    if isinstance(path, Path):
        with suppress(OSError):  # which is reported when the file is opened
            stamp = path.stat().st_size, path.stat().st_mtime_ns

    def key(item: Item, sample: int | None) -> str:
        own = filter(None, (item.system, item.tools))
        posed = json.dumps([item.audio, stamp, item.prompt, item.options, *own]).encode()
        return f"{item.task} {item.id} {sample or 0} {hashlib.sha256(posed).hexdigest()[:12]}"

    return [_Row(key(item, s), item, s) for s in experiment.samples for item in items]
