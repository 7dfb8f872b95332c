"""Indexing that outlasts a call. Assistants give up on a tool after about a minute."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from longear.errors import LongearError
from longear.library import indexing

PATIENCE = 40.0  # seconds that one call waits
_TELL_EVERY = 0.5  # seconds

Tell = Callable[[float, str], None]
"""Told the share of the present stage that is done, and what that stage is."""


class StillIndexing(LongearError):
    """The work goes on, and the same call will succeed later."""


@dataclass
class _Work:
    finished: threading.Event = field(default_factory=threading.Event)
    error: Exception | None = None
    share: float = 0.0
    stage: str = "waiting for other recordings"

    def advance(self, label: str, done: float, total: float) -> None:
        self.share = min(max(done / total, 0.0), 1.0) if total else 0.0
        self.stage = f"{label}: {self.share:.0%}"


class Indexer:
    """Indexes what is asked for in the background, in turn. Threads may share it."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._options = options
        self._works: dict[tuple[Path, ...], _Work] = {}
        self._turn = threading.Lock()

    def wait_for(self, *paths: Path, tell: Tell) -> None:
        """Return once the files are indexed, or raise `StillIndexing`. Asking again is free."""
        fresh = _Work()
        if (work := self._works.setdefault(paths, fresh)) is fresh:
            # The index survives a kill, so the server need not wait for this when its client goes.
            threading.Thread(target=self._index, args=(paths, work), daemon=True).start()
        deadline = time.monotonic() + PATIENCE
        tell(work.share, work.stage)
        while not work.finished.wait(_TELL_EVERY):
            tell(work.share, work.stage)
            if time.monotonic() > deadline:
                raise StillIndexing(
                    f"still listening ({work.stage}); that goes on, so make the same call again"
                )
        self._works.pop(paths, None)
        if work.error:
            raise work.error

    def _index(self, paths: tuple[Path, ...], work: _Work) -> None:
        try:
            with self._turn:  # An assistant may name ten files at once, at a gigabyte each.
                work.stage = "starting"
                reports = list(indexing.index(paths, self._options, work.advance, upgrade=False))
            if all(report.error for report in reports):
                work.error = reports[0].error
        except Exception as error:
            work.error = error
        if not work.error:  # A failure is kept until a call has reported it.
            self._works.pop(paths, None)
        work.finished.set()
