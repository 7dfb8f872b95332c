"""The routes that read one recording: its tracks and its audio."""

from typing import Any

from fastapi import APIRouter, Request, Response

from longear.export.document import plain
from longear.library.waveform import waveform
from longear.recording.recording import Recording
from longear.tracks import hesitations
from longear.tracks.labels import TRACKS, labels
from longear.tracks.records import DOUBTFUL, Utterance, Word
from longear.web.playback import playback
from longear.web.routing import Listed, Opened, Served
from longear.web.served import short
from longear.web.shell import readable, reply

router = APIRouter(prefix="/api/recordings/{id}")

DOUBTFUL_WORD, HESITATION = 1, 2  # a word's mark; `model.js` has the same


def document(recording: Recording, verbatim: bool = False) -> dict[str, Any]:
    """Everything that the page draws. Speech goes as bare rows, which halves its size."""
    revision = revision_of(recording)  # Read first: one that is too old only costs a reload.
    tracks = recording.tracks
    speakers = [
        {"name": each.name, "seconds": each.seconds, "sample": plain(each.sample)}
        for each in recording.speakers
    ]
    shown = hesitations.verbatim(tracks) if verbatim else tracks
    return {
        "id": short(recording.entry.digest),
        "duration": tracks.duration,
        "speakers": speakers,
        "revision": revision,
        "speech": list(map(_sentence, shown.speech, tracks.speech)),
        "hesitations": len(tracks.hesitations),
        "verbatim": verbatim,
        "events": {track: plain(getattr(tracks, track)) for track in TRACKS},
        "damage": plain(tracks.damage),
        "labels": {t: [k.name for k in labels().values() if k.track == t] for t in TRACKS},
        "corrections": plain(recording.corrections),
        "undone": plain(recording.undone),
        "stranded": len(recording.stranded),
    }


def _sentence(shown: Utterance, fluent: Utterance) -> list[Any]:
    """With hesitations in it, the row ends with the fluent sentence, which is the one corrected."""
    words = [(word.start, word.end, word.text, *_mark(word)) for word in shown.words]
    row = [shown.start, shown.end, shown.text, shown.speaker, shown.language, words]
    return row if shown is fluent else [*row, (fluent.start, fluent.end, fluent.text)]


def _mark(word: Word) -> tuple[int, ...]:
    if word.hesitation:
        return (HESITATION,)
    return (DOUBTFUL_WORD,) if word.confidence is not None and word.confidence < DOUBTFUL else ()


@router.get("")
def show(id: str, listing: Listed, served: Served, verbatim: bool = False) -> Response:
    row = plain(served.row(listing)) | {"id": served.link_id(listing, id)}
    ready = row["state"] == "indexed"
    return reply(row | document(served.open(listing), verbatim) if ready else row)


@router.get("/revision")
def revision_of(recording: Opened) -> str:
    """As text, since JavaScript would round so large a number."""
    return str(recording.entry.revision)


@router.get("/audio")
def audio(request: Request, recording: Opened, start: float = 0) -> Response:
    return playback(request, recording.source, recording.entry.duration or 0, start)


@router.get("/waveform")
def levels(recording: Opened) -> Response:
    return Response(waveform(recording), media_type="application/octet-stream")


@router.get("/suggestions")
def suggestions(recording: Opened, served: Served) -> Response:
    found = served.library.suggest_names(recording)
    return reply(
        [{"speaker": s.speaker, "name": s.name, "file": readable(s.file.name)} for s in found]
    )
