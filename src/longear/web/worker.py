"""The process that indexes for the page. It talks in lines of JSON.

It reads its options, then one path at a time. For each it writes `{"label", "done", "total"}` as
the work goes on, and at the end `{"error"}`, which is null if all went well.
"""

import json
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from longear.errors import LongearError

_NICENESS = 15


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then ends this.
    incoming, channel = _take_pipes()

    def send(**message: object) -> None:
        with suppress(BrokenPipeError):  # One write, so that threads cannot mix their lines.
            os.write(channel, f"{json.dumps(message, default=float)}\n".encode())

    requests: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_read, args=[incoming, requests], daemon=True).start()
    options = requests.get()
    while True:
        send(error=_index(Path(requests.get()), options, send))


def _take_pipes() -> tuple[int, int]:
    """Move the server's pipes off standard input and output, out of any library's reach.

    On Windows, loading NumPy's libraries hangs while a thread is reading a piped standard input
    (numpy/numpy#24290). And whatever a library prints must not be taken for progress.
    """
    pipes = os.dup(0), os.dup(1)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return pipes


def _read(incoming: int, requests: SimpleQueue[Any]) -> None:
    """The input ends however the server does. Indexing is made to be killed at any moment."""
    for line in os.fdopen(incoming, "rb"):
        requests.put(json.loads(line))
    os._exit(0)


def _index(path: Path, options: dict[str, Any], send: Callable[..., None]) -> str | None:
    from longear.library.indexing import index

    def progress(label: str, done: float, total: float) -> None:
        send(label=label.removeprefix(f"{path.name} "), done=done, total=total)

    try:
        (report,) = index([path], options, progress, upgrade=False)
        error = report.error
    except LongearError as fatal:
        error = fatal
    if error is None:
        return None
    known = isinstance(error, LongearError)
    return str(error).removeprefix(f"{path}: ") if known else f"unexpected {error!r}"


if __name__ == "__main__":
    main()
