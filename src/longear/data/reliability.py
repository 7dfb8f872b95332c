"""Which words and sounds of an annotation a label may rest on."""

import re
from collections.abc import Iterable

from longear.data.records import Sentence, Sound
from longear.text.lexical import content, words

SURE_WORD = 0.7  # the recogniser's confidence
SURE_SOUND = 0.5  # the detector's score

CLOSED = re.compile(r"(?<!\.\.)[.!?。！？][\"'”’)）]*$")
# "I I think", "it was it was", a word that is broken off, and fillers that are words.
_DISFLUENT = re.compile(
    r"\b([a-z']+(?: [a-z']+){0,2}),? \1\b|\w-(?: |$)|\.\.\.|…|, like,|you know,"
)
_GENDERED = re.compile(
    r"\b(?:wo)?m[ae]n\b|\b(?:fe)?male\b|\b(?:lady|gentleman)\b|[男女][人性子士生声]"
)
_PRONOUN = re.compile(r"\b(?:he|she|him|his|her)\b")


def is_sure(entry: Sentence | Sound) -> bool:
    """Whether it was heard clearly, or a person has verified it."""
    if entry.verified_by:
        return True
    return entry.score >= SURE_SOUND if isinstance(entry, Sound) else not unsure_words([entry])


def is_fluent(sentence: Sentence) -> bool:
    return not _DISFLUENT.search(sentence.transcription.lower())


def unsure_words(speech: Iterable[Sentence]) -> list[str]:
    return [
        word.text
        for sentence in speech
        for word in sentence.words
        if word.confidence is not None and word.confidence < SURE_WORD and not sentence.verified_by
    ]


def unsure_in(text: str, speech: Iterable[Sentence]) -> list[str]:
    """The content words of `text` that `speech` holds only where it may have been misheard."""
    speech = list(speech)
    said = content(" ".join(word.text for sentence in speech for word in sentence.words))
    unsure = content(" ".join(unsure_words(speech)))
    doubted = {stem for stem in unsure if unsure.count(stem) >= said.count(stem)}
    return [word for word in dict.fromkeys(words(text)) if doubted.intersection(content(word))]


def guesses_gender(text: str, evidence: str) -> bool:
    """Whether `text` gives someone a gender where `evidence` gives none. Pitch is no evidence."""
    own, given = re.sub("“.*?”", "", text).lower(), evidence.lower()
    if _GENDERED.search(given):
        return False
    return bool(_GENDERED.search(own) or (_PRONOUN.search(own) and not _PRONOUN.search(given)))
