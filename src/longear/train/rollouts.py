"""Groups of sampled trajectories. Each runs in the one loop, and all are decoded in one batch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from longear import audio
from longear.audio.samples import to_index
from longear.bench.metrics import Quality
from longear.models.omni.chat import Example
from longear.models.omni.generation import Conversation, PrefixCache, sampled, write
from longear.models.omni.model import Omni
from longear.reasoning import Heard, Move, NoAnswer, Section, Trajectory, protocol
from longear.reasoning.loop import think_crop_answer
from longear.reasoning.tasks import Outcome
from longear.span import Span
from longear.thinkers.checkpoint.turns import OUTGROWN, move_in, tell_result
from longear.tracks.records import Tracks
from longear.train.recipe import GrpoStage
from longear.train.rewards import Answer, Reward, Target, reward

Prompt = tuple[Path, Target]
"""A recording, and what is asked of it."""


@dataclass(frozen=True)
class Rollout:
    example: Example
    """The tokens as they were sampled, with the crops that were heard between them."""
    trajectory: Trajectory
    reward: Reward


Group = list[Rollout]


def roll_out(
    omni: Omni, prompts: Sequence[Prompt], stage: GrpoStage, quality: Quality, seed: int
) -> list[Group]:
    """A group for each prompt. Each recording is decoded, encoded and read once."""

    @cache
    def hear(path: Path) -> tuple[Heard, PrefixCache]:
        samples = audio.read(path)
        heard = Heard(
            Tracks(len(samples) / audio.RATE),
            lambda span: samples[to_index(span.start) : to_index(span.end)],
        )
        return heard, PrefixCache(omni, omni.chat.features(samples), stage.factor)

    groups = [[_Attempt(t, *hear(path)) for _ in range(stage.group)] for path, t in prompts]
    choose, waiting = sampled(seed, stage.temperature), [one for group in groups for one in group]
    while asking := [(one, asked) for one in waiting if (asked := one.advance())]:
        turns = write([asked for _, asked in asking], choose)
        for (one, asked), turn in zip(asking, turns, strict=True):
            one.moves.append(move_in(turn, one.target.task))
            one.example = asked.example
        waiting = [one for one, _ in asking]
    return [[one.rollout(quality) for one in group] for group in groups]


class _TurnWanted(Exception):
    """The loop has come to a step that is not written yet."""


class _Attempt:
    """A thinker that repeats the moves written so far, and breaks off where they end.

    The loop cannot pause, but to run it again costs next to nothing, as a crop is decoded only
    when it is heard. That lets many loops wait for one batch with no thread each.
    """

    example: Example
    _trajectory: Trajectory

    def __init__(self, target: Target, heard: Heard, prefix_cache: PrefixCache) -> None:
        self.target, self._heard, self._prefix_cache = target, heard, prefix_cache
        self.moves: list[Move] = []
        self._conversation: Conversation | None = None
        self._answer: Answer = []

    def timeline(self) -> Sequence[Section]:
        return self._trajectory.timeline

    def think(self, trajectory: Trajectory) -> Move:
        if len(trajectory.steps) == len(self.moves):
            if self._conversation:
                tell_result(self._conversation, trajectory.steps[-1])
            else:
                own = protocol.request(self.target.task, self._heard.whole)
                self._conversation = self._prefix_cache.begin(*self.target.request or own)
            if self._conversation.room > 0 or not self.moves:
                raise _TurnWanted
            self.moves.append(OUTGROWN)
        return self.moves[len(trajectory.steps)]

    def advance(self) -> Conversation | None:
        """Run the loop as far as it goes: to a conversation that wants a turn, or to its end."""
        task, settings = self.target.task, self.target.settings
        start = Trajectory(task, (), to_draw=settings.timeline)
        check: Callable[[Outcome, Span], Answer] = task.check
        try:
            ended = think_crop_answer(self, self._heard, start, check, settings)
            self._answer, self._trajectory = ended
        except _TurnWanted:
            return self._conversation
        except NoAnswer as error:
            self._trajectory = error.trajectory
        self._conversation = None  # which frees its cache
        return None

    def rollout(self, quality: Quality) -> Rollout:
        earned = reward(self.target, self._trajectory, self._answer, quality)
        return Rollout(self.example, self._trajectory, earned)
