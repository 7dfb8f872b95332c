"""Who speaks: speakers' names, and words that were given to another speaker.

A voice is known by the times at which it speaks, and not by a label or an embedding, so it is
found again after re-indexing with any model.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

from longear.span import Span, merge
from longear.store.corrections.anchors import Anchor, reaching
from longear.tracks.records import Tracks, Utterance, Voice

# A speaker takes a name once most of their speech falls in its times.
MAJORITY = 0.5


@dataclass(frozen=True)
class Naming:
    name: str | None
    """None takes an earlier name away."""
    spans: Sequence[Span]
    """In order, and apart."""


@dataclass(frozen=True)
class Attribution:
    anchor: Anchor
    name: str | None
    """Who speaks there, or None for someone without a name."""
    voice: Sequence[Span]
    """Other times at which someone without a name speaks: in order, and apart."""


class Cast:
    """The speakers of `speech`, which keeps its labels until all changes have been made."""

    def __init__(self, speech: list[Utterance]) -> None:
        self._speech = speech
        self._names: dict[str, str | None] = {u.speaker: None for u in speech if u.speaker}

    def name(self, naming: Naming) -> None:
        labels = [
            label
            for label, seconds in self._seconds(naming.spans).items()
            if seconds > MAJORITY * sum(u.duration for u in self._speech if u.speaker == label)
        ]
        self._names |= dict.fromkeys(labels, naming.name)
        if naming.name and not labels:  # This model took the voice for part of another.
            label = self._called(naming.name)
            for index, utterance in enumerate(self._speech):
                near = naming.spans[reaching(naming.spans, utterance)]
                if sum(map(utterance.overlap, near)) > MAJORITY * utterance.duration:
                    self._speech[index] = replace(utterance, speaker=label)

    def attribute(self, change: Attribution) -> None:
        if change.name:
            label = self._called(change.name)
        else:
            shares = self._seconds(change.voice)
            label = max(shares, key=shares.__getitem__) if any(shares.values()) else self._new()
        found = change.anchor.find(self._speech)
        found.put([line._replace(speaker=label) for line in found.lines[found.first : found.stop]])

    def credited(self, tracks: Tracks) -> Tracks:
        """`tracks` with this speech, and names for labels. Speakers who share a name become one."""
        names = {u.speaker: self._names[u.speaker] or u.speaker for u in self._speech if u.speaker}
        voices: dict[str, Voice] = {}
        for voice in tracks.voices:
            if name := names.get(voice.speaker):
                voices.setdefault(name, replace(voice, speaker=name))
        speech = tuple(
            replace(u, speaker=name) if (name := self._names.get(u.speaker or "")) else u
            for u in self._speech
        )
        return replace(tracks, speech=speech, voices=tuple(voices.values()))

    def _seconds(self, times: Iterable[Span]) -> dict[str, float]:
        """How long each speaker speaks in `times`, which are apart."""
        seconds: dict[str, float] = defaultdict(float)
        for time in times:
            for utterance in self._speech[reaching(self._speech, time)]:
                if utterance.speaker:
                    seconds[utterance.speaker] += time.overlap(utterance)
        return seconds

    def _called(self, name: str) -> str:
        known = (label for label, given in self._names.items() if given == name)
        return next(known, None) or self._new(name)

    def _new(self, name: str | None = None) -> str:
        label = next(label for n in count(1) if (label := f"Speaker {n}") not in self._names)
        self._names[label] = name
        return label


def is_given(name: str) -> bool:
    """Whether it is a user's name for someone, and not a label that indexing made up."""
    return not re.fullmatch(r"Speaker \d+", name)


def speaking_times(speech: Iterable[Utterance], speaker: str) -> list[Span]:
    return merge(utterance for utterance in speech if utterance.speaker == speaker)
