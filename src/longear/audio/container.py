"""Opening a media file: what it holds, which tracks to hear, and how long it claims to be."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition, Stream

from longear.audio import riff
from longear.audio.discovery import require_file
from longear.errors import AudioError, InputError

MAX_HOURS = 48

# These formats only point at other files, so their content would not identify a recording.
# They are refused unread, since FFmpeg would wait for more of a live one.
_PLAYLISTS = frozenset({"hls", "concat", "dash", "imf", "sdp"})
_ALLOWED = {
    "protocol_whitelist": "file",
    "format_whitelist": ",".join(av.format.formats_available - _PLAYLISTS),
}
# From version 19, PyAV escapes the bytes of a tag that is not UTF-8. Before, it must be told to.
_LENIENT: dict[str, Any] = (
    {"metadata_errors": "surrogateescape"} if int(av.__version__.partition(".")[0]) < 19 else {}
)
_ALTERNATIVE = (
    Disposition.dub
    | Disposition.comment
    | Disposition.karaoke
    | Disposition.hearing_impaired
    | Disposition.visual_impaired
)


@dataclass(frozen=True)
class AudioTrack:
    """One of a file's audio streams."""

    number: int
    """Counted from 1, among the audio streams."""
    codec: str
    rate: int
    channels: int
    language: str | None
    deep: bool
    """Whether it stores more than 16 bits a sample."""
    default: bool
    alternative: bool
    """Whether the file marks it as a dub, a commentary or the like."""

    def __str__(self) -> str:
        layout = {1: "mono", 2: "stereo"}.get(self.channels, f"{self.channels} channels")
        return f"{self.number} ({', '.join(filter(None, (self.language, self.codec, layout)))})"


def open_container(path: Path) -> InputContainer:
    """Open `path` as a local file, whatever its name looks like and whatever it refers to."""
    require_file(path)
    try:
        options = _ALLOWED | ({"ignore_length": "1"} if riff.understates_length(path) else {})
        opened = av.open(f"file:{path.absolute()}", container_options=options, **_LENIENT)
    except av.ArgumentError as error:  # which is how FFmpeg refuses a format that is not allowed
        raise AudioError(
            f"{path}: a playlist, or not a valid recording; name an audio or video file"
        ) from error
    except (av.FFmpegError, OSError) as error:
        raise AudioError(
            f"{path}: not audio or video, or too damaged to open ({error.strerror}); "
            "check that it plays"
        ) from error
    assert isinstance(opened, InputContainer)
    return opened


def tag(metadata: Mapping[str, str], name: str) -> str:
    """A tag as valid text on one line, or else "". Older programs wrote tags in Windows-1252."""
    value = next((value for key, value in metadata.items() if key.lower() == name), "")
    text = re.sub("[\udc80-\udcff]+", lambda run: _windows_1252(run[0]), value)
    return " ".join(text.split())


def _windows_1252(escaped: str) -> str:
    return escaped.encode(errors="surrogateescape").decode("cp1252", "replace")


def language_of(stream: Stream) -> str | None:
    language = tag(stream.metadata, "language")
    return None if language in ("", "und") else language


def audio_tracks(container: InputContainer) -> list[AudioTrack]:
    """The audio streams that can be decoded."""
    return [
        AudioTrack(
            number=number,
            codec=codec.codec.canonical_name,
            rate=codec.sample_rate,
            channels=codec.channels,
            language=language_of(stream),
            deep=codec.format.bits > 16 and codec.codec.lossless and not codec.codec.lossy,
            default=Disposition.default in stream.disposition,
            alternative=bool(stream.disposition & _ALTERNATIVE),
        )
        for number, stream in enumerate(container.streams.audio, 1)
        if (codec := stream.codec_context) and codec.format and codec.sample_rate and codec.channels
    ]


def choose_tracks(tracks: Sequence[AudioTrack], wanted: Sequence[int] | None) -> list[AudioTrack]:
    """The tracks numbered in `wanted`, or else the main one and all that play along with it."""
    if wanted:
        if missing := set(wanted) - {track.number for track in tracks}:
            choices = ", ".join(map(str, tracks))
            raise InputError(f"there is no audio track {min(missing)}; choose from {choices}")
        return [track for track in tracks if track.number in wanted]
    main = min(tracks, key=lambda track: (track.alternative, not track.default))
    return [track for track in tracks if track is main or _accompanies(track, main)]


def _accompanies(track: AudioTrack, main: AudioTrack) -> bool:
    translated = track.language and main.language and track.language != main.language
    remixed = (track.channels > 2) != (main.channels > 2)  # surround beside its own stereo mix
    return not (track.alternative or translated or remixed)


def has(container: InputContainer, flag: Flags) -> bool:
    """Whether the file's format has one of FFmpeg's format flags."""
    return flag in Flags(container.format.flags)


def promised_end(container: InputContainer, track: AudioTrack) -> float | None:
    """Where the header says that a track ends, unless FFmpeg only guessed that."""
    stream = container.streams.audio[track.number - 1]
    size = container.size or 1
    if has(container, Flags.ts_discont):  # Its clock may start afresh, as in a broadcast capture.
        return None
    if stream.duration and stream.time_base:
        seconds = float(stream.duration * stream.time_base)
    elif container.duration and len(container.streams) == 1:
        seconds = container.duration / av.time_base
    else:
        return None
    bit_rate = stream.codec_context.bit_rate
    if container.format.name == "wav" and bit_rate:
        stated = riff.stated_size(Path(container.name.removeprefix("file:")))
        return seconds + max(stated - size, 0) * 8 / bit_rate
    # A bare stream's length is guessed from its size and first bit rate. It can only have come
    # from a header if it needs more bytes than the file has.
    needed = (bit_rate or math.inf) * seconds / 8
    return None if has(container, Flags.generic_index) and needed < size * 1.001 else seconds
