"""Matches and events as rows for a spreadsheet, and as markers for audio editors."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from longear.export.wording import one_line
from longear.recording.recording import Recording
from longear.search.results import Match
from longear.span import Span, format_time
from longear.tracks.labels import TRACKS

_FORMULA = ("=", "+", "-", "@")  # A spreadsheet runs a cell that starts with one of these.


@dataclass(frozen=True, slots=True)
class Marker(Span):
    file: Path
    kind: str
    """An event's track, `damage`, or `match`."""
    text: str
    speaker: str = ""
    score: float | None = None

    @property
    def name(self) -> str:
        return one_line(f"{self.speaker}: {self.text}" if self.speaker else self.text)


def events(recording: Recording) -> list[Marker]:
    """Every event and every loss of audio, in time order."""
    whole, file = Span(0, recording.duration), recording.path
    markers = [
        Marker(event.start, event.end, file, track, event.label, score=event.score)
        for track in TRACKS
        for event in getattr(recording, track)
    ]
    markers += [Marker(s.start, s.end, file, "damage", "lost audio") for s in recording.damage]
    return sorted((marker.clip(whole) for marker in markers), key=lambda marker: marker.span)


def of_match(match: Span, file: Path, speakers: bool = True) -> Marker:
    """Anything timed will do: a match, a citation, a section, an event or a bare span."""
    speaker, score = getattr(match, "speaker", None), getattr(match, "score", None)
    text = getattr(match, "text", None) or getattr(match, "label", "")
    if not speakers:
        speaker = None
    elif isinstance(match, Match):
        speaker, text = match.attributed()
    return Marker(match.start, match.end, file, "match", text, speaker or "", score)


def table(markers: Sequence[Marker]) -> str:
    header = "file", "start", "end", "time", "kind", "text", "speaker", "score"
    rows = (
        (
            str(marker.file),
            round(marker.start, 3),
            round(marker.end, 3),
            marker.clock(1),
            marker.kind,
            marker.text,
            marker.speaker,
            "" if marker.score is None else round(marker.score, 3),
        )
        for marker in markers
    )
    return _csv([header, *rows])


def reaper(markers: Sequence[Marker]) -> str:
    """Regions, as Reaper's Region/Marker Manager imports them."""
    rows = (
        (f"R{number}", m.name, *(format_time(time, 3) for time in (m.start, m.end, m.duration)))
        for number, m in enumerate(markers, 1)
    )
    return _csv([("#", "Name", "Start", "End", "Length"), *rows])


def _csv(rows: Iterable[Sequence[str | float]]) -> str:
    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return file.getvalue()


def _cell(value: str | float) -> str | float:
    if not isinstance(value, str):
        return value
    # Where the list separator is a semicolon, one of those starts a cell too.
    parts = one_line(value).split(";")
    return ";".join(
        f"'{part}" if part.lstrip(' "').startswith(_FORMULA) else part for part in parts
    )
