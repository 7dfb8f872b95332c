"""Carry out a plan on the parts of a recording that are in view."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from longear.search.adverts import adverts
from longear.search.document import Document, events
from longear.search.parsing import Parser
from longear.search.plan import Advert, Clock, Plan, Relation, Sound, Speech
from longear.search.relations import Bound, closeness, edges
from longear.search.results import Match, Result
from longear.search.speech import FOUND, Spoken
from longear.span import Span, hull, merge
from longear.tracks.records import Event
from longear.tracks.wording import name_of

GUESS = 0.1  # the score of a match that is given only because one is required
SAME_SOUND = 1.5  # seconds: barks this close together are one occurrence of barking
SAME_BACKGROUND = 20.0  # seconds that music or ambience may dip out of hearing
LASTING = 20.0  # seconds; an event this long is a background, and more of it is a better match
OTHER_TRAITS = 0.5  # the weight left to music that is not as described


@dataclass(frozen=True)
class Search:
    document: Document
    view: Sequence[Span]
    fine: bool = True
    """Whether the view was cropped, and so can be read token by token."""
    stride: int = 1
    """Of the sentences in view, only every `stride`th is seen."""
    language: str = "en"

    def __call__(self, plan: Plan) -> list[Match]:
        """Candidates, best first. Those that score under `FOUND` are only guesses."""
        bounds, trust = self.bounds(plan)
        if isinstance(plan.target, Speech) and not plan.target.text:
            bounds = [self.spoken.loosened(bound) for bound in bounds]
        if isinstance(plan.target, Speech) and plan.target.text and not (plan.place or plan.every):
            matches = self.spoken.ranked(plan.target, bounds)
        else:
            matches = self._chosen(plan, bounds, self._occurrences(plan, bounds))
        return [replace(match, score=min(match.score, trust)) for match in matches]

    def found(self, plan: Plan) -> list[Match]:
        return [match for match in self(plan) if match.score >= FOUND]

    def bounds(self, plan: Plan) -> tuple[list[Bound], float]:
        """The plan's relations with their anchors found, and the score of the least sure one."""
        anchors = [self._anchors(relation) for relation in plan.relations]
        bounds = [
            Bound(relation.order, [_edge(anchor, relation) for anchor in found])
            for relation, found in zip(plan.relations, anchors, strict=True)
        ]
        return bounds, min((found[0].score if found else 0.0 for found in anchors), default=1.0)

    def guess(self, plan: Plan) -> Match:
        """The best that can be said when the plan finds nothing: it is loosened until it does."""
        target, present = plan.target, {event.label for event in self.events}
        looser = [plan, replace(plan, relations=())]
        if isinstance(target, Sound) and present:
            alike = Sound((self.document.namer.closest(target.labels[0], present),))
            looser += [replace(loose, target=alike) for loose in looser]
        for loose in looser:
            if matches := self(loose):
                return replace(matches[0], score=min(matches[0].score, GUESS))
        whole = hull(self.view)
        return Match(whole.start, whole.end, 0.0, "")

    @cached_property
    def events(self) -> list[Event]:
        return [e for e in events(self.document.tracks) if any(map(e.overlap, self.view))]

    @cached_property
    def spoken(self) -> Spoken:
        seen = self.document.transcript.inside(self.view)
        for skipped in range(1, self.stride):
            seen[skipped :: self.stride] = False
        return Spoken(self.document, seen, self.fine, self.events)

    @cached_property
    def _anchored(self) -> dict[Plan, list[Match]]:
        """A question about sounds is a plan for each label, and all have the same anchors."""
        return {}

    def _anchors(self, relation: Relation) -> list[Match]:
        if relation.anchor not in self._anchored:
            self._anchored[relation.anchor] = self(relation.anchor)
        matches, target = self._anchored[relation.anchor], relation.anchor.target
        return matches[:1] if isinstance(target, Speech) and target.text else matches

    def _occurrences(self, plan: Plan, bounds: Sequence[Bound]) -> list[Match]:
        match plan.target:
            case Speech() as said:
                return self.spoken.occurrences(said, bounds)
            case Sound() as sound:
                return self._sounds(sound)
            case Advert():
                return [ad for ad in adverts(self.document) if any(map(ad.overlap, self.view))]
            case Clock(span) if span.start < self.document.tracks.duration:
                return [Match(span.start, min(span.end, self.document.tracks.duration), 1.0, "")]
        return []

    def _sounds(self, sound: Sound) -> list[Match]:
        heard = [event for event in self.events if event.label in sound.labels]
        described = [event for event in heard if _has_traits(event, sound)]
        tracks = self.document.tracks
        brief = set(heard) & {*tracks.sounds, *tracks.edits}
        matches, (starts, ends) = [], edges(heard)
        for span in merge(
            described or heard, SAME_SOUND if brief == set(heard) else SAME_BACKGROUND
        ):
            inside = np.flatnonzero((starts < span.end) & (ends > span.start))
            best = max((heard[index] for index in inside), key=lambda event: event.score)
            # The detectors have their own thresholds, so whatever they report counts as found.
            score = FOUND + (1 - FOUND) * best.score * (1 if described else OTHER_TRAITS)
            text = name_of(best, self.language)
            matches.append(Match(span.start, span.end, round(score, 3), text))
        return matches

    def _chosen(self, plan: Plan, bounds: Sequence[Bound], matches: list[Match]) -> list[Match]:
        """Of the occurrences that keep the relations, the one that is asked for, or all ranked."""
        close = dict(zip(matches, closeness(bounds, *edges(matches)), strict=True))
        kept = [_within(match, bounds) for match in matches if close[match]]
        if not kept:
            return []
        if plan.place is not None:
            kept.sort(key=lambda match: match.start)
            index = plan.place - (plan.place > 0)
            if plan.place and -len(kept) <= index < len(kept):
                return [kept[index]]
            return [replace(kept[-1 if index > 0 else 0], score=GUESS)]
        worth = [
            close[match] * match.score * max(1.0, match.duration / LASTING)
            for match in matches
            if close[match]
        ]
        return _ranked(kept, worth)


