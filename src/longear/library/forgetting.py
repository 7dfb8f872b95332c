"""Erase recordings from the data folder. No audio file is ever touched."""

import os
import shutil
from collections.abc import Iterable, Set
from contextlib import suppress
from pathlib import Path

from longear.errors import AudioError, InputError, StoreError
from longear.indexing.pipeline import lock_of
from longear.jobs import exclusive, no_progress
from longear.library.listing import FileSet, holds
from longear.library.results import Forgotten
from longear.recording.reidentification import reidentify
from longear.store import Index, home
from longear.store.catalogue import Catalogue
from longear.store.corrections.log import Record
from longear.store.versions import is_deleted, latest_of


def forget(index: Index, paths: Iterable[Path], corrections: bool, stranded: bool) -> Forgotten:
    """Each path is a file, which need not exist any more, or a folder.

    `corrections` erases those of the audio that is there now, or was there last. Those of other
    audio that a path once held may belong to a file that was only moved, and go if `stranded`.
    """
    catalogue, files = index.catalogue, dict[str, Path]()
    catalogue.restore()
    for path in paths:
        files |= _known_under(index, path)
    for real in files if corrections else ():
        _identify(index, real)
    recordings, versions = _concerned(catalogue, files.keys())
    erased = recordings if stranded else recordings & versions if corrections else set()
    for lock in filter(Path.exists, map(lock_of, recordings)):
        with exclusive(lock, _refuse):
            pass
    # A model server's replies quote transcripts, and do not say whose.
    shutil.rmtree(home() / "replies", ignore_errors=True)
    catalogue.forget(files, recordings, erased)
    for digest in recordings:
        lock_of(digest).unlink(missing_ok=True)
    kept = latest_of(record for digest in recordings for record in _records(catalogue, digest))
    return Forgotten(list(files.values()), sum(not record.undone for record in kept.values()))


def _concerned(catalogue: Catalogue, files: Set[str]) -> tuple[set[str], set[str]]:
    """The recordings to erase, and all versions of the audio that the paths hold or last held."""
    places = catalogue.places()
    # Forgetting where a file used to be leaves the recording to the place that it has moved to.
    present = {place.recording for real, place in places.items() if holds(real, place)}
    named = {real: place for real, place in places.items() if real in files}
    own = {place.recording for real, place in named.items() if holds(real, place)}
    own |= {p.recording for real, p in named.items() if not os.path.lexists(real)} - present
    # What those paths held before goes too, under whichever name the file had then.
    names = files | {real for real, place in places.items() if place.recording in own}
    recordings = own | {held for real in names for held in catalogue.held_at(real)} - present
    versions = {version for digest in own for version in catalogue.versions(digest)}
    # So does the same audio in a file that was deleted, unless it has corrections of its own.
    elsewhere = {place.recording for real, place in places.items() if not is_deleted(real)}
    keys = {record.key for digest in own for record in _records(catalogue, digest)}
    recordings |= {
        digest
        for digest in versions - elsewhere
        if all(record.undone or record.key in keys for record in _records(catalogue, digest))
    }
    return recordings, versions


def _identify(index: Index, real: str) -> None:
    """Whether a file that has changed is still the same audio decides whose corrections go."""
    if any(index.catalogue.log(held).path.exists() for held in index.catalogue.held_at(real)):
        with suppress(AudioError, StoreError):
            reidentify(index.entry(real), {}, no_progress)


def _records(catalogue: Catalogue, digest: str) -> list[Record]:
    with suppress(StoreError):  # A damaged log can be erased all the same.
        return catalogue.log(digest).records()
    return []


def _refuse() -> None:
    """That indexing would store again what was erased, or build on tracks that are gone."""
    raise InputError("one of those recordings is being indexed; stop that, and then forget it")


def _known_under(index: Index, path: Path) -> dict[str, Path]:
    found = FileSet(path, False, index)
    found.listings()  # which recognises files that have been moved here
    known = index.catalogue.paths()
    files = {real: file for file, real in found.files().items() if real in known}
    inside = os.path.realpath(path) + os.sep  # A folder may be gone, with all that was in it.
    files |= {real: Path(real) for real in sorted(known - files.keys()) if real.startswith(inside)}
    if not files:
        raise InputError(f"the index holds nothing of {path}; longear list shows what it holds")
    return files
