"""Writing files so that a kill, a full disk or a second writer leaves nothing half done."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# A scratch folder is locked an instant after it is made, so a younger one is left alone.
_SETTLED = 60.0  # seconds
_IN_USE = ".in-use"


@contextmanager
def replacing(path: Path, follow: bool = False) -> Iterator[Path]:
    """A draft to write, with `path`'s suffix, that takes `path`'s place only once it is whole.

    Where `path` is a link, it is the link that goes, unless told to `follow` it.
    """
    if path.exists() and not path.is_file():  # /dev/stdout and pipes are written to, not replaced
        yield path
        return
    target = path.resolve() if follow else path
    draft = target.with_name(f".draft-{os.urandom(6).hex()}{path.suffix}")
    try:
        yield draft
        if target.exists() and not (target.is_symlink() or draft.is_symlink()):
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def exclusive(lock: Path, busy: Callable[[], None]) -> Iterator[None]:
    """Hold the file `lock`. While another has it, `busy` is called now and then, and may raise.

    The system lets go of a killed process's lock.
    """
    from filelock import FileLock, Timeout

    held, patience = FileLock(lock, thread_local=False), 0.0
    while not held.is_locked:
        try:
            held.acquire(timeout=patience)
        except Timeout:
            busy()
            patience = 1.0
    try:
        yield
    finally:
        held.release()


def sweep(parent: Path, prefix: str) -> None:
    """Remove the scratch folders that killed processes left behind."""
    from filelock import FileLock

    for left in parent.glob(f"{prefix}*"):
        with suppress(OSError):  # which a lock's Timeout is
            if time.time() - left.stat().st_mtime > _SETTLED:
                # Windows cannot delete an open file, so the lock is only tried, and not held.
                with FileLock(left / _IN_USE, timeout=0):
                    pass
                shutil.rmtree(left)


@contextmanager
def scratch(parent: Path, prefix: str) -> Iterator[Path]:
    """An empty folder that is removed afterwards, or else by a later call if this one is killed."""
    from filelock import FileLock

    sweep(parent, prefix)
    with (
        tempfile.TemporaryDirectory(prefix=prefix, dir=parent) as folder,
        FileLock(Path(folder, _IN_USE)),
    ):
        Path(folder, "work").mkdir()
        yield Path(folder, "work")
