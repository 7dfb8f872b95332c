"""Find speech with no model: by its very words, or by who says it and when."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from rapidfuzz import fuzz, process

from longear.search.concordance import Phrase, keywords
from longear.search.constraints import Constraints
from longear.search.document import Document
from longear.search.plan import Speech
from longear.search.relations import Bound
from longear.search.results import FOUND
from longear.search.segmentation import INTERLUDE
from longear.search.transcript import is_question
from longear.text.lexical import HAN, content, cue, has, is_short, listed, normal, without, words
from longear.text.numerals import all_in_figures

APART = 0.95  # the score of a sentence that has a short query's words, but not as they were typed
FEW_WORDS = 4  # Up to this many, a "mention" is a sentence that holds them all.
REACH = {"before": 8.0, "after": 8.0, "near": 0.0}  # seconds of speech that "just before" takes

RESEMBLANCE = 75  # percent of their letters that a near miss shares with the quotation
SHORTEST_QUOTATION = 5  # letters; one letter off a shorter word is simply another word

Scored = tuple[range, float]
"""Sentences, with their score."""


@dataclass(frozen=True)
class Wording:
    """The ways in which a sentence can have a query's very words."""

    typed: Phrase
    inflected: Phrase | None
    keywords: Sequence[Phrase]
    """Those of a short query, which may stand in any order."""


@lru_cache(maxsize=64)
def wording_of(text: str, verbatim: bool) -> Wording:
    if verbatim:
        fluent = without(text, "hesitation") or text  # as the speech track is
        return Wording(Phrase.of(fluent, inflected=False), None, ())
    text = topic(text)
    loose = is_short(text, FEW_WORDS) and not HAN.search(text)
    parts = keywords(text) if loose else ()
    return Wording(Phrase.of(text, inflected=False), Phrase.of(text, inflected=True), parts)


def topic(text: str) -> str:
    """What is mentioned, without who mentions it: "the doctor asks about pain", "pain comes up"."""
    parts = cue("{speak}").split(text) if is_short(text, FEW_WORDS) else []
    return next(filter(content, reversed(parts)), text).strip()


def is_keyword(text: str) -> bool:
    """Whether it is one bare word or number, which asks for its uses rather than for a subject."""
    text = topic(text) if has("mentioning", text) else text
    spelled = all_in_figures(normal(text).lower())
    return len(words(text)) == 1 or not re.search(r"[^\d\W]", spelled.replace("percent", ""))


def has_meaning(text: str) -> bool:
    """Whether a passage could be about it. Nothing is about "you know", though it may be said."""
    return not set(words(text)) <= listed("function") | listed("general")


def mentions(document: Document, speech: Speech, bounds: Sequence[Bound]) -> list[Scored]:
    """Every place that has the very words, in time order."""
    wording, concordance = wording_of(speech.text, speech.verbatim), document.concordance
    scores = {range(row, row + 1): APART for row in concordance.holding(wording.keywords)}
    if wording.inflected:
        scores |= dict.fromkeys(concordance.phrase(wording.inflected), APART)
    scores |= dict.fromkeys(concordance.phrase(wording.typed), 1.0)
    return _kept(document, speech, bounds, list(scores.items()))


def near_misses(document: Document, speech: Speech, bounds: Sequence[Bound]) -> list[Scored]:
    """Where a quotation may have been misheard or misremembered. All score under `FOUND`."""
    wanted = _letters(speech.text)
    inflected = document.concordance.phrase(Phrase.of(speech.text, inflected=True))
    ratios = dict.fromkeys(inflected, 95.0)
    if len(wanted) * (1 + bool(HAN.search(wanted))) >= SHORTEST_QUOTATION:
        texts = [utterance.text for utterance in document.tracks.speech]
        similar = process.extract(
            normal(speech.text),
            texts,
            scorer=fuzz.partial_ratio,
            processor=str.lower,
            score_cutoff=RESEMBLANCE,
            limit=None,
        )
        for text, _, row in similar:
            ratio = max((fuzz.ratio(wanted, part) for part in _parts(text, speech.text)), default=0)
            if ratio >= RESEMBLANCE:
                ratios[range(row, row + 1)] = ratio
    scored = [(rows, 0.98 * FOUND * ratio / 100) for rows, ratio in ratios.items()]
    return _kept(document, speech, bounds, scored)


def with_reply(document: Document, rows: range) -> range:
    """A question, with the first sentence of its answer."""
    asked, *following = document.tracks.speech[rows[-1] : rows.stop + 1]
    answered = is_question(asked) and any(u.speaker != asked.speaker for u in following)
    return range(rows.start, rows.stop + answered)


def stretches(document: Document, speech: Speech, bounds: Sequence[Bound]) -> list[Scored]:
    """Unbroken stretches of whatever is said by that voice, at that time."""
    starts, ends = document.times
    chosen = Constraints(document, slice(None), speech, bounds).eligible
    sided = {bound.order for bound in bounds} >= {"before", "after"}
    for bound in bounds:
        if bound.order in REACH and chosen.any() and not sided:
            gaps = bound.gaps(starts, ends)
            chosen &= gaps <= gaps[chosen].min() + REACH[bound.order]
    rows = np.flatnonzero(chosen)
    apart = (np.diff(rows) > 1) | (starts[rows[1:]] - ends[rows[:-1]] >= INTERLUDE)
    groups = np.split(rows, np.flatnonzero(apart) + 1)
    return [(range(group[0], group[-1] + 1), 1.0) for group in groups if len(group)]


def loosened(document: Document, bound: Bound) -> Bound:
    """Nothing is said during a silence or a slam of the door, but something is said near it."""
    unmet = bound.order == "during" and np.isinf(bound.gaps(*document.times)).all()
    return replace(bound, order="near") if unmet else bound


def _kept(
    document: Document, speech: Speech, bounds: Sequence[Bound], places: list[Scored]
) -> list[Scored]:
    if places and (bounds or speech.who):
        eligible = Constraints(document, slice(None), speech, bounds).eligible
        places = [place for place in places if eligible[place[0].start]]
    return sorted(places, key=lambda place: place[0].start)


def _letters(text: str) -> str:
    return "".join(words(normal(text)))


def _parts(sentence: str, quotation: str) -> Iterator[str]:
    """The letters of each series of whole words that is about as long as the quotation."""
    said, count = words(normal(sentence)), len(words(quotation))
    for size in range(max(1, count - 1), count + 2):
        yield from ("".join(said[first : first + size]) for first in range(len(said)))
