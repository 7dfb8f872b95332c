"""What a library's search keeps of each recording: small, and read without the tracks.

The speech tracks and token vectors of 200 hours take many seconds to load. A gist is a fifteenth
of their size: the sentences without their words, and one byte for each number of their vectors.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from longear.jobs import Progress, no_progress
from longear.models.arrays import Array, Arrays
from longear.search.adverts import adverts
from longear.search.document import Document, events
from longear.search.transcript import BATCH, LEVELS, VERSIONS, Transcript
from longear.span import Span, merge
from longear.store import Entry
from longear.store.encoding import READERS, to_json
from longear.store.ledger import StoredLedger
from longear.store.speakers import speakers_in
from longear.tracks.labels import TRACKS
from longear.tracks.records import Tracks, Utterance

VERSION = 1  # Raise it when the same tracks would give another gist.
WIDTHS = (1, 2, 4, 8)  # sentences in the windows that a query is first held against


@dataclass(eq=False)
class SearchIndex:
    entry: Entry
    revision: int | None
    arrays: Arrays

    @classmethod
    def of(
        cls, entry: Entry, progress: Progress = no_progress, threads: int | None = None
    ) -> "SearchIndex":
        """The stored one, unless the tracks or the corrections have changed since it was made."""
        revision = entry.revision
        ledger = _ledger(entry, revision)
        if (arrays := ledger.get("gist")) is None:
            document = _document(entry, entry.tracks())
            document.embed(progress, threads)
            ledger["gist"] = arrays = _condense(document)
            entry.notes().prune("meaning-", document.transcript.keys)
            entry.notes().prune("captions-", [])  # which any correction outdates
        return cls(entry, revision, arrays)

    @cached_property
    def about(self) -> dict[str, Any]:
        """`duration`; `speakers` with their seconds; `labels` with their best scores; `adverts`."""
        about: dict[str, Any] = self._read("about")
        return about

    @property
    def whole(self) -> Span:
        return Span(0, self.about["duration"])

    @cached_property
    def stems(self) -> bytes:
        """A line for each sentence, with a space on either side of every stem."""
        return self.arrays["stems"].tobytes()

    @cached_property
    def tracks(self) -> Tracks:
        """All but the speech."""
        stored = self._read("tracks").items()
        records = {name: tuple(READERS[name](*row) for row in rows) for name, rows in stored}
        return Tracks(self.about["duration"], **records)

    def sentence(self, row: int) -> Utterance:
        """Without its words."""
        start, end, text, language, speaker = self._sentences[row]
        return Utterance(start, end, text, language, (), speaker)

    def spoken_by(self, name: str) -> Array:
        """For each sentence, whether that speaker says it."""
        names = [*self.about["speakers"], name]  # A stranger gets a number that no sentence has.
        mask: Array = self.arrays["rows"]["speaker"] == names.index(name)
        return mask

    def document(self, spans: Iterable[Span]) -> Document:
        """The recording as the built-in thinker knows it, with only the speech begun in `spans`.

        Unless these are whole `batches`, that speech has to be embedded again.
        """
        starts = self.arrays["rows"]["start"]
        rows = (r for s in merge(spans) for r in range(*np.searchsorted(starts, [s.start, s.end])))
        others = {name: getattr(self.tracks, name) for name in (*TRACKS, "voices")}
        speech = tuple(map(self.sentence, rows))
        return _document(self.entry, Tracks(self.tracks.duration, speech, **others))

    @cached_property
    def _sentences(self) -> list[Any]:
        sentences: list[Any] = self._read("sentences")
        return sentences

    def _read(self, name: str) -> Any:
        return json.loads(self.arrays[name].tobytes())


def batches(span: Span) -> Span:
    """`span`, widened to whole batches of the thinker's notes."""
    return Span(span.start // BATCH * BATCH, (span.end // BATCH + 1) * BATCH)


def _ledger(entry: Entry, revision: int | None) -> StoredLedger[Arrays]:
    return entry.cache("gist", {"version": [VERSION, VERSIONS["meaning"], BATCH], "of": revision})


def _document(entry: Entry, tracks: Tracks) -> Document:
    return Document(tracks, entry.notes())


def _condense(document: Document) -> Arrays:
    tracks, transcript = document.tracks, document.transcript
    speakers = {speaker.name: speaker.seconds for speaker in speakers_in(tracks)}
    about = {
        "duration": tracks.duration,
        "speakers": speakers,
        "labels": {e.label: e.score for e in sorted(events(tracks), key=lambda e: e.score)},
        "adverts": bool(adverts(document)),
    }
    places = {name: place for place, name in enumerate(speakers)}
    columns = [("start", "f8"), ("size", "i4"), ("speaker", "i4"), ("norms", "f4", len(WIDTHS))]
    rows = np.zeros(len(transcript), columns)
    rows["start"], rows["size"] = transcript.starts, transcript.sizes
    rows["speaker"] = [places.get(u.speaker or "", -1) for u in tracks.speech]
    rows["norms"] = _norms(transcript)
    texts = {
        "about": json.dumps(about),  # in which the speakers keep their order
        "tracks": to_json({name: getattr(tracks, name) for name in (*TRACKS, "voices")}),
        "sentences": to_json(
            [(u.start, u.end, u.text, u.language, u.speaker) for u in tracks.speech]
        ),
        "stems": "\n".join(transcript.stems),
    }
    return {
        **{name: np.frombuffer(text.encode(), np.uint8) for name, text in texts.items()},
        "rows": rows,
        "ids": transcript.ids,
        "vectors": np.rint(transcript.vectors * LEVELS).clip(-127, 127).astype(np.int8),
    }


def _norms(transcript: Transcript) -> Array:
    """The length of each window's summed vector. One that would pass the end has none: zero."""
    weighted = transcript.vectors * transcript.sizes[:, None]
    sums = np.vstack([np.zeros(weighted.shape[1]), np.cumsum(weighted, 0)])
    norms = np.zeros((len(transcript), len(WIDTHS)))
    for column, width in enumerate(WIDTHS):
        lengths = np.linalg.norm(sums[width:] - sums[:-width], axis=1)
        norms[: len(lengths), column] = lengths
    return norms
