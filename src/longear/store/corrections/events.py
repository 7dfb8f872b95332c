"""Events that the user added, deleted, moved or relabelled."""

from collections.abc import Sequence
from dataclasses import dataclass

from longear.errors import InputError
from longear.span import Span
from longear.tracks.labels import Track
from longear.tracks.records import Event

DRIFT = 0.5  # seconds by which two models' edges for one event may differ
MOSTLY = 0.5
CERTAIN = 1.0  # the score of an event that the user gave


@dataclass(frozen=True)
class EventChange:
    track: Track
    old: Event | None
    new: Event | None
    beside: tuple[Span, ...] = ()
    """The events of the same label nearby, which the user saw and left."""

    def __post_init__(self) -> None:
        if not (self.old or self.new):
            raise InputError("give the event to change, the new one, or both")

    def apply(self, events: Sequence[Event], whole: Span) -> tuple[Event, ...]:
        free = [event for event in events if event == self.old or not self._is_neighbour(event)]
        gone = self._matching_old(free)
        if self.new is None:
            return tuple(event for event in events if event not in gone)
        # A better model may have found for itself what the user added.
        gone += [event for event in free if _is_part(event, self.new)]
        kept = (event for event in events if event not in gone)
        return tuple(sorted([*kept, self.new.clip(whole)], key=lambda event: event.span))

    def _is_neighbour(self, event: Event) -> bool:
        """Whether it is more like one that the user left than like their own."""
        own = max(event.iou(each) for each in (self.old, self.new) if each)
        return any(event.iou(span) > own for span in self.beside)

    def _matching_old(self, events: Sequence[Event]) -> list[Event]:
        if (old := self.old) is None:
            return []
        if old in events:
            return [old]
        same = [e for e in events if _is_part(e, old) or (_is_part(old, e) and _is_like(e, old))]
        # To delete a dog says nothing against a door there, but to relabel it says what is there.
        return same or [e for e in events if self.new and e.iou(old) > MOSTLY]


def neighbours(events: Sequence[Event], old: Event | None, new: Event | None) -> tuple[Span, ...]:
    """The `beside` of a change to `events`. It leaves out any that `new` mostly covers."""
    own = [event for event in (old, new) if event]
    near = (e for e in events if any(e.label == o.label and e.gap(o) <= 2 * DRIFT for o in own))
    return tuple(e.span for e in near if e != old and not (new and _is_part(e, new, drift=0.0)))


def _is_part(event: Event, whole: Event, drift: float = DRIFT) -> bool:
    """Only a model's edges drift."""
    reach = whole if event.score == CERTAIN else whole.pad(drift)
    inside = event.overlap(reach) > MOSTLY * event.duration
    return event.label == whole.label and inside and event.overlap(whole) > 0


def _is_like(event: Event, other: Event) -> bool:
    """A moment's music that was deleted does not take an hour's with it."""
    return other.pad(2 * DRIFT).duration > MOSTLY * event.duration
