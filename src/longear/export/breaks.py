"""How badly a break between two words reads, after Netflix's rules for line treatment."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import accumulate, pairwise
from typing import Any

# Costs, against 1 for one more cue.
AT_SENTENCE = 0.0
AT_PUNCTUATION = 0.25
BEFORE_CLAUSE = 0.5
BEFORE_PHRASE = 0.75
MID_PHRASE = 1.3
BOUND = 3.0  # after an article, a preposition or the like
IN_NAME = 6.0
NEVER = 50.0  # after a title, or inside a word

_SHORT_WORD = 3  # letters: in a language with no lists, mostly articles and prepositions
_CLOSERS = "\"'”’»)]」』）"
_STOPS = tuple(".!?…。！？؟۔।")
_INITIAL = re.compile(r"[A-HJ-Z]\.")


def ends_sentence(word: str, following: str, language: str) -> bool:
    """Whether a sentence ends between the two words."""
    return (
        word.rstrip(_CLOSERS).endswith(_STOPS)
        and not following[:1].islower()
        and not _is_title(word, language)
        and word.lower() not in _listed("abbreviations")
    )


def break_costs(words: Sequence[str], language: str) -> list[float]:
    """The cost of a break between each pair of neighbours."""
    if language not in ("zh", "yue"):
        return [_cost(before, after, language) for before, after in pairwise(words)]
    import rjieba

    # The recogniser times characters, and a break belongs between the language's words.
    segments = rjieba.cut("".join(words))
    pairs = dict(zip(accumulate(map(len, segments)), pairwise(segments), strict=False))
    return [
        _cost(*pairs[place], "zh") if place in pairs else NEVER
        for place in accumulate(map(len, words[:-1]))
    ]


@lru_cache(maxsize=2**16)
def _cost(before: str, after: str, language: str) -> float:
    if not any(map(str.isalnum, after)) and unicodedata.category(after[0]) not in ("Pi", "Ps"):
        return NEVER  # French sets "?" apart.
    if after.startswith(("-", "%")):
        return NEVER
    if _is_title(before, language) and (before.endswith(".") or not after[0].islower()):
        return NEVER  # Spelt out, as in "the doctor said", it may be a plain noun.
    if ends_sentence(before, after, language):
        return AT_SENTENCE
    if before.endswith("."):  # An abbreviation, as in "the U.S. economy".
        return MID_PHRASE
    if unicodedata.category(before[-1]) in ("Po", "Pe", "Pf", "Pd"):
        return AT_PUNCTUATION
    if language not in _lists():
        return BOUND if len(before) <= _SHORT_WORD else MID_PHRASE
    kind, next_kind = (_kinds(language).get(w.lower().replace("’", "'")) for w in (before, after))
    if kind in ("opening", "prepositions", "leading") or next_kind == "trailing":
        return BOUND
    if next_kind == "opening":
        return BEFORE_CLAUSE
    if next_kind == "prepositions":
        return BEFORE_PHRASE
    if before[0].isupper() and after[0].isupper() and not next_kind:
        return IN_NAME
    return BOUND if before[-1].isdigit() else MID_PHRASE


def _is_title(word: str, language: str) -> bool:
    """An initial counts as one."""
    bare = word.lstrip("\"'“‘«([¿¡")
    return (
        bare.lower() in _listed("titles")
        or (language != "en" and bare.lower() in _listed("titles_outside_english"))
        or bool(_INITIAL.fullmatch(bare))
    )


@cache
def _kinds(language: str) -> dict[str, str]:
    return {word: kind for kind, words in _lists()[language].items() for word in words.split()}


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(_lists()[name].split())


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("breaks.toml").read_text("utf-8"))
