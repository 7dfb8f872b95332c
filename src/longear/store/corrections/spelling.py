"""Replacing whole words in running text, as a word processor does."""

import re
from dataclasses import dataclass

from longear.text.lexical import HAN
from longear.text.wording import capital

_LETTER = rf"(?:(?!{HAN.pattern})\w)"
_APOSTROPHE = "['’]"
_ELIDING = ("fr", "it", "ca")  # languages in which an apostrophe parts two words: "d'Anne"
# After these, "'s" is a verb or "us". After any other word it may be a possessive.
_CONTRACTING = frozenset("he here how it let she that there what when where who why".split())  # noqa: SIM905


@dataclass(frozen=True)
class Spelling:
    old: str
    new: str

    def matches(self, text: str, language: str) -> list[re.Match[str]]:
        """Where `text` has the old words in any case, and the new ones would differ."""
        found = re.finditer(self._pattern(language), text, re.IGNORECASE)
        return [match for match in found if match[0] != self._cased(match[0])]

    def apply(self, text: str, language: str) -> str:
        pattern = self._pattern(language)
        return re.sub(pattern, lambda match: self._cased(match[0]), text, flags=re.IGNORECASE)

    def _pattern(self, language: str) -> str:
        """Never part of a word, of a contraction or of a number."""
        edge = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"
        before, after = rf"(?!(?<=\d[.,])\d){edge}", rf"{edge}(?!(?<=\d)[.,]\d)"
        if language not in _ELIDING:
            possessive = "" if self.old.casefold() in _CONTRACTING else r"(?!s\b)"
            before += rf"(?<!{_LETTER}{_APOSTROPHE})"
            after += rf"(?!{_APOSTROPHE}{possessive}{_LETTER})"
        return before + re.sub(_APOSTROPHE, _APOSTROPHE, re.escape(self.old)) + after

    def _cased(self, found: str) -> str:
        """Text typed in small letters takes the capitals of what it replaces."""
        about_case = self.old.casefold() == self.new.casefold() or not self.old.islower()
        if about_case or not self.new.islower() or found == "I":
            return self.new
        if found.isupper() and len(found) > 1:
            return self.new.upper()
        return capital(self.new) if found[0].isupper() else self.new
