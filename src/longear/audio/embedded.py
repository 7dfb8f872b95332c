"""What a media file holds beside its sound: chapters and subtitles."""

import re
from pathlib import Path

import av
from av.stream import Discard, Disposition
from av.subtitles.stream import SubtitleStream
from av.subtitles.subtitle import AssSubtitle

from longear.audio.container import language_of, open_container, tag
from longear.audio.decoding import origin
from longear.errors import InputError
from longear.span import Span
from longear.text.transcripts import Line, cue_lines

_ELEMENT_ID = re.compile(r"^chp?\d+$")  # what FFmpeg calls an MP3's chapter that has no title


def chapter_marks(path: Path) -> list[tuple[float, str]]:
    """Each chapter's start on the playback clock and its title, in order. A title may be empty."""
    with open_container(path) as container:
        return sorted(
            (
                max(0.0, chapter["start"] * float(chapter["time_base"]) - origin(container)),
                _ELEMENT_ID.sub("", tag(chapter.get("metadata", {}), "title")),
            )
            for chapter in container.chapters()
        )


def subtitle_languages(path: Path) -> list[str | None]:
    """The language tag of each subtitle track, in order."""
    with open_container(path) as container:
        return [language_of(stream) for stream in container.streams.subtitles]


def subtitle_lines(path: Path, track: int | str) -> list[Line]:
    """The text of a subtitle track, given by its number from 1 or by its language tag."""
    with open_container(path) as container:
        chosen = _choose(path, list(container.streams.subtitles), str(track).strip().lower())
        for stream in container.streams:
            if stream.index != chosen.index:
                stream.discard = Discard.all
        tick, lines = float(chosen.time_base or 0), list[Line]()
        try:
            for packet in container.demux(chosen):
                if packet.pts is None or not packet.size:
                    continue
                start = max(0.0, packet.pts * tick - origin(container))
                span = Span(start, start + max(packet.duration or 0, 0) * tick)
                for subtitle in chosen.decode(packet):
                    if not isinstance(subtitle, AssSubtitle):
                        raise InputError(
                            f"{path}: those subtitles are pictures; choose a track of text"
                        )
                    lines += cue_lines(_event_text(subtitle), span)
        except av.FFmpegError as error:
            raise InputError(
                f"{path}: its subtitles cannot be read ({error.strerror}); give them as a file"
            ) from error
    return lines


def _choose(path: Path, streams: list[SubtitleStream], wanted: str) -> SubtitleStream:
    if not streams:
        raise InputError(f"{path} has no subtitle track; give a transcript as a file")
    languages = [(language_of(stream) or "").lower() for stream in streams]
    named = [
        stream
        for number, (stream, language) in enumerate(zip(streams, languages, strict=True), 1)
        if wanted == str(number) or wanted == language != ""
    ]
    if not named:
        choices = ", ".join(f"{n} ({tag or 'untagged'})" for n, tag in enumerate(languages, 1))
        raise InputError(f"{path} has no subtitle track {wanted!r}; choose from {choices}")
    # A forced track holds only signs and foreign phrases.
    return min(named, key=lambda stream: Disposition.forced in stream.disposition)


def _event_text(subtitle: AssSubtitle) -> str:
    """FFmpeg gives every text format as a SubStation event, whose fourth field is the speaker."""
    fields = subtitle.ass.decode(errors="replace").split(",", 8)
    text = fields[-1].replace(r"\N", "\n").replace(r"\n", "\n").replace(r"\h", " ")
    return f"<v {fields[3]}>{text}" if len(fields) > 4 and fields[3] else text
