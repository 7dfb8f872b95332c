"""Spans of a recording saved as audio or video files, each with its own subtitles if wanted."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from longear.audio.video import picture, write_video
from longear.errors import InputError
from longear.export.formats import save
from longear.export.subtitles import srt, vtt
from longear.export.view import View
from longear.recording.recording import Recording
from longear.span import Span

# Word edges are good to about 0.1 s, and a clip must not cut its first or last sound.
MARGIN = 0.15  # seconds
SUBTITLES = {"srt": srt, "vtt": vtt}
_LONGEST_STEM = 50  # characters, which keeps a name within 255 bytes in any script


def write_clips(
    recording: Recording,
    spans: Iterable[Span],
    folder: str | os.PathLike[str],
    *,
    video: bool = False,
    subtitles: str | None = None,
    **options: Any,
) -> list[Path]:
    """Write each span as a WAV file at the source's quality, and return the files' paths.

    With `video` they are MP4 files, cut to the frame. `subtitles` is `srt` or `vtt`, for a file
    of that format beside each clip; `options` are those of `render`.
    """
    check_subtitles(subtitles)
    folder, view = Path(folder), View(recording, **options)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot make the folder {folder} ({error.strerror}); choose another for the clips"
        ) from error
    paths = []
    for span in spans:
        # The digest keeps apart the clips of two recordings with one name.
        stem, times = recording.path.stem[:_LONGEST_STEM], span.clock(1).replace(":", ".")
        path = folder / f"{stem}_{times}_{recording.entry.digest[:6]}.{'mp4' if video else 'wav'}"
        cut = _write_clip(recording, span.span.pad(MARGIN), path, video)
        if subtitles:
            text = SUBTITLES[subtitles](view, cut)
            save(text.encode(), path.with_suffix(f".{subtitles}"))
        paths.append(path)
    return paths


def check_subtitles(subtitles: str | None) -> None:
    if subtitles and subtitles not in SUBTITLES:
        raise InputError(f"a clip's subtitles are srt or vtt, not {subtitles!r}")


def has_picture(recording: Recording) -> bool:
    return picture(recording.source) is not None


def _write_clip(recording: Recording, span: Span, path: Path, video: bool) -> Span:
    """Returns the span that the file holds."""
    if video:
        end = max(span.start, min(span.end, recording.duration))
        return write_video(recording.source, Span(span.start, end), path)
    recording.source.write_clip(span, path)
    return span
