"""Progress on stderr: bars with the time left on a terminal, and a few plain lines in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from longear.cli.output import note, printable
from longear.span import format_time

if TYPE_CHECKING:
    import rich.progress

    from longear.jobs import Progress

LOG_INTERVAL = 10.0  # seconds


@contextmanager
def progress_bars(title: str = "") -> Iterator["Progress"]:
    """A `Progress` that shows nothing, and loads nothing, until it is first told of work."""
    with ExitStack() as stack:
        yield _Bars(title, stack) if sys.stderr.isatty() else _Log(title)


class _Bars:
    def __init__(self, title: str, stack: ExitStack) -> None:
        self._title, self._stack = title, stack
        self._bars: rich.progress.Progress | None = None
        self._tasks: dict[str, rich.progress.TaskID] = {}

    def __call__(self, label: str, done: float, total: float) -> None:
        if self._bars is None:
            from longear.jobs.display import bars

            self._bars = self._stack.enter_context(bars())
        if label not in self._tasks:
            text = printable(f"{self._title} {label}".strip())
            self._tasks[label] = self._bars.add_task(text, total=None, completed=int(done))
        self._bars.update(
            self._tasks[label], completed=done, total=max(total, done) if total else None
        )


class _Log:
    def __init__(self, title: str) -> None:
        self._title = title
        self._began: dict[str, tuple[float, float]] = {}
        self._due = time.monotonic() + LOG_INTERVAL

    def __call__(self, label: str, done: float, total: float) -> None:
        now = time.monotonic()
        began, done_then = self._began.setdefault(label, (now, done))
        if now >= self._due and done_then < done < total:
            left = format_time((now - began) * (total - done) / (done - done_then))
            note(f"{self._title} {label}: {done / total:.0%}, {left} left".strip(), None)
            self._due = now + LOG_INTERVAL
