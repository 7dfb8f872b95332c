"""Multiple choice: weigh each option against the tracks, and against nothing else."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from longear.reasoning import Match, Reply
from longear.search import voices
from longear.search.plan import Clock, Plan, Said, Sound, has_subject
from longear.span import Span
from longear.text import numbers
from longear.text.lexical import cue, has
from longear.thinkers.builtin import support
from longear.thinkers.builtin.facts import Facts, items_in
from longear.thinkers.builtin.questions import Inquiry
from longear.thinkers.builtin.support import Weighed

# For an option that gives a count and a time, in log-odds.
AT_AN_OCCURRENCE = 4.0
AT_THE_ONE_ASKED = 2.0  # less, since one missed or false event shifts the places of the rest
RIGHT_COUNT = 2.0
CLOCK_SLACK = 6.0  # seconds at which a time counts as half right
MISSED = 0.1  # Of two counts equally far off, take the greater: detectors miss more than they add.
CLEAR = 1.0  # the lead over the runner-up that settles a choice


@dataclass(frozen=True)
class Chooser:
    """Each method weighs one form of option, and gives None for the other forms."""

    inquiry: Inquiry
    facts: Facts

    def __call__(self) -> tuple[Reply, str]:
        """The reply, and how it was reached."""
        methods: list[Callable[[Sequence[str]], Weighed | None]] = [
            self._times,
            self._parts,
            self._amounts,
            self._sides,
            self._orders,
            self._sounds,
            self._speakers,
        ]
        tried = (method(self.inquiry.options) for method in methods)
        weighed = next(filter(None, tried), None) or self._contents(self.inquiry.options)
        scores = np.array(weighed.scores) * (-1 if has("denial", self.inquiry.open.text) else 1)
        choice, ranked = int(scores.argmax()), np.sort(scores)
        cited = tuple(match for match in weighed.evidence[choice] if match.duration)
        settled = weighed.sure and bool(ranked[-1] >= ranked[:-1].max(initial=-np.inf) + CLEAR)
        shown = ", ".join(f"{score:.1f}" for score in scores)
        reply = Reply(self.inquiry.given[choice], choice, cited, settled)
        return reply, f"Weighed the options by {weighed.by}: {shown}."

    def _times(self, options: Sequence[str]) -> Weighed | None:
        ask, search = self.inquiry.first("when") or self.inquiry.asks[0], self.facts.search
        form = numbers.TIME if ask.kind == "when" else numbers.CLOCK
        clocks = [numbers.times(option, form) for option in options]
        if 2 * sum(map(bool, clocks)) <= len(options) or ask.kind in (None, "length", "gap"):
            return None
        asked = search(ask.plan)[:1] or [search.guess(ask.plan)]
        every = self.facts.every(replace(ask.plan, place=None))
        counting, ending = self.inquiry.first("count"), has("ending", ask.text)
        scores = []
        for option, times in zip(options, clocks, strict=True):
            score = AT_THE_ONE_ASKED * _agreement(times, asked, ending)
            score += AT_AN_OCCURRENCE * _agreement(times, every or asked, ending)
            count = numbers.number(cue(f"{numbers.ORDINAL}|{form}").sub("", option))
            off = abs((len(times) if count is None else count) - len(every))
            scores.append(score + (RIGHT_COUNT / (1 + 2 * off) if counting else 0))
        cited = every if counting else asked
        return Weighed(
            "their times",
            scores,
            [cited] * len(options),
            asked[0] in every or has_subject(ask.plan),
        )

    def _parts(self, options: Sequence[str]) -> Weighed | None:
        """Options such as "in the first half"."""
        ask, search = self.inquiry.first("when"), self.facts.search
        targets = [search.document.parser()(option).target for option in options] if ask else []
        parts = [target.span for target in targets if isinstance(target, Clock)]
        if not (ask and len(parts) == len(options) and (found := search(ask.plan)[:1])):
            return None
        scores = [part.overlap(found[0]) - part.gap(found[0]) for part in parts]
        return Weighed("the parts that they name", scores, [found] * len(options))

    def _amounts(self, options: Sequence[str]) -> Weighed | None:
        if ask := self.inquiry.first("count", "voices"):
            found = self.facts.counted(ask)
            amounts, measured = [numbers.number(option) for option in options], float(len(found))
        elif ask := self.inquiry.first("length", "gap"):
            found = self.facts.measured(ask)
            amounts = [next(iter(numbers.times(option)), None) for option in options]
            measured = sum(match.duration for match in found)
        if not ask or all(amount is None for amount in amounts):
            return None
        scores = [-np.inf if a is None else -2 * abs(a - measured - MISSED) for a in amounts]
        return Weighed(f"the amount found, {measured:g}", scores, [found] * len(options))

    def _sides(self, options: Sequence[str]) -> Weighed | None:
        """Yes or no, and before or after."""
        if ask := self.inquiry.first("whether"):
            sides = [has("yes", option) - has("no", option) for option in options]
            found = self.facts.places(ask.plan)
            holds = bool(found)
        elif (ask := self.inquiry.first("side")) and (found := self.facts.located(ask)):
            sides = [has("before", option) - has("after", option) for option in options]
            holds = found[0] == self.facts.first(items_in(ask.text)[0])
        else:
            return None
        if sorted(filter(None, sides)) != [-1, 1]:
            return None
        scores = [float(side if holds else -side) for side in sides]
        return Weighed("what is found", scores, [found] * len(options))

    def _orders(self, options: Sequence[str]) -> Weighed | None:
        if not (ask := self.inquiry.first("order", "first", "last")):
            return None
        lists = [items_in(option) if ask.kind == "order" else [option] for option in options]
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

    def _sounds(self, options: Sequence[str]) -> Weighed | None:
        search, ask = self.facts.search, self.inquiry.asks[0]
        if not has("hear", self.inquiry.open.text):
            return None
        named = [search.document.namer(option, ask.kind == "sounds") for option in options]
        if not (any(named) if ask.kind == "sounds" else all(named)):
            return None
        heard = self.facts.sounds(ask.plan if ask.kind else Plan(Said(), ask.plan.relations))
        heard = heard[::-1] if ask.plan.place == -1 else heard
        names = [{m.text for m in search(Plan(Sound(n.labels)))} if n else set() for n in named]
        found = [[match for match in heard if match.text in own] for own in names]
        scores = [float(len(heard) - heard.index(own[0])) if own else 0.0 for own in found]
        return Weighed("the sounds heard there", scores, found)

    def _speakers(self, options: Sequence[str]) -> Weighed | None:
        document, ask = self.facts.search.document, self.inquiry.first("who")
        names = [name for name in document.transcript.speakers if name]
        described = [voices.take_speaker(option, names) for option in options]
        if not ask or not all(who and not rest for who, rest in described):
            return None
        found = self.facts.speaker(ask.plan)[:1]
        speaker = found[0].speaker if found else None
        scores = [voices.fit(who, speaker, document.tracks.voices) for who, _ in described if who]
        return Weighed("the voice that says it", scores, [found] * len(options), bool(speaker))

    def _contents(self, options: Sequence[str]) -> Weighed:
        search, ask, whole = self.facts.search, self.inquiry.asks[0], self.inquiry.open
        if not search.spoken.seen.any():
            return Weighed("nothing: there is no speech", [0.0] * len(options), [[]] * len(options))
        plan = (ask if ask.kind in ("said", "about") else whole).plan
        if ask.kind == "about" or plan == Plan(Said()):
            return support.about(search, self.facts.subject(plan) or search.document.whole, options)
        if not has_subject(plan):
            return support.beside(search, plan, options)
        if has("denial", whole.text):
            return support.said(search, Plan(Said(), plan.relations), options)
        return support.read(search, whole.plan, whole.text, options)


def _agreement(times: Sequence[float], found: Sequence[Match], ending: bool) -> float:
    """From 1, where an option's times are those of something found, down towards 0."""
    if not times:
        return 0.0
    overlap = max(Span(*sorted(times)).iou(match) for match in found) if len(times) == 2 else 0.0
    if overlap:  # The two times are a range, and not a list.
        return max(overlap, _agreement(times[:1], found, False))

    def miss(time: float, match: Match) -> float:
        edge = abs(time - (match.end if ending else match.start))
        return min(edge, CLOCK_SLACK + match.gap(Span(time, time)))

    return float(np.mean([1 / (1 + min(miss(t, m) for m in found) / CLOCK_SLACK) for t in times]))
