"""Corrections, and their replay over a model's tracks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from longear.span import Span
from longear.store.corrections.anchors import Anchor
from longear.store.corrections.events import EventChange
from longear.store.corrections.names import Attribution, Naming, Speakers, is_given
from longear.store.corrections.spelling import Spelling
from longear.store.corrections.text import Patch
from longear.store.corrections.transcript import Transcript
from longear.store.encoding import read_event, read_utterance
from longear.tracks.labels import Track
from longear.tracks.records import Tracks, Word

Kind = Literal["text", "speaker", "name", "event", "transcript"]
Change = Patch | Attribution | Naming | EventChange | Transcript


@dataclass(frozen=True, slots=True)
class Correction(Span):
    """One thing that the user did, which can be undone."""

    kind: Kind
    old: str
    new: str
    id: int = 0
    made: str = ""
    """When, in ISO 8601."""


def corrected(tracks: Tracks, changes: Sequence[Change]) -> Tracks:
    """`tracks` with each change made in turn, to the user's latest transcript if there is one."""
    if not changes:
        return tracks
    if given := [change for change in changes if isinstance(change, Transcript)]:
        tracks, last = given[-1].apply(tracks), len(changes) - changes[::-1].index(given[-1])
        changes = [*(c for c in changes[:last] if not _supersedes(given[-1], c)), *changes[last:]]
    speech, hesitations = list(tracks.speech), list(tracks.hesitations)
    speakers = Speakers(speech)
    for change in changes:
        match change:
            case Patch():
                change.apply(speech, hesitations)
            case Attribution():
                speakers.attribute(change)
            case Naming():
                speakers.name(change)
            case EventChange(track):
                changed = change.apply(getattr(tracks, track), Span(0, tracks.duration))
                events: dict[str, Any] = {track: changed}
                tracks = replace(tracks, **events)
    return speakers.named(replace(tracks, hesitations=tuple(hesitations)))


def _supersedes(transcript: Transcript, earlier: Change) -> bool:
    """A rewritten sentence holds the model's other words too, and a name goes with its voices."""
    speech = transcript.speech
    if isinstance(earlier, Patch):
        return not earlier.spelling and any(map(earlier.anchor.overlap, speech))
    named = (is_given(said.speaker) for said in speech if said.speaker)
    return isinstance(earlier, Attribution | Naming) and any(named)


def read_changes(kind: Kind, rows: Iterable[Sequence[Any]]) -> list[Change]:
    """From one array of fields for each. Those of index schema 2 lack the later fields."""
    return [_READERS[kind](*fields) for fields in rows]


def _words(rows: list[Any]) -> tuple[Word, ...]:
    return tuple(Word(*row) for row in rows)


def _spans(rows: Iterable[Any]) -> list[Span]:
    return [Span(*row) for row in rows]


def _anchor(start: float, end: float, inside: list[Any], beside: list[Any]) -> Anchor:
    return Anchor(start, end, _words(inside), _words(beside))


def _patch(
    anchor: list[Any],
    words: list[Any],
    language: str,
    cleared: Sequence[Any] = (),
    spelling: list[str] | None = None,
) -> Patch:
    respelling = Spelling(*spelling) if spelling else None
    return Patch(_anchor(*anchor), _words(words), language, tuple(_spans(cleared)), respelling)


def _event_change(track: Track, old: Any, new: Any, beside: Sequence[Any] = ()) -> EventChange:
    before, after = (event and read_event(*event) for event in (old, new))
    return EventChange(track, before, after, tuple(_spans(beside)))


_READERS: Mapping[Kind, Callable[..., Change]] = {
    "text": _patch,
    "speaker": lambda anchor, name, voice: Attribution(_anchor(*anchor), name, _spans(voice)),
    "name": lambda name, spans: Naming(name, _spans(spans)),
    "event": _event_change,
    "transcript": lambda speech: Transcript(tuple(read_utterance(*row) for row in speech)),
}
