"""An audio fingerprint: enough to tell the same recording in other bytes, and where it was edited.

Each frame has 16 bits and two levels. A bit says whether the balance of two neighbouring bands
rose, after Haitsma and Kalker (2002). Bits follow the chance fluctuations of a sound, so they tell
two stretches of steady rain apart, and codecs and gain hardly move them. The levels show a word
that was muted or bleeped. Speech cannot be rebuilt from so little.
"""

import hashlib
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from longear.audio import Block, Samples, Source
from longear.models.arrays import Array
from longear.models.mel import HOP, log_mel
from longear.span import Span, merge

RATE = 25  # frames a second
FRAME = np.dtype([("bits", "<u2"), ("levels", "u1", 2)])  # levels in half decibels from -100 dB
Bands = NDArray[np.uint8]

_POOLED = 4  # mel frames in one frame
_BITS = slice(4, 21)  # of 40 mel bands: 300 Hz to 1.9 kHz, which every codec and telephone keeps
_LEVELS = (slice(4, 11), slice(11, 24))  # below and above 850 Hz
_REACH = 6  # frames before a moment that a bit compares with as many after it
_STEADY = 0.1  # dB; a smaller change sets no bit, so silence and pure tones are no evidence
_DELAYS = range(-4, 5)  # frames by which an encoder may have moved it all

_SAME_BITS = 0.25  # the share that may differ: poor codecs give up to 0.17, and other sounds 0.5
# Half a second is edited where its share is this much above a multiple of the usual one.
_EXCESS, _CODEC_SPREAD = 0.17, 1.4
_LOCAL_BITS = 150  # Fewer in half a second, as beside a pause, are set against this many.
_IN_STEP = 0.2  # Frames coincide if they differ by under this share of what a frame's shift gives.
_LEAST_BITS = 500  # set in the two together: about a second and a half of sound
_DEPTH = 45.0  # dB under the loud parts; below that, codecs and noise filters do as they like
_LEVEL_STEP = 10.0  # dB by which a frame must leave the other's levels to count as edited


def bands_of(samples: Samples) -> Bands:
    """Forty mel bands at `RATE`, in half decibels from -100 dB."""
    mel = log_mel(np.pad(samples, (0, -len(samples) % (_POOLED * HOP))))
    power = (10**mel).reshape(-1, _POOLED, 40, 2).mean((1, 3))
    return np.asarray(np.rint(20 * (np.log10(power) + 10)).clip(0, 255), np.uint8)


@dataclass(frozen=True)
class Comparison:
    unchanged: float
    """The share of the time that both have in which they sound the same. Zero if unrelated."""
    changed: list[Span]
    """Where the later one differs or has ended, in order and apart."""


@dataclass(frozen=True)
class Fingerprint:
    data: bytes
    """A `FRAME` for each 25th of a second."""
    checksum: str = ""
    """The SHA-256 of the decoded samples, where that is known."""

    @classmethod
    def of(cls, bands: Bands, checksum: str = "") -> Self:
        frames = np.zeros(len(bands), FRAME)
        frames["levels"] = np.stack([bands[:, part].max(1) for part in _LEVELS], 1)
        for bit in range(16):  # One at a time, since ten hours have a million frames.
            pair = bands[:, _BITS][:, bit : bit + 2].astype(np.float32)
            balance = np.pad((pair[:, 0] - pair[:, 1]) / 2, (_REACH, _REACH - 1), "edge")
            means = np.convolve(balance, np.full(_REACH, 1 / _REACH, np.float32), "valid")
            rose = means[_REACH:] - means[:-_REACH] > _STEADY
            frames["bits"] |= rose.astype(np.uint16) << bit
        return cls(frames.tobytes(), checksum)

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        checksum, _, data = content.partition(b"\n")
        if not data or len(data) % FRAME.itemsize or len(checksum) not in (0, 64):
            raise ValueError("the fingerprint is damaged")
        return cls(data, checksum.decode("ascii"))

    def to_bytes(self) -> bytes:
        return f"{self.checksum}\n".encode() + self.data

    def insert(self, connection: sqlite3.Connection, recording: str) -> None:
        """Into the index, in place of any that the recording had."""
        connection.execute("DELETE FROM fingerprints WHERE recording = ?", (recording,))
        query = "INSERT INTO fingerprints VALUES (NULL, ?, ?, ?, ?)"
        row = connection.execute(query, (recording, self.duration, self.checksum, self.data))
        keys = [(key, self.duration, row.lastrowid) for key in self.keys()]
        connection.executemany("INSERT INTO fingerprint_keys VALUES (?, ?, ?)", keys)

    def is_identical(self, other: "Fingerprint") -> bool:
        """Whether the two have the very same samples."""
        return bool(self.checksum) and self.checksum == other.checksum

    @property
    def frames(self) -> Array:
        return np.frombuffer(self.data, FRAME)

    @property
    def duration(self) -> float:
        return len(self.frames) / RATE

    def keys(self, delayed: bool = False) -> list[int]:
        """Lookup keys: the bits of some frames, each with its place. Two codings share a few.

        The frames thin out with time, so ten hours have some 200 keys. One side of a lookup must
        be `delayed`, which adds the keys of the same audio a little earlier and later.
        """
        bits = self.frames["bits"]
        places = np.cumsum(np.ceil(2 * 1.05 ** np.arange(250))).astype(np.int64)
        return [
            number << 16 | int(bits[place + delay])
            for number, place in enumerate(places.tolist())
            for delay in (_DELAYS if delayed else (0,))
            if 0 <= place + delay < len(bits) and bits[place + delay]
        ]

    def compare(self, later: "Fingerprint") -> Comparison:
        """Times are on this one's clock."""
        if self.is_identical(later):
            return Comparison(1.0, [])
        count = min(len(self.frames), len(later.frames))
        old = self.frames[:count]
        errors = {d: _bit_counts(old, _shifted(later.frames, d, count))[0].sum() for d in _DELAYS}
        delay = min(errors, key=errors.__getitem__)
        # Unless a delay is a whole number of frames, each frame straddles two of the other's.
        side = min(-1, 1, key=lambda side: errors.get(delay + side, np.inf))
        side *= bool(errors[delay] > _IN_STEP * errors[delay + side])
        new = _shifted(later.frames, delay, count)

        audible = old["levels"].max(1) > _floor(old["levels"]) + 2 * _LEVEL_STEP
        differing, evidence = (counts * audible for counts in _bit_counts(old, new))
        garbled, stepped = (
            _garbled(differing, evidence),
            _stepped(old["levels"], new["levels"], side),
        )
        edited = garbled | stepped
        differing, evidence = differing[~edited].sum(), evidence[~edited].sum()
        if evidence < _LEAST_BITS or differing > _SAME_BITS * evidence:
            return Comparison(0.0, [Span(0, self.duration)])

        changed = [span.pad(1 / RATE) for span in (*_runs(stepped), *map(_core, _runs(garbled)))]
        if self.duration - later.duration > _DELAYS.stop / RATE:
            changed.append(Span(later.duration, self.duration))
        return Comparison(1 - float(edited[audible].mean()), merge(changed, _REACH / RATE))


