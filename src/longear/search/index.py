"""A document as a library keeps it: small, and read without the tracks.

The word times and token vectors of 200 hours take many seconds to load. This has neither, and the
engine reads the token vectors of only the few minutes that retrieval puts first.
"""

import json
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

import numpy as np

from longear.jobs import Progress, no_progress
from longear.models.arrays import Array, Arrays
from longear.search import embedding, models
from longear.search.concordance import Concordance
from longear.search.document import Contents, Document
from longear.search.transcript import BATCH, KEY_PREFIX
from longear.store import Entry
from longear.store.encoding import READERS, to_json
from longear.tracks.labels import TRACKS
from longear.tracks.records import Tracks, Utterance

VERSION = 2  # Raise it when the same tracks would give another index.


def settings() -> list[object]:
    """All that a stored index depends on, besides the tracks."""
    return [VERSION, embedding.VERSION, BATCH, models.identity()]


class SearchIndex(Document):
    """Its utterances have no `words`."""

    def __init__(
        self, entry: Entry, progress: Progress = no_progress, threads: int | None = None
    ) -> None:
        """The stored one, unless the tracks or the corrections have changed since it was made."""
        self.entry, self.revision, self.notes = entry, entry.revision, entry.notes()
        # Under this ledger's name, a new index takes the place of any that an older version made.
        ledger = entry.cache("gist", {"version": settings(), "of": self.revision})
        if (arrays := ledger.get("index")) is None:
            document = Document(entry.tracks(), self.notes)
            document.embed(progress, threads)
            ledger["index"] = arrays = _arrays(document)
            entry.notes().prune(KEY_PREFIX, document.transcript.keys)
            entry.notes().prune("captions-", [])  # which any correction outdates
        self._arrays = arrays
        self.contents = Contents(**self._read("contents"))
        self.adverts, self.pauses = self._read("adverts"), arrays["pauses"]
        self.concordance, self.windows = Concordance(arrays), arrays

    @cached_property
    def tracks(self) -> Tracks:
        speech = tuple(
            Utterance(start, end, text, language, (), speaker)
            for start, end, text, language, speaker in self._read("sentences")
        )
        return replace(self.without_speech, speech=speech)

    @cached_property
    def without_speech(self) -> Tracks:
        stored = self._read("tracks").items()
        records = {name: tuple(READERS[name](*row) for row in rows) for name, rows in stored}
        return Tracks(self.contents.duration, **records)

    def _read(self, name: str) -> Any:
        return json.loads(self._arrays[name].tobytes())


def _arrays(document: Document) -> Arrays:
    tracks = document.tracks
    records = {
        "contents": asdict(document.contents),
        "adverts": document.adverts,
        "tracks": {name: getattr(tracks, name) for name in (*TRACKS, "voices", "hesitations")},
        "sentences": [(u.start, u.end, u.text, u.language, u.speaker) for u in tracks.speech],
    }
    texts = {name: _as_array(to_json(record)) for name, record in records.items()}
    return texts | document.concordance.arrays | document.windows | {"pauses": document.pauses}


def _as_array(text: str) -> Array:
    return np.frombuffer(text.encode(), np.uint8)
