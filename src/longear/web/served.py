"""The library as the page addresses it: by id, and with what is happening to each recording.

The page never sends a path. An id is looked up in the library's own list, so there is nothing
else that it could name.
"""

import hashlib
import os
import threading
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fastapi import HTTPException

from longear.library.library import Library
from longear.library.listing import Listing
from longear.library.summary import Summary
from longear.recording.options import REMEMBERED, Options
from longear.recording.recording import Recording
from longear.store import Index, home
from longear.thinkers.factory import thinker_maker
from longear.web.indexer import Indexer, look_at
from longear.web.shell import readable

ID_LENGTH = 16  # hexadecimal digits
_HEARING = (*REMEMBERED, "device", "threads")  # Indexing needs no thinker.


def short(digest: str) -> str:
    """An indexed recording's id, which links keep when the file is moved or renamed."""
    return digest[:ID_LENGTH]


def place_id(path: Path) -> str:
    """The id of whatever is at `path`, for a file that has not been indexed."""
    return short(hashlib.sha256(os.fsencode(path)).hexdigest())


class ServedLibrary:
    """`path` is a folder, a file or None, and `options` are those of `longear.open`."""

    def __init__(self, path: Path | None, options: Mapping[str, Any]) -> None:
        thinker_maker(Options.of(options))  # which refuses a bad URL at once
        self.library = Library(path, confined=True, **options)
        self.single = path is not None and not path.is_dir()
        self.folder = path or (home() / "uploads").resolve()
        """Where uploads go."""
        self.name = readable(path.resolve().name or path) if path else "Library"
        hearing = {name: options[name] for name in _HEARING if name in options}
        self.indexer = Indexer(self._unfinished, hearing)
        self.locks: dict[str, threading.Lock] = defaultdict(threading.Lock)
        """By id. Queries take turns, so that two do not both work out what the first needs."""
        self._index = Index()
        self._found: dict[str, tuple[Listing, object]] = {}
        self._summaries: dict[tuple[object, ...], Summary] = {}

    def listings(self) -> list[Listing]:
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
        named = [
            each for each in self.listings() if id in (short(each.id or ""), place_id(each.path))
        ]
        if not named:
            raise HTTPException(404, "the library has no such recording; choose one from its list")
        listing = min(named, key=lambda each: not each.searchable)
        if listing.state == "indexed":
            self._found[id] = (listing, self._state(listing))
        return listing

    def open(self, listing: Listing) -> Recording:
        """As the index holds it, even if outdated: listening would hold a request up."""
        if not listing.searchable:
            raise HTTPException(409, "this recording's file has gone or changed; reload the page")
        return self.library.stored(listing.path)

    def row(self, listing: Listing) -> dict[str, Any]:
        """What the page shows of a recording before it is opened."""
        path, root, summary = listing.path, self.library.path, self._summary(listing)
        folder = path.parent.relative_to(root) if root and not self.single else path.parent
        row = {
            "id": short(listing.id) if listing.id else place_id(path),
            "name": readable(path.name),
            "folder": "" if self.single or folder == Path() else readable(folder),
            "duration": listing.duration,
            "single": self.single,
            "summary": summary,
        }
        if listing.state == "missing" or summary:
            return row | {"state": listing.state}
        if (work := self.indexer.work) and work.path == path:
            progress = {"label": work.label, "share": work.share, "left": work.left}
            return row | {"state": "indexing", "progress": progress}
        error = self.indexer.error(path)
        state = "indexed" if listing.searchable else "failed" if error else "waiting"
        return row | {"state": state, "error": error and readable(error)}

    def _state(self, listing: Listing) -> object:
        return look_at(listing.path)[0], self._index.known(listing.path, listing.id or "").revision

    def _summary(self, listing: Listing) -> Summary | None:
        key = (listing.id, listing.revision, listing.state)
        if key not in self._summaries and (summary := self.library.summary(listing)):
            self._summaries[key] = summary
        return self._summaries.get(key)

    def _unfinished(self) -> list[Path]:
        present = (listing for listing in self.listings() if listing.state != "missing")
        return [listing.path for listing in present if not self._summary(listing)]
