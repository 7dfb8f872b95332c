"""Where each word is said: a positional index of a recording's sentences, with no model."""

import re
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from longear.models.arrays import Array, Arrays
from longear.search.transcript import Indices
from longear.text.lexical import content, normal, stem, words
from longear.text.numerals import all_in_figures

Tokens = list[int]
"""Words as even hashes. One is added to a digit that continues a number."""

_NUMBER = re.compile(r"(\d+(?:\.\d+)?)")


def _spelled(text: str) -> Tokens:
    return [_hash(word.removesuffix("'s")) for word in words(normal(text))]


def _stemmed(text: str) -> Tokens:
    return [_hash(stem(word)) for word in words(normal(text))]


def _in_figures(text: str) -> Tokens:
    """Numbers go digit by digit, so that "five eight eight" is 588 and "ten fifteen" is 10:15."""
    tokens: Tokens = []
    for place, part in enumerate(_NUMBER.split(all_in_figures(normal(text).lower()))):
        digits = (_hash(digit) + (index > 0) for index, digit in enumerate(part))
        tokens += digits if place % 2 else _spelled(part)
    return tokens


FORMS: dict[str, Callable[[str], Tokens]] = {
    "spelled": _spelled,
    "stemmed": _stemmed,
    "figures": _in_figures,
}


@dataclass(frozen=True)
class Concordance:
    arrays: Arrays
    """For each of the `FORMS`, all the tokens, and under `FORM_ends` where each sentence ends."""

    @classmethod
    def of(cls, sentences: Sequence[str]) -> "Concordance":
        arrays = {}
        for name, form in FORMS.items():
            tokens = [form(sentence) for sentence in sentences]
            arrays[name] = np.array([token for own in tokens for token in own], np.uint32)
            arrays[f"{name}_ends"] = np.cumsum([len(own) for own in tokens], dtype=np.int32)
        return cls(arrays)

    def phrase(self, phrase: "Phrase") -> list[range]:
        """The sentences of each place where it is said, in order. A place may span several."""
        places = {place for form in phrase.forms.items() for place in self._places(*form)}
        return [range(first, last + 1) for first, last in sorted(places)]

    def holding(self, phrases: Iterable["Phrase"]) -> set[int]:
        """The sentences that have all of them."""
        each = [{place.start for place in self.phrase(phrase)} for phrase in phrases]
        return set.intersection(*each) if each else set()

    def sentences(self, word: str) -> Indices:
        """The sentence of each use of a stem."""
        places = np.flatnonzero(self.arrays["stemmed"] == _hash(word))
        return np.searchsorted(self.arrays["stemmed_ends"], places, "right")

    def _places(self, form: str, wanted: Tokens) -> Iterable[tuple[int, int]]:
        tokens, ends = self.arrays[form], self.arrays[f"{form}_ends"]
        if not wanted:
            return []
        starts: Array = np.flatnonzero(tokens[: max(0, len(tokens) - len(wanted) + 1)] == wanted[0])
        for offset, token in enumerate(wanted[1:], 1):
            starts = starts[tokens[starts + offset] | 1 == token | 1]
        stops = starts + len(wanted)
        whole = (stops == len(tokens)) | (tokens.take(stops, mode="clip") % 2 == 0)
        firsts, lasts = np.searchsorted(ends, [starts[whole], stops[whole] - 1], "right").tolist()
        return zip(firsts, lasts, strict=True)


@dataclass(frozen=True)
class Phrase:
    """Words to be found together and in order, in each form that they may take."""

    forms: dict[str, Tokens]

    @classmethod
    def of(cls, text: str, inflected: bool) -> "Phrase":
        form = "stemmed" if inflected else "spelled"
        numbered = _NUMBER.search(all_in_figures(normal(text).lower()))
        # "000" is in "43,000" as it is spelled, but is not that number.
        forms = ["figures"] if _NUMBER.search(text) else [form, "figures"] if numbered else [form]
        return cls({name: FORMS[name](text) for name in forms})


def keywords(text: str) -> list[Phrase]:
    """Each number and each content word of `text`."""
    parts = _NUMBER.split(all_in_figures(normal(text).lower()))
    numbers = [Phrase.of(number, inflected=False) for number in parts[1::2]]
    return numbers + [Phrase({"stemmed": [_hash(s)]}) for s in content(" ".join(parts[::2]))]


def _hash(word: str) -> int:
    return zlib.crc32(word.encode()) & ~1
