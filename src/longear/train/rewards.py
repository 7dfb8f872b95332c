"""The rewards of equations 6 to 9, on the benchmark's own metrics, and the group's advantages."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, pstdev

from longear.bench.metrics import Quality, dac_score
from longear.reasoning import Caption, DenseCaptioning, Grounding, Settings, TargetedCaptioning
from longear.reasoning.protocol import Request, well_formed
from longear.reasoning.trajectory import Trajectory
from longear.search.results import Match
from longear.span import Span

# Rewards that differ by rounding alone must not be blown up into an advantage.
SMALLEST_SPREAD = 1e-4

Answer = Sequence[Match] | Sequence[Caption]


@dataclass(frozen=True)
class Target:
    """A task on a recording, with its true answer and the rules that the model was taught."""

    task: Grounding | TargetedCaptioning | DenseCaptioning
    truth: Answer
    whole: Span
    settings: Settings
    request: Request | None = None
    """The row's own prompt and tools."""


@dataclass(frozen=True)
class Reward:
    format: float
    """Equation 6."""
    metric: float
    """The benchmark's score for the answer: the IoU of equation 7, or equation 8 or 9."""
    approach: float
    """The second term of equation 7."""

    @property
    def total(self) -> float:
        return self.format + self.metric + self.approach


def reward(target: Target, trajectory: Trajectory, answer: Answer, quality: Quality) -> Reward:
    """`answer` is what the loop accepted. Without one, no crop earns anything."""
    turns = [step.move.written or "" for step in trajectory.steps]
    form, truth = float(well_formed(turns, target.task, target.settings)), target.truth
    if not answer:
        return Reward(form, 0.0, 0.0)
    match target.task:
        case Grounding():
            steps = [*(crop.span for crop in trajectory.crops), answer[0]]
            return Reward(form, truth[0].iou(answer[0]), approach(steps, truth[0], target.whole))
        case DenseCaptioning():
            references, captions = ([(c.span, c.text) for c in side] for side in (truth, answer))
            return Reward(form, dac_score(references, captions, quality), 0.0)
        case TargetedCaptioning():
            return Reward(form, quality(truth[0].text, answer[0].text), 0.0)


def approach(steps: Sequence[Span], truth: Span, whole: Span) -> float:
    """The share of steps whose middle is nearer the truth's than the step before.

    The paper names no step before the first. Here it is the whole recording, which is what the
    model has heard by then.
    """
    distances = [abs(span.middle - truth.middle) for span in (whole, *steps)]
    return fmean(now < before for before, now in pairwise(distances))


def advantages(rewards: Sequence[float]) -> list[float]:
    """Each reward's distance from the group's mean, in standard deviations."""
    mean, spread = fmean(rewards), max(pstdev(rewards), SMALLEST_SPREAD)
    return [(one - mean) / spread for one in rewards]


def mixed(rewards: Sequence[Reward], right: float) -> bool:
    """Whether a group has both right and wrong answers. A right one scores `right` or more."""
    return len({one.metric >= right for one in rewards}) == 2
