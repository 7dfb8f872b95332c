"""Put what the tracks hold into English or Chinese."""

from collections.abc import Iterable

from longear.text.wording import say
from longear.tracks.labels import label
from longear.tracks.records import Event, Utterance


def spoken_language(speech: Iterable[Utterance]) -> str:
    """Chinese for a recording that is mostly in Chinese, and English for any other."""
    lead = sum(u.duration if u.language in ("zh", "yue") else -u.duration for u in speech)
    return "zh" if lead > 0 else "en"


def name_of(event: Event, language: str, tempo: bool = True) -> str:
    """An event as a noun phrase, with what was measured of it."""
    known, traits = label(event.label), dict(event.traits)
    name = known.chinese if language == "zh" else known.phrase
    if traits.get("energy") in ("low", "high"):
        name = say(language, str(traits["energy"]), music=name)
    if tempo and "tempo" in traits:
        name = say(language, "tempo", music=name, tempo=traits["tempo"])
    return name