class FingerprintingSource(Source):
    """Takes its fingerprint during a pass over the file, so that costs no decoding of its own."""

    fingerprint: Fingerprint | None = None

    def blocks(self) -> Iterator[Block]:
        bands, checksum = list[Bands](), hashlib.sha256()
        for block in super().blocks():
            bands.append(bands_of(block.samples))
            checksum.update(np.ascontiguousarray(block.channels).data)
            yield block
        self.fingerprint = Fingerprint.of(np.concatenate(bands), checksum.hexdigest())


def _shifted(frames: Array, by: int, count: int) -> Array:
    """`count` frames from frame `by` on. The first and last stand in for any beyond them."""
    return np.take(frames, np.arange(count) + by, axis=0, mode="clip")


def _runs(marked: Array) -> list[Span]:
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2) / RATE
    return [Span(start, end) for start, end in edges.tolist()]


def _core(garbled: Span) -> Span:
    """An edit changes the bits of the frames around it too."""
    return garbled.pad(-min(_REACH / RATE, garbled.duration / 3))


def _bit_counts(old: Array, new: Array) -> tuple[Array, Array]:
    """For each frame, how many bits differ, and how many are set in the two together."""
    before, now = old["bits"], new["bits"]
    return np.bitwise_count(before ^ now), np.bitwise_count(before) + np.bitwise_count(now)


def _floor(levels: Array) -> float:
    return max(0.0, float(np.quantile(levels.max(1), 0.95)) - 2 * _DEPTH)


def _garbled(differing: Array, evidence: Array) -> Array:
    """The frames around which far more bits differ than the codec accounts for."""
    wrong, total = (
        np.convolve(np.pad(counts, _REACH), np.ones(2 * _REACH + 1), "valid")
        for counts in (differing, evidence)
    )
    shares = wrong / total.clip(_LOCAL_BITS)
    usual = min(float(np.median(shares[total > 0])), _SAME_BITS) if total.any() else 0.0
    garbled: Array = shares > _EXCESS + _CODEC_SPREAD * usual
    return garbled


def _stepped(old: Array, new: Array, side: int) -> Array:
    """The frames in which one is far louder than both frames of the other that it straddles."""
    before, now = old.astype(np.float32), new.astype(np.float32)
    louder = before.max(1) >= np.median(before.max(1))
    now -= np.median((now - before)[louder], 0)  # the gain of each band
    before, now = before.clip(_floor(old)), now.clip(_floor(old))
    lost = before - np.maximum(now, _shifted(now, side, len(now)))
    gained = now - np.maximum(before, _shifted(before, -side, len(now)))
    stepped: Array = np.maximum(lost, gained).max(1) > 2 * _LEVEL_STEP
    stepped[:2] = stepped[-2:] = False  # Encoders fade in and out.
    return stepped
