"""A span of a video, cut to the frame and encoded again as H.264 with AAC."""

import heapq
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer, OutputContainer
from av.filter import Graph
from av.stream import Disposition

from longear.audio.container import open_container
from longear.audio.decoding import origin
from longear.audio.source import Source
from longear.errors import AudioError, InputError
from longear.jobs import replacing
from longear.span import Span

SOUND_RATE = 48_000  # Hz, as is usual for video
BITS_A_CHANNEL = 96_000  # a second
# Close to lossless to the eye, since a clip is often edited and encoded once more.
_X264 = {"crf": "18", "preset": "veryfast"}
# A file with no steady rate may state its clock's rate instead.
_FASTEST, _USUAL = 240, Fraction(30)  # frames a second
# Seconds before the span from which decoding is tried. Some formats seek past their key frames.
_RUN_UPS = (0.0, 10.0, 60.0)
# By the angle, counter-clockwise, through which a player would turn the picture.
_TURNS = {
    90: [("transpose", "cclock")],
    180: [("hflip", ""), ("vflip", "")],
    270: [("transpose", "clock")],
}


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    rate: Fraction
    """Frames a second."""
    start: float = 0.0
    """When the first frame shows."""


def picture(source: Source) -> Picture | None:
    """None for audio, with or without cover art."""
    with open_container(source.path) as container:
        return _picture(container, stream) if (stream := _moving(container)) else None


def write_video(source: Source, span: Span, path: Path) -> Span:
    """Write the frames that show during `span` to an MP4 file, and return their span."""
    with open_container(source.path) as container:
        if not (stream := _moving(container)):
            raise InputError(f"{source.path} has no picture; leave out --video")
        if not all(map(len, source.marks.values())):
            raise InputError(
                f"{source.path}: its timestamps start afresh midway, so picture and sound "
                "cannot be matched; leave out --video, or convert the file first"
            )
        shown = _picture(container, stream)
        first = math.floor((span.start - shown.start) * shown.rate + 1e-6)
        count = max(math.ceil((span.end - shown.start) * shown.rate - 1e-6) - first, 1)
        start = max(shown.start + first / shown.rate, 0.0)
        cut = Span(start, start + count / shown.rate)
        frames = _steady(_frames(source.path, container, stream, start), cut.start, shown.rate)
        try:
            with (
                replacing(path, follow=True) as draft,
                av.open(f"file:{draft.absolute()}", "w", "mp4", {"movflags": "faststart"}) as mp4,
            ):
                pictures = _encoded_picture(mp4, _upright(frames, stream), count, shown.rate)
                sounds = _encoded_sound(mp4, source, cut)
                for packet in heapq.merge(pictures, sounds, key=lambda p: p.dts * p.time_base):
                    mp4.mux(packet)
        except (av.FFmpegError, OSError) as error:
            raise InputError(
                f"cannot write {path}: {error.strerror}; make room, or choose another place"
            ) from error
    return cut


def _moving(container: InputContainer) -> av.VideoStream | None:
    still = Disposition.attached_pic | Disposition.timed_thumbnails
    streams = container.streams.video
    return next((s for s in streams if s.codec_context and not s.disposition & still), None)


def _picture(container: InputContainer, stream: av.VideoStream) -> Picture:
    codec, rates = stream.codec_context, (stream.guessed_rate, stream.average_rate)
    rate = next((rate for rate in rates if rate and rate <= _FASTEST), _USUAL)
    start = float((stream.start_time or 0) * (stream.time_base or 0)) - origin(container)
    return Picture(codec.width, codec.height, Fraction(rate.numerator, rate.denominator), start)


def _frames(
    path: Path, container: InputContainer, stream: av.VideoStream, start: float
) -> Iterator[tuple[float, av.VideoFrame]]:
    """Frames with their playback times, from the one that shows at `start` or an earlier one."""
    stream.codec_context.thread_type = "AUTO"
    for run_up in (*(seconds for seconds in _RUN_UPS if seconds < start), math.inf):
        with suppress(av.FFmpegError):
            container.seek(int((max(start - run_up, -1) + origin(container)) * av.time_base))
        frames = _decoded(container, stream)
        first = next(frames, None)
        if first and (first[0] <= start + 1e-3 or run_up == math.inf):
            return chain([first], frames)
    raise AudioError(f"{path}: its picture cannot be decoded; leave out --video")


