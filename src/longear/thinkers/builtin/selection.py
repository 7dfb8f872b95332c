"""Extractive selection: the sentences that say most of what a span is about."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from longear.models.arrays import Floats, unit
from longear.models.embedder import Vectors
from longear.search.document import Document
from longear.search.models import embedder
from longear.span import Span
from longear.text.lexical import content, data, listed, without, words
from longear.thinkers.builtin.checks import in_one_spelling
from longear.thinkers.builtin.prompting import length
from longear.tracks.records import Utterance

SMALL_TALK = 0.6  # the cosine with a greeting or the like from which a sentence is one too
FIGURE = 2.0  # times the weight of a word, for a number or a date
OVERHEAD = 8  # words added to each candidate's length, so that fragments do not win on density


@dataclass(frozen=True)
class Selector:
    document: Document

    def exchanges(self, span: Span) -> list[list[Utterance]]:
        """The span's sentences, less "Okay" and the like; each reply with its question."""
        transcript, speech = self.document.transcript, self.document.tracks.speech
        rows = [
            r for r in np.flatnonzero(transcript.inside([span])) if span.covers(speech[r].middle)
        ]
        groups: list[list[Utterance]] = []
        for row in [row for row in rows if not transcript.fillers[row]] or rows:
            if not (groups and transcript.replies[row]):
                groups.append([])
            groups[-1].append(speech[row])
        return groups

    def centrality(self, texts: Sequence[str], spans: Sequence[Span]) -> Floats:
        """From 0 to 1, how close each text is in meaning to `spans`; low for small talk."""
        transcript, vectors = self.document.transcript, embedder()(list(texts))
        insides = (transcript.inside([span]) for span in spans)
        meaning = unit(
            np.sum([unit(transcript.sizes[i] @ transcript.vectors[i]) for i in insides], 0)
        )
        polite = (vectors @ _small_talk().T).max(1) >= SMALL_TALK
        central: Floats = (vectors @ meaning).clip(0.05) * np.where(polite, 0.05, 1)
        return central

    def condensed(self, span: Span, budget: int) -> list[Utterance]:
        """The span's speech in about `budget` words, in order."""
        groups = self.exchanges(span)
        texts = [" ".join(utterance.text for utterance in group) for group in groups]
        if sum(map(length, texts)) > budget:
            chosen = cover(texts, self.weights(span), budget) or [0]
            groups = [groups[index] for index in sorted(chosen)]
        return [utterance for group in groups for utterance in group]

    def weights(self, span: Span) -> dict[str, float]:
        """Each term's TF-IDF: high if it recurs in `span`, and is in few passages."""
        inside = np.flatnonzero(self.document.transcript.inside([span]))
        counts = Counter(term for row in inside for term in self._terms[row])
        total = len(self.document.passages) + 1
        return {
            term: (1 + math.log(count))
            * math.log(1 + total / self._passages_with[term])
            * prominence(term)
            for term, count in counts.items()
        }

    @cached_property
    def _terms(self) -> list[set[str]]:
        return [terms(utterance.text) for utterance in self.document.tracks.speech]

    @cached_property
    def _passages_with(self) -> Counter[str]:
        starts = [passage.start for passage in self.document.passages]
        places = np.searchsorted(starts, self.document.transcript.starts, "right")
        pairs = {(p, term) for p, own in zip(places, self._terms, strict=True) for term in own}
        return Counter(term for _, term in pairs)


@cache
def _small_talk() -> Vectors:
    return embedder()(data("phrases")["small_talk"])


def prominence(term: str) -> float:
    return FIGURE if (term[0].isdigit() and term != "1") or term in listed("calendar") else 1.0


def terms(text: str) -> set[str]:
    """The stems of the words that carry a subject."""
    kept = (
        word
        for word in words(in_one_spelling(without(text, "acknowledgement")))
        if word not in listed("general")
    )
    return set(content(" ".join(kept)))


def cover(
    texts: Sequence[str], weights: dict[str, float], budget: int, worth: Sequence[float] = ()
) -> list[int]:
    """Budgeted maximum coverage, greedily: the texts that add the most weight for their words."""
    own, sizes, left = list(map(terms, texts)), list(map(length, texts)), dict(weights)

    def gain(index: int) -> float:
        added = math.fsum(left.get(term, 0.0) for term in own[index])
        return added * (worth[index] if worth else 1) / (sizes[index] + OVERHEAD)

    chosen: list[int] = []
    while fitting := [i for i, size in enumerate(sizes) if size <= budget and i not in chosen]:
        if not gain(best := max(fitting, key=gain)):
            break
        chosen.append(best)
        budget -= sizes[best]
        left = {term: weight for term, weight in left.items() if term not in own[best]}
    return chosen
