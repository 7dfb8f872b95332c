"""What captions call each speaker."""

from collections.abc import Sequence

from longear.search.voices import height
from longear.store.corrections.names import is_given
from longear.text.wording import say
from longear.tracks.records import Voice

CLEAR_PITCH = 0.4  # of `voices.height`: between about 150 and 170 Hz, a voice is not called either


def voice_of(speakers: Sequence[str | None], voices: Sequence[Voice], language: str) -> list[str]:
    """What to call the speaker of each turn: the name that they were given, or else their pitch."""
    heights = {voice.speaker: height(voice) for voice in voices}
    kinds: dict[str | None, str] = {}
    names = []
    for speaker in speakers:
        pitch = heights.get(speaker or "", 0.0)
        kind = "voice" if abs(pitch) < CLEAR_PITCH else "high_voice" if pitch > 0 else "low_voice"
        again = speaker in kinds
        kinds.setdefault(speaker, "other_voice" if kind in kinds.values() else kind)
        called = say(language, kinds[speaker] + "_again" * again)
        names.append(speaker if speaker and is_given(speaker) else called)
    return names
