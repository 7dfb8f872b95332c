"""Put what the tracks hold into English or Chinese."""

from collections.abc import Iterable, Sequence

from longear.store.corrections.names import is_given
from longear.thinkers.builtin.lexical import data, is_chinese
from longear.thinkers.builtin.voices import height
from longear.tracks.labels import label
from longear.tracks.records import Event, Utterance, Voice

CLEAR_PITCH = 0.4  # of `voices.height`: between about 150 and 170 Hz, a voice is not called either


def say(language: str, phrase: str, **parts: object) -> str:
    text: str = data("phrases")[language][phrase]
    return text.format(**parts)


def language_of(text: str) -> str:
    return "zh" if is_chinese(text) else "en"


def spoken_language(speech: Iterable[Utterance]) -> str:
    """Chinese for a recording that is mostly in Chinese, and English for any other."""
    lead = sum(u.duration if u.language in ("zh", "yue") else -u.duration for u in speech)
    return "zh" if lead > 0 else "en"


def series(language: str, items: Sequence[str]) -> str:
    """ "a, b and c"."""
    head = say(language, "comma").join(items[:-1])
    return say(language, "and").join(filter(None, [head, *items[-1:]]))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def name_of(event: Event, language: str, tempo: bool = True) -> str:
    """An event as a noun phrase, with what was measured of it."""
    known, traits = label(event.label), dict(event.traits)
    name = known.chinese if language == "zh" else known.phrase
    if traits.get("energy") in ("low", "high"):
        name = say(language, str(traits["energy"]), music=name)
    if tempo and "tempo" in traits:
        name = say(language, "tempo", music=name, tempo=traits["tempo"])
    return name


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
