"""A transcript that the user gave, in place of the one that a model heard."""

from collections import Counter
from dataclasses import dataclass, replace

from longear.store.corrections.anchors import reaching
from longear.tracks.records import Tracks, Utterance


@dataclass(frozen=True)
class Transcript:
    speech: tuple[Utterance, ...]
    """In order, and apart. An utterance with no speaker goes to the one who is heard there."""

    def apply(self, tracks: Tracks) -> Tracks:
        """A named speaker gets the measurements of the voice that is mostly theirs."""
        speech, shared = list[Utterance](), Counter[tuple[str, str]]()
        for utterance in self.speech:
            seconds = Counter[str]()
            for heard in tracks.speech[reaching(tracks.speech, utterance)]:
                if heard.speaker:
                    seconds[heard.speaker] += round(1000 * heard.overlap(utterance))
            speaker = utterance.speaker or next((label for label, _ in seconds.most_common()), None)
            speech.append(replace(utterance, speaker=speaker))
            shared.update({(speaker, label): time for label, time in seconds.items() if speaker})
        owners: dict[str, str] = {}
        for (speaker, label), _ in shared.most_common():
            if speaker not in owners.values():
                owners.setdefault(label, speaker)
        voices = (
            replace(v, speaker=owners[v.speaker]) for v in tracks.voices if v.speaker in owners
        )
        return replace(tracks, speech=tuple(speech), voices=tuple(voices), hesitations=())
