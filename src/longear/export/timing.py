"""When each cue comes and goes: long enough to read, and close to its speech."""

from bisect import bisect_right, insort
from collections.abc import Iterable, Iterator

from longear.export.cues import EARLIEST, GAP, LATEST, LINGER, LONGEST, SHORTEST, Cue
from longear.span import Span

_TICK = 0.001  # seconds: the unit of subtitle files


def schedule(speech: list[Cue], sounds: Iterable[Cue], duration: float) -> list[Cue]:
    """Cues that never overlap. A sound is shown only if it is heard where nobody speaks."""
    shown = list(_apart(_readable(speech, duration)))
    heard_until = {cue.start: spoken.end for cue, spoken in zip(shown, speech, strict=True)}
    # Short sounds go first, so that a long background does not take their pauses.
    for sound in sorted(sounds, key=lambda cue: cue.duration):
        before = bisect_right(shown, sound.middle, key=_start) - 1
        if pause := _pause_for(sound, shown, duration):
            insort(shown, _moved(sound, pause), key=_start)
        elif before >= 0 and heard_until.get(shown[before].start, duration) <= sound.middle:
            shown[before] = _with_sound(shown[before], sound, _limit(shown, before, duration))
    return [
        _lingering(cue, heard_until.get(cue.start, cue.end), _limit(shown, place, duration))
        for place, cue in enumerate(shown)
    ]


def _readable(speech: list[Cue], duration: float) -> list[Cue]:
    """Each cue stays as long as it needs; if the next is in the way, it comes early instead.

    The last is timed first, so that a cue which comes early pushes the one before it in turn.
    """
    timed, limit = list[Cue](), duration
    for cue, before in zip(reversed(speech), [*reversed(speech[:-1]), None], strict=False):
        needed = cue.reading_time + _TICK
        end = min(max(cue.end, cue.start + needed), cue.end + LATEST, cue.start + LONGEST, limit)
        earliest = min(cue.start - EARLIEST, end - SHORTEST)
        earliest = max(earliest, _yields_at(before, cue) + GAP if before else 0)
        start = min(cue.start, max(end - needed, earliest))
        timed.append(_moved(cue, Span(start, max(start, end))))
        limit = start - GAP
    return timed[::-1]


def _yields_at(cue: Cue, following: Cue) -> float:
    """The time at which it can go, having been read and all but heard."""
    heard = cue.end - (EARLIEST if following.duration < SHORTEST else GAP)
    return max(heard, cue.start + cue.reading_time + _TICK)


def _apart(cues: list[Cue]) -> Iterator[Cue]:
    """Where people talk over each other, a cue waits for the one before."""
    free = 0.0
    for cue in cues:
        start = max(cue.start, free)
        free = max(cue.end, start + _TICK)
        yield _moved(cue, Span(start, free))


def _pause_for(sound: Cue, shown: list[Cue], duration: float) -> Span | None:
    """The first stretch during the sound that no cue takes, and that is long enough."""
    for place in range(bisect_right(shown, sound.start, key=_start), len(shown) + 1):
        opens = shown[place - 1].end + GAP if place else 0.0
        closes = _limit(shown, place - 1, duration)
        if opens >= sound.end:
            break
        start = max(opens, min(sound.start, closes - sound.reading_time), sound.start - EARLIEST)
        if closes - start > sound.reading_time - _TICK:
            end = max(sound.end, start + sound.reading_time)
            return Span(start, min(end, closes, start + LONGEST))
    return None


def _with_sound(cue: Cue, sound: Cue, limit: float) -> Cue:
    """The cue with the sound's label under its words, if there is a line and the time for it."""
    end = min(limit, cue.end + LINGER, cue.start + LONGEST)
    both = Cue(cue.start, max(round(end, 3), cue.end), cue.lines + sound.lines)
    return both if len(both.lines) == 2 and both.duration > both.reading_time else cue


def _lingering(cue: Cue, heard_until: float, limit: float) -> Cue:
    """It outlasts its speech a little, and leaves no gap so short that the screen would blink."""
    end = max(cue.end, heard_until + LINGER)
    if limit - end < LINGER and limit <= heard_until + LATEST:
        end = limit
    return _moved(cue, Span(cue.start, max(cue.end, min(end, limit, cue.start + LONGEST))))


def _limit(cues: list[Cue], place: int, duration: float) -> float:
    """When the cue at `place` has to be gone."""
    return cues[place + 1].start - GAP if place + 1 < len(cues) else duration


def _moved(cue: Cue, span: Span) -> Cue:
    return Cue(round(span.start, 3), round(span.end, 3), cue.lines)


def _start(cue: Cue) -> float:
    return cue.start
