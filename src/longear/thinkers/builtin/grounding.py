"""Temporal audio grounding: the built-in thinker's two moves over the search engine."""

from dataclasses import dataclass, replace
from functools import cached_property

from longear.reasoning import Grounding, Match, Move, Trajectory
from longear.search.document import Document
from longear.search.engine import Engine
from longear.search.plan import Plan, Speech, has_subject
from longear.search.readings import Finding
from longear.search.results import FOUND
from longear.span import Span, merge


@dataclass(frozen=True)
class Grounder:
    """Crops what retrieval puts first, and then reranks the crops.

    With `downsample`, retrieval sees only every so many windows; crops stay whole.
    """

    document: Document
    downsample: int = 1

    def think(self, trajectory: Trajectory) -> Move:
        task = trajectory.task
        assert isinstance(task, Grounding)
        if trajectory.may_crop and not trajectory.crops:
            return self._retrieve(Finding(self._engine, task.query).plan)
        view = [crop.span for crop in trajectory.crops] or None
        finding = Finding(replace(self._engine, rerank=bool(view), view=view), task.query)
        results = finding.results(task.guess)
        found = sum(result.match.score >= FOUND for result in results)
        thought = " ".join([*finding.steps, f"Matches that score {FOUND} or more: {found}."])
        return Move(thought, answer=[r.match for r in results], notes=finding.notes(results))

    def candidates(self, query: str, most: int) -> list[Match]:
        """The likeliest places for `query`, best first, however poor; there is at least one."""
        matches = [result.match for result in Finding(self._engine, query, most).results(True)]
        more = (result.match for result in self._engine.passages(query, most))
        return [*matches, *(m for m in more if not any(map(m.overlap, matches)))][:most]

    def _retrieve(self, plan: Plan) -> Move:
        spans: list[Span] = []
        # Anything that is counted, or placed by something else, may be anywhere.
        if isinstance(plan.target, Speech) and has_subject(plan) and plan == Plan(plan.target):
            for ranking in self._engine.passage_search(plan.target).first_rankings():
                spans += map(ranking.span, ranking.promising(self.downsample))
        if crops := tuple(span for span in merge(spans) if span.overlap(self.document.whole)):
            return Move(f"Read as {plan}. Cropping what retrieval puts first.", crop=crops)
        return Move(f"Read as {plan}. It may be anywhere.", crop=(self.document.whole,))

    @cached_property
    def _engine(self) -> Engine:
        return Engine([self.document])
