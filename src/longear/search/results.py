"""What a search gives back. Importing this loads no model."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from longear.span import Span
from longear.tracks.records import Utterance

FOUND = 0.5  # the one threshold: a match that scores less is a guess or a near miss
GUESS = 0.1  # the score of a match that is given only because one is required


@dataclass(frozen=True, slots=True)
class Turn(Span):
    """What one speaker says before another takes over."""

    speaker: str | None
    text: str


@dataclass(frozen=True, slots=True)
class Match(Span):
    """A place that fits a query. `score` runs from 0 to 1; `text` is what is heard there."""

    score: float
    text: str
    speaker: str | None = None
    """Whoever says most of it."""
    turns: tuple[Turn, ...] = ()
    """The text turn by turn, where several people speak. Otherwise empty."""
    near_miss: bool = False
    """Whether it only resembles the quotation that was asked for."""

    def attributed(self) -> tuple[str | None, str]:
        """Its speaker and text; or where several speak, nobody, and each turn under its name."""
        turns = " ".join(f"{turn.speaker or 'Unknown'}: {turn.text}" for turn in self.turns)
        return (None, turns) if turns else (self.speaker, self.text)


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit(Match):
    """A match in one of a library's recordings."""

    file: Path
    id: str
    """The recording's, as in its `Listing`."""

    @classmethod
    def of(cls, match: Match, file: Path, id: str) -> "Hit":
        return cls(*(getattr(match, field.name) for field in fields(Match)), file=file, id=id)


class Result(NamedTuple):
    """A match, and where the engine has it."""

    document: int
    """The recording's position among the engine's documents."""
    sentences: range
    """Positions in that recording's speech track. Empty for a match that is not speech."""
    match: Match

    def scored(self, score: float) -> "Result":
        return self._replace(match=replace(self.match, score=round(score, 3)))

    def capped(self, most: float) -> "Result":
        return self if self.match.score <= most else self.scored(most)


def best_first(results: Iterable[Result]) -> list[Result]:
    """Equals keep their order."""
    return sorted(results, key=lambda result: -result.match.score)


def turns_in(speech: Iterable[Utterance]) -> tuple[Turn, ...]:
    """`Match.turns` for these sentences."""
    groups = [list(group) for _, group in groupby(speech, key=lambda sentence: sentence.speaker)]
    turns = (Turn(g[0].start, g[-1].end, g[0].speaker, " ".join(u.text for u in g)) for g in groups)
    return tuple(turns) if len(groups) > 1 else ()
