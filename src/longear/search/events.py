"""Find what is not speech: sounds, backgrounds, edits, hesitations and pauses."""

import re

import numpy as np

from longear.search.document import SHORTEST, Document
from longear.search.plan import Hesitation, Pause, Sound
from longear.search.relations import edges
from longear.search.results import FOUND, Match
from longear.span import Span, merge
from longear.tracks.records import Event
from longear.tracks.wording import name_of

SAME_SOUND = 1.5  # seconds: barks this close together are one occurrence of barking
SAME_BACKGROUND = 20.0  # seconds that music or ambience may dip out of hearing
OTHER_TRAITS = 0.5  # the weight left to music that is not as described


def score_of(detector_score: float) -> float:
    """The detectors have their own thresholds, so whatever they report counts as found."""
    return round(FOUND + (1 - FOUND) * detector_score, 3)


def sounds(document: Document, sound: Sound, language: str) -> list[Match]:
    """In time order, and named in `language`."""
    heard = [event for event in document.events if event.label in sound.labels]
    described = [event for event in heard if _has_traits(event, sound)]
    tracks = document.without_speech
    lasting = not {*tracks.music, *tracks.ambience}.isdisjoint(heard)
    matches, (starts, ends) = [], edges(heard)
    for span in merge(described or heard, SAME_BACKGROUND if lasting else SAME_SOUND):
        inside = np.flatnonzero((starts <= span.end) & (ends >= span.start))
        best = max((heard[index] for index in inside), key=lambda event: event.score)
        score = score_of(best.score * (1 if described else OTHER_TRAITS))
        matches.append(Match(span.start, span.end, score, name_of(best, language)))
    return matches


def hesitations(document: Document, wanted: Hesitation) -> list[Match]:
    """In time order, each with the speaker of the nearest sentence."""
    speech, (starts, ends) = document.tracks.speech, document.times
    matches = []
    for word in document.tracks.hesitations:
        if not wanted.spellings or _sound_of(word.text) in map(_sound_of, wanted.spellings):
            gaps = np.maximum(starts - word.end, word.start - ends)
            speaker = speech[gaps.argmin()].speaker if speech else None
            end = max(word.end, word.start + SHORTEST)
            matches.append(Match(word.start, end, 1.0, word.text, speaker))
    return matches


def pauses(document: Document, wanted: Pause) -> list[Match]:
    """Longest first. A stretch of music between speakers is no pause."""
    lengths = np.diff(document.pauses)[:, 0].round(3)
    chosen = np.flatnonzero((wanted.shortest <= lengths) & (lengths <= wanted.longest))
    gaps = (Span(*document.pauses[row].tolist()) for row in chosen[np.argsort(-lengths[chosen])])
    music = document.without_speech.music
    return [
        Match(gap.start, gap.end, 1.0, f"a pause of {gap.duration:.1f} s")
        for gap in gaps
        if sum(map(gap.overlap, music)) < gap.duration / 2
    ]


def _has_traits(event: Event, sound: Sound) -> bool:
    """What was not measured does not count against it."""
    return all(dict(event.traits).get(name, value) == value for name, value in sound.traits)


def _sound_of(spelling: str) -> str:
    """ "Ummm" and "uhm" are both "um"."""
    return re.sub(r"(.)\1+", r"\1", spelling.lower()).replace("hm", "m")
