"""What a search gives back. Importing this loads no model."""

from dataclasses import dataclass
from pathlib import Path

from longear.span import Span


@dataclass(frozen=True, slots=True)
class Match(Span):
    """A place that fits a query. `score` runs from 0 to 1; `text` is what is heard there."""

    score: float
    text: str
    speaker: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit(Match):
    """A match in one of a library's recordings."""

    file: Path
    id: str
    """The recording's, as in its `Listing`."""

    @classmethod
    def of(cls, match: Match, file: Path, id: str) -> "Hit":
        return cls(match.start, match.end, match.score, match.text, match.speaker, file=file, id=id)
