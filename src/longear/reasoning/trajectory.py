"""The record of one task's reasoning: what a thinker is shown, and what `--trace` prints."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

from longear.reasoning.heard import Crop
from longear.reasoning.results import Reply, Section
from longear.reasoning.tasks import Outcome, Task
from longear.span import Span

Result = TypeVar("Result")


@dataclass(frozen=True)
class Move:
    """A thought, then either an answer or spans to crop."""

    thought: str
    crop: tuple[Span, ...] = ()
    answer: Outcome | None = None
    memo: object = None
    """The thinker's own, handed back to it unread: a server's messages, a search's findings."""
    fault: str | None = None
    """Why a model's reply could not be read as a move."""
    timeline: tuple[Section, ...] = ()
    """What a thinker that draws in its first turn drew."""
    written: str | None = None
    """A checkpoint's turn, word for word."""
    notes: tuple[str, ...] = ()
    """What the user should know beside the answer, such as a part of the query that was unmet."""


@dataclass(frozen=True)
class Step:
    """A move, and what the loop gave back for it."""

    move: Move
    crops: tuple[Crop, ...] = ()
    refusal: str | None = None
    """Why the move was not accepted."""


@dataclass(frozen=True)
class Trajectory:
    task: Task
    timeline: tuple[Section, ...]
    """Empty where the timeline is switched off."""
    steps: tuple[Step, ...] = ()
    may_crop: bool = True
    """False on the last step, and where cropping is switched off: the move must be an answer."""
    to_draw: bool = False
    """Whether the first move is to bring the timeline, as LAT-Audio's first turn does."""

    @property
    def crops(self) -> tuple[Crop, ...]:
        """Every crop so far, in the order made."""
        return tuple(crop for step in self.steps for crop in step.crops)

    def to_json(self) -> dict[str, Any]:
        return {
            "task": {"kind": type(self.task).__name__, **asdict(self.task)},
            "timeline": [asdict(section) for section in self.timeline],
            "steps": [
                {
                    "thought": step.move.thought,
                    "crops": [asdict(crop.span) for crop in step.crops],
                    "answered": step.move.answer is not None and step.refusal is None,
                    "refusal": step.refusal,
                }
                | ({} if step.move.written is None else {"written": step.move.written})
                for step in self.steps
            ],
        }


Trace = tuple[Trajectory, ...]
"""One trajectory for each task that was run; dense captions run one a section."""


class Traced(list[Result]):
    """A list of results that also knows how they were reached."""

    def __init__(self, results: Iterable[Result], trace: Trace) -> None:
        super().__init__(results)
        self.trace = trace

    @property
    def notes(self) -> list[str]:
        """Sentences to show beside the results, or in place of "not found"."""
        moves = (step.move for trajectory in self.trace for step in trajectory.steps)
        return list(dict.fromkeys(note for move in moves for note in move.notes))


@dataclass(frozen=True, slots=True)
class Answer(Reply):
    """A reply whose citations have been checked, and how it was reached."""

    trace: Trace = ()
