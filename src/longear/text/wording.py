"""Phrases and lists in English or Chinese."""

from collections.abc import Sequence

from longear.text.lexical import data, is_chinese


def say(language: str, phrase: str, **parts: object) -> str:
    text: str = data("phrases")[language][phrase]
    return text.format(**parts)


def language_of(text: str) -> str:
    return "zh" if is_chinese(text) else "en"


def series(language: str, items: Sequence[str]) -> str:
    """ "a, b and c"."""
    head = say(language, "comma").join(items[:-1])
    return say(language, "and").join(filter(None, [head, *items[-1:]]))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
