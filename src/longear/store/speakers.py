"""The people in a recording."""

from collections.abc import Sequence
from dataclasses import dataclass

from longear.errors import InputError
from longear.store.corrections.names import is_given
from longear.tracks.records import Tracks, Utterance, Voice


@dataclass(frozen=True)
class Speaker:
    name: str
    named: bool
    """Whether the user gave the name."""
    seconds: float
    """How long they speak in all."""
    sample: Utterance
    """Their longest utterance, to tell who they are by."""
    voice: Voice | None


def speakers_in(tracks: Tracks) -> list[Speaker]:
    """The speakers in order of appearance."""
    spoken: dict[str, list[Utterance]] = {}
    for utterance in tracks.speech:
        if utterance.speaker:
            spoken.setdefault(utterance.speaker, []).append(utterance)
    voices = {voice.speaker: voice for voice in tracks.voices}
    return [
        Speaker(
            name=name,
            named=is_given(name),
            seconds=sum(utterance.duration for utterance in utterances),
            sample=max(utterances, key=lambda utterance: utterance.duration),
            voice=voices.get(name),
        )
        for name, utterances in spoken.items()
    ]


def pick(speakers: Sequence[Speaker], who: str | int) -> Speaker:
    """The speaker with that name, whatever its case, or with that place in the list, from 1."""
    wanted = str(who).strip()
    exact = [speaker for speaker in speakers if speaker.name == wanted]
    similar = [speaker for speaker in speakers if speaker.name.casefold() == wanted.casefold()]
    numbered = [speaker for number, speaker in enumerate(speakers, 1) if str(number) == wanted]
    labelled = [speaker for speaker in speakers if speaker.name == f"Speaker {wanted}"]
    if numbered and labelled and numbered != labelled and not exact:
        # Corrections can change who is heard first.
        first, second = numbered[0].name, labelled[0].name
        raise InputError(f"{wanted} may mean {first!r} or {second!r}; give the whole name")
    for speaker in exact + similar + numbered:
        return speaker
    if not speakers:
        raise InputError("nobody speaks in this recording, so there is no one to name")
    names = ", ".join(speaker.name for speaker in speakers)
    raise InputError(f"there is no speaker {who!r}; choose from {names}")
