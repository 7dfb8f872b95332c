"""The library as the page addresses it: by id, and with what is happening to each recording.

The page never sends a path. An id is looked up in the library's own list, so there is nothing
else that it could name.
"""

import filecmp
import hashlib
import os
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from fastapi import HTTPException

from longear.errors import AudioError, InputError, StoreError
from longear.jobs import Progress
from longear.library.library import Library
from longear.library.listing import Listing
from longear.library.summary import Summary
from longear.recording.options import REMEMBERED, Options
from longear.recording.recording import Recording
from longear.store import Index, private_folder
from longear.thinkers.factory import thinker_maker
from longear.web import uploads
from longear.web.indexer import SETTLED, Indexer, Work, stamp_and_age
from longear.web.shell import readable

ID_LENGTH = 16  # hexadecimal digits
_HEARING = (*REMEMBERED, "device", "threads")  # Indexing needs no thinker.


def short(digest: str) -> str:
    """An indexed recording's id, which links keep when the file is moved or renamed."""
    return digest[:ID_LENGTH]


def place_id(path: Path) -> str:
    """The id of whatever is at `path`, which tells copies apart and needs no reading."""
    return short(hashlib.sha256(os.fsencode(path)).hexdigest())


class ServedLibrary:
    """`path` is a folder, a file or None, and `options` are those of `longear.open`."""

    def __init__(self, path: Path | None, options: Mapping[str, Any]) -> None:
        thinker_maker(Options.of(options))  # which refuses a bad URL at once
        self.library = Library(path, confined=True, **options)
        self.single = path is not None and not path.is_dir()
        self.folder = path or private_folder("uploads").resolve()
        """Where uploads go."""
        self.name = readable(path.resolve().name or path) if path else "Library"
        hearing = {name: options[name] for name in _HEARING if name in options}
        self.indexer = Indexer(self._unfinished, hearing)
        self.locks: dict[object, threading.Lock] = defaultdict(threading.Lock)
        """By id, or by id and kind of work. Two queries should not both work out what one needs."""
        self.tasks: dict[str, Work] = {}
        """How far each slow request has come, under the name that the page gave it."""
        self._index = Index()
        self._found: dict[str, tuple[Listing, object]] = {}
        self._summaries: dict[tuple[object, ...], Summary] = {}

    def require_folder(self) -> None:
        if self.library.path and not self.single and not self.folder.is_dir():
            raise InputError(
                f"the folder {self.folder} has been moved or renamed; "
                "put it back, or start longear serve on it where it is now"
            )

    def listings(self) -> list[Listing]:
        self.require_folder()
        listings = self.library.recordings()
        if self.library.path:
            return listings
        # Listing a forgotten file would have it indexed again. Only an upload is waited for.
        listings = [listing for listing in listings if listing.state != "new"]
        if self.folder.is_dir():
            known = {listing.path for listing in listings}
            added = Library(self.folder, confined=True).recordings()
            listings += [listing for listing in added if listing.path not in known]
        return listings

    def listing(self, id: str) -> Listing:
        """One that is as it was last found spares a walk through the whole library."""
        if (known := self._found.get(id)) and known[1] == self._state(known[0]):
            return known[0]
        listings = self.listings()
        listing = next((each for each in listings if place_id(each.path) == id), None)
        if not listing and len(id) == ID_LENGTH and (found := self.library.find_id(id)):
            listing = next((each for each in listings if each.path == found.path), None)
        if not listing:
            raise HTTPException(404, "the library has no such recording; choose one from its list")
        if listing.state == "indexed":
            self._found[id] = (listing, self._state(listing))
        return listing

    def link_id(self, listing: Listing, asked: str) -> str:
        """The id that outlasts a move. A file that is not indexed is read for it, once."""
        if listing.id:
            return short(listing.id)
        if asked != place_id(listing.path):  # Only indexing can tell if it is still that audio.
            return asked
        with suppress(AudioError, StoreError):
            if not 0 <= stamp_and_age(listing.path)[1] < SETTLED:
                entry = self._index.entry(listing.path)
                with entry.writing():  # Once on record, it is recognised under another name.
                    return short(entry.digest)
        return asked

    def label(self, path: Path) -> dict[str, str]:
        """A file's name, and the folder that tells it from others of that name."""
        root = self.library.path
        folder = path.parent.relative_to(root) if root and not self.single else path.parent
        shown = "" if self.single or folder == Path() else readable(folder.as_posix())
        return {"name": readable(path.name), "folder": shown}

    def owns(self, path: Path) -> bool:
        """Whether the page may move that file."""
        return not self.single and path.is_relative_to(self.folder)

    def copy_of(self, file: Path) -> Path | None:
        """The recording that has the same bytes as `file`, if there is one."""
        present = (each.path for each in self.listings() if each.state != "missing")
        return next((path for path in present if filecmp.cmp(file, path, shallow=False)), None)

    @contextmanager
    def reporting(self, task: str) -> Iterator[Progress]:
        """A callback whose progress the page can ask for while it waits."""
        work = self.tasks[task] = Work(self.folder)
        try:
            yield work.advance
        finally:
            self.tasks.pop(task, None)

    def open(self, listing: Listing) -> Recording:
        """As the index holds it, even if outdated: listening would hold a request up."""
        if not listing.searchable:
            raise HTTPException(409, "this recording's file has gone or changed; reload the page")
        return self.library.stored(listing.path)

    def row(self, listing: Listing) -> dict[str, Any]:
        """What the page shows of a recording before it is opened."""
        path, summary = listing.path, self._summary(listing)
        row = {
            "id": short(listing.id) if listing.id else place_id(path),
            "place": place_id(path),
            **self.label(path),
            "revision": str(listing.revision),
            "movable": self.owns(path),
            "duration": listing.duration,
            "single": self.single,
            "summary": summary,
        }
        if listing.state == "missing" or summary:
            return row | {"state": listing.state}
        if (work := self.indexer.work) and work.path == path:
            return row | {"state": "indexing", "progress": work.report()}
        error = self.indexer.error(path)
        state = "indexed" if listing.searchable else "failed" if error else "waiting"
        return row | {"state": state, "error": error and readable(error)}

    def _state(self, listing: Listing) -> object:
        return stamp_and_age(listing.path)[0], self._index.known(
            listing.path, listing.id or ""
        ).revision

    def _summary(self, listing: Listing) -> Summary | None:
        key = (listing.id, listing.revision, listing.state)
        if key not in self._summaries and (summary := self.library.summary(listing)):
            self._summaries[key] = summary
        return self._summaries.get(key)

    def _unfinished(self) -> list[Path]:
        """The indexer asks every few seconds, which makes this the place to tidy up too."""
        uploads.sweep(self.folder)
        present = (listing for listing in self.listings() if listing.state != "missing")
        return [listing.path for listing in present if not self._summary(listing)]
