"""A recording in a few numbers. Stored last, they also mark its indexing as finished."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from longear.jobs import Ledger
from longear.span import Span
from longear.store import Entry
from longear.tracks.labels import TRACKS

if TYPE_CHECKING:
    from longear.recording.recording import Recording


@dataclass(frozen=True)
class Summary:
    """What was heard, before any correction."""

    duration: float
    languages: list[str]
    words: int
    speakers: int
    sounds: int
    music: int
    ambience: int
    edits: int
    audio_tracks: list[int]
    """Those that were heard."""
    available_tracks: list[str]
    """A description of each of the file's audio tracks."""
    damage: list[Span]


def summarise(recording: "Recording") -> Summary:
    """Count what the tracks hold, and store that."""
    entry, source = recording.entry, recording.source
    speech = entry.load("speech")
    summary = Summary(
        duration=recording.duration,
        languages=list(dict.fromkeys(utterance.language for utterance in speech)),
        words=sum(len(utterance.words) for utterance in speech),
        speakers=len({utterance.speaker for utterance in speech} - {None}),
        **{track: len(entry.load(track)) for track in TRACKS},
        audio_tracks=[track.number for track in source.tracks],
        available_tracks=list(map(str, source.available)),
        damage=recording.damage,
    )
    _ledger(entry)["summary"] = asdict(summary)
    return summary


def stored_summary(entry: Entry) -> Summary | None:
    """None unless these tracks were summed up, and prepared as this version prepares them."""
    stored = _ledger(entry).get("summary")
    return stored and Summary(**stored | {"damage": [Span(**span) for span in stored["damage"]]})


def _ledger(entry: Entry) -> Ledger[Any]:
    from longear.search import index
    from longear.thinkers.builtin import notes

    # The sounds are made last, and their settings hold those of every other track.
    prepared = [index.settings(), notes.VERSION]
    return entry.values("summary", {"sounds": entry.settings("sounds"), "prepared": prepared})
