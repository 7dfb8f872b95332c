"""Filled pauses: taken out of the speech track for reading, and put back for a verbatim one."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from longear.text.wording import capital
from longear.tracks.records import Tracks, Utterance, Word

# How recognisers spell them. "Um" is a word in German and Portuguese, and "er" in several more.
# "Mm-hmm" and "uh-huh" are answers, so they stay.
_SPELLINGS = {
    "en": "u+h+m*|u+m+|e+rm*",
    "de": "ä+h+m*|ö+h+m*",
    "fr": "h?e+u+h+",
    "es": "e+h+m+|e+m+",
    "it": "e+h+m+",
    "nl": "[eu]+h+m*",
    "zh": "呃+",
}
_ELSEWHERE = "u+h+m*"
_STOPS = ".!?。！？"
_PUNCTUATION = f"{_STOPS},，…-"


def separate(speech: Iterable[Utterance]) -> tuple[list[Utterance], list[Word]]:
    """The utterances without their hesitations, and the hesitations."""
    fluent, hesitations = list[Utterance](), list[Word]()
    for utterance in speech:
        words, opens = list[Word](), utterance.text[:1].isupper()
        for word in utterance.words:
            if not _is_hesitation(word.text, utterance.language):
                first = opens and not words and word.text.islower()
                words.append(replace(word, text=capital(word.text)) if first else word)
                continue
            hesitations.append(replace(word, text=word.text.rstrip(_PUNCTUATION), hesitation=True))
            if words and word.text[-1] in _STOPS:
                text = words[-1].text.rstrip(_PUNCTUATION) + word.text[-1]
                words[-1] = replace(words[-1], text=text)
        if words:
            fluent.append(Utterance.of(words, utterance.language, utterance.speaker))
    return fluent, hesitations


def verbatim(tracks: Tracks) -> Tracks:
    """The same tracks, with each hesitation among the words of the nearest utterance."""
    speech = tracks.speech
    borders = [(earlier.end + later.start) / 2 for earlier, later in pairwise(speech)]
    held = defaultdict[int, list[Word]](list)
    for hesitation in tracks.hesitations:
        held[bisect(borders, hesitation.middle)].append(hesitation)
    woven = (_woven(u, held[n]) if n in held else u for n, u in enumerate(speech))
    return replace(tracks, speech=tuple(woven))


def _woven(utterance: Utterance, hesitations: Sequence[Word]) -> Utterance:
    """One that falls outside the sentence trails off by itself, so no other word changes."""
    words = [*utterance.words]
    for word in hesitations:
        inside = utterance.start < word.middle < utterance.end
        text = f"{word.text.lower()}," if inside else f"{capital(word.text)}…"
        words.append(replace(word, text=text))
    words.sort(key=lambda word: word.middle)
    return Utterance.of(words, utterance.language, utterance.speaker)


def _is_hesitation(text: str, language: str) -> bool:
    bare = text.rstrip(_PUNCTUATION)
    spelt = re.fullmatch(_SPELLINGS.get(language, _ELSEWHERE), bare.lower())
    return bool(spelt) and not bare.isupper()  # "ER" is a hospital's emergency room.
