"""Global to local (LAT-Audio, section 5.2): the timeline first, then each task against it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from longear.errors import InputError, ModelError
from longear.jobs import Progress, no_progress
from longear.reasoning.heard import Heard
from longear.reasoning.loop import Checked, Settings, Thinker, think_crop_answer
from longear.reasoning.results import Caption, Section
from longear.reasoning.tasks import (
    DenseCaptioning,
    Grounding,
    Outcome,
    Question,
    TargetedCaptioning,
    Task,
    apart,
)
from longear.reasoning.trajectory import Answer, Traced, Trajectory
from longear.search.results import Match
from longear.span import Span

# Times are shown in whole seconds, so the shown end of a recording may lie just past the true one.
END_SLACK = 1.0  # seconds


@dataclass
class Reasoner:
    """Runs the tasks on one recording with any thinker."""

    heard: Heard
    thinker: Thinker
    settings: Settings = field(default_factory=Settings)

    def timeline(self) -> list[Section]:
        return list(self._timeline)

    def find(self, query: str, guess: bool = False) -> Traced[Match]:
        """Matches, best first. Empty if the query is not found, unless `guess` is set."""
        task = Grounding(query, guess)
        matches, trajectory = self._run(task, task.check)
        return Traced(matches, (trajectory,))

    def captions(
        self, span: Span | None = None, progress: Progress = no_progress
    ) -> Traced[Caption]:
        """Dense captions of `span` or of the whole, written section by section."""
        parts = self._context or [self.heard.whole]
        span = span or self.heard.whole
        tasks = [DenseCaptioning(part.span.clip(span)) for part in parts if part.overlap(span)]
        runs = []
        for task in tasks:
            progress("Captioning", task.span.start - span.start, span.duration)
            runs.append(self._run(task, task.check))
        progress("Captioning", span.duration, span.duration)
        captions = (caption for found, _ in runs for caption in found)
        return Traced(captions, tuple(trajectory for _, trajectory in runs))

    def describe(self, span: Span) -> Traced[Caption]:
        """One caption for `span`, as a list of one."""
        whole = self.heard.whole
        if not span.duration:
            raise InputError(f"the span {span.clock()} is empty; give an end after the start")
        if span.start >= whole.end or span.end > whole.end + END_SLACK:
            raise InputError(
                f"{span.clock()} goes past the recording; choose a span within {whole.clock()}"
            )
        task = TargetedCaptioning(span.span.clip(whole))
        captions, trajectory = self._run(task, task.check)
        return Traced(captions, (trajectory,))

    def ask(self, question: str, options: Sequence[str] | None = None) -> Answer:
        task = Question.of(question, options)
        reply, trajectory = self._run(task, task.check)
        return Answer(reply.text, reply.choice, reply.citations, reply.settled, (trajectory,))

    @cached_property
    def _timeline(self) -> tuple[Section, ...]:
        whole = self.heard.whole
        drawn = self.heard.chapters or self.thinker.timeline()
        sections = apart([section.clip(whole) for section in drawn])
        if not sections:
            raise ModelError("the thinker drew no section within the recording; use another model")
        return tuple(sections)

    @property
    def _context(self) -> tuple[Section, ...]:
        return self._timeline if self.settings.timeline else ()

    def _run(
        self, task: Task, check: Callable[[Outcome, Span], Checked]
    ) -> tuple[Checked, Trajectory]:
        if getattr(self.thinker, "draws_in_turn", False):
            start = Trajectory(task, (), to_draw=self.settings.timeline)
        else:
            start = Trajectory(task, self._context)
        return think_crop_answer(self.thinker, self.heard, start, check, self.settings)