def _decoded(
    container: InputContainer, stream: av.VideoStream
) -> Iterator[tuple[float, av.VideoFrame]]:
    """All that decodes from the next key frame on, with playback times."""
    tick, zero, begun = stream.time_base or 0, origin(container), False
    for packet in container.demux(stream):
        if begun := begun or packet.is_keyframe:
            with suppress(av.FFmpegError):
                for frame in stream.decode(packet):
                    # AVI stores no presentation times, and FFmpeg's guesses are out of order.
                    stamp = frame.dts if container.format.name == "avi" else frame.pts
                    if stamp is not None:
                        yield float(stamp * tick) - zero, frame


def _steady(
    frames: Iterator[tuple[float, av.VideoFrame]], start: float, rate: Fraction
) -> Iterator[av.VideoFrame]:
    """What a player shows at each tick of `rate` from `start` on, without end."""
    tick, (_, showing) = 0, next(frames)
    for time, frame in frames:
        while time > start + (tick + 0.5) / rate:
            yield showing
            tick += 1
        showing = frame
    yield from repeat(showing)


def _upright(frames: Iterator[av.VideoFrame], stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    """The frames as any player can show them: turned, progressive, with square pixels, in 4:2:0."""
    first = next(frames)
    aspect = stream.sample_aspect_ratio or 1
    width, height = round(first.width * aspect), first.height
    filters = [
        ("yadif", "deint=interlaced"),
        ("scale", f"{width // 2 * 2}:{height // 2 * 2}:out_range=tv"),
        *_TURNS.get(first.rotation % 360, []),
        ("setsar", "1"),
        ("format", "yuv420p"),
    ]
    graph = Graph()
    source = graph.add(
        "buffer",
        video_size=f"{first.width}x{first.height}",
        pix_fmt=first.format.name,
        time_base="1/1",
        colorspace=str(int(first.colorspace)),
        range=str(int(first.color_range)),
    )
    nodes = [graph.add(name, arguments or None) for name, arguments in filters]
    graph.link_nodes(source, *nodes, graph.add("buffersink")).configure()
    for number, frame in enumerate(chain([first], frames)):
        frame.pts = number
        graph.vpush(frame)
        with suppress(av.BlockingIOError):  # The deinterlacer waits for the next frame.
            while True:
                yield graph.vpull()


def _encoded_picture(
    mp4: OutputContainer, frames: Iterator[av.VideoFrame], count: int, rate: Fraction
) -> Iterator[Any]:
    first = next(frames)
    stream = mp4.add_stream("libx264", rate, _X264, width=first.width, height=first.height)
    for name in ("colorspace", "color_range", "color_primaries", "color_trc"):
        setattr(stream.codec_context, name, getattr(first, name))
    for number, frame in zip(range(count), chain([first], frames), strict=False):
        frame.pts, frame.time_base = number, 1 / rate
        frame.pict_type = av.video.frame.PictureType.NONE  # The encoder chooses its own key frames.
        yield from stream.encode(frame)
    yield from stream.encode(None)


def _encoded_sound(mp4: OutputContainer, source: Source, cut: Span) -> Iterator[Any]:
    channels = max(track.channels for track in source.tracks)
    layout = f"{channels}c"
    stream = mp4.add_stream("aac", SOUND_RATE, layout=layout, bit_rate=BITS_A_CHANNEL * channels)

    def packets() -> Iterator[Any]:
        done = 0
        for piece in source.pieces(cut, SOUND_RATE):
            if piece.size:
                frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(piece, "f"), "fltp", layout)
                frame.sample_rate, frame.pts = SOUND_RATE, done
                done += frame.samples
                yield from stream.encode(frame)
        yield from stream.encode(None)

    return packets()
