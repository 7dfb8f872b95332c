"""The formats by name, and writing one to a file."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from longear.audio.discovery import MEDIA_SUFFIXES
from longear.errors import InputError
from longear.export import annotations, chapters, document, editors, markers, prose, subtitles
from longear.export.view import View
from longear.jobs import replacing
from longear.recording.recording import Recording
from longear.search.results import Hit

AnyPath = str | os.PathLike[str]


class Format(NamedTuple):
    writer: Callable[[View], str | bytes]
    suffix: str
    """What a file's name usually ends in."""
    takes_matches: bool = False


def _docx(view: View) -> bytes:
    from longear.export import word  # python-docx takes 0.1 s to import.

    return word.document(view)


FORMATS: Mapping[str, Format] = {
    "json": Format(document.json_text, "json"),
    "srt": Format(subtitles.srt, "srt"),
    "vtt": Format(subtitles.vtt, "vtt"),
    "txt": Format(prose.text, "txt"),
    "md": Format(prose.markdown, "md"),
    "docx": Format(_docx, "docx"),
    "chapters": Format(chapters.chapters, "chapters.txt"),
    "csv": Format(lambda view: markers.table(view.markers), "csv", True),
    "premiere": Format(editors.xmeml, "xml", True),
    "resolve": Format(editors.edl, "edl", True),
    "reaper": Format(lambda view: markers.reaper(view.markers), "reaper.csv", True),
    "audacity": Format(annotations.audacity, "labels.txt", True),
    "textgrid": Format(annotations.textgrid, "TextGrid"),
    "rttm": Format(annotations.rttm, "rttm"),
}
_BY_SUFFIX = {format.suffix.lower(): name for name, format in FORMATS.items()}


def format_for(format: str | None, path: AnyPath | None = None, matches: bool = False) -> str:
    """The format that is named, or else the one that `path` ends in."""
    name = (format or Path(path or "").suffix.removeprefix(".")).lower()
    name = _BY_SUFFIX.get(name, name)
    choices = [key for key, each in FORMATS.items() if each.takes_matches or not matches]
    if name in choices:
        return name
    if name in FORMATS:
        problem = f"{name} cannot hold matches"
    else:
        problem = f"there is no format {format!r}" if format else "no format is named"
    raise InputError(f"{problem}; give --format with one of {', '.join(choices)}")


def render(recording: Recording, format: str, **options: Any) -> str:
    """The export as text. `options` are the fields of `View`."""
    if format_for(format) == "docx":
        raise InputError("a Word document is not text; write it to a file with --output")
    return str(_made(recording, format, options))


def encode(recording: Recording, format: str, **options: Any) -> bytes:
    """The export as its file holds it."""
    return _encoded(_made(recording, format, options), format_for(format))


def write(recording: Recording, path: AnyPath, format: str | None = None, **options: Any) -> None:
    """Write a file, replacing any that is there unless it is a recording."""
    _check_target(path, [recording.path])
    save(encode(recording, format_for(format, path), **options), path)


def write_hits(hits: Sequence[Hit], path: AnyPath) -> None:
    """Write the matches in a library's recordings as one CSV file."""
    _check_target(path, {hit.file for hit in hits})
    save(hits_table(hits), path)


def hits_table(hits: Iterable[Hit]) -> bytes:
    return _encoded(markers.table([markers.of_match(hit, hit.file) for hit in hits]), "csv")


def _check_target(path: AnyPath, recordings: Iterable[Path]) -> None:
    """Refuse a path that looks like a recording's, or that leads to one."""
    names = (path, os.path.realpath(path))
    if any(Path(name).suffix.lower() in MEDIA_SUFFIXES for name in names) or any(
        _is_same(path, recording) for recording in recordings
    ):
        raise InputError(f"{path} names a recording; choose another name for the export")


def save(content: bytes, path: AnyPath) -> None:
    try:
        with replacing(Path(path), follow=True) as draft:
            draft.write_bytes(content)
    except OSError as error:
        raise InputError(
            f"cannot write {path} ({error.strerror}); make room, or choose another place"
        ) from error


def _made(recording: Recording, format: str, options: dict[str, Any]) -> str | bytes:
    view = View(recording, **options)
    return FORMATS[format_for(format, matches=view.matches is not None)].writer(view)


def _encoded(content: str | bytes, format: str) -> bytes:
    if isinstance(content, bytes):
        return content
    # Excel reads a CSV file as UTF-8 only after a byte order mark. A file's name need not be text.
    return content.encode("utf-8-sig" if format == "csv" else "utf-8", "replace")


def _is_same(path: AnyPath, other: Path) -> bool:
    try:
        return other.samefile(path)
    except OSError:
        return False
