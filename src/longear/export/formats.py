"""The formats by name, and writing one to a file."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from longear.audio.discovery import MEDIA_SUFFIXES
from longear.errors import InputError
from longear.export import annotations, document, prose, subtitles
from longear.jobs import replacing
from longear.recording.recording import Recording

FORMATS: Mapping[str, Callable[[Recording], str]] = {
    "json": document.json_text,
    "srt": subtitles.srt,
    "vtt": subtitles.vtt,
    "txt": prose.transcript,
    "chapters": prose.chapters,
    "audacity": annotations.audacity,
    "textgrid": annotations.textgrid,
    "rttm": annotations.rttm,
}


def format_for(format: str | None, path: str | os.PathLike[str] | None = None) -> str:
    """The format that is named, or else the one that `path` ends in."""
    name = (format or Path(path or "").suffix.removeprefix(".")).lower()
    if name not in FORMATS:
        problem = f"there is no format {format!r}" if format else "no format is named"
        raise InputError(f"{problem}; give --format with one of {', '.join(FORMATS)}")
    return name


def render(recording: Recording, format: str) -> str:
    return FORMATS[format_for(format)](recording)


def write(recording: Recording, path: str | os.PathLike[str], format: str | None = None) -> None:
    """Write a UTF-8 file, replacing any that is there unless it is a recording."""
    path = Path(path)
    try:
        if path.suffix.lower() in MEDIA_SUFFIXES or (
            path.exists() and path.samefile(recording.path)
        ):
            raise InputError(f"{path} names a recording; choose another name for the export")
        text = render(recording, format_for(format, path))
        with replacing(path, follow=True) as draft:
            draft.write_bytes(text.encode(errors="replace"))  # A file's name need not be text.
    except OSError as error:
        raise InputError(
            f"cannot write {path} ({error.strerror}); make room, or choose another place"
        ) from error
