"""One audio track, decoded from any point on, through whatever damage it has."""

from collections.abc import Generator, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.format import Flags
from av.stream import Discard
from numpy.typing import NDArray

from longear.audio.clock import Clock, Decoded
from longear.audio.container import AudioTrack, has, open_container, promised_end
from longear.audio.resampling import Piece, resample
from longear.span import Span

Marks = NDArray[np.float64]
"""`Clock.marks` as rows. There are none if the track can only be read from its start."""

# Decoders and the resampler need some audio to settle; MP3 borrows bits from earlier frames.
RUN_UP = 2.0
# A longer jump ahead is a wrong timestamp, not a pause, and is closed. Formats whose clock may
# start afresh get far less benefit of the doubt.
MAX_GAP, MAX_BROADCAST_GAP = 3 * 3600.0, 60.0
# Headers count encoder padding, so a whole file may come out a little short.
MIN_SHORTFALL = 0.5
# A demuxer that fails this often in a row will not find its way back.
MAX_FAILURES = 100
# If more of a file than this follows its last frame, the demuxer gave up early. That leaves out
# what may rightly come last: tags, the last packet, and an MP4's table of frames.
MAX_UNREAD = 0.1
_TRAILER, _TRAILER_A_FRAME = 1 << 18, 16  # bytes
# Between joined MP3 files lie tags, which fail to decode and are no loss.
_TAGS = (b"ID3", b"TAG", b"APETAGEX")
# AMR marks each 20 ms of a pause with a packet of at most this size, which older FFmpegs refuse.
_AMR_SILENCE = 6  # bytes


class Decoder:
    """Reads a track once. After a reading from the start, `damage` and `marks` are complete."""

    def __init__(self, path: Path, track: AudioTrack, marks: Marks | None = None) -> None:
        self.path, self.track, self.marks = path, track, marks
        self.damage: list[Span] = []
        self._broken_off = False

    def pieces(self, start: float, rate: int) -> Generator[Piece, None, None]:
        """The track at `rate`, beginning at `start` seconds or before."""
        if start > 2 * RUN_UP and (self.marks is None or len(self.marks)):
            with open_container(self.path) as container:
                if found := self._seek(container, start - RUN_UP):
                    frames, time = found
                    yield from resample(Clock(self._max_gap(container), time).place(frames), rate)
                    return
        with open_container(self.path) as container:
            clock = Clock(self._max_gap(container))
            yield from resample(clock.place(self._frames(container)), rate)
            self.marks = np.array(clock.marks if clock.seekable else []).reshape(-1, 3)
            self.damage = clock.damage + self._lost_ending(container, clock)

    def _seek(
        self, container: InputContainer, time: float
    ) -> tuple[Iterator[Decoded], float] | None:
        """The frames from one near `time` on, and its exact time; None if the seek goes astray."""
        stamp, offset = time, None
        if self.marks is not None:
            row = max(0, int(np.searchsorted(self.marks[:, 1], time, side="right")) - 1)
            stamp, time, offset = map(float, self.marks[row])
        elif not self._max_gap(container):
            return None
        stream = self._stream(container)
        try:
            target = (stamp - RUN_UP + origin(container)) / (stream.time_base or 1)
            container.seek(int(target), stream=stream)
        except av.FFmpegError:
            return None
        frames = self._frames(container)
        for passed, decoded in enumerate(frames):
            if decoded.stamp is None:
                break
            if decoded.stamp >= stamp:
                # Raw samples are cut into packets from wherever the seek landed.
                raw = "pcm_" in self.track.codec and decoded.stamp < stamp + RUN_UP
                marked = (decoded.stamp, decoded.offset) == (stamp, offset)
                if passed and (marked or raw or offset is None):
                    return chain([decoded], frames), time + (decoded.stamp - stamp)
                break
        return None

    def _stream(self, container: InputContainer) -> av.AudioStream:
        """The track's stream. The others are switched off, so that video is not even read."""
        chosen = container.streams.audio[self.track.number - 1]
        for stream in container.streams:
            if stream.index != chosen.index:
                stream.discard = Discard.all
        return chosen

    def _frames(self, container: InputContainer) -> Iterator[Decoded]:
        stream = self._stream(container)
        tick, zero = float(stream.time_base or 0), origin(container)
        decode = stream.codec_context.decode
        lost = False
        for packet in self._packets(container, stream):
            try:
                frames = decode(packet)
            except av.FFmpegError:
                if not (self.track.codec.startswith("amr") and 0 < packet.size <= _AMR_SILENCE):
                    lost = lost or not bytes(packet).startswith(_TAGS)
                    continue
                frames = [_amr_silence(self.track.rate, packet.pts)]
            for frame in frames:
                pts = frame.pts
                stamp = None if pts is None else pts * tick - zero
                yield Decoded(frame, stamp, packet.pos or 0, lost)
                lost = False
        self._broken_off |= lost

    def _packets(self, container: InputContainer, stream: av.AudioStream) -> Iterator[Any]:
        for _ in range(MAX_FAILURES):
            try:
                yield from container.demux(stream)
            except av.FFmpegError:
                continue
            except IndexError:  # PyAV, having reached the end, trips on streams that began midway.
                pass
            return
        self._broken_off = True

    def _max_gap(self, container: InputContainer) -> float:
        if has(container, Flags.ts_discont):
            return MAX_BROADCAST_GAP
        # FFmpeg makes up a bare stream's timestamps, and they drift if their unit is no sample's.
        ticks = (self._stream(container).time_base or 1).denominator
        return 0.0 if has(container, Flags.generic_index) and ticks % self.track.rate else MAX_GAP

    def _lost_ending(self, container: InputContainer, clock: Clock) -> list[Span]:
        end = max(clock.now, 0.0)
        promised = promised_end(container, self.track)
        if promised and clock.seekable and promised > end + MIN_SHORTFALL:
            return [Span(end, promised)]
        size = container.size or 0
        unread = size - clock.offset - _TRAILER - _TRAILER_A_FRAME * clock.frames
        if len(container.streams) == 1 and clock.offset and unread > MAX_UNREAD * size:
            return [Span(end, end * size / clock.offset)]
        return [Span(end, end)] if self._broken_off else []


def _amr_silence(rate: int, pts: int | None) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(np.zeros((1, rate // 50), np.float32), "fltp", "mono")
    frame.sample_rate, frame.pts = rate, pts
    return frame


def origin(container: InputContainer) -> float:
    """The timestamp at which players show 0:00."""
    return (container.start_time or 0) / av.time_base
