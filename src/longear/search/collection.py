"""The built-in thinker's search, over many recordings at once.

A query is read once. Its plan then runs only where it can succeed: on the recordings that have
its sounds and speakers, and for a passage on the few excerpts that the shortlist puts first.
"""

import math
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, islice
from pathlib import Path

import numpy as np

from longear.search import grounding
from longear.search.document import events
from longear.search.engine import Search
from longear.search.index import SearchIndex, batches
from longear.search.mentions import Mention, mentions, nth
from longear.search.overview import Overview
from longear.search.plan import Clock, Plan, Relation, Sound, Speech, Who, has_subject
from longear.search.relations import NEAR, Bound, closeness
from longear.search.results import Hit, Match
from longear.search.speech import FOUND
from longear.span import Span, merge
from longear.text.lexical import normal
from longear.text.wording import language_of

EXCERPTS = 8  # that are read token by token; with no limit, that many in a row must hold nothing
LATER_EXCERPTS = 3  # for the other readings of a query that are tried when the first finds nothing
# To count passages, or to order one by another, a recording's excerpts are read together.
RECORDINGS, EXCERPTS_EACH = 3, 3
DEEPEST = 500  # excerpts that are tried for one that lies at the time asked for
TIME_STEP = 5.0  # seconds between the moments of an excerpt that are tried for that

Place = tuple[SearchIndex, Sequence[Span]]
"""A recording, and where its speech is to be read."""


@dataclass(frozen=True, kw_only=True)
class LibrarySearch(Search):
    """One query's search. The lists are filled as it runs."""

    document: Overview
    query: str
    files: Mapping[SearchIndex, Path]
    limit: int | None
    thoughts: list[str] = field(default_factory=list)
    leads: list[Hit] = field(default_factory=list)
    """Every candidate, however poor, best first."""
    unread: list[Place] = field(default_factory=list)
    """Where the shortlist was cut off although it was still giving matches."""
    _tried: list[Plan] = field(default_factory=list)
    _plans: dict[float, Plan] = field(default_factory=dict)

    def run(self, guess: bool) -> list[Hit]:
        """Best first; more than `limit` if there are more."""
        plan, literal = self.document.parser().query(self.query), Speech(normal(self.query))
        reading, matches = grounding.ground(self, self.query, plan, settle=True)
        hits = [match for match in matches if isinstance(match, Hit)]
        if reading != plan or not _subjects(plan):
            # "Rain" or a speaker's name may be said as well as heard.
            least = min((hit.score for hit in hits if hit.score >= FOUND), default=1.0)
            spoken = self._quoted(mentions(self.document.gists, literal))
            hits += [replace(hit, score=min(hit.score, least)) for hit in spoken]
        if guess and not hits:
            hits = self._passages(Plan(literal), self.document.gists)
        self.leads.extend(_ranked(hits))
        return [hit for hit in self.leads if hit.score >= FOUND] or self.leads[:guess]

    def __call__(self, plan: Plan) -> list[Match]:
        gists = self.document.holding(plan)
        self._tried.append(plan)
        self.thoughts.append(
            f"Read as {plan}. {len(gists)} of {len(self.files)} recordings may hold it."
        )
        if _subjects(plan):
            return list(_ranked(self._passages(plan, gists)))
        gists.sort(key=lambda gist: -_ceiling(gist, plan))
        places = ((gist, _speech_needed(gist, self._own(plan, gist))) for gist in gists)
        return list(_ranked(self._each(plan, places)))

    def _passages(self, plan: Plan, gists: list[SearchIndex]) -> list[Hit]:
        (said, *others), hits = _subjects(plan), list[Hit]()
        found = mentions(gists, said)
        by_name = said.who is None or said.who == Who(said.who.name)
        if said is plan.target and by_name and not plan.relations:
            hits = self._quoted(found if plan.place is None else nth(found, plan.place))
            if self._enough(hits, 1.0) or (hits and (said.verbatim or plan.every or plan.place)):
                return hits
        elif said.verbatim and not others:
            by_recording = groupby(found, key=lambda mention: mention.gist)
            places = ((g, [batches(m.sentence) for m in own]) for g, own in by_recording)
            if hits := self._each(plan, places):
                return hits
        if others or (plan.place and said is plan.target):
            return self._read(plan, self._recordings(plan, gists), RECORDINGS)
        most = EXCERPTS if len(self._tried) == 1 else LATER_EXCERPTS
        return hits + self._read(plan, self._excerpts(plan, said, gists), most)

    def _each(self, plan: Plan, places: Iterable[Place]) -> list[Hit]:
        """Recording by recording, until none of the rest could score among the best."""
        hits: list[Hit] = []
        for gist, speech in places:
            if self._enough(hits, _ceiling(gist, plan)):
                break
            hits += self._ask(plan, gist, speech)
        return hits

    def _excerpts(self, plan: Plan, said: Speech, gists: list[SearchIndex]) -> Iterator[Place]:
        """The likeliest first, of those that lie at the times that the plan gives."""
        speaker = said.who.name if said.who else None
        shortlist = self.document.shortlister.excerpts(said.text, gists, speaker)
        for gist, span in islice(shortlist, DEEPEST if _timed(plan) else None):
            relations = self._own(plan, gist).relations
            clocks = ((relation.order, relation.anchor.target) for relation in relations)
            bounds = [Bound(order, [at.span]) for order, at in clocks if isinstance(at, Clock)]
            times = np.arange(span.start, span.end, TIME_STEP)
            if closeness(bounds, times, times + TIME_STEP).any():
                yield gist, [span]

    def _recordings(self, plan: Plan, gists: list[SearchIndex]) -> Iterator[Place]:
        """The likeliest first, each with its best excerpts for every subject of the plan."""
        subjects, seen = _subjects(plan), set[SearchIndex]()
        for gist, _ in self._excerpts(plan, subjects[0], gists):
            if gist not in seen:
                seen.add(gist)
                own = (islice(self._excerpts(plan, s, [gist]), EXCERPTS_EACH) for s in subjects)
                yield gist, [span for places in own for _, spans in places for span in spans]

    def _read(self, plan: Plan, places: Iterator[Place], most: int) -> list[Hit]:
        hits: list[Hit] = []
        misses = 0
        for gist, speech in islice(places, self.limit and most):
            found = self._ask(plan, gist, speech)
            if has_subject(plan) and not plan.relations:
                found = [replace(hit, score=self.document.doubted(hit.score)) for hit in found]
            best = f"{found[0].clock()}, scoring {found[0].score:.2f}" if found else "nothing"
            within = ", ".join(span.clip(gist.whole).clock() for span in merge(speech))
            self.thoughts.append(f"Searched {within} of {self.files[gist]}: the best is {best}.")
            hits += found
            misses = 0 if found and found[0].score >= FOUND else misses + 1
            if misses == most:
                break
        if hits and not misses:
            self.unread.extend(islice(places, 1))
        return hits

    def _ask(self, plan: Plan, gist: SearchIndex, speech: Sequence[Span]) -> list[Hit]:
        search = Search(gist.document(speech), [gist.whole], language=language_of(self.query))
        matches = search(self._own(plan, gist))
        return [Hit.of(match, self.files[gist], gist.entry.digest) for match in matches]

    def _own(self, plan: Plan, gist: SearchIndex) -> Plan:
        """The plan for one recording: "the last five minutes" are other minutes in each."""
        duration = gist.whole.end
        if _timed(plan) and duration not in self._plans:
            parser = replace(self.document.parser(), duration=duration)
            self._plans[duration] = parser.query(self.query)
        return self._plans[duration] if _timed(plan) else plan

    def _quoted(self, found: Iterable[Mention]) -> list[Hit]:
        hits = [
            Hit.of(mention.match, self.files[mention.gist], mention.gist.entry.digest)
            for mention in islice(found, self.limit and self.limit + 1)
        ]
        if hits:
            self.thoughts.append(f"Sentences with the very words: {len(hits)}.")
        return hits

    def _enough(self, hits: Iterable[Hit], score: float) -> bool:
        return sum(hit.score >= round(score, 3) for hit in hits) > (self.limit or math.inf)


