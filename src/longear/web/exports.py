"""The routes that give a file to save: an export, a table or markers of matches, or a clip."""

import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Body, Depends, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from longear import export
from longear.errors import InputError
from longear.export.clips import has_picture
from longear.export.formats import hits_table
from longear.recording.recording import Recording
from longear.search.results import Hit, Turn
from longear.span import Span
from longear.web.routing import Opened, Served, attachment
from longear.web.shell import readable, reply

router = APIRouter(prefix="/api")

# A browser holds a download in memory first. An hour of stereo is 700 MB.
LONGEST_CLIP = 3600  # seconds
LONGEST_VIDEO = 600  # seconds
_BYTES = "application/octet-stream"


@dataclass
class _Row:
    """A match, as the page was given it."""

    start: float
    end: float
    score: float
    text: str
    speaker: str | None = None
    turns: tuple[Turn, ...] = ()
    name: str = ""
    """Of its recording, in a search of the library."""

    def hit(self, file: Path) -> Hit:
        said = self.text, self.speaker, self.turns
        return Hit(self.start, self.end, self.score, *said, file=file, id="")


def _shown(verbatim: bool = False, speakers: bool = True, sounds: bool = True) -> dict[str, Any]:
    return {"verbatim": verbatim, "speakers": speakers, "sounds": sounds}


Shown = Annotated[dict[str, Any], Depends(_shown)]
Rows = Annotated[list[_Row], Body(embed=True)]


@router.get("/recordings/{id}/export")
def exported(
    id: str, format: str, recording: Opened, served: Served, shown: Shown, summary: bool = True
) -> Response:
    with served.locks[id, "writing"]:
        return _file(recording, format, recording.path.stem, summary=summary, **shown)


@router.post("/recordings/{id}/export")
def exported_matches(format: str, matches: Rows, recording: Opened) -> Response:
    hits = [row.hit(recording.path) for row in matches]
    return _file(recording, format, f"{recording.path.stem} matches", matches=hits)


@router.post("/export")
def exported_hits(matches: Rows) -> Response:
    table = hits_table(row.hit(Path(row.name)) for row in matches)
    return Response(table, 200, attachment("matches.csv"), _BYTES)


@router.get("/recordings/{id}/picture")
def picture(recording: Opened) -> Response:
    return reply(has_picture(recording))


@router.get("/recordings/{id}/clip")
def clip(
    start: float,
    end: float,
    recording: Opened,
    shown: Shown,
    video: bool = False,
    subtitles: str | None = None,
) -> Response:
    """With `subtitles`, a ZIP file that holds both."""
    span, longest = Span(start, end), LONGEST_VIDEO if video else LONGEST_CLIP
    if span.duration > longest:
        raise InputError(f"the clip is over {longest // 60} minutes long; select less")
    folder = tempfile.TemporaryDirectory(prefix="longear-clip-")  # Dropping it removes it too.
    (path,) = export.write_clips(
        recording, [span], folder.name, video=video, subtitles=subtitles, **shown
    )
    if subtitles:
        parts, path = (path, path.with_suffix(f".{subtitles}")), path.with_suffix(".zip")
        with zipfile.ZipFile(path, "w") as archive:
            for part in parts:
                archive.write(part, readable(part.name))
    return FileResponse(path, 200, attachment(path.name), background=BackgroundTask(folder.cleanup))


def _file(recording: Recording, format: str, stem: str, **options: Any) -> Response:
    """Whatever the user should be told of it goes in a header."""
    format, warnings = export.format_for(format), list[str]()
    content = export.encode(recording, format, warn=warnings.append, **options)
    headers = attachment(f"{stem}.{export.FORMATS[format].suffix}")
    return Response(content, 200, headers | {"x-warning": quote(" ".join(warnings))}, _BYTES)
