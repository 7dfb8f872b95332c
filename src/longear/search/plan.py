"""What a query asks for, as a small typed plan over the tracks."""

from dataclasses import dataclass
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

    def __str__(self) -> str:
        return self.span.clock()


Said = Speech
Target = Speech | Sound | Advert | Clock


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
