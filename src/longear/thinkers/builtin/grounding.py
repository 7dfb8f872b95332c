"""Temporal audio grounding: the built-in thinker's moves over the search engine."""

from dataclasses import dataclass

from longear.reasoning import Grounding, Match, Move, Trajectory
from longear.search import grounding
from longear.search.document import Document
from longear.search.engine import Search
from longear.search.plan import Speech
from longear.search.results import FOUND
from longear.span import merge
from longear.text.wording import language_of

OVERHANG = 30.0  # seconds cropped past a section's edges, for a passage that crosses one


@dataclass(frozen=True)
class Grounder:
    document: Document
    downsample: int = 1

    def think(self, trajectory: Trajectory) -> Move:
        task, whole = trajectory.task, [self.document.whole]
        assert isinstance(task, Grounding)
        plan, language = self.document.parser().query(task.query), language_of(task.query)
        search = Search(self.document, whole, False, self.downsample, language)
        if trajectory.crops:
            search = Search(self.document, whole, language=language)
        elif trajectory.may_crop:
            chosen = grounding.promising(search, plan, trajectory.timeline) or whole
            crops = merge(section.span.pad(OVERHANG) for section in chosen)
            return Move(f"Read as {plan}.", crop=tuple(crops))
        reading, matches = grounding.ground(search, task.query, plan, settle=True)
        if found := [match for match in matches if match.score >= FOUND]:
            return Move(f"{len(found)} found, the best at {found[0].clock()}.", answer=found)
        if task.guess:
            guess = matches[0] if matches else search.guess(reading)
            return Move(f"Nothing scores {FOUND}. The guess is {guess.clock()}.", answer=[guess])
        return Move(f"Nothing scores {FOUND}, so it is not found.", answer=[])

    def candidates(self, query: str, most: int) -> list[Match]:
        """The likeliest places for `query`, best first, however poor; there is at least one."""
        search = Search(self.document, [self.document.whole], language=language_of(query))
        plan, matches = grounding.ground(
            search, query, self.document.parser().query(query), settle=True
        )
        more = search.spoken.ranked(Speech(query), [], most)
        matches += [match for match in more if not any(map(match.overlap, matches))]
        return matches[:most] or [search.guess(plan)]
