"""A recording as the rest of the program hears it: in blocks, or cropped."""

import os
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import count, zip_longest
from pathlib import Path

import av
import numpy as np

from longear.audio.container import (
    MAX_HOURS,
    audio_tracks,
    choose_tracks,
    open_container,
    promised_end,
)
from longear.audio.decoding import Decoder, Marks
from longear.audio.discovery import watch
from longear.audio.samples import RATE, Samples, mono, to_index, without_offset
from longear.audio.writing import write_pieces
from longear.errors import AudioError, InputError
from longear.span import Span, format_time, merge

BLOCK_SECONDS = 30
# Float files may pass full scale, but a value 60 dB over it is damage, and overflows when squared.
CEILING = 1000.0


@dataclass(frozen=True)
class Block:
    """Thirty seconds at `RATE`, or what is left at the end, without any DC offset."""

    start: float
    samples: Samples
    """The mono mix, in which every voice is heard."""
    channels: Samples
    """Every channel of the chosen tracks, as (channels, samples)."""

    @property
    def end(self) -> float:
        return self.start + len(self.samples) / RATE


class Source:
    """An audio or video file on its playback clock, with silence wherever it has no audio.

    `tracks` are audio track numbers, from 1. `marks` are those of an earlier pass over the same
    file; without them, a crop is only as exact as the file's timestamps. `verify` is called
    before each reading, and raises if the file is no longer the one that was meant.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        tracks: Sequence[int] | None = None,
        marks: Mapping[str, Marks] | None = None,
        verify: Callable[[], None] = lambda: None,
    ) -> None:
        verify()
        self.path, self._verify = Path(path), verify
        self._file = self.path.absolute()  # The working directory may change between crops.
        with open_container(self.path) as container:
            self.available = audio_tracks(container)
            if not self.available:
                raise AudioError(f"{self.path}: no audio track; name a file that has sound")
            self.tracks = choose_tracks(self.available, tracks)
            promised = max(promised_end(container, track) or 0 for track in self.tracks)
            self.estimated_duration = promised or max(container.duration or 0, 0) / av.time_base
            """From the header, for progress bars: it may be wrong, and is 0 if there is none."""
        self._check_length(promised)
        self.marks = dict(marks or {})
        self.damage: tuple[Span, ...] = ()
        """What could not be decoded. It is empty where only the place is known, and lies past
        `duration` if the file was cut short."""
        self._duration: float | None = None

    @property
    def duration(self) -> float:
        """From the decoded samples, so it costs a pass over the file unless one has been made."""
        if self._duration is None:
            return max(block.end for block in self.blocks())
        return self._duration

    def blocks(self) -> Iterator[Block]:
        """The whole recording. Afterwards `duration`, `damage` and `marks` are known."""
        decoders = self._decoders()
        end = 0.0
        for block in self._blocks(decoders, 0):
            end = block.end
            self._check_length(end)
            yield block
        if not end:
            raise AudioError(
                f"{self.path}: holds no audio that can be decoded; check that it plays"
            )
        self._duration = end
        self.damage = tuple(merge(span for decoder in decoders for span in decoder.damage))
        self.marks = {str(d.track.number): d.marks for d in decoders if d.marks is not None}

    def crop(self, span: Span) -> Samples:
        """The mono samples that `blocks` gives for `span`, as far as the recording goes."""
        first, last = to_index(span.start), to_index(span.end)
        parts = []
        start = first // (BLOCK_SECONDS * RATE) * BLOCK_SECONDS
        with closing(self._blocks(self._decoders(), start)) as blocks:
            for block in blocks:
                offset = to_index(block.start)
                parts.append(block.samples[max(first - offset, 0) : last - offset])
                if offset + len(block.samples) >= last:
                    return np.concatenate(parts)
        if not any(map(len, parts)):
            raise self._outside(span)
        return np.concatenate(parts)

    def write_clip(self, span: Span, path: str | os.PathLike[str]) -> None:
        """Write `span` to a `.wav` or `.flac` file, with the source's rate, depth and channels."""
        path = Path(path)
        if path.exists() and path.samefile(self._file):
            raise InputError(f"{path} is the recording itself; choose another name for the clip")
        rate = max(track.rate for track in self.tracks)
        write_pieces(self.pieces(span, rate), path, rate, any(t.deep for t in self.tracks))

    def stream(self, first: int, rate: int) -> Generator[Samples]:
        """(channels, samples) at `rate` from sample `first` on, with the chosen tracks mixed."""
        width = max(track.channels for track in self.tracks)
        with closing(self._steady(self._decoders(), first, rate)) as stretches:
            for tracks in stretches:
                yield np.mean([_with_channels(track, width) for track in tracks], axis=0)

    def pieces(self, span: Span, rate: int) -> Iterator[Samples]:
        """`span` of `stream`, as far as the recording goes."""
        first = to_index(span.start, rate)
        left = length = to_index(span.end, rate) - first
        with closing(self.stream(first, rate)) as stretches:
            for stretch in stretches:
                yield stretch[:, :left]
                left -= stretch.shape[1]
                if left <= 0:
                    return
        if left == length:
            raise self._outside(span)

    def _blocks(self, decoders: list[Decoder], start: int) -> Generator[Block]:
        with closing(self._steady(decoders, start * RATE, RATE)) as stretches:
            for time, tracks in zip(count(start, BLOCK_SECONDS), stretches):
                channels = without_offset(np.concatenate(tracks))
                yield Block(float(time), mono(channels), channels)

    def _steady(self, decoders: list[Decoder], first: int, rate: int) -> Generator[list[Samples]]:
        """The tracks' stretches, for as long as nobody writes to the file."""
        require_unchanged = watch(self._file, self.path)
        self._verify()
        with closing(_together(decoders, first, rate)) as stretches:
            for tracks in stretches:
                require_unchanged()
                yield tracks
        require_unchanged()  # A file that was cut while it was read ends early.

    def _decoders(self) -> list[Decoder]:
        return [Decoder(self._file, t, self.marks.get(str(t.number))) for t in self.tracks]

    def _check_length(self, seconds: float) -> None:
        if seconds > MAX_HOURS * 3600:
            raise AudioError(f"{self.path}: longer than the limit of {MAX_HOURS} hours; split it")

    def _outside(self, span: Span) -> InputError:
        return InputError(
            f"{self.path} ends before {format_time(span.start)}; choose an earlier span"
        )


