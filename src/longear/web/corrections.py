"""The routes that correct a recording. Each replies with the recording as it then is."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Body, Response

from longear.errors import InputError
from longear.recording.recording import Recording
from longear.tracks.labels import Track
from longear.tracks.records import Event
from longear.web.recordings import Text, Time, document
from longear.web.routing import Opened
from longear.web.shell import reply

router = APIRouter(prefix="/api/recordings/{id}")

Perhaps = Annotated[str | None, Body()]


@dataclass
class Marked:
    start: float
    end: float
    label: str


@router.post("/speech")
def speech(
    start: Time, end: Time, recording: Opened, text: Perhaps = None, speaker: Perhaps = None
) -> Response:
    """The words of a span, who says them, or both; if either is refused, neither."""
    made = [] if speaker is None else [recording.correct_speaker((start, end), speaker).id]
    try:
        made += [] if text is None else [recording.correct_text((start, end), text).id]
    except InputError:
        for number in made:
            recording.undo(number)
        raise
    return _corrected(recording, made)


@router.post("/spelling")
def spelling(old: Text, new: Text, recording: Opened) -> Response:
    return _corrected(recording, [recording.correct_spelling(old, new).id])


@router.post("/names")
def names(speaker: Text, name: Text, recording: Opened) -> Response:
    return _corrected(recording, [made.id for made in recording.name_speakers({speaker: name})])


@router.post("/event")
def event(
    track: Annotated[Track, Body()],
    recording: Opened,
    old: Marked | None = None,
    new: Marked | None = None,
) -> Response:
    before, after = (Event(e.start, e.end, e.label, 1.0) if e else None for e in (old, new))
    return _corrected(recording, [recording.correct_event(track, before, after).id])


@router.post("/undo")
def undo(corrections: Annotated[list[int], Body(embed=True)], recording: Opened) -> Response:
    for number in sorted(corrections, reverse=True):
        recording.undo(number)
    return _corrected(recording, [])


def _corrected(recording: Recording, made: list[int]) -> Response:
    return reply(document(recording) | {"made": made})
