"""Timed summaries. A model says what matters in each part, and the checks decide how it is put.

A sentence that passes them goes out as written. For one that fails, the words that it was drawn
from are quoted instead. Of all these, those that cover the most are kept within the word budget.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from longear import jobs
from longear.models.chat import ChatModel
from longear.reasoning import Point
from longear.search.document import Document
from longear.span import Span
from longear.text.lexical import cue, has, without
from longear.text.wording import capital, say, series
from longear.thinkers.builtin.checks import in_one_spelling
from longear.thinkers.builtin.outline import divide
from longear.thinkers.builtin.prompting import length, script, shortened
from longear.thinkers.builtin.scenery import scene
from longear.thinkers.builtin.selection import FIGURE, OVERHEAD, Selector, prominence, terms
from longear.thinkers.builtin.statements import REFERS_BACK, Statements
from longear.tracks.records import Utterance

# The default budget: this share of what is said, between these; past half an hour it grows as the
# square root of the length, to twice as much.
SHARE, FEWEST_WORDS, USUAL_WORDS = 0.3, 50, 200
HALF_HOUR = 1800.0  # seconds
POINT_WORDS = 14  # of the budget, for each part
MOST_PARTS = 16  # Each takes a second or two.
EVEN = 2.0  # Parts are of like length, since the model says as much of a short one as of a long.
PART_WORDS = 110  # of speech: a shorter part gives the model too little to choose from
LONGEST_QUOTATION = 36  # words
FEWEST_TERMS, SELF_CONTAINED = 3, 4  # in a quotation, and in a reply quoted without its question
OFF_TOPIC = 0.15  # the centrality under which nothing is kept
CENTRAL = 0.7  # the power of its centrality by which a candidate's worth is multiplied

# How much a candidate's coverage counts.
WRITTEN, DENIED = 2.5, 0.8  # a sentence of the model's, and one that only says what is not so
QUOTED, ASKED = (
    1.0,
    0.4,
)  # a quotation, and the share left to a question that is unanswered or denied
COMMITTED = 1.5  # times that, for what someone will do
ROUGH = 0.6  # times that, for each "you know", and for having to be cut
PICKED = 2.5  # times that, where a sentence that failed its check was drawn from it
CROWDING = 0.6  # added to the divisor for each that its part already has
WORTH_KEEPING = 0.07  # of the best candidate's gain; a summary is better short than padded

_DICTATED = re.compile(r"(?:\b\d\W+){2}\d\b")  # a phone number or the like, digit by digit
_SUBJECT = re.compile(r"(?:The speaker|Speaker \d+):? (?!and)")


@dataclass(frozen=True)
class Candidate:
    part: int
    start: float
    text: str
    worth: float


@dataclass(frozen=True)
class Summariser:
    document: Document
    model: ChatModel | None
    """Without one, or in another language than English, the summary quotes."""

    def __call__(self, span: Span, budget: int | None, progress: jobs.Progress) -> list[Point]:
        """Points that tile `span`. Raises `ModelError` if the model cannot be had."""
        tracks, language = self.document.tracks, self.document.language
        spoken = sum(length(said.text) for said in tracks.speech if span.covers(said.middle))
        budget = budget or default_budget(span.duration, spoken)
        count = min(budget // POINT_WORDS, MOST_PARTS, round(spoken / PART_WORDS))
        passages = [p.clip(span) for p in self.document.passages if p.overlap(span)]
        parts = divide(self.document, passages, count, count, EVEN)
        candidates: list[Candidate] = []
        for number, part in enumerate(parts):
            progress("Summarising", number, len(parts))
            candidates += self._candidates(number, part, span, min(budget, LONGEST_QUOTATION))
        progress("Summarising", len(parts), len(parts))
        chosen = sorted(self._chosen(candidates, parts, budget), key=lambda c: (c.part, c.start))
        texts = {
            number: say(language, "space").join(_merged([candidate.text for candidate in own]))
            for number, own in groupby(chosen, key=lambda candidate: candidate.part)
        }
        if not texts:
            text = capital(scene(tracks, span, language)) + say(language, "stop")
            return [Point(span.start, span.end, text)]
        # A part with nothing worth keeping goes with the one before it.
        starts = [span.start, *(parts[number].start for number in list(texts)[1:])]
        return list(map(Point, starts, [*starts[1:], span.end], texts.values()))

    def _candidates(self, number: int, part: Span, whole: Span, longest: int) -> list[Candidate]:
        """The sentences that pass, and a quotation of each exchange that they leave untold."""
        if not (exchanges := self._selector.exchanges(part)):
            return []
        worth, found, start = list(map(_quotable, exchanges)), [], part.start
        picked: set[int] = set()
        for sentence, passed in self._statements.checked(part):
            shares = [_shared(sentence, exchange) for exchange in exchanges]
            source = shares.index(max(shares))
            start = max(start + 0.001, exchanges[source][0].start)  # The model's order is kept.
            if passed:
                denies = has("negation", sentence)
                found.append(Candidate(number, start, sentence, DENIED if denies else WRITTEN))
                left_out = terms(script(exchanges[source], named=False)) - terms(sentence)
                worth[source] *= any(prominence(term) == FIGURE for term in left_out)
            else:
                picked |= {
                    i
                    for i, (share, _) in enumerate(shares)
                    if share >= max(FIGURE, shares[source][0] - 1)
                }
        worth = [value * (PICKED if i in picked else 1) for i, value in enumerate(worth)]
        found += [
            Candidate(number, exchange[0].start, self._quotation(exchange, longest), value)
            for exchange, value in zip(exchanges, worth, strict=True)
            if value
        ]
        central = self._selector.centrality([_unattributed(c.text) for c in found], [part, whole])
        return [
            replace(candidate, worth=candidate.worth * value**CENTRAL)
            for candidate, value in zip(found, central, strict=True)
            if value >= OFF_TOPIC
        ]

    def _chosen(
        self, candidates: Sequence[Candidate], parts: Sequence[Span], budget: int
    ) -> list[Candidate]:
        """Those that add the most for their words. Each one makes its part's others count less."""
        weights = [self._selector.weights(part) for part in parts]
        own = {candidate: terms(_unattributed(candidate.text)) for candidate in candidates}
        chosen: list[Candidate] = []
        covered: set[str] = set()

        def gain(c: Candidate) -> float:
            added = math.fsum(weights[c.part].get(term, 0.0) for term in own[c] - covered)
            others = sum(other.part == c.part for other in chosen)
            return c.worth * added / (length(c.text) + OVERHEAD) / (1 + CROWDING * others)

        least = WORTH_KEEPING * max(map(gain, candidates), default=0.0)
        while fitting := [c for c in own if c not in chosen and length(c.text) <= budget]:
            if gain(best := max(fitting, key=gain)) <= least and chosen:
                break
            chosen.append(best)
            covered |= own[best]
            budget -= length(best.text)
        return chosen

    def _quotation(self, exchange: Sequence[Utterance], longest: int) -> str:
        """A reply is quoted with its question, unless it stands on its own."""
        language, speaker = self.document.language, exchange[-1].speaker
        said = [capital(_clean_read(utterance.text)) for utterance in exchange]
        leans = len(terms(said[-1])) < SELF_CONTAINED or REFERS_BACK.match(said[-1])
        asked = said[:-1] if leans else []
        quoted = [say(language, "quotation", words=shortened(q, longest // 2)) for q in asked[-1:]]
        reply = shortened(said[-1], longest - sum(map(length, quoted)) - length(speaker or ""))
        form = (
            "attributed" if speaker and len(self.document.transcript.speakers) > 1 else "quotation"
        )
        return say(language, "space").join([*quoted, say(language, form, who=speaker, words=reply)])

    @cached_property
    def _statements(self) -> Statements:
        return Statements(self.document, self.model)

    @property
    def _selector(self) -> Selector:
        return self._statements.selector


def _quotable(exchange: Sequence[Utterance]) -> float:
    """What a quotation of it is worth. "Any fever?" "No." is seldom a point, nor is a question."""
    text = " ".join(said.text for said in exchange)
    if len(terms(text)) < FEWEST_TERMS or has("greeting", text):
        return 0.0
    if _DICTATED.search(in_one_spelling(text)):
        return 0.0
    told = length(exchange[-1].text) / length(text)
    worth = QUOTED * (COMMITTED if has("commitment", exchange[-1].text) else 1)
    worth *= max(map(prominence, terms(exchange[-1].text)), default=1.0)
    worth *= ROUGH ** (len(cue("{disfluency}").findall(text)) + (length(text) > LONGEST_QUOTATION))
    tells = not (text.endswith(("?", "？")) or has("denying", exchange[-1].text))
    return worth * math.sqrt(told) * (1 if tells else ASKED)


def _unattributed(text: str) -> str:
    return re.sub(r"(?:^|(?<=”)) ?[^“”]{1,40}[:：] ?(?=“)|Speaker \d+|[“”]", " ", text).strip()


def _merged(sentences: Sequence[str]) -> list[str]:
    """Neighbours with one subject, or quotations of one speaker, need not each name them."""
    merged: list[str] = []
    for _, group in groupby(sentences, key=lambda s: ((m := _SUBJECT.match(s)) and m[0]) or s):
        first, *rest = group
        tails = [_SUBJECT.sub("", sentence) for sentence in rest]
        if rest and not first.endswith("”"):
            first, tails = series("en", [t.rstrip(".") for t in (first, *tails)]) + ".", []
        merged += [first, *tails]
    return merged


def default_budget(duration: float, spoken: int) -> int:
    growth = min(2.0, math.sqrt(max(1.0, duration / HALF_HOUR)))
    return round(min(USUAL_WORDS * growth, max(FEWEST_WORDS, SHARE * spoken)))


def _clean_read(text: str) -> str:
    """Less the "Okay, and so" that it opens with, and with a stammered word said once."""
    return cue("{stammer}").sub("", cue("{lead_in}").sub("", text)).replace('"', "")


def _shared(sentence: str, exchange: Sequence[Utterance]) -> tuple[float, int]:
    text = " ".join(said.text for said in exchange)
    shared = terms(without(sentence, "reporting")) & terms(text)
    return sum(map(prominence, shared)), -length(text)
