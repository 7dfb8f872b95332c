"""Grounding queries by rule. Each is made only where the evidence leaves it one right span."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from longear.data.records import Sentence, Sound
from longear.data.reliability import is_sure
from longear.data.tasks.lookup import AnnotationIndex
from longear.data.tasks.phrasing import Phrasing
from longear.data.tasks.quoting import quotation
from longear.data.wording import table
from longear.span import Span, hull

Timed = TypeVar("Timed", bound=Span)

LONGEST_SHARE = 0.5  # of a recording, for a passage that is asked for by its subject
SHORTEST_SPEECH = 2.0  # seconds: answers are given in whole ones
LONGEST_TURN = 60.0  # seconds
NEXT_TO = 4.0  # seconds between two things that are said to follow at once
REACH = 90.0  # seconds from a landmark to what is found by it
WITHIN = 0.8  # the share of a thing that lies in another, for it to be heard during it
GRAZE = 0.5  # seconds of overlap that a listener would not notice


@dataclass(frozen=True, slots=True)
class Query(Span):
    text: str
    kind: str
    landmarks: tuple[Span, ...] = ()


class Queries:
    """Each method gives, in a random order, queries of one form whose targets lie about `part`."""

    def __init__(self, index: AnnotationIndex, say: Phrasing, part: Span) -> None:
        self._index, self._say, self._part = index, say, part
        self._speech, self._annotation = index.speech, index.annotation

    def forms(self) -> list[Iterator[Query]]:
        methods: list[Callable[[], Iterator[Query]]] = [
            self._sentences,
            self._subjects,
            self._replies,
            self._sounds,
            self._sounds_by_speech,
            self._speech_by_sounds,
            self._backgrounds,
        ]
        return [method() for method in methods]

    def _sentences(self) -> Iterator[Query]:
        for said in self._here(self._index.quotable):
            if said.duration >= SHORTEST_SPEECH and (quote := self._quote(said)):
                yield self._spoken([said], "q_sentence", "speech", words=quote)

    def _subjects(self) -> Iterator[Query]:
        for passage in self._here(self._annotation.passages):
            narrow = passage.duration <= LONGEST_SHARE * self._annotation.duration
            if narrow and self._index.titled_once(passage):
                said = self._index.said_in(passage)
                yield self._spoken(said, "q_subject", "topic", subject=passage.title)

    def _replies(self) -> Iterator[Query]:
        questions = {hull(answer): question for question, answer in self._index.exchanges}
        for answer in self._here(questions):
            fits = SHORTEST_SPEECH <= answer.duration <= LONGEST_TURN
            if fits and (quote := self._quote(questions[answer])).endswith(("?", "？")):
                yield _query(
                    answer, self._say("q_reply", words=quote), "speaker", questions[answer]
                )

    def _sounds(self) -> Iterator[Query]:
        for sound in self._here(self._annotation.sound):
            if named := self._named(sound):
                yield _query(sound, named, "sound")

    def _sounds_by_speech(self) -> Iterator[Query]:
        for sound in filter(self._index.distinct, self._here(self._annotation.sound)):
            others = [other for other in self._index.like(sound) if other is not sound]
            near = [said for said in self._speech if said.gap(sound) <= REACH]
            # The nearest words come first, as they are the ones that a listener would recall.
            for said in sorted(near, key=lambda said: said.gap(sound) * self._say.rng.random()):
                alone = not any(other.gap(hull([said, sound])) < GRAZE for other in others)
                if alone and (order := _order(sound, said)) and (quote := self._quote(said)):
                    parts = {"sound": self._say.kind(sound), "who": self._say.who(said)}
                    text = self._say(f"q_sound_{order}", words=quote, **parts)
                    yield _query(sound, text, "relative", said)
                    break

    def _speech_by_sounds(self) -> Iterator[Query]:
        for sound in self._here(self._annotation.sound):
            orders = {s: _order(sound, s) for s in self._speech if s.gap(sound) <= NEXT_TO}
            under = [said for said, order in orders.items() if order in ("during", None)]
            if len(under) > 1 or None in orders.values() or not (named := self._named(sound)):
                continue
            earlier = [said for said, order in orders.items() if order == "after"][-1:]
            later = [said for said, order in orders.items() if order == "before"][:1]
            whole = filter(self._index.sentences.__contains__, under or earlier + later)
            long = [said for said in whole if said.duration >= SHORTEST_SPEECH]
            if long:
                said = self._say.rng.choice(long)
                form = f"q_with_sound_{orders[said]}"
                text = self._say(form, who=self._say.who(said), sound=named)
                yield _query(said, text, "relative", sound)

    def _backgrounds(self) -> Iterator[Query]:
        for bed in filter(self._index.distinct, self._here(self._index.beds)):
            if bed.duration > WITHIN * self._annotation.duration:
                continue  # Any long answer would do.
            form = "q_behind" if self._index.said_in(bed) else "q_alone"
            if (place := self._index.place(bed)) and place[1] == 1:
                yield _query(bed, self._say(form, bed=self._say.sole(bed)), "background")
            elif place and (ordinal := self._ordinal(*place)):
                text = self._say("q_nth_bed", nth=ordinal, bed=self._say.kind(bed))
                yield _query(bed, text, "background")

    def _spoken(self, said: Sequence[Sentence], form: str, kind: str, **parts: str) -> Query:
        """A query for speech, which also names its voice and what else is heard with it."""
        span, say = hull(said), self._say
        text = say(form, who=say.who(said[0]), **parts)
        beds = [b for b in self._index.beds if b.overlap(span) >= WITHIN * span.duration]
        sounds = [s for s in self._annotation.sound if s.overlap(span) >= WITHIN * s.duration]
        for name, heard in (("q_over", beds), ("q_amid", sounds)):
            if sure := list(filter(is_sure, heard)):
                text, kind = say(name, query=text, sound=say.kind(say.rng.choice(sure))), "mixed"
        return _query(span, text, kind)

    def _named(self, sound: Sound) -> str:
        """Words that fit this sound and no other, if there are any."""
        if not (place := self._index.place(sound)):
            return ""
        if place[1] == 1:
            return self._say("q_only", sound=self._say.sole(sound))
        ordinal = self._ordinal(*place)
        return ordinal and self._say("q_nth", nth=ordinal, sound=self._say.kind(sound))

    def _ordinal(self, place: int, count: int) -> str:
        ordinals: list[str] = table("phrases")[self._say.language]["ordinals"]
        names = ordinals[place - 1 : place] + [self._say("last")] * (place == count)
        return self._say.rng.choice(names or [""])

    def _quote(self, said: Sentence) -> str:
        """Words of `said` that were heard clearly and are said nowhere else, if there are any."""
        quote = quotation(said, self._say.rng) if said in self._index.quotable else ""
        return quote if quote and self._index.said_once(quote, said) else ""

    def _here(self, entries: Iterable[Timed]) -> list[Timed]:
        found = [entry for entry in entries if self._part.covers(entry.middle)]
        return self._say.rng.sample(found, len(found))


def _query(span: Span, text: str, kind: str, *landmarks: Span) -> Query:
    return Query(span.start, span.end, text, kind, tuple(mark.span for mark in landmarks))


def _order(sound: Span, said: Span) -> str | None:
    """Where the sound is heard, seen from the sentence; None if it straddles an edge."""
    if sound.overlap(said) >= WITHIN * sound.duration:
        return "during"
    if sound.overlap(said) > GRAZE:
        return None
    return "after" if sound.middle > said.middle else "before"
