"""What a user asks to have put right, checked and made into entries for the log."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from longear.errors import InputError
from longear.reasoning.reasoner import END_SLACK
from longear.recording import rewording
from longear.recording.rewording import ROUNDING, Replacement, language_at, words_in
from longear.span import Span, format_time, hull, parse_span, parse_time
from longear.store.corrections import Change, Correction
from longear.store.corrections.anchors import Anchor, reaching
from longear.store.corrections.events import CERTAIN, EventChange, neighbours
from longear.store.corrections.names import Attribution, Naming, speaking_times
from longear.store.corrections.spelling import Spelling
from longear.store.corrections.text import Patch
from longear.store.speakers import pick, speakers_in
from longear.tracks.labels import TRACKS, Track
from longear.tracks.records import Event, Tracks, join_words

Draft = tuple[Correction, Sequence[Change]]
Where = Span | tuple[float, float] | float | str
"""A span, or a single time for the utterance there. Text is read as `12:30-12:34` or `12:30`."""

MAX_TEXT = 10_000  # characters: ten minutes of speech
MAX_NAME = 100  # characters, in a label too
NEAR = 1.0  # seconds that a typed time may lie from what it points to
VOICE_SAMPLES = 50  # stretches of speech that are enough to know a voice again


def text(tracks: Tracks, where: Where, typed: str) -> Draft:
    span, typed = _span(tracks, where), _checked(typed, "text", MAX_TEXT)
    old = words_in(tracks.speech, span)
    if old or typed:
        patch = rewording.reword(tracks.speech, span, old, typed)
    elif old := [word for word in tracks.hesitations if span.covers(word.middle)]:
        patch = Patch(Anchor.of(old, tracks.speech), (), language_at(tracks.speech, span))
    else:
        raise InputError(f"there are no words in {span.clock(1)} to delete; choose another span")
    if not typed:
        patch = replace(patch, cleared=(*patch.cleared, *_left_hanging(tracks, patch.anchor)))
    before = join_words((word.text for word in old), language_at(tracks.speech, span))
    return Correction(patch.anchor.start, patch.anchor.end, "text", before, typed), [patch]


def spelling(tracks: Tracks, old: str, new: str) -> Draft:
    asked = _spelling(old, new)
    if not (patches := list(rewording.replacements(tracks.speech, asked)) if asked.old else []):
        raise InputError(f"the transcript has no {old!r} to replace; give whole words from it")
    span = hull(patch.anchor for patch in patches)
    return Correction(span.start, span.end, "text", asked.old, asked.new), patches


def preview_spelling(tracks: Tracks, old: str, new: str) -> list[Replacement]:
    asked = _spelling(old, new)
    return list(rewording.preview(tracks.speech, asked)) if asked.old else []


def speaker(tracks: Tracks, where: Where, who: str | int) -> Draft:
    span, name = _span(tracks, where), _checked(str(who), "name", MAX_NAME)
    if not (words := words_in(tracks.speech, span)):
        raise InputError(f"nothing is said in {span.clock(1)}; choose a span with speech")
    if not name:
        raise InputError("the speaker's name is empty; give a name, or a speaker's number")
    anchor, speakers = Anchor.of(words, tracks.speech), speakers_in(tracks)
    change = Attribution(anchor, name, [])
    if name.isdecimal() or name.casefold() in (known.name.casefold() for known in speakers):
        chosen = pick(speakers, name)
        name, times = chosen.name, speaking_times(tracks.speech, chosen.name)
        voice = sorted(sorted(times, key=lambda time: -time.duration)[:VOICE_SAMPLES])
        made_up = chosen.named and chosen.voice is None  # by the user, and heard by no model
        change = Attribution(anchor, name if chosen.named else None, [] if made_up else voice)
    near = tracks.speech[reaching(tracks.speech, anchor)]
    before = ", ".join(dict.fromkeys(u.speaker for u in near if u.speaker and u.overlap(anchor)))
    return Correction(anchor.start, anchor.end, "speaker", before, name), [change]


def naming(tracks: Tracks, who: str | int, name: str) -> Draft:
    old, new = pick(speakers_in(tracks), who).name, _checked(name, "name", MAX_NAME)
    times = speaking_times(tracks.speech, old)
    change = Naming(new or None, times)
    return Correction(times[0].start, times[-1].end, "name", old, new), [change]


def event(tracks: Tracks, track: Track, old: Event | None, new: Event | None) -> Draft:
    if track not in TRACKS:
        raise InputError(f"there is no track {track!r}; choose from {', '.join(TRACKS)}")
    old = old and _stored(getattr(tracks, track), old)
    if new:
        span, label = _span(tracks, new), _checked(new.label, "label", MAX_NAME)
        if not label:
            raise InputError("the event's label is empty; name what is heard")
        # What was measured of a piece of music holds when it is moved, but not for another thing.
        traits = old.traits if old and old.label == label else ()
        new = Event(span.start, span.end, label, CERTAIN, traits)
    change = EventChange(track, old, new, neighbours(getattr(tracks, track), old, new))
    span = hull(e for e in (old, new) if e)
    before, after = (f"{e.label} {e.clock(1)}" if e else "" for e in (old, new))
    return Correction(span.start, span.end, "event", before, after), [change]


def event_at(tracks: Tracks, where: Where, label: str | None) -> tuple[Track, Event]:
    """The event that best fits a span; at a single time, the briefest one there."""
    span = _read(where)
    near: list[tuple[Track, Event]] = [
        (track, event)
        for track in TRACKS
        for event in getattr(tracks, track)
        if span.gap(event) <= NEAR and label in (None, event.label)
    ]
    if not near:
        raise InputError(
            f"there is no {label or 'event'} at {format_time(span.start, 1)}; "
            "longear export --format audacity lists them"
        )
    return max(near, key=lambda pair: span.pad(NEAR / 2).iou(pair[1]))


def _spelling(old: str, new: str) -> Spelling:
    return Spelling(_checked(old, "text", MAX_TEXT), _checked(new, "text", MAX_TEXT))


def _left_hanging(tracks: Tracks, deleted: Span) -> list[Span]:
    """The hesitations that open or close an utterance which is deleted whole."""
    hanging = []
    for word in tracks.hesitations[reaching(tracks.hesitations, deleted.pad(NEAR))]:
        near = tracks.speech[reaching(tracks.speech, word.pad(NEAR))]
        own = min(near, key=word.gap, default=None)
        if own and deleted.start <= own.start and own.end <= deleted.end:
            hanging.append(word.span)
    return hanging


def _checked(typed: str, what: str, most: int) -> str:
    """`typed` on one line."""
    if len(typed) > most:
        raise InputError(f"the {what} has {len(typed)} characters; shorten it to {most}")
    typed = " ".join(typed.split())
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in typed):
        raise InputError(f"the {what} holds characters that are not text; remove them")
    return typed


def _read(where: Where) -> Span:
    if isinstance(where, Span):
        return where.span
    if isinstance(where, tuple | list):
        return Span(*where)
    try:
        time = parse_time(where) if isinstance(where, str) else where
    except InputError:
        return parse_span(str(where))
    return Span(time, time)


def _span(tracks: Tracks, where: Where) -> Span:
    span, whole = _read(where), Span(0, tracks.duration)
    if span.start >= whole.end or span.end > whole.end + END_SLACK:
        raise InputError(f"{span.clock()} goes past the recording; choose within {whole.clock()}")
    if span.duration:
        return span.clip(whole)
    near = tracks.speech[reaching(tracks.speech, span.pad(NEAR))]
    if not near or isinstance(where, Event):
        raise InputError(f"give a span with a start and an end, not {format_time(span.start, 1)}")
    # Times are shown cut to whole seconds, so one that is copied lies just before its utterance.
    return max(near, key=lambda u: (Span(span.start, span.start + NEAR).overlap(u), u.start)).span


def _stored(events: Sequence[Event], wanted: Event) -> Event:
    for event in events:
        apart = max(abs(event.start - wanted.start), abs(event.end - wanted.end))
        if event.label == wanted.label and apart <= ROUNDING:
            return event
    raise InputError(f"there is no {wanted.label!r} at {wanted.clock(1)}; it may have been changed")
