"""Which files a library has, and what the index knows of each. No audio is decoded."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from longear.audio.discovery import media_files
from longear.errors import AudioError
from longear.store import Index
from longear.store.catalogue import Place, stamp_of

State = Literal["indexed", "outdated", "new", "changed", "missing"]


@dataclass(frozen=True, slots=True)
class Listing:
    path: Path
    state: State
    """`outdated` was indexed with other settings; `changed` has other bytes than were indexed."""
    id: str | None = None
    """The SHA-256 of the bytes that were indexed. Copies share it."""
    duration: float | None = None
    corrections: int = 0
    revision: int | None = None
    """Changes with every correction, and whenever the recording is indexed again."""

    @property
    def searchable(self) -> bool:
        return self.state in ("indexed", "outdated")


@dataclass(frozen=True)
class Shelf:
    """A folder, one file, or with no `root` every file that the index knows."""

    root: Path | None
    confined: bool
    index: Index

    def listings(self) -> list[Listing]:
        places = self.index.catalogue.places()
        files = self.files(places)
        states = {real: _state(real) for real in files.values()}
        if self._recognise(states, places):
            places = self.index.catalogue.places()
        found = [_listing(path, states[real], places.get(real)) for path, real in files.items()]
        # A file that has moved is listed where it is now, and not also as missing.
        lost = {listing.id for listing in found if listing.state == "missing"}
        moved = {
            p.recording for real, p in places.items() if p.recording in lost and holds(real, p)
        }
        return [
            listing
            for listing in found
            if listing.state != "missing"
            or not (listing.id in moved or (listing.id is None and not self._matters(listing)))
        ]

    def files(self, places: Mapping[str, Place] | None = None) -> dict[Path, str]:
        """Each path as the user would write it, in order, with the real one that it leads to."""
        known = self.index.catalogue.places() if places is None else places
        if self.root is None:
            return {Path(real): real for real in sorted(known)}
        top = os.path.realpath(self.root)
        if not os.path.isdir(top):  # noqa: PTH112 (which takes a name of any length)
            return {self.root: top}
        inside = top.rstrip(os.sep) + os.sep
        files = dict(_with_real_paths(media_files(self.root)))
        if self.confined:
            files = {path: real for path, real in files.items() if real.startswith(inside)}
        # A file that was indexed by name may be hidden, have any suffix, or be gone by now.
        for real in known.keys() - files.values():
            if real.startswith(inside) and os.path.realpath(real) == real:
                files[self.root / real.removeprefix(inside)] = real
        return dict(sorted(files.items(), key=lambda file: file[0].parts))

    def _matters(self, listing: Listing) -> bool:
        return bool(listing.corrections) or listing.path == self.root

    def _recognise(self, states: dict[str, os.stat_result | None], known: dict[str, Place]) -> bool:
        """Hash the files that may be known recordings, moved or touched. Whether any was."""
        unsure = {
            real: state.st_size
            for real, state in states.items()
            if state and (real not in known or known[real].stamp != stamp_of(state))
        }
        sizes = self.index.catalogue.sizes() if unsure else set()
        alike = [real for real, size in unsure.items() if size in sizes]
        for real in alike:
            try:
                self.index.entry(real).note_place()
            except AudioError:
                continue  # It is listed as not indexed, and indexing it says what is wrong.
        return bool(alike)


def holds(real: str, place: Place) -> bool:
    """Whether the file is still as it was seen."""
    state = _state(real)
    return state is not None and stamp_of(state) == place.stamp


def _with_real_paths(paths: Iterator[Path]) -> Iterator[tuple[Path, str]]:
    """Each folder is resolved once, which for hundreds of files is much the quicker."""
    folders: dict[str, str] = {}
    for path in paths:
        folder, name = os.path.split(path)
        if folder not in folders:
            folders[folder] = os.path.realpath(folder)
        real = os.path.join(folders[folder], name)  # noqa: PTH118
        yield path, os.path.realpath(real) if path.is_symlink() else real


def _state(real: str) -> os.stat_result | None:
    try:
        return os.stat(real)  # noqa: PTH116
    except OSError:
        return None


def _listing(path: Path, state: os.stat_result | None, place: Place | None) -> Listing:
    if place is None:
        return Listing(path, "new" if state else "missing")
    current = state is not None and stamp_of(state) == place.stamp
    if place.duration is not None and (current or not state):
        known = (place.recording, place.duration, place.corrections, place.revision)
        return Listing(path, "indexed" if current else "missing", *known)
    # Corrections with no tracks are what forgetting leaves.
    changed = place.duration is not None or (place.rewritten and not place.corrections)
    kind: State = "missing" if not state else "changed" if changed else "new"
    return Listing(path, kind, corrections=place.corrections)
