"""Put the sounds, music and ambience of a span into words."""

from collections import Counter
from collections.abc import Iterable

from longear.span import Span
from longear.text.wording import say, series
from longear.tracks.records import Event, Tracks
from longear.tracks.wording import name_of

MOST_SOUNDS = 5  # kinds named at once
MOST_BACKGROUNDS = 2
PRESENT = 0.25  # the share of a span that a background has to fill to be named
BELONGS = 0.25  # the share of a sound that has to lie in a span for it to be named there


def scene(tracks: Tracks, span: Span, language: str) -> str:
    """What is heard in `span` besides speech, as one phrase."""
    beds = series(language, backgrounds(tracks, span, language))
    sounds = series(language, tally(sounds_in(tracks, span), language))
    if beds and sounds:
        return say(language, "with", backgrounds=beds, sounds=sounds)
    return beds or sounds or say(language, "speech" if tracks.speech else "nothing")


def backgrounds(tracks: Tracks, span: Span, language: str, tempo: bool = True) -> list[str]:
    """The music and ambience that fill much of `span`, the longest first."""
    parts: dict[str, list[Event]] = {}
    for event in (*tracks.music, *tracks.ambience):
        parts.setdefault(event.label, []).append(event)
    seconds = {label: sum(map(span.overlap, events)) for label, events in parts.items()}
    present = [label for label in parts if seconds[label] >= PRESENT * span.duration]
    longest = sorted(present, key=lambda label: -seconds[label])[:MOST_BACKGROUNDS]
    return [name_of(max(parts[label], key=span.overlap), language, tempo) for label in longest]


def sounds_in(tracks: Tracks, span: Span) -> list[Event]:
    """The sounds and edits that belong to `span`, of the few kinds that were surest."""
    events = sorted((*tracks.sounds, *tracks.edits), key=lambda event: event.span)
    mine = [e for e in events if e.overlap(span) >= BELONGS * min(e.duration, span.duration)]
    surest = dict.fromkeys(event.label for event in sorted(mine, key=lambda event: -event.score))
    return [event for event in mine if event.label in list(surest)[:MOST_SOUNDS]]


def tally(events: Iterable[Event], language: str) -> list[str]:
    """Each kind of event once, in order of first hearing, with a count where it recurs."""
    counts = Counter(name_of(event, language, tempo=False) for event in events)
    return [
        say(language, "repeated", sound=name, count=count) if count > 1 else name
        for name, count in counts.items()
    ]
