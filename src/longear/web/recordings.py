"""The routes that read one recording: its tracks, its audio, queries and exports."""

import tempfile
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from longear import export
from longear.errors import InputError
from longear.export.document import plain
from longear.library.waveform import waveform
from longear.reasoning import Trace
from longear.recording.recording import Recording
from longear.span import Span
from longear.tracks.labels import TRACKS, labels
from longear.web.desk import short
from longear.web.playback import playback
from longear.web.routing import Listed, Opened, TheDesk, attachment
from longear.web.shell import readable, reply

router = APIRouter(prefix="/api/recordings/{id}")

# A browser holds a download in memory first. An hour of stereo is 700 MB.
LONGEST_CLIP = 3600  # seconds
_SUFFIXES = {"chapters": "chapters.txt", "audacity": "labels.txt", "textgrid": "TextGrid"}

Text = Annotated[str, Body(embed=True)]
Time = Annotated[float, Body()]


def document(recording: Recording) -> dict[str, Any]:
    """Everything that the page draws. Speech goes as bare rows, which halves its size."""
    tracks = recording.tracks
    speakers = [
        {"name": each.name, "seconds": each.seconds, "sample": plain(each.sample)}
        for each in recording.speakers
    ]
    speech = [
        (u.start, u.end, u.text, u.speaker, u.language, [(w.start, w.end, w.text) for w in u.words])
        for u in tracks.speech
    ]
    return {
        "id": short(recording.entry.digest),
        "duration": tracks.duration,
        "speakers": speakers,
        "speech": speech,
        "events": {track: plain(getattr(tracks, track)) for track in TRACKS},
        "damage": plain(tracks.damage),
        "labels": {t: [k.name for k in labels().values() if k.track == t] for t in TRACKS},
        "corrections": plain(recording.corrections),
        "stranded": len(recording.stranded),
    }


@router.get("")
def show(listing: Listed, desk: TheDesk) -> Response:
    row = plain(desk.row(listing))
    return reply(row | document(desk.open(listing)) if row["state"] == "indexed" else row)


@router.get("/audio")
def audio(request: Request, recording: Opened, start: float = 0) -> Response:
    return playback(request, recording.source, recording.entry.duration or 0, start)


@router.get("/waveform")
def levels(recording: Opened) -> Response:
    return Response(waveform(recording), media_type="application/octet-stream")


@router.get("/sections")
def sections(id: str, recording: Opened, desk: TheDesk) -> Response:
    with desk.turns[id]:
        return reply(plain(recording.timeline()))


@router.get("/suggestions")
def suggestions(recording: Opened, desk: TheDesk) -> Response:
    found = desk.library.suggest_names(recording)
    return reply(
        [{"speaker": s.speaker, "name": s.name, "file": readable(s.file.name)} for s in found]
    )


@router.post("/find")
def find(
    id: str, query: Text, recording: Opened, desk: TheDesk, guess: Annotated[bool, Body()] = False
) -> Response:
    with desk.turns[id]:
        matches = recording.find(query, guess=guess)
    return reply({"matches": plain(matches), "trace": _steps(matches.trace)})


@router.post("/ask")
def ask(id: str, query: Text, recording: Opened, desk: TheDesk) -> Response:
    with desk.turns[id]:
        answer = recording.ask(query)
    return reply(plain(answer) | {"trace": _steps(answer.trace)})


@router.post("/describe")
def describe(id: str, start: Time, end: Time, recording: Opened, desk: TheDesk) -> Response:
    with desk.turns[id]:
        return reply(plain(recording.describe(start, end)))


@router.post("/like")
def like(start: Time, end: Time, recording: Opened) -> Response:
    return reply({"matches": plain(recording.find(like=(start, end)))})


@router.get("/clip")
def clip(start: float, end: float, recording: Opened) -> Response:
    if (span := Span(start, end)).duration > LONGEST_CLIP:
        raise InputError("the clip is over an hour long; select less")
    folder = tempfile.TemporaryDirectory(prefix="longear-clip-")  # Dropping it removes it too.
    (path,) = export.write_clips(recording, [span], folder.name)
    tidy = BackgroundTask(folder.cleanup)
    return FileResponse(path, 200, attachment(path.name), "audio/wav", tidy)


@router.get("/export")
def exported(id: str, format: str, recording: Opened, desk: TheDesk) -> Response:
    format = export.format_for(format)
    with desk.turns[id]:
        text = export.render(recording, format)
    name = f"{recording.path.stem}.{_SUFFIXES.get(format, format)}"
    return Response(readable(text), 200, attachment(name), "text/plain")


def _steps(trace: Trace) -> Any:
    return plain(trace[0].to_json()) if trace else None
