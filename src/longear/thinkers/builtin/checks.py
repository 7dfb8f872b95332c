"""Whether a passage supports what a model wrote about it."""

import re

from longear.models.chat import ChatModel
from longear.text.lexical import content, normal, stems
from longear.text.numerals import all_in_figures
from longear.thinkers.builtin.prompting import chances, prompt

_NUMBER = re.compile(r"\d+")
_NAME = re.compile(r"(?<![.!?:“\"] )(?<!^)\b[A-Z][\w'-]+")


def invented(text: str, passage: str) -> list[str]:
    """The names and numbers in `text` that `passage` does not have."""
    if f" {' '.join(stems(text))} " in f" {' '.join(stems(passage))} ":
        return []  # Part of a spelled number is another number, but it is still what was said.
    return [*unsaid_names(text, passage), *sorted(_numbers(text) - _numbers(passage))]


def unsaid_names(text: str, passage: str) -> list[str]:
    names = _NAME.findall(normal(text))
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


def _numbers(text: str) -> set[str]:
    return set(_NUMBER.findall(in_one_spelling(text)))
