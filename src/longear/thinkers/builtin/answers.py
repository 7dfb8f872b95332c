"""Word the answer to each kind of question, citing the spans that it rests on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from longear.reasoning import Match, Reply
from longear.search.plan import Plan, Said, has_subject, speech_at
from longear.search.speech import FOUND
from longear.span import Span, format_time
from longear.text.lexical import has
from longear.text.wording import capital, say, series
from longear.thinkers.builtin import captions
from longear.thinkers.builtin.facts import MOMENT, Facts, items_in
from longear.thinkers.builtin.questions import Ask, Kind

MOST_LISTED = 12  # times written out in an answer; all are cited
LEADS = 3  # passages cited for an open question
FAINT = 0.1  # the least score of a lead after the first
SLIVER = 0.1  # the share of a section, or of the part asked about, that is too little to mention


@dataclass(frozen=True)
class Answerer:
    facts: Facts

    def __call__(self, asks: Sequence[Ask]) -> Reply:
        """One reply to all the parts of a question."""
        ways: dict[Kind | None, Callable[[Ask], Reply]] = {
            "voices": self._voices,
            "count": self._count,
            "gap": self._length,
            "length": self._length,
            "side": self._order,
            "order": self._order,
            "first": self._order,
            "last": self._order,
            "sounds": self._sounds,
            "who": self._who,
            "said": self._said,
            "about": self._about,
            "when": self._when,
            "whether": self._whether,
            None: self._open,
        }
        replies = [ways[ask.kind](ask) for ask in asks]
        cited = dict.fromkeys(c for reply in replies for c in reply.citations if c.duration)
        text = self._say("space").join(dict.fromkeys(reply.text for reply in replies))
        return Reply(text, None, tuple(cited), all(reply.settled for reply in replies))

    def _voices(self, ask: Ask) -> Reply:
        found = self.facts.speakers()
        names = self._series(sorted(match.speaker or "" for match in found))
        return self._reply("count", found, count=len(found), places=names)

    def _count(self, ask: Ask) -> Reply:
        found = self.facts.counted(ask)
        phrase = ("zero", "once", "times")[min(len(found), 2)]
        text = self._say(phrase, count=len(found), places=self._starts(found))
        return Reply(text, None, tuple(found))

    def _when(self, ask: Ask) -> Reply:
        found = self.facts.places(ask.plan)
        return self._reply("when", found, places=self._spans(found))

    def _whether(self, ask: Ask) -> Reply:
        found = tuple(self.facts.places(ask.plan))
        return Reply(self._say("yes" if found else "no", places=self._spans(found)), None, found)

    def _length(self, ask: Ask) -> Reply:
        found = self.facts.measured(ask)
        total = sum(match.duration for match in found)
        minutes, seconds = divmod(round(total), 60)
        length = self._say(
            "minutes" if minutes else "seconds", minutes=minutes, seconds=seconds, total=total
        )
        return self._reply("length", found, length=length, places=self._spans(found))

    def _who(self, ask: Ask) -> Reply:
        found = self.facts.speaker(ask.plan)
        if not found or not found[0].speaker:
            return self._open(ask)
        if ask.plan == Plan(Said()):
            return self._reply("most", found, names=self._series([m.speaker or "" for m in found]))
        best = found[0]
        return self._reply("who", [best], who=best.speaker, time=best.clock(), words=best.text)

    def _said(self, ask: Ask) -> Reply:
        found = self.facts.search.found(speech_at(ask.plan))[:1]
        if not found:
            return self._open(ask) if has_subject(ask.plan) else self._reply("said", [])
        if found[0].duration > MOMENT and not has_subject(ask.plan):
            return self._about(ask)
        return self._reply("said", found, time=found[0].clock(), words=found[0].text)

    def _about(self, ask: Ask) -> Reply:
        if not (span := self.facts.subject(ask.plan)):
            return self._open(ask)
        cited = [
            Match(section.start, section.end, 1.0, section.text).clip(span)
            for section in self.facts.timeline
            if section.overlap(span) > SLIVER * min(section.duration, span.duration)
        ]
        parts = "; ".join(self._say("at", what=part.text, time=part.clock()) for part in cited)
        summary = [self._say("listed", things=parts)] if cited else []
        if len(cited) < 2:
            summary.append(captions.caption(self.facts.search.document, span, span))
        cited = cited or [Match(span.start, span.end, 1.0, summary[0])]
        return Reply(self._say("space").join(summary), None, tuple(cited))

    def _sounds(self, ask: Ask) -> Reply:
        found = self.facts.sounds(ask.plan)
        if ask.plan.place or any(r.order in ("before", "after") for r in ask.plan.relations):
            found = found[-1:] if ask.plan.place == -1 else found[:1]
        heard = [
            self._say("at", what=name, time=self._starts([m for m in found if m.text == name]))
            for name in dict.fromkeys(match.text for match in found)
        ]
        return self._reply("listed", found, things=self._series(heard))

    def _order(self, ask: Ask) -> Reply:
        found = self.facts.located(ask)
        if len(items_in(ask.text)) < 2 and has("hear", ask.text):
            found = sorted({m.text: m for m in reversed(self.facts.sounds(Plan(Said())))}.values())
        if not found:
            return self._open(ask)
        shown = {"first": found[:1], "last": found[-1:]}.get(ask.kind or "", found)
        listed = [self._say("at", what=m.text, time=format_time(m.start)) for m in shown]
        return self._reply("listed", found, things=self._say("next").join(listed))

    def _open(self, ask: Ask) -> Reply:
        """The likeliest passages. Reading an answer out of them takes a language model."""
        leads = self.facts.search(speech_at(ask.plan))[:LEADS]
        if not leads:
            return Reply(self._say("not_found"), settled=False)
        phrase = "unsettled" if leads[0].score >= FOUND / 2 else "unrelated"
        text = self._say(phrase, time=leads[0].clock(), words=leads[0].text)
        others = (lead for lead in leads[1:] if lead.score >= FAINT)
        return Reply(text, None, (leads[0], *others), settled=False)

    def _reply(self, phrase: str, found: Sequence[Match], **parts: object) -> Reply:
        text = self._say(phrase, **parts) if found else self._say("not_found")
        return Reply(capital(text), None, tuple(found))

    def _say(self, phrase: str, **parts: object) -> str:
        return say(self.facts.search.language, phrase, **parts)

    def _series(self, items: Sequence[str]) -> str:
        more = [self._say("more", count=len(items) - MOST_LISTED)] * (len(items) > MOST_LISTED)
        return series(self.facts.search.language, [*items[:MOST_LISTED], *more])

    def _starts(self, found: Sequence[Span]) -> str:
        return self._series([format_time(span.start) for span in found])

    def _spans(self, found: Sequence[Span]) -> str:
        return self._series([span.clock() for span in found])
