"""Work on whole recordings, done on a cluster as it would be done here.

    caller                              worker
    audio, index rows, options  ---->   a scratch index; work(item)
    result, tracks              <----

A worker needs longear and its models, but none of the caller's files.
"""

import os
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import Future
from contextlib import chdir, contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from longear import jobs
from longear.errors import AudioError, ClusterError, LongearError
from longear.models import hub
from longear.recording.options import Options
from longear.recording.reidentification import reidentify
from longear.store import SCHEMA_VERSION, Entry, Index, transfer

# What changes results, and so goes to the workers. Keys to servers never do.
_SETTINGS = ("LONGEAR_SPEECH_MODEL", "LONGEAR_READER", "LONGEAR_WRITER")


def workers(ray: str | None, options: Mapping[str, Any]) -> jobs.Workers:
    """Workers for `jobs.run`: the cluster at the address `ray`, or else the caller itself.

    An item is a dataclass with a recording's `path`, and the `options` of `longear.open`. Work
    takes both from the item. What it adds to the index is kept, wherever it ran.
    """
    if ray is None:
        return jobs.HERE
    chosen = Options.of(options)
    return _Remote(jobs.cluster(ray, chosen.threads, (chosen.device or "").startswith("cuda")))


@dataclass(frozen=True)
class _Errand:
    work: Callable[[Any], Any]
    item: Any
    audio: jobs.Sent
    digest: str
    stored: transfer.Parcel | None
    release: str
    models: Mapping[str, str]
    """The identity of each model that the options name."""
    environment: Mapping[str, str | None]


@dataclass(frozen=True)
class _Outcome:
    result: Any
    error: Exception | None
    made: transfer.Parcel | None
    """None where the work added nothing."""


class _Remote(jobs.Workers):
    def __init__(self, cluster: jobs.Cluster) -> None:
        self._cluster, self._index = cluster, Index()
        self._sent: dict[Future[Any], Entry] = {}

    @property
    def ahead(self) -> int:
        return self._cluster.ahead

    def submit(self, work: Callable[[Any], Any], item: Any, /) -> Future[Any]:
        entry = self._index.entry(item.path)
        reidentify(entry, item.options, jobs.no_progress)  # from files that only this index knows
        chosen, stored = Options.of(item.options, entry.options), transfer.pack(entry)
        # As they were read here: a glossary's terms and not its file, a model's whole path.
        options = {name: getattr(chosen, name) or given for name, given in item.options.items()}
        models = filter(None, (chosen.speech_model, chosen.speaker_model, chosen.sound_model))
        errand = _Errand(
            work,
            replace(item, options=options | {"threads": self._cluster.cores}),
            self._cluster.send(entry.path),
            entry.digest,
            stored,
            release(),
            {name: hub.identity(name) for name in models},
            {name: os.environ.get(name) for name in _SETTINGS},
        )
        future = self._cluster.submit(_perform, errand)
        self._sent[future] = entry
        return future

    def wait(self, futures: Collection[Future[Any]], /) -> None:
        self._cluster.wait(futures)

    def collect(self, future: Future[Any], /) -> Any:
        entry = self._sent.pop(future)
        outcome: _Outcome = self._cluster.collect(future)
        if outcome.made:
            transfer.take_back(entry, outcome.made)
            if entry.fingerprint:
                reidentify(entry, {}, jobs.no_progress)
        if outcome.error is None:
            return outcome.result
        name, message = entry.path.name, str(outcome.error)
        if isinstance(outcome.error, AudioError):  # The worker knows the file by its name alone.
            raise AudioError(message.replace(name, str(entry.path), 1))
        if isinstance(outcome.error, LongearError):
            raise type(outcome.error)(f"on a worker: {message}")
        raise outcome.error

    def abandon(self) -> None:
        self._cluster.abandon()


def _perform(errand: _Errand) -> _Outcome:
    """On a worker, which runs one task at a time."""
    require_alike(errand.release, errand.models)
    with (
        jobs.scratch(Path(tempfile.gettempdir()), "longear-worker-") as folder,
        _environment({**errand.environment, "LONGEAR_HOME": str(folder / ".index")}),
        chdir(folder),
    ):
        path = Path(errand.item.path.name)
        errand.audio.save(path)
        entry = Index().entry(path)
        if entry.digest != errand.digest:
            changed = AudioError(f"{path}: changed while it was being sent; run again")
            return _Outcome(None, changed, None)
        if errand.stored:
            transfer.plant(entry, errand.stored)
        result = failure = None
        try:
            result = errand.work(replace(errand.item, path=path))
        except Exception as error:  # What was finished before it is still worth bringing back.
            failure = error
        stored = transfer.pack(entry)
        return _Outcome(result, failure, stored if stored != errand.stored else None)


def require_alike(callers: str, models: Mapping[str, str]) -> None:
    """Refuse to work unless this machine has the `callers` release, and sees the same `models`."""
    if callers != release():
        raise ClusterError(
            f"a worker has longear {release()}, not {callers}; "
            "install the same version on every node"
        )
    for name, identity in models.items():
        if hub.identity(name) != identity:
            raise ClusterError(
                f"a worker does not see the model folder {name} as it is here; "
                "put it on a disk that all nodes share, or name a model on the hub"
            )


def release() -> str:
    return f"{version('longear')} (index {SCHEMA_VERSION})"


@contextmanager
def _environment(values: Mapping[str, str | None]) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update({name: value or "" for name, value in values.items()})
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
