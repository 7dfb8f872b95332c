"""What a query asks for, as a small typed plan over the tracks."""

import math
from dataclasses import dataclass, field
from typing import Literal

from longear.span import Span

Order = Literal["before", "after", "during", "near"]


@dataclass(frozen=True)
class Who:
    """What a query says of the speaker. Each leaning is 1 for more, -1 for less, 0 for unsaid."""

    name: str | None = None
    pitch: float = 0
    pace: float = 0
    loudness: float = 0


@dataclass(frozen=True)
class Speech:
    """Speech: about `text`, or any at all where that is empty."""

    text: str = ""
    who: Who | None = None
    sounds: tuple[str, ...] = ()
    """Labels that should be heard in or beside it."""
    verbatim: bool = False
    breadth: float = 1.0
    """How many times longer than usual the wording says that the passage is."""
    wording: str = field(default="", compare=False)
    """The whole clause, of which `text` is the subject."""

    def __str__(self) -> str:
        about = f" {'with the words' if self.verbatim else 'about'} “{self.text}”"
        by = f" by {self.who.name or 'the voice described'}" if self.who else ""
        beside = f" beside {', '.join(self.sounds)}" if self.sounds else ""
        return f"speech{about if self.text else ''}{by}{beside}"


@dataclass(frozen=True)
class Sound:
    """An event of any track but speech."""

    labels: tuple[str, ...]
    traits: tuple[tuple[str, str], ...] = ()
    plain: bool = True
    """False where the words might as well be about something said: "a dog's diet"."""
    wording: str = field(default="", compare=False)
    """The words that named it."""

    def __str__(self) -> str:
        traits = "".join(f"{value} {name}, " for name, value in self.traits)
        names = " or ".join(self.labels) if len(self.labels) <= 6 else "of any sound"
        return f"{traits}the label {names}"


@dataclass(frozen=True)
class Advert:
    def __str__(self) -> str:
        return "an advertisement"


@dataclass(frozen=True)
class Clock:
    """A moment or a part of the recording, given by its time."""

    span: Span
    tied_to: Literal["start", "end", "whole"] = field(default="start", compare=False)
    """What it is counted from: "the last five minutes" are other minutes in each recording."""
    duration: float = field(default=0.0, compare=False)
    """Of the recording that `span` was worked out for."""

    def within(self, duration: float) -> Span | None:
        """Its place in a recording of that length, if it has one."""
        start, end = self.span.start, self.span.end
        if self.tied_to == "end":
            start, end = max(0.0, start + duration - self.duration), duration
        elif self.tied_to == "whole" and self.duration:
            start, end = (time * duration / self.duration for time in (start, end))
        return Span(start, min(end, duration)) if start < duration else None

    def __str__(self) -> str:
        return self.span.clock()


@dataclass(frozen=True)
class Hesitation:
    """A filled pause: any, or one that sounds like one of `spellings`."""

    spellings: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " or ".join(f"the hesitation “{s}”" for s in self.spellings) or "a hesitation"


@dataclass(frozen=True)
class Pause:
    """A gap between words, whose length in seconds lies in this range."""

    shortest: float
    longest: float = math.inf

    def __str__(self) -> str:
        most = f"to {self.longest:g} s" if self.longest < math.inf else "s or more"
        return f"a pause of {self.shortest:g} {most}"


Target = Speech | Sound | Advert | Clock | Hesitation | Pause


@dataclass(frozen=True)
class Relation:
    order: Order
    anchor: "Plan"
    edge: Literal["start", "end"] | None = None
    """Which end of the anchor counts, in "after the music starts"."""


@dataclass(frozen=True)
class Plan:
    """The occurrences of `target` that keep every relation; of those, the one at `place`."""

    target: Target
    relations: tuple[Relation, ...] = ()
    place: int | None = None
    """1 is the first, and -1 the last."""
    every: bool = False

    def targets(self) -> list[Target]:
        """Everything that has to be found: the target, and the anchors' own."""
        return [self.target, *(t for r in self.relations for t in r.anchor.targets())]

    def __str__(self) -> str:
        place = self.place or 0
        which = (
            f"occurrence {abs(place)}{' from the end' if place < 0 else ''} of " if place else ""
        )
        relations = "".join(f", {r.order} [{r.anchor}]" for r in self.relations)
        return f"{'every occurrence of ' if self.every else which}{self.target}{relations}"


def has_subject(plan: Plan) -> bool:
    """Whether it looks for speech by its meaning."""
    target = plan.target
    return isinstance(target, Speech) and bool(target.text) and not target.verbatim


def speech_at(plan: Plan) -> Plan:
    """`plan` if it looks for speech; otherwise the speech where its target is."""
    return plan if isinstance(plan.target, Speech) else Plan(Speech(), (Relation("during", plan),))
