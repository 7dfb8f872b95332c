"""From several people's verdicts on one claim to its outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import median_low
from typing import Literal, get_args

from longear.bench.metrics import THRESHOLDS
from longear.data.review.claims import DECIMALS, Content
from longear.data.review.verdicts import Verdict

State = Literal["verified", "rejected", "disputed", "waiting", "unjudged"]
STATES: tuple[State, ...] = get_args(State)

# Spans that would not score as each other at the benchmark's strictest threshold are in dispute.
SAME_SPAN = max(THRESHOLDS)
# So are edges further apart than the benchmark's whole seconds, however long the span.
SAME_EDGE = 1.0  # seconds


@dataclass(frozen=True, slots=True)
class Outcome:
    state: State
    content: Content | None = None
    """The claim with the edits applied, if it is verified."""
    support: tuple[Verdict, ...] = ()
    """The verdicts that accept it in that form."""

    @property
    def by(self) -> tuple[str, ...]:
        return tuple(sorted({verdict.reviewer for verdict in self.support}))


def outcome(proposed: Content, verdicts: Sequence[Verdict], quorum: int = 1) -> Outcome:
    """The last ruling decides; without one, the reviewers must all concur.

    There is no vote, since two who overlook a mistake would outvote the one who corrects it.
    Nothing is verified before `quorum` people have judged it.
    """
    if not verdicts:
        return Outcome("unjudged")
    deciding = [verdict for verdict in verdicts if verdict.ruling][-1:] or verdicts
    if not all(concur(*pair) for pair in combinations(deciding, 2)):
        return Outcome("disputed")
    contents = [content for verdict in deciding if (content := accepted(verdict))]
    if not contents:
        return Outcome("rejected")
    if len({verdict.reviewer for verdict in verdicts}) < quorum:
        return Outcome("waiting")
    start = _edge(proposed.start, [content.start for content in contents])
    end = _edge(proposed.end, [content.end for content in contents])
    support = tuple(verdict for verdict in verdicts if concur(verdict, deciding[0]))
    return Outcome("verified", replace(contents[0], start=start, end=end).rounded(), support)


def _edge(proposed: float, accepted: Sequence[float]) -> float:
    """Always a time that someone chose. Leaving an edge alone does not count against moving it."""
    return median_low([time for time in accepted if time != proposed] or accepted)


def accepted(verdict: Verdict) -> Content | None:
    return verdict.content if verdict.decision == "accept" else None


def same_judgement(one: Verdict, other: Verdict) -> bool:
    """Both reject it, or both accept the same words."""
    first, second = accepted(one), accepted(other)
    return first.wording == second.wording if first and second else first is second


def span_iou(one: Verdict, other: Verdict) -> float | None:
    """How far the two spans agree, if both reviewers kept one."""
    first, second = accepted(one), accepted(other)
    return first.span.iou(second.span) if first and second else None


def concur(one: Verdict, other: Verdict) -> bool:
    first, second = accepted(one), accepted(other)
    if not (first and second):
        return first is second
    apart = round(max(abs(first.start - second.start), abs(first.end - second.end)), DECIMALS)
    close = apart <= SAME_EDGE and first.span.iou(second.span) >= SAME_SPAN
    return close and same_judgement(one, other)
