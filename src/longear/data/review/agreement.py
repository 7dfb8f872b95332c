"""Agreement between reviewers: pairwise IoU and agreement rate (LAT-Audio, section 4.1)."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from longear.data.review.claims import KINDS, Claim
from longear.data.review.consensus import same_judgement, span_iou
from longear.data.review.verdicts import Verdict

Pair = tuple[Verdict, Verdict]
Judged = tuple[Claim, Sequence[Pair]]


@dataclass(frozen=True)
class Figures:
    """Each figure is a mean over labels of the mean over that label's pairs of reviewers."""

    labels: int
    """How many two or more people judged."""
    rate: float | None
    """How often two reviewers both reject a label, or both accept the same words."""
    iou: float | None
    """Between the spans of two reviewers who both accept."""
    moved: int
    """On how many labels one of such a pair moved an edge."""
    moved_iou: float | None
    """Over those pairs alone. Two who leave the proposed span as it is agree perfectly."""


@dataclass(frozen=True)
class Between:
    reviewers: tuple[str, str]
    figures: Figures


@dataclass(frozen=True)
class Agreement:
    overall: Figures
    kinds: dict[str, Figures]
    pairs: list[Between]
    reviewers: dict[str, int]
    """How many labels each has judged."""


def agreement(claims: Iterable[Claim], latest: Mapping[str, Sequence[Verdict]]) -> Agreement:
    """Rulings are left out: they are given with the other verdicts in view."""
    counts: dict[str, int] = defaultdict(int)
    kinds: dict[str, list[Judged]] = {kind: [] for kind in KINDS}
    couples: dict[tuple[str, str], list[Judged]] = defaultdict(list)
    for claim in claims:
        blind = [verdict for verdict in latest.get(claim.key, ()) if not verdict.ruling]
        for verdict in blind:
            counts[verdict.reviewer] += 1
        if pairs := list(combinations(sorted(blind, key=lambda verdict: verdict.reviewer), 2)):
            kinds[claim.kind].append((claim, pairs))
        for one, other in pairs:
            couples[one.reviewer, other.reviewer].append((claim, [(one, other)]))
    return Agreement(
        _figures([label for judged in kinds.values() for label in judged]),
        {kind: _figures(judged) for kind, judged in kinds.items() if judged},
        [Between(names, _figures(couples[names])) for names in sorted(couples)],
        dict(sorted(counts.items())),
    )


def _figures(judged: Sequence[Judged]) -> Figures:
    rates = [fmean(same_judgement(*pair) for pair in pairs) for _, pairs in judged]
    timed = [(claim, pairs) for claim, pairs in judged if claim.kind != "question"]
    ious = _mean_ious(pairs for _, pairs in timed)
    moved = _mean_ious([p for p in pairs if _moved(claim, p)] for claim, pairs in timed)
    return Figures(len(judged), _mean(rates), _mean(ious), len(moved), _mean(moved))


def _mean_ious(labels: Iterable[Sequence[Pair]]) -> list[float]:
    ious = ([iou for pair in pairs if (iou := span_iou(*pair)) is not None] for pairs in labels)
    return [fmean(values) for values in ious if values]


def _moved(claim: Claim, pair: Pair) -> bool:
    proposed = claim.content.rounded().span
    return any(verdict.content and verdict.content.span != proposed for verdict in pair)


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
