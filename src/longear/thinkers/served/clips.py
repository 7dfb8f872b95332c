"""Audio for a request, within the limits that servers set."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from longear.audio import wav_bytes
from longear.audio.writing import mp3_bytes
from longear.errors import InputError
from longear.models.chat.messages import Clip, Part
from longear.reasoning import Heard
from longear.span import Span, format_time
from longear.thinkers.served.prompts import prompt

SHORT = 30.0  # seconds: some servers cut a clip to this length and say nothing
LONGEST = 590.0  # seconds: vLLM refuses a clip over 600, and MP3 pads a little
# Gemini takes 20 MB a request, and Base64 adds a third. This leaves room for crops and text.
WHOLE_BYTES = 10_000_000
BIT_RATES = (48_000, 32_000, 24_000, 16_000)  # Below the last, MP3 is too poor to judge a model by.
TOKENS_A_SECOND = 32  # Gemini's rate; Qwen3-Omni makes 13.


def pieces(span: Span, longest: float) -> list[Span]:
    """The fewest equal parts of `span` that last `longest` at most."""
    edges = np.linspace(span.start, span.end, math.ceil(span.duration / longest) + 1)
    return [Span(float(start), float(end)) for start, end in pairwise(edges)]


def windows(span: Span, length: float) -> list[Span]:
    """Parts of `length` from the start. A last one under a second joins the one before it."""
    starts = np.arange(span.start, max(span.end - 1, span.start + 1e-6), length)
    return [Span(float(start), float(end)) for start, end in pairwise([*starts, span.end])]


def wav(heard: Heard, span: Span) -> Clip:
    return Clip(wav_bytes(heard.read(span)), "wav")


def marked(heard: Heard, spans: Sequence[Span]) -> list[Part]:
    """Each clip after a line that puts it on the recording's clock."""
    return [part for s in spans for part in (prompt("clip", span=s.clock()), wav(heard, s))]


def audio_cost(clips: Sequence[Span]) -> int:
    """In tokens. A clip's time mark takes about as many as a second of audio."""
    return int(sum(clip.duration + 1 for clip in clips) * TOKENS_A_SECOND)


def long_audio(heard: Heard, span: Span) -> list[Part]:
    """`span` as MP3: one clip, or where that is too long, several that each have a time mark."""
    fitting = [rate for rate in BIT_RATES if rate / 8 * span.duration <= WHOLE_BYTES]
    if not fitting:
        most = format_time(WHOLE_BYTES * 8 / BIT_RATES[-1])
        raise InputError(
            f"{format_time(span.duration)} of audio is more than the {most} that one request "
            "holds; use --listen propose or --listen scan"
        )
    clips = {
        part: Clip(mp3_bytes(heard.read(part), fitting[0]), "mp3") for part in pieces(span, LONGEST)
    }
    if len(clips) == 1:
        return list(clips.values())
    return [part for s, clip in clips.items() for part in (prompt("clip", span=s.clock()), clip)]
