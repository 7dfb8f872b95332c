"""Search by example: where a recording sounds like a few seconds of it, or of another."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from longear.models.arrays import Array, Floats
from longear.span import Span
from longear.tracks.frames import Frames
from longear.tracks.sounds.frames import FRAME_RATE, classes, cut, from_bytes, probability

LONGEST_EXAMPLE = 30 * FRAME_RATE  # frames; the rest of a longer one is not compared
AUDIBLE = 30  # dB below an example's peak; quieter frames at its ends are only padding
GUESSES = 2  # The best may be the example itself.
MATCH = 0.7
NOTHING = 0.1  # a probability; a window in which the head hears less is of no kind
# Loudness grows about as this power of intensity. On a dB scale, the quiet would weigh as much.
LOUDNESS_POWER = 0.3
BLOCK = 2048  # windows compared at once, which then fit the processor's cache


def similar(frames: Frames, example: Frames, guess: bool = False) -> list[tuple[Span, float]]:
    """Spans like `example`, best first, with scores up to 1. With `guess`, even weak ones."""
    scores, length = likeness(frames, example)
    found: list[tuple[Span, float]] = []
    free = np.ones(len(scores), bool)
    for at in map(int, np.argsort(-scores, kind="stable")):
        if scores[at] < MATCH and len(found) >= (GUESSES if guess else 0):
            break
        if free[at]:
            free[max(0, at - length) : at + length + 1] = False
            span = Span(at / FRAME_RATE, (at + length) / FRAME_RATE)
            found.append((span, round(float(scores[at]), 3)))
    return found


def likeness(frames: Frames, example: Frames) -> tuple[Floats, int]:
    """A score for each frame at which the example might start, and its length in frames."""
    part = _audible(example["spectrum"], min(LONGEST_EXAMPLE, len(frames["speech"])))
    example = cut(example, Span(part.start / FRAME_RATE, part.stop / FRAME_RATE))
    length = part.stop - part.start

    def compared(compare: Callable[[Array, Array], Floats], name: str) -> Floats:
        firsts = range(0, len(frames[name]) - length + 1, BLOCK)
        blocks = (frames[name][first : first + BLOCK + length - 1] for first in firsts)
        return np.concatenate([compare(block, example[name]) for block in blocks])

    shape = compared(_shape, "spectrum")
    if (
        max(probability(example, name).mean() for name in ("event", "music"))
        < example["speech"].mean()
    ):
        return shape, length  # Only talk, whose kind would match all other talk.
    shape = np.maximum(shape, compared(_shape, "rest_spectrum"))
    return (shape + compared(_kind, "sound_logits")) / 2, length


def _audible(spectrum: NDArray[np.uint8], longest: int) -> slice:
    peaks = spectrum.max(1).astype(int)
    loud = np.flatnonzero(peaks >= peaks.max() - AUDIBLE)
    first = max(0, int(loud[0]) - 1)  # A frame of quiet on each side shows the attack and decay.
    return slice(first, min(int(loud[-1]) + 2, first + longest, len(spectrum)))


def _shape(spectrum: NDArray[np.uint8], example: NDArray[np.uint8]) -> Floats:
    """The correlation of the example's spectrogram with each window of the recording's."""
    loudness = 10 ** (LOUDNESS_POWER * np.arange(256) / 10)
    pattern = loudness[example] - loudness[example].mean()
    heard, count = loudness.take(spectrum), len(spectrum) - len(example) + 1
    products = sum(row[lag : lag + count] for lag, row in enumerate(pattern @ heard.T))
    sums, squares = (_window_sums(part.sum(1), len(example)) for part in (heard, heard**2))
    spread = np.sqrt(np.maximum(squares - sums**2 / pattern.size, 0) * (pattern**2).sum())
    correlation: Floats = products / (spread + 1)
    return correlation


def _kind(logits: NDArray[np.int8], example: NDArray[np.int8]) -> Floats:
    """The cosine between what the head hears in the example and in each window."""
    columns = [i for i, name in enumerate(classes()) if name not in ("speech", "event")]
    wanted = np.sqrt(from_bytes(example[:, columns]).mean(0))
    heard = _window_sums(from_bytes(logits[:, columns]), len(example)) / len(example)
    cosine: Floats = np.sqrt(heard) @ wanted / np.sqrt((heard.sum(1) + NOTHING) * (wanted @ wanted))
    return cosine


def _window_sums(values: Floats, length: int) -> Floats:
    totals: Floats = np.concatenate([0 * values[:1], values.cumsum(0, np.float64)])
    return totals[length:] - totals[:-length]
