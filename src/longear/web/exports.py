"""The routes that give a recording as a file to save: an export, or a clip."""

import tempfile

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from longear import export
from longear.errors import InputError
from longear.span import Span
from longear.web.routing import Opened, Served, attachment
from longear.web.shell import readable

router = APIRouter(prefix="/api/recordings/{id}")

# A browser holds a download in memory first. An hour of stereo is 700 MB.
LONGEST_CLIP = 3600  # seconds
_SUFFIXES = {"chapters": "chapters.txt", "audacity": "labels.txt", "textgrid": "TextGrid"}


@router.get("/clip")
def clip(start: float, end: float, recording: Opened) -> Response:
    if (span := Span(start, end)).duration > LONGEST_CLIP:
        raise InputError("the clip is over an hour long; select less")
    folder = tempfile.TemporaryDirectory(prefix="longear-clip-")  # Dropping it removes it too.
    (path,) = export.write_clips(recording, [span], folder.name)
    tidy = BackgroundTask(folder.cleanup)
    return FileResponse(path, 200, attachment(path.name), "audio/wav", tidy)


@router.get("/export")
def exported(id: str, format: str, recording: Opened, served: Served) -> Response:
    format = export.format_for(format)
    with served.locks[id]:
        text = export.render(recording, format)
    name = f"{recording.path.stem}.{_SUFFIXES.get(format, format)}"
    return Response(readable(text), 200, attachment(name), "text/plain")
