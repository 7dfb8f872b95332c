"""What reasoning gives back. Every time is in seconds on the recording's playback clock."""

from dataclasses import dataclass

from longear.search.results import Match
from longear.span import Span


@dataclass(frozen=True, slots=True)
class Section(Span):
    """One entry of the global timeline."""

    text: str


@dataclass(frozen=True, slots=True)
class Caption(Span):
    """What is heard in a span."""

    text: str


@dataclass(frozen=True, slots=True)
class Point(Span):
    """One point of a summary, and the span that supports it."""

    text: str


@dataclass(frozen=True, slots=True)
class Reply:
    """A thinker's answer to a question."""

    text: str
    choice: int | None = None
    """An index into the question's options."""
    citations: tuple[Match, ...] = ()
    settled: bool = True
    """False where the evidence decides nothing: the citations are then only the best leads."""
