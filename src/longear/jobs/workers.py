"""Who does a job's work: the caller itself, a few threads, or anything else of this shape."""

import os
import sys
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, Protocol


class Workers(Protocol):
    """Every method is called from the thread that runs the job."""

    @property
    def ahead(self) -> int:
        """How many items may be under way while the next one is drawn."""

    def submit(self, work: Callable[[Any], Any], item: Any, /) -> Future[Any]: ...

    def wait(self, futures: Collection[Future[Any]], /) -> None:
        """Return once one of them is done."""
        wait(futures, return_when=FIRST_COMPLETED)

    def collect(self, future: Future[Any], /) -> Any:
        """What the work gave, or else raise what it raised."""
        return future.result()

    def abandon(self) -> None:
        """Drop whatever has not been collected."""
        return


class _Here(Workers):
    ahead = 0

    def submit(self, work: Callable[[Any], Any], item: Any, /) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(work(item))
        return future


HERE: Workers = _Here()
"""One item at a time, in the caller's own thread, where Ctrl-C stops it at once."""


class Threads(Workers):
    def __init__(self, count: int) -> None:
        self._count, self._pool = count, ThreadPoolExecutor(count)

    @property
    def ahead(self) -> int:
        return 2 * self._count

    def submit(self, work: Callable[[Any], Any], item: Any, /) -> Future[Any]:
        return self._pool.submit(work, item)

    def abandon(self) -> None:
        # A thread may be minutes from the end of a download, and Ctrl-C does not reach it.
        interrupted = isinstance(sys.exception(), KeyboardInterrupt)
        self._pool.shutdown(wait=not interrupted, cancel_futures=True)


class BriefOnThreads(Threads):
    """Brief items run side by side. Any other runs as with `HERE`, and none starts beside it."""

    def __init__(self, count: int, is_brief: Callable[[Any], bool]) -> None:
        super().__init__(count)
        self._is_brief, self._ahead = is_brief, 0

    @property
    def ahead(self) -> int:
        return self._ahead

    def submit(self, work: Callable[[Any], Any], item: Any, /) -> Future[Any]:
        self._ahead = self._count if self._is_brief(item) else 0
        return super().submit(work, item) if self._ahead else HERE.submit(work, item)


def cores() -> int:
    """How many processors this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
