"""Indexing in the background, one file at a time, in a process that yields to the page.

There is no queue to lose: what is left to do is read from the library each time, and the index
holds each file's finished part.
"""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic, time
from typing import Any

from longear.errors import LongearError
from longear.store.catalogue import stamp_of

_LOOK_AGAIN = 5.0  # seconds between looks for files that were put in the folder by other means
SETTLED = 2.0  # seconds; a file that was written to since may still be being copied
_ESTIMATE_AFTER = 3.0  # seconds of work; the pace of less says little
_DIED = "indexing stopped unexpectedly, perhaps for lack of memory; try again"


@dataclass
class Work:
    """How far one stage of the work on a file or folder has come."""

    path: Path
    label: str = "Starting"
    share: float | None = None
    left: float | None = None
    """Seconds, at the pace so far."""
    _began: tuple[float, float] = (0.0, 0.0)

    def advance(self, label: str, done: float, total: float) -> None:
        now = monotonic()
        if label != self.label:
            self.label, self.left, self._began = label, None, (now, done)
        then, done_then = self._began
        self.share = min(done / total, 1.0) if total else None
        if now - then > _ESTIMATE_AFTER and done_then < done < total:
            self.left = (now - then) * (total - done) / (done - done_then)

    def report(self) -> dict[str, Any]:
        return {"label": self.label, "share": self.share, "left": self.left}


class Indexer:
    """`unfinished` gives the files that need indexing; `options` are those of `longear.open`."""

    def __init__(self, unfinished: Callable[[], list[Path]], options: Mapping[str, Any]) -> None:
        self.work: Work | None = None
        self.paused = False
        self._unfinished, self._options = unfinished, dict(options)
        self._tried: dict[Path, tuple[str, str | None]] = {}
        """For each file: the state that it was in, and what went wrong."""
        self._first: Path | None = None
        self._child: subprocess.Popen[bytes] | None = None
        self._interrupted = self._closed = False
        self._lock, self._wake = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closed = True
        self.pause(True)
        self._thread.join()

    def wake(self) -> None:
        self._wake.set()

    def pause(self, paused: bool) -> None:
        self.paused = paused
        if paused:
            self._interrupt()
        self.wake()

    def prioritise(self, path: Path) -> None:
        """Index `path` now, even if it has failed before. The current file resumes after it."""
        self._tried.pop(path, None)
        self._first, self.paused = path, False
        if (work := self.work) and work.path != path:
            self._interrupt()
        self.wake()

    @contextmanager
    def released(self, path: Path) -> Iterator[None]:
        """Keep the worker off `path` for the moment, so that it can be moved and forgotten."""
        with self._lock:
            paused, self.paused = self.paused, True
            child = self._child if self.work and self.work.path == path else None
        try:
            if child:
                self._interrupt()
                child.wait()
            yield
        finally:
            self.paused = paused
            self.wake()

    def error(self, path: Path) -> str | None:
        """Why the file, as it is now, could not be indexed."""
        stamp, error = self._tried.get(path, (None, None))
        return error if error and stamp == stamp_and_age(path)[0] else None

    def _run(self) -> None:
        while not self._closed:
            self._wake.clear()
            path, wait = None, _LOOK_AGAIN
            # An index that cannot be read is reported by every request, and may recover.
            with suppress(LongearError, OSError):
                path, wait = self._next()
            if path:
                self._index(path)
            else:
                self._stop_child()  # which frees the models' memory
                self._wake.wait(wait)
        self._stop_child()

    def _next(self) -> tuple[Path | None, float]:
        """A file to index, or else how long to wait."""
        if self.paused:
            return None, _LOOK_AGAIN
        paths, wait = self._unfinished(), _LOOK_AGAIN
        for finished in self._tried.keys() - set(paths):
            self._tried.pop(finished, None)
        for path in sorted(paths, key=lambda path: path != self._first):
            stamp, age = stamp_and_age(path)
            if 0 <= age < SETTLED:
                wait = min(wait, SETTLED - age)
            elif stamp != self._tried.get(path, (None,))[0]:
                return path, 0
        return None, wait

    def _index(self, path: Path) -> None:
        stamp, work = stamp_and_age(path)[0], Work(path)
        with self._lock:
            if self.paused:
                return
            self.work, self._interrupted = work, False
        try:
            error = self._follow(work)
        except BrokenPipeError:
            error = _DIED
        except OSError as failure:
            error = f"cannot start indexing ({failure.strerror}); try again"
        with self._lock:
            if not self._interrupted:
                self._tried[path] = (stamp, error)
            self.work = None
        if self._interrupted or error == _DIED:
            self._stop_child()

    def _follow(self, work: Work) -> str | None:
        """Have the child do `work`, and give what went wrong."""
        requests: list[object] = [work.path]
        with self._lock:
            if self._interrupted:
                return None
            if self._child is None:
                self._child, requests = _start_child(), [self._options, *requests]
        assert self._child.stdin and self._child.stdout
        lines = (f"{json.dumps(request, default=os.fspath)}\n" for request in requests)
        self._child.stdin.write("".join(lines).encode())
        self._child.stdin.flush()
        for message in map(json.loads, self._child.stdout):
            if "error" in message:
                return str(message["error"]) if message["error"] else None
            work.advance(**message)
        return _DIED

    def _interrupt(self) -> None:
        with self._lock:
            self._interrupted = True
            if self._child and self.work:
                self._child.kill()

    def _stop_child(self) -> None:
        with self._lock, suppress(OSError):
            child, self._child = self._child, None
            if child:
                with child:
                    child.kill()


def _start_child() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "longear.web.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),  # Windows has no nice.
    )


def stamp_and_age(path: Path) -> tuple[str, float]:
    """A file's stamp, and the seconds since it was written."""
    try:
        state = path.stat()
    except OSError:
        return "", SETTLED
    return stamp_of(state), time() - state.st_mtime
