"""Whether a passage supports what a model wrote about it."""

import re

from longear.models.chat import ChatModel
from longear.search.models import embedder
from longear.text.lexical import content, normal, stems
from longear.text.numerals import all_in_figures
from longear.thinkers.builtin.prompting import chances, prompt

RARER = 3  # how many times further down the vocabulary a name is in lower case, at least

_NUMBER = re.compile(r"\d+")
_CAPITALISED = re.compile(r"(?P<opening>^|[.!?:“\"] )?\b(?P<word>[A-Z][\w'-]+)")


def invented(text: str, passage: str, title_case: bool = False) -> list[str]:
    """The names and numbers in `text` that `passage` does not have."""
    if f" {' '.join(stems(text))} " in f" {' '.join(stems(passage))} ":
        return []  # Part of a spelled number is another number, but it is still what was said.
    return [*unsaid_names(text, passage, title_case), *sorted(_numbers(text) - _numbers(passage))]


def unsaid_names(text: str, passage: str, title_case: bool = False) -> list[str]:
    """A capital marks a name, except in a title or at the start of a sentence."""
    names = [
        found["word"]
        for found in _CAPITALISED.finditer(normal(text))
        if (found["opening"] is None and not title_case) or _usually_capitalised(found["word"])
    ]
    said = set(stems(passage)) if names else set()
    return [name for name in names if not set(content(name)) <= said]


def borrowed(text: str, passage: str) -> float:
    """The share of the content words of `text` that `passage` has too."""
    own, said = set(content(text)), set(stems(passage))
    return len(own & said) / len(own) if own else 0.0


def entailment(model: ChatModel, passage: str, claim: str) -> float:
    """The probability that `claim` follows from `passage` (natural language inference)."""
    return chances(model, prompt("entail", passage=passage, claim=claim), ["yes"])[0]


def in_one_spelling(text: str) -> str:
    """In lower case, with numbers in figures, and without the numbers of speakers."""
    return all_in_figures(re.sub(r"\bspeaker \d+", "speaker", normal(text).lower()))


def _usually_capitalised(word: str) -> bool:
    """Going by the text encoder's vocabulary, where a commoner form has fewer or earlier tokens."""
    capitalised, lower = embedder().tokenize([word, word.lower()])
    return (len(capitalised), RARER * max(capitalised)) < (len(lower), max(lower))


def _numbers(text: str) -> set[str]:
    return set(_NUMBER.findall(in_one_spelling(text)))
