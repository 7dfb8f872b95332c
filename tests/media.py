"""Media files for tests, built with PyAV so that no other program is needed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from longear.audio import RATE, Samples

BEEP = 0.5  # seconds, at 1 kHz


@dataclass
class Track:
    samples: Samples
    """Mono, or (channels, samples), at `rate`."""
    codec: str = "pcm_s16le"
    rate: int = RATE
    stamp: Callable[[float], float] = float
    """The timestamp to give the audio that lies at a time in `samples`."""
    language: str | None = None
    disposition: av.stream.Disposition | None = None
    options: dict[str, str] | None = None


def encode(
    path: Path, *tracks: Track, video: int = 0, format: str | None = None, **options: str
) -> Path:
    """Write audio tracks, and `video` seconds of picture, with the muxer's `options`."""
    with av.open(f"file:{path}", "w", format, container_options=options) as container:
        streams = [_audio_stream(container, track) for track in tracks]
        packets = _picture(container, video) if video else []
        container.start_encoding()
        for track, stream in zip(tracks, streams, strict=True):
            for packet in _packets(stream, track):
                time = track.stamp(float(packet.pts * packet.time_base))
                packet.pts = packet.dts = round(time / packet.time_base)
                packets.append(packet)
        container.mux(packets)
    return path


def _audio_stream(container: av.container.OutputContainer, track: Track) -> av.AudioStream:
    layout = f"{len(np.atleast_2d(track.samples))}c"
    stream = container.add_stream(track.codec, track.rate, track.options, layout=layout)
    if track.language:
        stream.metadata["language"] = track.language
    if track.disposition:
        stream.disposition = track.disposition.value
    return stream


def _packets(stream: av.AudioStream, track: Track) -> list[av.Packet]:
    channels = np.atleast_2d(track.samples).astype(np.float32)
    packets, layout = [], stream.codec_context.layout.name
    for first in range(0, channels.shape[1], track.rate // 10):
        packed = channels[:, first : first + track.rate // 10].T.reshape(1, -1)
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(packed), "flt", layout)
        frame.sample_rate, frame.pts, frame.time_base = track.rate, first, Fraction(1, track.rate)
        packets += stream.encode(frame)
    return [packet for packet in packets + stream.encode(None) if packet.pts is not None]


def _picture(container: av.container.OutputContainer, seconds: int) -> list[av.Packet]:
    stream = container.add_stream("mpeg4", 1, width=32, height=32)
    packets = []
    for second in range(seconds):
        frame = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
        frame.pts = second
        packets += stream.encode(frame)
    return packets + stream.encode(None)


def noise(seconds: float, rate: int = RATE, level: float = 0.01, seed: int = 0) -> Samples:
    return np.random.default_rng(seed).normal(0, level, round(seconds * rate)).astype(np.float32)


def beeping(seconds: float, at: float, rate: int = RATE) -> Samples:
    """Faint noise with one beep."""
    samples = noise(seconds, rate)
    times = np.arange(round(BEEP * rate))
    samples[round(at * rate) + times] += 0.5 * np.sin(2 * np.pi * 1000 * times / rate)
    return samples


def beeps(samples: Samples, level: float = 0.1) -> list[float]:
    """When each beep begins, to 10 ms."""
    cells = samples[: len(samples) // 160 * 160].reshape(-1, 160)
    sounding = np.abs(cells @ np.exp(2j * np.pi * np.arange(160) / 16)) / 80 > level
    return list(np.flatnonzero(np.diff(sounding.astype(int), prepend=0) == 1) / 100)


def padded(parts: Sequence[tuple[float, Samples]], seconds: float) -> Samples:
    """Silence with each part added at its time."""
    samples = np.zeros(round(seconds * RATE), np.float32)
    for time, part in parts:
        samples[round(time * RATE) :][: len(part)] += part
    return samples


def blank(path: Path, first: float, last: float) -> Path:
    """Zero the bytes between two fractions of a file's size."""
    data = bytearray(path.read_bytes())
    start, end = int(len(data) * first), int(len(data) * last)
    data[start:end] = bytes(end - start)
    path.write_bytes(data)
    return path


def cut(path: Path, fraction: float) -> Path:
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * fraction)])
    return path


def subrip(sentences, late=0.0):
    def stamp(time):
        return f"00:{int(time // 60):02}:{time % 60:06.3f}".replace(".", ",")

    return "".join(
        f"{n}\n{stamp(s['start'] + late)} --> {stamp(s['end'] + late)}\n{s['text']}\n\n"
        for n, s in enumerate(sentences, 1)
    )


def remuxed(source, path, chapters=(), subtitles=()):
    """`source`'s audio with chapters as (start, title), and with SubRip files as tracks."""
    inputs = [av.open(str(file)) for file in (source, *subtitles)]
    with av.open(str(path), "w") as container:
        streams = [container.add_stream_from_template(file.streams[0]) for file in inputs]
        for stream, file in zip(streams[1:], subtitles, strict=True):
            stream.metadata["language"] = file.stem
        ends = [start for start, _ in chapters[1:]] + [999]
        container.set_chapters(
            [
                {"id": n + 1, "start": start, "end": ends[n], "time_base": Fraction(1)}
                | {"metadata": {"title": title}}
                for n, (start, title) in enumerate(chapters)
            ]
        )
        for file, stream in zip(inputs, streams, strict=True):
            with file:
                for packet in (packet for packet in file.demux() if packet.size):
                    packet.stream = stream
                    container.mux(packet)
    return path
