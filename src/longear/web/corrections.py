"""The routes that correct a recording. Each replies with the recording as it then is."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, HTTPException, Request, Response

from longear.audio.embedded import subtitle_languages
from longear.errors import InputError
from longear.export.document import plain
from longear.recording.importing import ImportedTranscript
from longear.recording.recording import Recording
from longear.store.corrections import Correction
from longear.tracks.labels import Track
from longear.tracks.records import Event
from longear.web.guard import limited
from longear.web.recordings import document, revision_of
from longear.web.routing import Opened, Served, Text, Time
from longear.web.shell import reply
from longear.web.uploads import safe_name

router = APIRouter(prefix="/api/recordings/{id}")

PREVIEWED = 100  # replacements
MAX_TRANSCRIPT = 20_000_000  # bytes; ten hours of subtitles take a tenth of this

OptionalText = Annotated[str | None, Body()]
Ids = Annotated[list[int], Body(embed=True)]


@dataclass
class Marked:
    start: float
    end: float
    label: str


@dataclass
class _Writer:
    """`revision` is the one that the page was showing when the user decided on the change."""

    recording: Opened
    served: Served
    revision: str | None = None
    verbatim: bool = False

    @contextmanager
    def writing(self) -> Iterator[Recording]:
        with self.served.locks[self.recording.entry.digest, "correcting"]:
            if self.revision not in (None, revision_of(self.recording)):
                raise HTTPException(412, "the recording has been changed elsewhere; reload it")
            yield self.recording

    def reply(self, made: list[Correction], **more: Any) -> Response:
        outcome = {"ids": [correction.id for correction in made], **more}
        return reply(document(self.recording, self.verbatim) | {"outcome": outcome})

    def apply(self, change: Callable[[Recording], list[Correction]]) -> Response:
        with self.writing() as recording:
            made = change(recording)
        return self.reply(made)


Writer = Annotated[_Writer, Depends()]


@router.post("/speech")
def speech(
    start: Time, end: Time, writer: Writer, text: OptionalText = None, speaker: OptionalText = None
) -> Response:
    """The words of a span, who says them, or both; if either is refused, neither."""

    def change(recording: Recording) -> list[Correction]:
        made = [] if speaker is None else [recording.correct_speaker((start, end), speaker)]
        try:
            return made if text is None else [*made, recording.correct_text((start, end), text)]
        except InputError:
            for correction in made:
                recording.undo(correction.id)
            raise

    return writer.apply(change)


@router.post("/spelling/preview")
def preview(old: Text, new: Text, recording: Opened) -> Response:
    revision = revision_of(recording)
    places = recording.preview_spelling(old, new)
    return reply({"revision": revision, "count": len(places), "places": plain(places[:PREVIEWED])})


@router.post("/spelling")
def spelling(old: Text, new: Text, writer: Writer) -> Response:
    return writer.apply(lambda recording: [recording.correct_spelling(old, new)])


@router.post("/names")
def names(speaker: Text, name: Text, writer: Writer) -> Response:
    return writer.apply(lambda recording: recording.name_speakers({speaker: name}))


@router.post("/event")
def event(
    track: Annotated[Track, Body()],
    writer: Writer,
    old: Marked | None = None,
    new: Marked | None = None,
) -> Response:
    before, after = (Event(e.start, e.end, e.label, 1.0) if e else None for e in (old, new))
    return writer.apply(lambda recording: [recording.correct_event(track, before, after)])


async def _sent(request: Request) -> bytes:
    why = f"a transcript may take {MAX_TRANSCRIPT // 10**6} MB at most; save it as plain text"
    return await Request(
        request.scope, limited(request, request.receive, MAX_TRANSCRIPT, why)
    ).body()


@router.post("/transcript")
def transcript(
    name: str, task: str, content: Annotated[bytes, Depends(_sent)], writer: Writer
) -> Response:
    """The body is the file, whose `name` gives its format."""
    with (
        tempfile.TemporaryDirectory(prefix="longear-transcript-") as folder,
        writer.served.reporting(task) as progress,
        writer.writing() as recording,
    ):
        (path := Path(folder, safe_name(Path(name).name) or "transcript")).write_bytes(content)
        try:
            found = recording.import_transcript(path, progress=progress)
        except InputError as error:
            raise InputError(str(error).replace(str(path), path.name)) from error
    return _imported(found, writer)


@router.get("/subtitles")
def subtitle_tracks(recording: Opened) -> Response:
    return reply(subtitle_languages(recording.entry.real_path))


@router.post("/subtitles")
def subtitles(track: Annotated[int, Body(embed=True)], task: str, writer: Writer) -> Response:
    with writer.served.reporting(task) as progress, writer.writing() as recording:
        found = recording.import_transcript(subtitle_track=track, progress=progress)
    return _imported(found, writer)


def _imported(found: ImportedTranscript, writer: Writer) -> Response:
    return writer.reply([found.correction], unsaid=found.unsaid, omitted=plain(found.omitted))


@router.post("/undo")
def undo(corrections: Ids, writer: Writer) -> Response:
    latest_first = sorted(corrections, reverse=True)
    return writer.apply(lambda recording: list(map(recording.undo, latest_first)))


@router.post("/redo")
def redo(corrections: Ids, writer: Writer) -> Response:
    return writer.apply(lambda recording: list(map(recording.redo, sorted(corrections))))
