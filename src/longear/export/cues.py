"""A subtitle cue, and the limits that broadcasters publish for it.

The figures are from Netflix's Timed Text Style Guides, unless the BBC is named.
"""

import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from longear.span import Span

LINE = 42  # letters; a cue has one line or two
WIDE_LINE = 16  # Chinese characters
READING_SPEED = 20  # letters a second, spaces included
WIDE_READING_SPEED = 9  # Chinese characters a second

SHORTEST = 0.84  # seconds: five sixths, rounded up
LONGEST = 7.0  # seconds
GAP = 0.084  # seconds between cues: two frames of film
LINGER = 0.5  # seconds that a cue outlasts its speech; a shorter gap before the next is closed
# Where reading needs it, the BBC lets a cue come or go 1.5 s from its speech. Coming early gives
# away what is about to be said, so it gets a third of that.
EARLIEST, LATEST = 0.5, 1.5  # seconds


class Line(NamedTuple):
    text: str
    speaker: str | None = None
    right_to_left: bool = False


@dataclass(frozen=True, slots=True)
class Cue(Span):
    lines: tuple[Line, ...]

    @property
    def reading_time(self) -> float:
        """The least time for which it should show."""
        return max(SHORTEST, sum(reading_time(line.text) for line in self.lines))


def width(text: str) -> float:
    """Room taken on a line, in letters."""
    narrow, wide = _characters(text)
    return narrow + wide * LINE / WIDE_LINE


def reading_time(text: str) -> float:
    narrow, wide = _characters(text)
    return narrow / READING_SPEED + wide / WIDE_READING_SPEED


def _characters(text: str) -> tuple[int, int]:
    """How many are narrow and how many wide. Combining marks are neither."""
    if text.isascii():
        return len(text), 0
    wide = [unicodedata.east_asian_width(c) in "WF" for c in text if not unicodedata.combining(c)]
    return wide.count(False), wide.count(True)
