"""Samples written as audio files."""

import io
import os
import wave
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import av
import numpy as np

from longear.audio.samples import RATE, Samples
from longear.errors import InputError
from longear.jobs import replacing

# By suffix: the encoder for 16 bits a sample, and the one for 24.
_CODECS = {".wav": ("pcm_s16le", "pcm_s24le"), ".flac": ("flac", "flac")}


def pcm16(samples: Samples) -> bytes:
    """Samples as a WAV file holds them. Several channels go in as (samples, channels)."""
    return np.clip(np.rint(samples * 2**15), -(2**15), 2**15 - 1).astype("<i2").tobytes()


def wav_bytes(samples: Samples) -> bytes:
    """Mono samples at `RATE` as a 16-bit WAV file."""
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(pcm16(samples))
    return buffer.getvalue()


def mp3_bytes(samples: Samples, bit_rate: int = 64_000) -> bytes:
    """Mono samples at `RATE` as an MP3 file."""
    buffer = io.BytesIO()
    with av.open(buffer, "w", "mp3") as container:
        # Below 32 kHz, PyAV 19 writes a header that makes players start 30 ms late. But
        # at that rate, MP3 has no bit rate under 32 kbit/s.
        rate = 32_000 if bit_rate >= 32_000 else RATE
        stream = container.add_stream("libmp3lame", rate, layout="mono", bit_rate=bit_rate)
        assert isinstance(stream, av.AudioStream)
        packed = np.clip(samples if len(samples) else np.zeros(1, np.float32), -1, 1)[None]
        frame = av.AudioFrame.from_ndarray(packed, "flt", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux(stream.encode(frame) + stream.encode(None))
    return buffer.getvalue()


def write(samples: Samples, path: str | os.PathLike[str], rate: int = RATE) -> None:
    """Write mono or (channels, samples) to a 16-bit `.wav` or `.flac` file."""
    write_pieces([np.atleast_2d(samples)], Path(path), rate, deep=False)


def write_pieces(pieces: Iterable[Samples], path: Path, rate: int, deep: bool) -> None:
    """Write consecutive (channels, samples) arrays, with 24 bits a sample if `deep`."""
    if path.suffix.lower() not in _CODECS:
        raise InputError(f"cannot write {path}; end its name with {' or '.join(_CODECS)}")
    pieces = iter(pieces)
    first = next(pieces)
    layout = f"{len(first)}c" if len(first) <= 8 else f"{len(first)} channels"
    try:
        with (
            replacing(path, follow=True) as draft,
            av.open(f"file:{draft.absolute()}", "w") as container,
        ):
            codec = _CODECS[path.suffix.lower()][deep]
            stream = container.add_stream(
                codec, rate, layout=layout, format="s32" if deep else "s16"
            )
            assert isinstance(stream, av.AudioStream)
            container.start_encoding()
            for piece in chain([first], pieces):
                if piece.size:
                    packed = np.ascontiguousarray(piece.T, np.float32).reshape(1, -1)
                    frame = av.AudioFrame.from_ndarray(packed, "flt", layout)
                    frame.sample_rate = rate
                    container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
    except (av.FFmpegError, OSError) as error:
        raise InputError(
            f"cannot write {path}: {error.strerror}; make room, or choose another place"
        ) from error
