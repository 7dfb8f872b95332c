"""Word the answer to each kind of question that the tracks settle, citing the spans."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from longear.reasoning import Match, Point, Reply
from longear.search.plan import Plan, Sound, Speech, has_subject, speech_at
from longear.span import Span, format_time
from longear.text.lexical import has
from longear.text.wording import capital, say, series
from longear.thinkers.builtin.facts import MOMENT, Facts, items_in
from longear.thinkers.builtin.prompting import shortened
from longear.thinkers.builtin.questions import Ask, Kind
from longear.thinkers.builtin.reading import ANSWER_WORDS
from longear.tracks.labels import label

MOST_LISTED = 12  # times written out in an answer; all are cited
QUOTED_WORDS = ANSWER_WORDS - 2  # after "At 12:30:"


@dataclass(frozen=True)
class Answerer:
    """Each method gives None where the tracks turn out not to hold the answer."""

    facts: Facts
    summarise: Callable[[Span, int | None], Sequence[Point]]
    """The points of a span, in at most so many words."""

    def __call__(self, asks: Sequence[Ask]) -> Reply | None:
        """One reply to all the parts of a question."""
        ways: dict[Kind, Callable[[Ask], Reply | None]] = {
            "summary": self._about,
            "about": self._about,
            "voices": self._voices,
            "count": self._count,
            "gap": self._length,
            "length": self._length,
            "sounds": self._sounds,
            "who": self._who,
            "said": self._said,
            "when": self._when,
            "whether": self._whether,
        }
        refusals = [self._undetectable(ask.plan) for ask in asks]
        parts = [
            refusal or ways.get(ask.kind, self._order)(ask)
            for ask, refusal in zip(asks, refusals, strict=True)
        ]
        replies = [reply for reply in parts if reply]
        if not replies or len(replies) < len(parts):
            return None
        cited = dict.fromkeys(c for reply in replies for c in reply.citations if c.duration)
        settled = all(r.settled for r in replies) and not any(map(self._may_be_missed, asks))
        caveat = [] if settled or any(refusals) else [self._say("missable")]
        text = self._say("space").join(dict.fromkeys([*(r.text for r in replies), *caveat]))
        return Reply(text, None, tuple(cited), settled)

    def _may_be_missed(self, ask: Ask) -> bool:
        """The detector misses about half of brief sounds, so finding none settles nothing."""
        sound = ask.plan.target
        if not isinstance(sound, Sound) or self.facts.hears(sound):
            return False
        return all(label(name).track == "sounds" for name in sound.labels)

    def _undetectable(self, plan: Plan) -> Reply | None:
        for sound in (target for target in plan.targets() if isinstance(target, Sound)):
            if not self.facts.hears(sound) and self.facts.engine.undetectable(sound):
                return Reply(self._say("undetectable", what=self._name(sound)), settled=False)
        return None

    def _voices(self, ask: Ask) -> Reply:
        found = self.facts.speakers(ask.plan)
        names = self._series(sorted(match.speaker or "" for match in found))
        return self._reply("count", found, count=len(found), places=names)

    def _count(self, ask: Ask) -> Reply:
        found = self.facts.counted(ask.plan)
        phrase = ("zero", "once", "times")[min(len(found), 2)]
        text = self._say(phrase, count=len(found), places=self._starts(found))
        # A subject may well be raised in other words than the question's.
        return Reply(text, None, tuple(found), bool(found) or not has_subject(ask.plan))

    def _when(self, ask: Ask) -> Reply | None:
        found = self.facts.places(ask.plan)
        return self._reply("when", found, places=self._spans(found))

    def _whether(self, ask: Ask) -> Reply | None:
        target = ask.plan.target
        if found := self.facts.places(ask.plan):
            return self._reply("heard", found, places=self._spans(found))
        if isinstance(target, Sound):
            return Reply(self._say("unheard", what=self._name(target)))
        if isinstance(target, Speech) and target.text:
            return Reply(self._say("unsaid", what=shortened(target.text, MOST_LISTED)))
        return self._reply("heard", [])

    def _length(self, ask: Ask) -> Reply | None:
        found = self.facts.between(ask.text) if ask.kind == "gap" else self.facts.lasting(ask.plan)
        total = sum(match.duration for match in found)
        minutes, seconds = divmod(round(total), 60)
        length = self._say(
            "minutes" if minutes else "seconds", minutes=minutes, seconds=seconds, total=total
        )
        return self._reply("length", found, length=length, places=self._spans(found))

    def _who(self, ask: Ask) -> Reply | None:
        plan = ask.plan
        if (
            plan.target == Speech()
            and not plan.place
            and (has("most", ask.text) or not plan.relations)
        ):
            found = self.facts.speakers(plan)
            names = [match.speaker or "" for match in found]
            if has("most", ask.text) or has("least", ask.text):
                one = found[:1] if has("most", ask.text) else found[-1:]
                return self._reply("listed", one, things=one[0].speaker if one else "")
            return self._reply("most", found, names=self._series(names))
        if plan.place and plan == Plan(Speech(), place=plan.place):
            found = self.facts.turn(plan.place)
        else:
            found = self.facts.found(speech_at(plan))[:1]
        # Where a passage has several turns, the tracks do not say whose is meant.
        if not (found and found[0].speaker) or found[0].turns:
            return None
        return self._reply("who", found, who=found[0].speaker, time=found[0].clock())

    def _said(self, ask: Ask) -> Reply | None:
        found = self.facts.found(speech_at(ask.plan))[:1]
        if found and found[0].duration > MOMENT:
            return self._about(ask)
        for match in found:
            words = shortened(match.text, QUOTED_WORDS)
            return self._reply("said", found, time=match.clock(), words=words)
        return self._reply("said", [])

    def _about(self, ask: Ask) -> Reply | None:
        span = self.facts.subject(ask.plan)
        points = (
            self.summarise(span, None if ask.kind == "summary" else ANSWER_WORDS) if span else ()
        )
        cited = [(self.facts.quoted(p) or [Match(p.start, p.end, 1.0, p.text)])[0] for p in points]
        text = self._say("space").join(point.text for point in points)
        return Reply(text, None, tuple(cited)) if points else None

    def _sounds(self, ask: Ask) -> Reply:
        found = self.facts.sounds(ask.plan)
        if ask.plan.place or any(r.order in ("before", "after") for r in ask.plan.relations):
            found = found[-1:] if ask.plan.place == -1 else found[:1]
        names = list(dict.fromkeys(match.text for match in found))
        firsts = [next(match for match in found if match.text == name) for name in names]
        heard = [self._say("at", what=m.text, time=format_time(m.start)) for m in firsts]
        return self._reply("listed", found, things=self._series(heard, MOST_LISTED // 2))

    def _order(self, ask: Ask) -> Reply | None:
        found = self.facts.located(ask.text)
        if len(items_in(ask.text)) < 2 and has("hear", ask.text):
            found = sorted(
                {m.text: m for m in reversed(self.facts.sounds(Plan(Speech())))}.values()
            )
        if not found:
            return None
        shown = {"first": found[:1], "last": found[-1:]}.get(ask.kind, found)
        listed = [self._say("at", what=m.text, time=format_time(m.start)) for m in shown]
        return self._reply("listed", found, things=self._say("next").join(listed))

    def _reply(self, phrase: str, found: Sequence[Match], **parts: object) -> Reply:
        """Finding nothing settles nothing: a detector may have missed it."""
        text = self._say(phrase, **parts) if found else self._say("not_found")
        return Reply(capital(text), None, tuple(found), bool(found))

    def _name(self, sound: Sound) -> str:
        known = label(sound.labels[0])
        return known.chinese if self.facts.language == "zh" else known.phrase

    def _say(self, phrase: str, **parts: object) -> str:
        return say(self.facts.language, phrase, **parts)

    def _series(self, items: Sequence[str], most: int = MOST_LISTED) -> str:
        more = [self._say("more", count=len(items) - most)] * (len(items) > most)
        return series(self.facts.language, [*items[:most], *more])

    def _starts(self, found: Sequence[Span]) -> str:
        return self._series(list(dict.fromkeys(format_time(span.start) for span in found)))

    def _spans(self, found: Sequence[Span]) -> str:
        return self._series([span.clock() for span in found])
