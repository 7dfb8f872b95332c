"""No audio at all: what a benchmark's wording gives away, and what chance scores."""

import random
from dataclasses import dataclass

from longear.models.chat import ChatModel
from longear.models.chat.messages import user
from longear.reasoning import (
    Caption,
    DenseCaptioning,
    Grounding,
    Match,
    Move,
    Question,
    Reply,
    TargetedCaptioning,
    Task,
    Trajectory,
    protocol,
)
from longear.reasoning.tasks import Outcome
from longear.span import format_time
from longear.thinkers.baselines.direct import Direct, as_stated
from longear.thinkers.served.clips import windows
from longear.thinkers.served.prompts import prompt

USUAL_CAPTION = 50.0  # seconds: LAT-Bench's mean, from the paper's table 3
STOCK_CAPTION = "A person speaks."


@dataclass
class ChanceThinker(Direct):
    """A random option; the whole recording for any query; one stock caption everywhere."""

    sample: int | None = None

    def think(self, trajectory: Trajectory) -> Move:
        return Move("A guess from the duration alone.", answer=self._guess(trajectory.task))

    def _guess(self, task: Task) -> Outcome:
        match task:
            case Grounding():
                return [Match(0.0, self.heard.tracks.duration, 0.0, "")]
            case DenseCaptioning():
                spans = windows(task.span, USUAL_CAPTION)
                return [Caption(span.start, span.end, STOCK_CAPTION) for span in spans]
            case TargetedCaptioning():
                return [Caption(task.span.start, task.span.end, STOCK_CAPTION)]
            case Question(options=()):
                return Reply("", settled=False)
            case Question():
                choice = random.Random(f"{self.sample} {task}").randrange(len(task.options))
                return Reply(task.options[choice], choice, settled=False)


@dataclass
class NoAudioThinker(Direct):
    """A model that is told the task and the duration, and nothing else."""

    server: ChatModel
    max_tokens: int

    def think(self, trajectory: Trajectory) -> Move:
        task, whole = trajectory.task, self.heard.whole
        request = prompt(
            "bare.unheard", duration=format_time(whole.end), task=protocol.prompt(task, whole)
        )
        reply = self.server.chat([user(request)], self.max_tokens).text
        return Move(reply, answer=as_stated(task, reply))
