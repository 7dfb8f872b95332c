"""Which words and sounds of an annotation a label may rest on."""

import re
from collections.abc import Iterable

from longear.data.records import Sentence, Sound
from longear.text.lexical import content, is_chinese, words
from longear.tracks.labels import labels
from longear.tracks.records import DOUBTFUL

SURE_WORD = 0.7  # the recogniser's confidence in a content word; others need only not be doubtful
SURE_SOUND = 0.5  # the detector's score
SURE_BACKGROUND = 0.75  # Room tone can pass for one, and a false one spoils every label under it.

CLOSED = re.compile(r"(?<!\.\.)[.!?。！？][\"'”’)）]*$")
# Repeats ("it was it was"), words that are broken off ("tele telephone", "a b bridge"), and fillers
# that are words.
_DISFLUENT = re.compile(
    r"\b([a-z']+(?: [a-z']+){0,6})[,.]? \1\b|\b([a-z]{3,}) \2[a-z]|\w-(?: |$)| [b-hj-z] (?![a-z]\b)"
    r"|\.\.\.|…|, like,|you know,|i mean,|^(?:and |so )?(?:and|so|but) (?:and|so|but)\b"
)
_RESTART = re.compile(r"\w\w[.?!] [a-z]|[a-z,] (?:And|But|So|Or) ")
_GENDERED = re.compile(
    r"\b(?:wo)?m[ae]n\b|\b(?:fe)?male\b|\b(?:lady|gentleman)\b|[男女][人性子士生声]"
)
_PRONOUN = re.compile(r"\b(?:he|she|him|his|her|himself|herself)\b")


def is_sure(entry: Sentence | Sound) -> bool:
    """Whether it was heard clearly, or a person has verified it."""
    if entry.verified_by:
        return True
    if isinstance(entry, Sentence):
        return not unsure_words([entry])
    background = entry.label in labels() and labels()[entry.label].track in ("music", "ambience")
    return entry.score >= (SURE_BACKGROUND if background else SURE_SOUND)


def is_fluent(text: str) -> bool:
    """Whether it is a finished sentence that reads well. Chinese often comes with no full stop."""
    finished = CLOSED.search(text) or is_chinese(text)
    return bool(finished) and not (_DISFLUENT.search(text.lower()) or _RESTART.search(text))


def unsure_words(speech: Iterable[Sentence]) -> list[str]:
    return [
        word.text
        for sentence in speech
        for word in sentence.words
        if word.confidence is not None and not sentence.verified_by
        if word.confidence < (SURE_WORD if content(word.text) else DOUBTFUL)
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
