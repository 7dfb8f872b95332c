"""Which files a library has, and what the index knows of each. No audio is decoded."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from longear.audio.discovery import media_files
from longear.errors import AudioError, InputError, StoreError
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


class FileSet:
    """A folder, one file, or with no `root` every file that the index knows."""

    def __init__(self, root: Path | None, confined: bool, index: Index) -> None:
        self.root, self.confined, self.index = root, confined, index
        self._is_folder = root is not None and os.path.isdir(root)  # noqa: PTH112

    def listings(self) -> list[Listing]:
        places = self.index.catalogue.places()
        files = self.files(places)
        states = {real: _state(real) for real in files.values()}
        places = self._recognised(states, places)
        # A recording is missing once, from where it was last seen, and only if it is nowhere else.
        last = {p.recording: real for real, p in places.items() if states.get(real, True) is None}
        for real, place in places.items():
            if place.recording in last and holds(real, place):
                del last[place.recording]
        lost = set(last.values())
        found = {
            path: _listing(path, states[real], places.get(real)) for path, real in files.items()
        }
        return [
            listing
            for path, listing in found.items()
            if listing.state != "missing"
            or (files[path] in lost and (listing.id or listing.corrections))
            or (path == self.root and listing.id is None)
        ]

    def find_id(self, prefix: str) -> Listing | None:
        """The file that has, or last had, the audio whose digest begins with `prefix`."""
        listings, places = self.listings(), self.index.catalogue.places()
        files, origin = self.files(places), self.index.catalogue.origin_of(prefix)
        ranked: dict[Listing, tuple[bool, bool, bool, int]] = {}
        order = {real: number for number, real in enumerate(places)}
        for listing in listings:
            if prefix and (place := places.get(real := files.get(listing.path, ""))):
                exact = place.recording.startswith(prefix)
                if exact or place.origin == origin:
                    there = listing.state != "missing"
                    ranked[listing] = (listing.searchable, there, exact, order[real])
        return max(ranked, key=ranked.__getitem__, default=None)

    def files(self, places: Mapping[str, Place] | None = None) -> dict[Path, str]:
        """Each path as the user would write it, in order, with the real one that it leads to."""
        known = self.index.catalogue.places() if places is None else places
        if self.root is None:
            return {Path(real): real for real in sorted(known)}
        top = os.path.realpath(self.root)
        if not os.path.isdir(top):  # noqa: PTH112 (which takes a name of any length)
            if self._is_folder:
                raise InputError(f"the folder {self.root} was moved or deleted; open it anew")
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

    def _recognised(
        self, states: dict[str, os.stat_result | None], known: dict[str, Place]
    ) -> dict[str, Place]:
        """The places, after hashing the files that may be known recordings, moved or touched."""
        unsure = {
            real: state
            for real, state in states.items()
            if state and (real not in known or known[real].stamp != stamp_of(state))
        }
        sizes = self.index.catalogue.sizes() if unsure else set()
        digests = {}
        for real in (real for real, state in unsure.items() if state.st_size in sizes):
            # An unreadable file is listed as not indexed, and indexing it says what is wrong.
            with suppress(AudioError, StoreError):
                entry = self.index.entry(real)
                digests[real] = entry.digest
                entry.note_place()
        if not digests:
            return known
        places = self.index.catalogue.places()
        by_digest = {place.recording: place for place in places.values()}
        for real, digest in digests.items():  # A read-only index could not note them.
            if digest in by_digest:
                places[real] = replace(by_digest[digest], stamp=stamp_of(unsure[real]))
        return places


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
