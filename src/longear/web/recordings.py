"""The routes that read one recording: its tracks, its audio and queries."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response

from longear.export.document import plain
from longear.library.waveform import waveform
from longear.reasoning import Trace
from longear.recording.recording import Recording
from longear.tracks.labels import TRACKS, labels
from longear.web.playback import playback
from longear.web.routing import Listed, Opened, Served
from longear.web.served import short
from longear.web.shell import readable, reply

router = APIRouter(prefix="/api/recordings/{id}")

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
def show(listing: Listed, served: Served) -> Response:
    row = plain(served.row(listing))
    return reply(row | document(served.open(listing)) if row["state"] == "indexed" else row)


@router.get("/audio")
def audio(request: Request, recording: Opened, start: float = 0) -> Response:
    return playback(request, recording.source, recording.entry.duration or 0, start)


@router.get("/waveform")
def levels(recording: Opened) -> Response:
    return Response(waveform(recording), media_type="application/octet-stream")


@router.get("/sections")
def sections(id: str, recording: Opened, served: Served) -> Response:
    with served.locks[id]:
        return reply(plain(recording.timeline()))


@router.get("/suggestions")
def suggestions(recording: Opened, served: Served) -> Response:
    found = served.library.suggest_names(recording)
    return reply(
        [{"speaker": s.speaker, "name": s.name, "file": readable(s.file.name)} for s in found]
    )


@router.post("/find")
def find(
    id: str, query: Text, recording: Opened, served: Served, guess: Annotated[bool, Body()] = False
) -> Response:
    with served.locks[id]:
        matches = recording.find(query, guess=guess)
    return reply({"matches": plain(matches), "trace": _steps(matches.trace)})


@router.post("/ask")
def ask(id: str, query: Text, recording: Opened, served: Served) -> Response:
    with served.locks[id]:
        answer = recording.ask(query)
    return reply(plain(answer) | {"trace": _steps(answer.trace)})


@router.post("/describe")
def describe(id: str, start: Time, end: Time, recording: Opened, served: Served) -> Response:
    with served.locks[id]:
        return reply(plain(recording.describe(start, end)))


@router.post("/like")
def like(start: Time, end: Time, recording: Opened) -> Response:
    return reply({"matches": plain(recording.find(like=(start, end)))})


def _steps(trace: Trace) -> Any:
    return plain(trace[0].to_json()) if trace else None
