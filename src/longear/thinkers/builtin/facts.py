"""What the tracks hold on each kind of question, as spans."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from longear.reasoning import Match, Section
from longear.search.engine import Search
from longear.search.plan import Plan, Relation, Said, Sound, has_subject, speech_at
from longear.search.speech import FOUND
from longear.span import Span
from longear.text.lexical import content, cue, tidy, without
from longear.thinkers.builtin.questions import Ask

MOMENT = 60.0  # seconds; what something shorter "is about" is the section around it


@dataclass(frozen=True)
class Facts:
    search: Search
    timeline: Sequence[Section]

    def every(self, plan: Plan) -> list[Match]:
        """Every occurrence, or the one that the plan counts to, in time order."""
        return sorted(self.search.found(replace(plan, every=True)), key=lambda match: match.span)

    def places(self, plan: Plan) -> list[Match]:
        """The passage on a subject, or every occurrence of anything else."""
        return self.search.found(plan)[:1] if has_subject(plan) else self.every(plan)

    def counted(self, ask: Ask) -> list[Match]:
        return (
            self.speakers() if ask.kind == "voices" else self.every(replace(ask.plan, place=None))
        )

    def measured(self, ask: Ask) -> list[Match]:
        """The spans whose length is asked for."""
        whole = self.search.document.whole
        if ask.kind == "gap":
            ends = self.located(ask)
            return [Match(ends[0].end, max(ends[0].end, ends[1].start), 1.0, "")] if ends else []
        if content(without(ask.text, "whole")):
            return self.places(ask.plan)
        return [Match(whole.start, whole.end, 1.0, "")]

    def first(self, item: str) -> Match | None:
        """Where the thing that `item` names is first heard. A weak match does to tell an order."""
        plan = self.search.document.parser()(item)
        if (
            isinstance(plan.target, Sound)
            and not self.every(plan)
            and self.search.document.says(item)
        ):
            plan = Plan(Said(item))  # "The bees" may be the talk of bees.
        found = self.search(plan)[:1] if has_subject(plan) else self.every(plan)
        text = plan.target.text if has_subject(plan) and isinstance(plan.target, Said) else item
        return replace(found[0], text=text) if found and found[0].score >= FOUND / 2 else None

    def located(self, ask: Ask) -> list[Match]:
        """The things that a question lists, in time order; none unless all of them are found."""
        found = [self.first(item) for item in items_in(ask.text)]
        return sorted(filter(None, found)) if all(found) and len(found) > 1 else []

    def sounds(self, plan: Plan) -> list[Match]:
        """The events of any label at the time that `plan` points to, the closest first."""
        pointing = isinstance(plan.target, Said) and not plan.target.text
        relations = plan.relations if pointing else (Relation("during", plan),)
        own = {name for t in plan.targets() if isinstance(t, Sound) for name in t.labels}
        labels = sorted({event.label for event in self.search.events} - own)
        found = [m for name in labels for m in self.search.found(Plan(Sound((name,)), relations))]
        bounds, _ = self.search.bounds(Plan(Said(), relations))
        anchors = [anchor for bound in bounds for anchor in bound.anchors]
        return sorted(found, key=lambda m: (min(map(m.gap, anchors), default=0), m.start))

    def subject(self, plan: Plan) -> Span | None:
        """The part of the recording that "what is it about?" is asked of."""
        named = plan.target.text if isinstance(plan.target, Said) else None
        if plan == Plan(Said(named or "")) and not content(without(named or "", "whole")):
            return self.search.document.whole
        if not (found := self.search.found(plan)):
            return None
        holding = [section.span for section in self.timeline if section.covers(found[0].middle)]
        return holding[0] if holding and found[0].duration < MOMENT else found[0].span

    def speakers(self) -> list[Match]:
        """Each speaker's longest sentence; whoever speaks the most comes first."""
        document = self.search.document
        transcript = document.transcript
        seconds = transcript.voices * (transcript.ends - transcript.starts)[:, None]
        rows = [int(seconds[:, voice].argmax()) for voice in np.argsort(-seconds.sum(0))]
        return [document.quote(row, row, 1.0) for row in rows if transcript.speech[row].speaker]

    def speaker(self, plan: Plan) -> list[Match]:
        """The speech whose speaker is asked for, best first."""
        document = self.search.document
        if plan != Plan(Said(), place=plan.place):
            return self.search.found(speech_at(plan))
        if not (plan.place and document.tracks.speech):
            return self.speakers()
        turns = [0, *np.flatnonzero(document.transcript.turns)][plan.place - (plan.place > 0) :]
        return [document.quote(row, row, 1.0) for row in turns[:1]]


def items_in(text: str) -> list[str]:
    """The things that a list or an "a or b" names."""
    items = map(tidy, cue("{listing}").split(text.rpartition(": ")[2]))
    return [item for item in items if content(without(item, "happen", "hear", "speak", "filler"))]
