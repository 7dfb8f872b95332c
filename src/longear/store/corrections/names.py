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
    """Other times at which they speak, in order and apart. Empty for one that the user made."""


class Speakers:
    """The speakers of `speech`, which keeps its labels until all changes have been made."""

    def __init__(self, speech: list[Utterance]) -> None:
        self._speech = speech
        labels = dict.fromkeys(u.speaker for u in speech if u.speaker)
        self._names: dict[str, str | None] = {
            label: label if is_given(label) else None for label in labels
        }

    def name(self, naming: Naming) -> None:
        if label := self._speaker_of(naming.spans):
            # Speakers whom the user made one, by giving them one name, are renamed together.
            shown = {other: name or other for other, name in self._names.items()}
            joined = (other for other in shown if shown[other] == shown[label])
            labels = [other for other in joined if self._speaks_mostly_in(other, naming.spans)]
            self._names |= dict.fromkeys(labels, naming.name)
        elif naming.name:  # This model took the voice for part of another.
            label = self._called(naming.name)
            for index, utterance in enumerate(self._speech):
                near = naming.spans[reaching(naming.spans, utterance)]
                if sum(map(utterance.overlap, near)) > MAJORITY * utterance.duration:
                    self._speech[index] = replace(utterance, speaker=label)

    def attribute(self, change: Attribution) -> None:
        shares = self._seconds(change.voice)
        if change.name and change.name in self._names.values():
            label = self._called(change.name)
        elif any(shares.values()):  # The name that they had then may have been undone.
            label = max(shares, key=shares.__getitem__)
        else:
            label = self._new(change.name)
        found = change.anchor.find(self._speech)
        found.put([line._replace(speaker=label) for line in found.lines[found.first : found.stop]])

    def named(self, tracks: Tracks) -> Tracks:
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

    def _speaker_of(self, times: Sequence[Span]) -> str | None:
        """Who speaks longest in `times`, of those who speak mostly there.

        Only one is taken, so a voice that turns out to be two people is not joined again.
        """
        seconds = self._seconds(times)
        theirs = (label for label in seconds if self._speaks_mostly_in(label, times))
        return max(theirs, key=seconds.__getitem__, default=None)

    def _speaks_mostly_in(self, label: str, times: Sequence[Span]) -> bool:
        total = sum(u.duration for u in self._speech if u.speaker == label)
        return self._seconds(times).get(label, 0.0) > MAJORITY * total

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
