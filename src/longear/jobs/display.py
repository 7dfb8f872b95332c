"""Progress bars on stderr. They share one console, so that a download can show amid other work."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from rich import filesize, progress
from rich.console import Console

LOG_INTERVAL = 10.0  # seconds between the lines that a log gets in place of a bar


@cache
def _console() -> Console:
    return Console(stderr=True, markup=False, highlight=False, emoji=False)


def bars(amount: progress.ProgressColumn | None = None) -> progress.Progress:
    """Bars with the `amount` done, by default as a percentage, and the time left."""
    return _live(
        progress.BarColumn(),
        amount or progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(compact=True),
        progress.TextColumn("left"),
    )


def _live(*columns: progress.ProgressColumn) -> progress.Progress:
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        *columns,
        console=_console(),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )


@contextmanager
def activity(title: str) -> Iterator[None]:
    """Show a terminal that work of unknown length is going on."""
    with ExitStack() as stack:
        if _console().is_terminal:
            stack.enter_context(_live(progress.SpinnerColumn())).add_task(title)
        yield


def announce(text: str) -> None:
    """One line on stderr, above any bars."""
    _console().print(text, soft_wrap=True)


@contextmanager
def byte_progress(title: str, total: int) -> Iterator[Callable[[float], None]]:
    """Announce `title` and its size, then show the bytes done as the yielded function is told."""
    announce(f"{title} ({filesize.decimal(total)})")
    if _console().is_terminal or _console().is_jupyter:
        with bars(progress.DownloadColumn()) as shown:
            task = shown.add_task("downloading", total=total)
            yield lambda done: shown.update(task, completed=done)
        return
    due = time.monotonic() + LOG_INTERVAL

    def log(done: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + LOG_INTERVAL
            announce(f"{title}: {filesize.decimal(int(done))} of {filesize.decimal(total)}")

    yield log
