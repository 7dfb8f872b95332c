"""Take recordings out of the index for good. No audio file is ever touched."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from longear.errors import InputError
from longear.indexing.pipeline import lock_of
from longear.jobs import exclusive
from longear.library.listing import Shelf, holds
from longear.library.results import Forgotten
from longear.store import Index, home


def forget(index: Index, paths: Iterable[Path], corrections: bool) -> Forgotten:
    """Each path is a file, which need not exist any more, or a folder."""
    files: dict[str, Path] = {}
    for path in paths:
        files |= _known_under(index, path)
    places = index.catalogue.places()
    # Forgetting where a file used to be leaves the recording to the place that it has moved to.
    present = {place.recording for real, place in places.items() if holds(real, place)}
    named = {real: place for real, place in places.items() if real in files}
    recordings = {place.recording for real, place in named.items() if holds(real, place)}
    # Earlier versions go too, under whichever name the file had then.
    names = files.keys() | {real for real, place in places.items() if place.recording in recordings}
    recordings |= {held for real in names for held in index.catalogue.held_at(real)} - present
    for lock in filter(Path.exists, map(lock_of, recordings)):
        with exclusive(lock, _refuse):
            pass
    # A model server's replies quote transcripts, and do not say whose.
    shutil.rmtree(home() / "replies", ignore_errors=True)
    count = index.catalogue.forget(files, recordings, corrections)
    for digest in recordings:
        lock_of(digest).unlink(missing_ok=True)
    return Forgotten(list(files.values()), 0 if corrections else count)


def _refuse() -> None:
    """That indexing would store again what was erased, or build on tracks that are gone."""
    raise InputError("one of those recordings is being indexed; stop that, and then forget it")


def _known_under(index: Index, path: Path) -> dict[str, Path]:
    shelf = Shelf(path, False, index)
    shelf.listings()  # which recognises files that have been moved here
    known = index.catalogue.paths()
    files = {real: file for file, real in shelf.files().items() if real in known}
    inside = os.path.realpath(path) + os.sep  # A folder may be gone, with all that was in it.
    files |= {real: Path(real) for real in sorted(known - files.keys()) if real.startswith(inside)}
    if not files:
        raise InputError(f"the index holds nothing of {path}; longear list shows what it holds")
    return files
