"""Speakers as queries describe them, and as the tracks measure them."""

import math
import re
from collections.abc import Sequence
from statistics import fmean

from longear.search.plan import Who
from longear.text import numbers
from longear.text.lexical import content, cue, has, normal, tidy, without
from longear.tracks.records import Voice

# Most men's speaking voices lie below this pitch, and most women's above it.
MIDDLE_PITCH = 160.0  # Hz
PITCH_SPREAD = 0.15  # natural log: this far from the middle, a voice is clearly high or low
PACE_SPREAD = 0.1  # natural log, from the mean of the recording's speakers
LOUDNESS_SPREAD = 3.0  # dB, likewise
PRONOUN = 0.5  # "She" may be someone in the story, so it counts for less than "a woman".

_DESCRIBING = "{high_voice}|{low_voice}|{fast_voice}|{slow_voice}|{loud_voice}|{soft_voice}"
_SUBJECT = f"{_DESCRIBING}|{{high_pronoun}}|{{low_pronoun}}|{{voice}}|{{subject}}"
_AGAIN = "(?<=[.,;] )(?:and )?(?:then )?(?:he|she|the speaker) (?:then |also )?{report}"
# Not "the number is read out", which is about the number.
_ROLE = re.compile(r"(?:[Tt]he|[Aa]n?) (?:(?!(?:is|are|was|were|gets?|being) )[a-z-]+ ){1,3}")


def take_speaker(text: str, speakers: Sequence[str]) -> tuple[Who | None, str]:
    """Who is said to speak, and the rest of `text`: from "a woman calmly explains the rules"."""
    manner = " ".join(cue("{manner}").findall(text))
    text = without(text, "manner")
    name, text = _take_name(text, speakers)
    verb = cue("{report}").search(text)
    subject, rest = (text[: verb.start()], tidy(text[verb.end() :])) if verb else (text, "")
    # Someone known only by a role is not named in what they say: "the patient says that ...".
    role = _ROLE.fullmatch(subject) and content(rest)
    if _more_than_a_voice(subject) and not role:
        return Who(name) if name else None, text
    if not (_more_than_a_voice(rest) or has("about", text)):  # "someone speaks quickly"
        subject, rest = f"{subject} {rest}", ""
    rest = cue(_AGAIN).sub("", rest)
    who = _described(name, f"{subject} {manner}")
    return who if who != Who() else None, re.sub(r"^(?:how|that|about) |^[了的]", "", rest)


def fit(who: Who, speaker: str | None, voices: Sequence[Voice]) -> float:
    """From 1, where `speaker` is just as described, to -1; 0 where the tracks cannot tell."""
    if who.name:
        return 1.0 if speaker == who.name else -1.0
    voice = next((voice for voice in voices if voice.speaker == speaker), None)
    if voice is None:
        return 0.0
    pace = math.log((voice.pace + 1) / (fmean(v.pace for v in voices) + 1)) / PACE_SPREAD
    loudness = (voice.loudness - fmean(v.loudness for v in voices)) / LOUDNESS_SPREAD
    total = (
        who.pitch * height(voice) + who.pace * math.tanh(pace) + who.loudness * math.tanh(loudness)
    )
    return total / max(1.0, abs(who.pitch) + abs(who.pace) + abs(who.loudness))


def height(voice: Voice) -> float:
    """From -1 for a clearly low voice to 1 for a clearly high one."""
    return math.tanh(math.log(voice.pitch / MIDDLE_PITCH) / PITCH_SPREAD) if voice.pitch else 0.0


def _more_than_a_voice(text: str) -> bool:
    return bool(cue(_SUBJECT).sub("", text).strip())


def _described(name: str | None, text: str) -> Who:
    def leaning(more: str, less: str) -> int:
        return has(more, text) - has(less, text)

    pitch = leaning("high_voice", "low_voice") or PRONOUN * leaning("high_pronoun", "low_pronoun")
    return Who(
        name, pitch, leaning("fast_voice", "slow_voice"), leaning("loud_voice", "soft_voice")
    )


def _take_name(text: str, speakers: Sequence[str]) -> tuple[str | None, str]:
    """A speaker who is named as the one speaking, by name or as "the second speaker"."""
    speaking = r"(?= ?(?:\w+ly )?(?:is |was )?{speak}|$)"
    counted = (
        rf"(?:the )?({numbers.ORDINAL}) ?[位个]?(?:speaker|voice|说话[人者])"
        rf"|(?:speaker|说话人) ?({numbers.NUMBER})"
    )
    mentioned = (speaker for speaker in speakers if normal(speaker).lower() in text.lower())
    for speaker in sorted(mentioned, key=len, reverse=True):
        name = re.escape(normal(speaker))
        if found := cue(f"{name}{speaking}|(?:by|from|according to) {name}").search(text):
            return speaker, tidy(text.replace(found[0], " ", 1))
    if found := cue(counted).search(text):
        place = numbers.ordinal(found[1]) if found[1] else int(numbers.number(found[2]) or 0)
        known = 0 < abs(place) <= len(speakers)
        name = speakers[place - (place > 0)] if known else found[0]
        return name, tidy(text.replace(found[0], " ", 1))
    return None, text
