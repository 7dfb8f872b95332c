"""Topic segmentation: the recording's passages, gathered into sections or chapters."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from longear.models.arrays import Floats, unit
from longear.reasoning import Section, section_range
from longear.search.document import Document, events
from longear.search.relations import edges
from longear.span import Span, hull
from longear.thinkers.builtin.keywords import keywords

# What a passage is like: its subject counts 1, and these as much as is given.
VOICES = 0.8
SCENE = 0.25  # under speech; without speech the scene is all there is
WORTH = 0.2  # of the variance, shared out among the most sections allowed: what each has to explain
CHANCE = 1.4  # Among n unrelated passages, the best cut explains about this much over n.
EVEN = 0.05  # of the variance, given up to keep sections of like length
SHORTEST = 0.35  # of the mean length of the most sections allowed

# The most chapters grow as the square root of the length: 6 for ten minutes, and 15 for an hour.
CHAPTER_GROWTH = 15.0  # seconds
MOST_CHAPTERS = 30
SHORTEST_CHAPTER = 55.0  # seconds, on average
EVEN_CHAPTERS = 0.3
FEWEST_CHAPTERS = 0.75  # of the most


def outline(document: Document) -> list[Section]:
    """The paper's few sections, under keywords, so that no search waits for a language model."""
    fewest, most = section_range(document.tracks.duration)
    parts = document.passages if len(document.passages) >= fewest else _halves(document)
    spans = divide(document, parts, fewest, most)
    return titled(spans, [keywords(document, span) for span in spans])


def chapter_spans(document: Document) -> list[Span]:
    """Finer than the paper's sections, as a listener would want them."""
    duration = document.tracks.duration
    most = int(
        min(MOST_CHAPTERS, math.sqrt(duration / CHAPTER_GROWTH), duration / SHORTEST_CHAPTER)
    )
    return divide(
        document, document.passages, math.ceil(most * FEWEST_CHAPTERS), most, EVEN_CHAPTERS
    )


def divide(
    document: Document, parts: Sequence[Span], fewest: int, most: int, even: float = EVEN
) -> list[Span]:
    """`parts` gathered into runs within which subject, voices and scene vary least."""
    most = min(max(most, 1), len(parts))
    lengths = np.array([part.duration for part in parts])
    cuts = _cuts(_profiles(document, parts), lengths, min(max(fewest, 1), most), most, even)
    return [hull(parts[first:stop]) for first, stop in pairwise(cuts)]


def titled(spans: Sequence[Span], titles: Sequence[str]) -> list[Section]:
    """Neighbours with one title are joined."""
    sections: list[Section] = []
    for span, text in zip(spans, titles, strict=True):
        start = sections.pop().start if sections and sections[-1].text == text else span.start
        sections.append(Section(start, span.end, text))
    return sections


def _halves(document: Document) -> list[Span]:
    """A recording of one passage, cut at its likeliest break."""
    whole, starts = document.whole, document.transcript.starts
    cut = float(starts[1 + document.breaks.argmax()]) if len(starts) > 1 else whole.middle
    return [Span(0.0, cut), Span(cut, whole.end)]


def _profiles(document: Document, parts: Sequence[Span]) -> Floats:
    """A row for each passage: its subject, its voices and its other sounds."""
    transcript, heard = document.transcript, events(document.tracks)
    numbers: dict[object, int] = {}
    named = ((event.label, dict(event.traits).get("energy")) for event in heard)
    kinds = np.array([numbers.setdefault(kind, len(numbers)) for kind in named], int)
    starts, ends = edges(heard)
    rows = []
    for part in parts:
        inside = np.flatnonzero(transcript.inside([part]))
        overlaps = (np.minimum(ends, part.end) - np.maximum(starts, part.start)).clip(0)
        scene = np.sqrt(np.bincount(kinds, overlaps / part.duration))
        subject = unit(transcript.centred[inside].sum(0))
        voices = unit(transcript.sizes[inside] @ transcript.voices[inside])
        rows.append(np.hstack([subject, VOICES * voices, scene * (SCENE if len(inside) else 1)]))
    return np.array(rows)


def _cuts(profiles: Floats, lengths: Floats, fewest: int, most: int, even: float) -> list[int]:
    """The cuts that leave the least variance within sections, each extra one paying its way."""
    centred = profiles - lengths @ profiles / lengths.sum()
    sums = np.vstack([np.zeros(centred.shape[1]), np.cumsum(centred * lengths[:, None], 0)])
    products, clock = sums @ sums.T, np.r_[0, np.cumsum(lengths)]
    spans = clock[:, None] - clock  # [stop, first]
    squares = np.diag(products) + np.diag(products)[:, None] - 2 * products
    explained = squares / spans.clip(1e-9) / max(lengths @ (centred**2).sum(1), 1e-6)
    explained -= spans < SHORTEST * clock[-1] / most
    explained -= even * (spans / clock[-1]) ** 2
    explained[spans <= 0] = -np.inf
    totals, openers = [explained[:, 0]], []
    for _ in range(1, most):
        openers.append((totals[-1] + explained).argmax(1))
        totals.append(totals[-1][openers[-1]] + explained[np.arange(len(clock)), openers[-1]])
    price = max(WORTH / most, CHANCE / len(lengths))
    count = max(range(fewest, most + 1), key=lambda k: totals[k - 1][-1] - k * price)
    cuts = [len(lengths)]
    for opener in reversed(openers[: count - 1]):
        cuts.append(int(opener[cuts[-1]]))
    return sorted({0, *cuts})
