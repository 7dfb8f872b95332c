"""What the tracks hold on each kind of question, as spans."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from longear.reasoning import Match, Section
from longear.search.document import Document, events
from longear.search.engine import Engine
from longear.search.plan import Clock, Plan, Relation, Sound, Speech, has_subject
from longear.search.results import FOUND
from longear.span import Span, merge
from longear.text.lexical import content, cue, stems, tidy, without, words

SAME_STRETCH = 30.0  # seconds between mentions of a subject, in one stretch of talk about it
MOMENT = 60.0  # seconds; what something shorter "is about" is the section around it


@dataclass(frozen=True)
class Facts:
    document: Document
    timeline: Sequence[Section] = ()
    language: str = "en"
    """Events are named in it."""

    @cached_property
    def engine(self) -> Engine:
        return Engine([self.document])

    @cached_property
    def labels(self) -> list[str]:
        """Those that are heard somewhere."""
        return sorted({event.label for event in events(self.document.tracks)})

    def hears(self, sound: Sound) -> bool:
        return any(label in self.labels for label in sound.labels)

    def says(self, text: str) -> bool:
        """Whether each content word of `text` is spoken somewhere."""
        return set(content(text)) <= self._vocabulary

    def candidates(self, plan: Plan) -> list[Match]:
        """Best first, however poor."""
        return [result.match for result in self.engine.run(plan, self.language)]

    def found(self, plan: Plan) -> list[Match]:
        return [match for match in self.candidates(plan) if match.score >= FOUND]

    def every(self, plan: Plan) -> list[Match]:
        """Every occurrence, or the one that the plan counts to, in time order."""
        return sorted(self.found(replace(plan, every=True)), key=lambda match: match.span)

    def places(self, plan: Plan) -> list[Match]:
        """The passage on a subject, or every occurrence of anything else."""
        if not has_subject(plan):
            return self.every(plan)
        if not (best := self.found(plan)[:1]):
            return []
        mentions = [result.match for result in self.engine.mentions(plan)]
        stretches = merge([*best, *mentions], SAME_STRETCH)
        return [quote for s in stretches if s.overlap(best[0]) for quote in self.quoted(s)]

    def quoted(self, span: Span) -> list[Match]:
        """The speech in `span`, if there is any."""
        speech = self.document.tracks.speech
        rows = [row for row, said in enumerate(speech) if span.covers(said.middle)]
        return [self.document.quote(rows[0], rows[-1], 1.0)] if rows else []

    def counted(self, plan: Plan) -> list[Match]:
        """Every occurrence. A sentence is there as often as it has the words."""
        target, plan = plan.target, replace(plan, place=None)
        if not (isinstance(target, Speech) and target.text):
            return self.every(plan)
        sentences = sorted((r.match for r in self.engine.mentions(plan)), key=lambda m: m.start)
        return [match for match in sentences for _ in range(times_said(target, match.text))]

    def lasting(self, plan: Plan) -> list[Match]:
        """The spans whose length is asked for."""
        whole = self.document.whole
        return [Match(0.0, whole.end, 1.0, "")] if plan == Plan(Speech()) else self.places(plan)

    def between(self, text: str) -> list[Match]:
        """The time between the two things that `text` names."""
        ends = self.located(text)
        return [Match(ends[0].end, max(ends[0].end, ends[1].start), 1.0, "")] if ends else []

    def first(self, item: str) -> Match | None:
        """Where the thing that `item` names is first heard. A weak match does to tell an order."""
        plan = self.engine.parser()(item)
        if isinstance(plan.target, Sound) and not self.every(plan) and self.says(item):
            plan = Plan(Speech(item))  # "The bees" may be the talk of bees.
        found = self.candidates(plan)[:1] if has_subject(plan) else self.every(plan)
        text = plan.target.text if has_subject(plan) and isinstance(plan.target, Speech) else item
        return replace(found[0], text=text) if found and found[0].score >= FOUND / 2 else None

    def located(self, text: str) -> list[Match]:
        """The things that `text` lists, in time order; none unless all of them are found."""
        found = [self.first(item) for item in items_in(text)]
        return sorted(filter(None, found)) if all(found) and len(found) > 1 else []

    def sounds(self, plan: Plan) -> list[Match]:
        """The events of any label at the time that `plan` points to, the closest first."""
        pointing = isinstance(plan.target, Speech) and not plan.target.text
        relations = plan.relations if pointing else (Relation("during", plan),)
        own = {name for t in plan.targets() if isinstance(t, Sound) for name in t.labels}
        # Each anchor is found once, and not again for every label.
        anchors = [self.found(relation.anchor)[:1] for relation in relations]
        if not all(anchors):
            return []
        timed = tuple(
            replace(relation, anchor=Plan(Clock(anchor.span)))
            for relation, (anchor,) in zip(relations, anchors, strict=True)
        )
        others = (Sound((label,)) for label in self.labels if label not in own)
        found = [match for sound in others for match in self.found(Plan(sound, timed))]
        return sorted(found, key=lambda m: (min((m.gap(a) for (a,) in anchors), default=0), m))

    def subject(self, plan: Plan) -> Span | None:
        """The part of the recording that "what is it about?" is asked of."""
        if plan == Plan(Speech()):
            return self.document.whole
        if not (found := self.found(plan)):
            return None
        return self.section_of(found[0]) if found[0].duration < MOMENT else found[0].span

    def section_of(self, span: Span) -> Span:
        holding = (section.span for section in self.timeline if section.covers(span.middle))
        return next(holding, span.pad(MOMENT).span.clip(self.document.whole))

    def speakers(self, plan: Plan) -> list[Match]:
        """Each speaker's longest sentence at the plan's times; whoever speaks most comes first."""
        speech, rows = self.document.tracks.speech, defaultdict(list)
        within = self.every(Plan(Speech(), plan.relations)) if plan.relations else None
        for row, said in enumerate(speech):
            if said.speaker and (within is None or any(map(said.overlap, within))):
                rows[said.speaker].append(row)
        ranked = sorted(rows.values(), key=lambda own: -sum(speech[row].duration for row in own))
        longest = (max(own, key=lambda row: speech[row].duration) for own in ranked)
        return [self.document.quote(row, row, 1.0) for row in longest]

    def turn(self, place: int) -> list[Match]:
        """The opening of that turn: 1 is the first, and -1 the last."""
        turns = [0, *np.flatnonzero(self.document.transcript.turns)][place - (place > 0) :]
        spoken = turns[:1] if self.document.tracks.speech else []
        return [self.document.quote(row, row, 1.0) for row in spoken]

    @cached_property
    def _vocabulary(self) -> set[str]:
        return {stem for said in self.document.tracks.speech for stem in stems(said.text)}


def times_said(target: Speech, sentence: str) -> int:
    """How often a sentence that was found for `target` has it: inflected too, unless verbatim."""

    def count(wanted: list[str], said: list[str]) -> int:
        return sum(said[i : i + len(wanted)] == wanted for i in range(len(said)))

    inflected = count(stems(target.text), stems(sentence))
    if not inflected:
        return 1  # It is a number in another spelling.
    exact = target.verbatim and target.text.isascii()
    return count(words(target.text), words(sentence)) if exact else inflected


def items_in(text: str) -> list[str]:
    """The things that a list or an "a or b" names."""
    items = map(tidy, cue("{listing}").split(text.rpartition(": ")[2]))
    return [item for item in items if content(without(item, "happen", "hear", "speak", "filler"))]