def read(path: str | os.PathLike[str]) -> Samples:
    """All of a short file, as mono samples."""
    return np.concatenate([block.samples for block in Source(path).blocks()])


def _together(decoders: list[Decoder], first: int, rate: int) -> Generator[list[Samples]]:
    """Equally long stretches of every track, from sample `first` until the last track ends."""
    with ExitStack() as stack:
        tracks = [stack.enter_context(closing(_stretches(d, first, rate))) for d in decoders]
        for stretches in zip_longest(*tracks):
            length = max(filled for _, filled in filter(None, stretches))
            yield [
                stretch[0][:, :length] if stretch else np.zeros((d.track.channels, length), "f")
                for d, stretch in zip(decoders, stretches, strict=True)
            ]


def _stretches(decoder: Decoder, first: int, rate: int) -> Generator[tuple[Samples, int]]:
    """A track in arrays of one block's length, each with how much of it the track reaches."""
    width, size = decoder.track.channels, BLOCK_SECONDS * rate
    stretch, filled = np.zeros((width, size), np.float32), 0
    with closing(decoder.pieces(first / rate, rate)) as pieces:
        for position, piece in pieces:
            end = position + piece.shape[1]
            while end > first + filled:
                begin, stop = min(max(position - first, filled), size), min(end - first, size)
                part = piece[:, max(first + begin - position, 0) : max(first + stop - position, 0)]
                stretch[:, begin:stop], filled = _with_channels(_finite(part), width), stop
                if filled == size:
                    yield stretch, filled
                    stretch, filled, first = np.zeros_like(stretch), 0, first + size
    if filled:
        yield stretch, filled


def _finite(samples: Samples) -> Samples:
    sane = np.abs(samples) <= CEILING
    return samples if sane.all() else np.where(sane, samples, np.float32(0))


def _with_channels(samples: Samples, width: int) -> Samples:
    if len(samples) == width:
        return samples
    return np.broadcast_to(mono(samples), (width, samples.shape[1]))
