"""The moves for a question: the tracks where they settle it, or else retrieve, crop and read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from longear.errors import ModelError
from longear.reasoning import Move, Point, Question, Reply, Trajectory
from longear.search.document import Document
from longear.search.results import FOUND, Result
from longear.span import Span
from longear.text.wording import language_of, say
from longear.thinkers.builtin import questions, reading
from longear.thinkers.builtin.answers import Answerer
from longear.thinkers.builtin.choices import Chooser
from longear.thinkers.builtin.facts import Facts
from longear.thinkers.builtin.prompting import Models, warn
from longear.thinkers.builtin.reading import Context, Reader

RETRIEVED = 10  # passages
READINGS = 2  # Each takes most of a second.
LEADS = 3  # passages cited for a question that is not settled


@dataclass(frozen=True)
class _Progress:
    """What one step hands to the next."""

    inquiry: questions.Inquiry
    leads: Sequence[Result]
    unread: Sequence[Context]


@dataclass(frozen=True)
class Answering:
    document: Document
    models: Models
    summarise: Callable[[Span, int | None], Sequence[Point]]

    def think(self, task: Question, trajectory: Trajectory) -> Move:
        facts = Facts(self.document, trajectory.timeline, language_of(task.text))
        memo = trajectory.steps[-1].move.memo if trajectory.steps else None
        if isinstance(memo, _Progress):
            return self._read(facts, memo, trajectory.may_crop)
        inquiry = questions.read(task.text, facts)
        if task.options:
            choice, how = Chooser(inquiry, task.options, facts, self.models)()
            return Move(how, answer=choice)
        ambiguous = any(ask.ambiguous for ask in inquiry.asks)
        if not ambiguous and (reply := Answerer(facts, self.summarise)(inquiry.asks)):
            return Move(f"Read as a question of {inquiry}, for the tracks.", answer=reply)
        leads = reading.retrieve(facts.engine, inquiry.plan, RETRIEVED)
        progress = _Progress(inquiry, leads, reading.contexts(self.document, leads, READINGS))
        if progress.unread and trajectory.may_crop:
            return self._crop(f"Searched for {inquiry.plan}. Cropping the best passages.", progress)
        return self._read(facts, progress, may_crop=False)

    def _read(self, facts: Facts, progress: _Progress, may_crop: bool) -> Move:
        inquiry, reply, how = progress.inquiry, None, "Nothing is said there."
        available = bool(self.models.reader or self.models.writer)
        try:
            for context in progress.unread[:1]:
                reader = Reader(self.document, self.models, facts.language)
                reply, how = reader(inquiry.text, context, inquiry.polar)
        except ModelError as error:
            warn(error, "questions get passages instead of answers")
            available, how = False, f"The model could not be loaded: {error}."
        if reply:
            return Move(how, answer=reply)
        if available and may_crop and (rest := progress.unread[1:]):
            further = _Progress(inquiry, progress.leads, rest)
            return self._crop(f"{how} Cropping the next best passages.", further)
        if any(ask.ambiguous for ask in inquiry.asks) and (
            reply := Answerer(facts, self.summarise)(inquiry.asks)
        ):
            return Move(f"{how} Read as a question of {inquiry} instead.", answer=reply)
        cited = tuple(lead.match for lead in progress.leads[:LEADS])
        close = bool(cited) and cited[0].score >= FOUND
        phrase = "unread" if cited and not available else "unsettled" if close else "unrelated"
        return Move(how, answer=Reply(say(facts.language, phrase), None, cited, settled=False))

    def _crop(self, thought: str, progress: _Progress) -> Move:
        return Move(thought, crop=progress.unread[0].spans(self.document), memo=progress)
