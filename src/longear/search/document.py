"""One recording as the engine searches it. Each part is worked out when first needed."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from longear import jobs
from longear.models.arrays import Array, Arrays, Floats, unit
from longear.search import segmentation
from longear.search.adverts import adverts
from longear.search.boundaries import boundary_cues, break_odds
from longear.search.concordance import Concordance
from longear.search.embedding import to_bytes
from longear.search.labels import label_vectors
from longear.search.models import reranker
from longear.search.ranges import Ranges
from longear.search.relations import edges
from longear.search.results import Match, turns_in
from longear.search.transcript import Transcript
from longear.span import Span
from longear.tracks.records import Event, Tracks
from longear.tracks.wording import spoken_language

SHORTEST = 0.1  # seconds; a word may be aligned to no time at all
SHORTEST_PAUSE = 0.2  # seconds; any less is within the error of the words' times


@dataclass(frozen=True)
class Contents:
    """Enough to read a query, and to rule a recording out."""

    duration: float
    speakers: list[str]
    """In the order in which they first speak."""
    labels: dict[str, float]
    """Those of its events, each with its best score."""


class Document:
    def __init__(self, tracks: Tracks, notes: jobs.Ledger[Arrays]) -> None:
        self._tracks = tracks
        self.notes = notes
        """Where what has been worked out is kept."""

    @property
    def tracks(self) -> Tracks:
        return self._tracks

    @property
    def whole(self) -> Span:
        return Span(0.0, self.contents.duration)

    def embed(self, progress: jobs.Progress, threads: int | None) -> None:
        """Embed the speech and fetch every model, so that no query need wait or download."""
        self.transcript = Transcript(self.tracks.speech, self.notes, progress, threads)
        label_vectors()
        if self.transcript.english.any():
            reranker()("", [])

    def quote(self, first: int, last: int, score: float, span: Span | None = None) -> Match:
        """Sentences `first` to `last` as a match."""
        said = self.tracks.speech[first : last + 1]
        shares = Counter[str | None]()
        for utterance in said:
            shares[utterance.speaker] += len(utterance.text)
        span = span or Span(said[0].start, said[-1].end)
        start = round(float(min(span.start, max(0.0, self.whole.end - SHORTEST))), 3)
        end = round(float(max(span.end, start + SHORTEST)), 3)
        text = " ".join(utterance.text for utterance in said)
        return Match(start, end, round(score, 3), text, shares.most_common()[0][0], turns_in(said))

    @cached_property
    def contents(self) -> Contents:
        speakers = dict.fromkeys(u.speaker for u in self.tracks.speech if u.speaker)
        labels = {e.label: e.score for e in sorted(self.events, key=lambda event: event.score)}
        return Contents(self.tracks.duration, list(speakers), labels)

    @cached_property
    def events(self) -> list[Event]:
        return events(self.without_speech)

    @cached_property
    def without_speech(self) -> Tracks:
        """The other tracks, which a stored document can read more quickly."""
        return replace(self.tracks, speech=())

    @cached_property
    def times(self) -> tuple[Floats, Floats]:
        """Where each sentence starts, and where it ends."""
        return edges(self.tracks.speech)

    @cached_property
    def transcript(self) -> Transcript:
        return Transcript(self.tracks.speech, self.notes)

    @cached_property
    def language(self) -> str:
        """The language that titles and captions are written in."""
        return spoken_language(self.tracks.speech)

    @cached_property
    def boundary_cues(self) -> Arrays:
        return boundary_cues(self.transcript)

    @cached_property
    def breaks(self) -> Floats:
        return break_odds(self.boundary_cues)

    @cached_property
    def passages(self) -> list[Span]:
        return segmentation.passages(self.tracks, self.transcript, self.breaks)

    @cached_property
    def concordance(self) -> Concordance:
        return Concordance.of([utterance.text for utterance in self.tracks.speech])

    @cached_property
    def windows(self) -> Arrays:
        """What retrieval needs of each: `rows`, `times`, and in bytes `vectors` and `english`."""
        transcript = self.transcript
        ranges = Ranges.windows(transcript)
        return {
            "rows": transcript.windows,
            "times": np.c_[ranges.starts, ranges.ends],
            "vectors": to_bytes(unit(ranges.total(transcript.vectors * transcript.sizes[:, None]))),
            "english": transcript.english,
        }

    @cached_property
    def adverts(self) -> list[tuple[int, int, float]]:
        return adverts(self.transcript, self.breaks)

    @cached_property
    def pauses(self) -> Array:
        """The start and end of each gap between one word and the next."""
        said = [word for u in self.tracks.speech for word in u.words or [u]]
        starts, ends = edges(sorted([*said, *self.tracks.hesitations], key=lambda w: w.start))
        gaps = np.c_[np.maximum.accumulate(ends)[:-1], starts[1:]]
        pauses: Array = gaps[gaps[:, 1] - gaps[:, 0] >= SHORTEST_PAUSE]
        return pauses


def events(tracks: Tracks) -> list[Event]:
    """Everything but speech, in time order."""
    every = (*tracks.sounds, *tracks.music, *tracks.ambience, *tracks.edits)
    return sorted(every, key=lambda event: event.span)
