"""Multiple choice: each option is a claim, weighed against the tracks or against a passage."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from string import ascii_uppercase

import numpy as np

from longear.errors import ModelError
from longear.reasoning import Match, Reply
from longear.reasoning.replies import without_letters
from longear.search import voices
from longear.search.plan import Clock, Plan, Sound, Speech, has_subject, speech_at
from longear.search.results import FOUND
from longear.text import numbers
from longear.text.lexical import has, is_short, normal, without
from longear.thinkers.builtin import checks, claims, reading
from longear.thinkers.builtin.claims import Referent, Weighed
from longear.thinkers.builtin.facts import Facts, items_in
from longear.thinkers.builtin.prompting import Models, chances, is_english, prompt, script, warn
from longear.thinkers.builtin.questions import Inquiry, is_placed, meant

MISSED = 0.1  # Of two counts equally far off, take the greater: detectors miss more than they add.
CLEAR = 1.0  # the lead over the runner-up, in log-odds, that settles a choice
RETRIEVED = 6  # passages
MATCHED = 8.0  # log-odds between an option that a passage surely says and one that none does
FAINT = 1e-4  # the probability of an option that the model does not list among its likeliest


@dataclass(frozen=True)
class Chooser:
    """Each method weighs one form of option, and gives None for the other forms."""

    inquiry: Inquiry
    given: Sequence[str]
    facts: Facts
    models: Models

    def __call__(self) -> tuple[Reply, str]:
        """The reply, and how it was reached."""
        methods: list[Callable[[], Weighed | None]] = [
            self._times,
            self._parts,
            self._amounts,
            self._sides,
            self._orders,
            self._sounds,
            self._speakers,
            self._talk,
        ]
        weighed = next(filter(None, (method() for method in methods)), None) or self._read()
        scores = np.array(weighed.scores) * (-1 if has("denial", self.inquiry.text) else 1)
        choice, ranked = int(scores.argmax()), np.sort(scores)
        cited = tuple(dict.fromkeys(match for match in weighed.evidence[choice] if match.duration))
        settled = weighed.sure and bool(ranked[-1] >= ranked[:-1].max(initial=-np.inf) + CLEAR)
        shown = ", ".join(f"{score:.1f}" for score in scores)
        reply = Reply(self.given[choice], choice, cited, settled)
        return reply, f"Weighed the options by {weighed.by}: {shown}."

    @cached_property
    def _options(self) -> list[str]:
        return without_letters([normal(option) for option in self.given])

    @cached_property
    def _events(self) -> Referent | None:
        """The sound or edit that the question is about, unless it is about something said."""
        for ask in self.inquiry.asks:
            if isinstance(ask.plan.target, Sound) and self.facts.hears(ask.plan.target):
                # "Count them, then say when" is an instruction, and no order in time.
                placed = (r for r in ask.plan.relations if is_placed(r.anchor, self.facts))
                return Referent(replace(ask.plan, relations=tuple(placed)), True)
        found = claims.referent(self.inquiry.text, self.facts)
        if found and not found.sure:
            leads = self.facts.engine.passages(self.inquiry.text, 1)
            return None if leads and leads[0].match.score >= FOUND else found
        return found

    def _same(
        self, by: str, scores: Sequence[float], cited: Sequence[Match], sure: bool = True
    ) -> Weighed:
        return Weighed(by, scores, [cited] * len(self.given), sure)

    def _times(self) -> Weighed | None:
        """Options that are times in the recording, unlike "the meeting is at 10:30"."""
        ask, text = self.inquiry.first("when", "count"), self.inquiry.text
        if self.inquiry.first("length", "gap") and not ask:
            return None
        forms = (numbers.CLOCK, numbers.TIME)
        form = next((form for form in forms if claims.clock_times(self._options, form)), None)
        if not form:
            return None
        if ask and not isinstance(ask.plan.target, Sound):
            return claims.weigh_times(text, self._options, form, ask.plan, self.facts)
        if events := self._events:
            weighed = claims.weigh_times(text, self._options, form, events.plan, self.facts)
            return replace(weighed, sure=weighed.sure and events.sure)
        if not (ask or has("ask_when", text)) or form != numbers.CLOCK:
            return None
        if any(self.facts.says(option) for option in self._options):
            return None
        plan = ask.plan if ask else self.facts.engine.parser()(without(text, "ask_when"))
        return claims.weigh_times(text, self._options, form, plan, self.facts)

    def _parts(self) -> Weighed | None:
        """Options such as "in the first half"."""
        ask, parser = self.inquiry.first("when"), self.facts.engine.parser()
        targets = [parser(option).target for option in self._options] if ask else []
        parts = [target.span for target in targets if isinstance(target, Clock)]
        if not (ask and len(parts) == len(self.given) and (found := self.facts.found(ask.plan))):
            return None
        scores = [part.overlap(found[0]) - part.gap(found[0]) for part in parts]
        return self._same("the parts that they name", scores, found[:1])

    def _amounts(self) -> Weighed | None:
        counts, sure = [numbers.number(option) for option in self._options], True
        if ask := self.inquiry.first("length", "gap"):
            gap = ask.kind == "gap"
            found = self.facts.between(ask.text) if gap else self.facts.lasting(ask.plan)
            counts = [next(iter(numbers.times(option)), None) for option in self._options]
        elif ask := self.inquiry.first("voices"):
            found = self.facts.speakers(ask.plan)
        elif ask := self.inquiry.first("count"):
            found = self.facts.counted(ask.plan)
            if isinstance(ask.plan.target, Sound) and not found:
                sure = not self.facts.engine.undetectable(ask.plan.target)
        elif all(_is_count(option) for option in self._options) and (events := self._events):
            found, sure = self.facts.counted(events.plan), events.sure
        else:
            return None
        if all(count is None for count in counts):
            return None
        lengths = ask and ask.kind in ("length", "gap")
        measured = sum(match.duration for match in found) if lengths else len(found)
        scores = [-np.inf if c is None else -2 * abs(c - measured - MISSED) for c in counts]
        return self._same(f"the amount found, {measured:g}", scores, found, sure)

    def _sides(self) -> Weighed | None:
        """Yes or no, and before or after."""
        sure = True
        if ask := self.inquiry.first("side"):
            sides = [has("before", option) - has("after", option) for option in self._options]
            if not (found := self.facts.located(ask.text)):
                return None
            holds = found[0] == self.facts.first(items_in(ask.text)[0])
        elif ask := self.inquiry.first("whether"):
            sides = [has("yes", option) - has("no", option) for option in self._options]
            holds, target = bool(found := self.facts.places(ask.plan)), ask.plan.target
            sure = holds or not (
                isinstance(target, Sound) and self.facts.engine.undetectable(target)
            )
        else:
            return None
        if sorted(filter(None, sides)) != [-1, 1]:
            return None
        scores = [float(side if holds else -side) for side in sides]
        return self._same("what is found", scores, found, sure)

    def _orders(self) -> Weighed | None:
        if not (ask := self.inquiry.first("order", "first", "last")):
            return None
        lists = [items_in(option) if ask.kind == "order" else [option] for option in self._options]
        first = {item: self.facts.first(item) for item in {i for items in lists for i in items}}
        found = [[match for item in items if (match := first[item])] for items in lists]
        if ask.kind == "order" and max(map(len, found)) > 1:
            scores = [sum(np.sign(b.start - a.start) for a, b in combinations(f, 2)) for f in found]
        elif ask.kind != "order" and sum(map(len, found)) > 1:
            sign = 1 if ask.kind == "last" else -1
            scores = [sign * own[0].start if own else -np.inf for own in found]
        else:
            return None
        return Weighed("when each is first heard", scores, found)

    def _sounds(self) -> Weighed | None:
        if not has("hear", self.inquiry.text):
            return None
        ask = self.inquiry.first("sounds")
        named = [self.facts.engine.parser(bool(ask)).name(option) for option in self._options]
        if not (any(named) if ask else all(named)):
            return None
        plan = ask.plan if ask else Plan(Speech(), self.inquiry.plan.relations)
        heard = self.facts.sounds(plan)[:: -1 if plan.place == -1 else 1]
        names = [
            {m.text for m in self.facts.found(Plan(Sound(n.labels)))} if n else () for n in named
        ]
        found = [[match for match in heard if match.text in own] for own in names]
        scores = [float(len(heard) - heard.index(own[0])) if own else 0.0 for own in found]
        return Weighed("the sounds heard there", scores, found)

    def _speakers(self) -> Weighed | None:
        document, ask = self.facts.document, self.inquiry.first("who")
        names = [name for name in document.transcript.speakers if name]
        described = [voices.take_speaker(option, names) for option in self._options]
        if not ask or not all(who and not rest for who, rest in described):
            return None
        if ask.plan.target != Speech() or (ask.plan.relations and not has("most", ask.text)):
            found = self.facts.found(speech_at(ask.plan))[:1]
        elif ask.plan.place:
            found = self.facts.turn(ask.plan.place)
        else:
            found = self.facts.speakers(ask.plan)[:: -1 if has("least", ask.text) else 1][:1]
        speaker = found[0].speaker if found else None
        scores = [voices.fit(who, speaker, document.tracks.voices) for who, _ in described if who]
        return self._same("the voice that says it", scores, found, bool(speaker))

    def _talk(self) -> Weighed | None:
        """Options that sum up the speech at an event, at a time, or in the whole recording."""
        text, ask = self.inquiry.text, self.inquiry.first("said", "about", "summary")
        clocked = any(isinstance(target, Clock) for target in self.inquiry.plan.targets())
        if not clocked and (events := self._events):
            plan = events.plan if events.plan.place else meant(text, events.plan)
            for event in self.facts.candidates(plan)[:1]:
                weighed = claims.weigh_talk(text, self._options, event, self.facts)
                return replace(weighed, sure=weighed.sure and events.sure and event.score >= FOUND)
        if not ask or has_subject(ask.plan):
            return None
        found = self.facts.found(speech_at(ask.plan)) if ask.kind == "said" else []
        if not (span := found[0].span if found else self.facts.subject(ask.plan)):
            return None
        scores = claims.likeness(self.facts.document, span, self._options).tolist()
        cited = self.facts.quoted(span)
        return self._same(f"what is said in {span.clock()}", scores, cited, bool(cited))

    def _read(self) -> Weighed:
        """By reading, since a wrong option often borrows a passage's very words."""
        document, plan, model = self.facts.document, self.inquiry.plan, self.models.reader
        if has("denial", self.inquiry.text):
            return self._matched("")
        leads = reading.retrieve(self.facts.engine, plan, RETRIEVED)
        leads = leads or self.facts.engine.passages(self.inquiry.text, RETRIEVED)
        if not (leads and model and self.facts.language == "en"):
            return self._matched(self.inquiry.text)
        (context,) = reading.contexts(document, leads, 1)
        speech = [document.tracks.speech[row] for row in context.rows]
        letters = ascii_uppercase[: len(self.given)]
        listed = "\n".join(f"({a}) {b}" for a, b in zip(letters, self._options, strict=True))
        if not is_english(speech) or len(self.inquiry.text + listed) > reading.MOST_ASKED:
            return self._matched(self.inquiry.text)
        passage = script(speech)
        request = prompt("choose", passage=passage, question=self.inquiry.text, options=listed)
        try:
            odds = np.log(np.array(chances(model, request, letters, "(")) + FAINT)
        except ModelError as error:
            warn(error, "options are only matched with the passages")
            return self._matched(self.inquiry.text)
        cited = [
            [max(context.leads, key=lambda r: checks.borrowed(option, r.match.text)).match]
            for option in self._options
        ]
        # The model picks the most plausible option even where the passage is silent.
        chosen = self._options[int(odds.argmax())]
        sure = (
            checks.entailment(model, passage, f"{self.inquiry.text} {chosen}") >= reading.ENTAILED
        )
        places = ", ".join(span.clock() for span in context.spans(document))
        return Weighed(f"reading {places}", odds.tolist(), cited, sure)

    def _matched(self, question: str) -> Weighed:
        found = [self.facts.engine.passages(f"{question} {option}", 1) for option in self._options]
        scores = [
            MATCHED * (own[0].match.score + checks.borrowed(option, own[0].match.text))
            if own
            else 0
            for own, option in zip(found, self._options, strict=True)
        ]
        cited = [[result.match for result in own] for own in found]
        return Weighed("their likeness to what is said", scores, cited, sure=False)


def _is_count(option: str) -> bool:
    return numbers.number(option) is not None and is_short(without(option, "turn"), 1)