def _ranked(hits: Iterable[Hit]) -> list[Hit]:
    """Best first, without any that lies on a better one. Equals keep their order."""
    kept: dict[str, list[Hit]] = defaultdict(list)
    ranked = []
    for hit in sorted(hits, key=lambda hit: -hit.score):
        others = kept[hit.id]  # in time order, and apart
        before = bisect_left(others, hit.end, key=lambda other: other.start)
        if not before or others[before - 1].end <= hit.start:
            insort(others, hit, key=lambda other: other.start)
            ranked.append(hit)
    return ranked


def _subjects(plan: Plan) -> list[Speech]:
    return [target for target in plan.targets() if isinstance(target, Speech) and target.text]


def _timed(plan: Plan) -> bool:
    return any(isinstance(target, Clock) for target in plan.targets())


def _speech_needed(gist: SearchIndex, plan: Plan) -> list[Span]:
    """None to find a sound, and only what is near it to find what is said there."""
    if all(isinstance(target, Sound | Clock) for target in plan.targets()):
        return []
    match plan:
        case Plan(Speech(""), (Relation(anchor=Plan(Sound(labels), ())),), None):
            heard = (event for event in events(gist.tracks) if event.label in labels)
            return [batches(event.pad(NEAR)) for event in heard]
        case Plan(Speech(""), (Relation(anchor=Plan(Clock(span))),), None):
            return [batches(span.pad(NEAR))]
    return [batches(gist.whole)]


def _ceiling(gist: SearchIndex, plan: Plan) -> float:
    """The most that the plan's sounds can score there. Without any, all matches count alike."""
    labels: dict[str, float] = gist.about["labels"]
    sounds = (target for target in plan.targets() if isinstance(target, Sound))
    best = (max(labels.get(label, 0) for label in sound.labels) for sound in sounds)
    return FOUND + (1 - FOUND) * min(best, default=0.0)