@dataclass(frozen=True)
class Engine:
    """Searches one recording or many. Every list of results is best first."""

    documents: Sequence[Document]

    def parser(self, eager: bool = False) -> Parser:
        return self.documents[0].parser(eager)

    def run(self, plan: Plan, language: str = "en") -> list[Result]:
        """Events are named in `language`. Results that score under `FOUND` are only guesses."""
        results = []
        for number, document in enumerate(self.documents):
            for match in Search(document, [document.whole], language=language)(plan):
                rows = np.flatnonzero(document.transcript.inside([match]))
                spoken = isinstance(plan.target, Speech | Advert) and len(rows)
                sentences = range(rows[0], rows[-1] + 1) if spoken else range(0)
                results.append(Result(number, sentences, match))
        return sorted(results, key=lambda result: -result.match.score)

    def passages(self, text: str, limit: int = 5) -> list[Result]:
        """The passages that best fit `text`, however poorly."""
        return self.run(Plan(Speech(text)))[:limit]

    def occurrences(self, words: str) -> list[Result]:
        """Every sentence that has `words`."""
        return self.run(Plan(Speech(words, verbatim=True), every=True))

    def events(self, phrase: str, language: str = "en") -> list[Result]:
        """Every event of the kind that `phrase` names."""
        sound = self.parser().name(phrase)
        return self.run(Plan(sound, every=True), language) if sound else []

    def undetectable(self, sound: Sound) -> bool:
        """Whether no detector knows `sound`, so that its absence from the tracks means nothing."""
        from longear.tracks.sounds.events import UNREPORTED

        return set(sound.labels) <= UNREPORTED


def _has_traits(event: Event, sound: Sound) -> bool:
    """What was not measured does not count against it."""
    return all(dict(event.traits).get(name, value) == value for name, value in sound.traits)


def _ranked(matches: Sequence[Match], worth: Sequence[float]) -> list[Match]:
    """Worthiest first, with scores that fall in that order and stay on their side of `FOUND`."""
    best = max(range(len(matches)), key=lambda index: worth[index])
    top = matches[best].score
    scores = [min(top, FOUND + (top - FOUND) * value / (worth[best] or 1)) for value in worth]
    order = sorted(range(len(matches)), key=lambda index: -worth[index])
    return [replace(matches[index], score=round(float(scores[index]), 3)) for index in order]


def _within(match: Match, bounds: Sequence[Bound]) -> Match:
    """A background "during" something else is only the part of it that is."""
    for bound in bounds:
        if bound.order == "during" and match.duration > LASTING:
            anchor = max(bound.anchors, key=match.overlap)
            match = match.clip(anchor) if anchor.duration > LASTING / 2 else match
    return match


def _edge(anchor: Span, relation: Relation) -> Span:
    time = getattr(anchor, relation.edge) if relation.edge else None
    return anchor if time is None else Span(time, time)
