"""Whether a passage supports what a model wrote about it."""

import re

from longear.models.chat import ChatModel
from longear.text.lexical import content, normal, stems
from longear.text.numerals import in_figures
from longear.thinkers.builtin.prompting import chances, prompt

_NUMBER = re.compile(r"\d+")
_NAME = re.compile(r"(?<![.!?:“\"] )(?<!^)\b[A-Z][\w'-]+")


def invented(text: str, passage: str) -> list[str]:
    """The names and numbers in `text` that `passage` does not have."""
    said, figures = set(stems(passage)), _numbers(passage) | _numbers(in_figures(passage))
    names = [name for name in _NAME.findall(normal(text)) if not set(content(name)) <= said]
    return [*names, *sorted(_numbers(in_figures(text)) - figures)]


def borrowed(text: str, passage: str) -> float:
    """The share of the content words of `text` that `passage` has too."""
    own, said = set(content(text)), set(stems(passage))
    return len(own & said) / len(own) if own else 0.0


def entailment(model: ChatModel, passage: str, claim: str) -> float:
    """The probability that `claim` follows from `passage` (natural language inference)."""
    return chances(model, prompt("entail", passage=passage, claim=claim), ["yes"])[0]


def _numbers(text: str) -> set[str]:
    return set(_NUMBER.findall(re.sub(r"(?<=\d),(?=\d{3})", "", normal(text))))
