"""Numbers, ordinals, lengths of time and clock times, as they are written in queries."""

import re
from contextlib import suppress

from longear.errors import InputError
from longear.span import parse_time
from longear.text.lexical import cue, data
from longear.text.numerals import HAN_UNDER_100, SMALL, TENS, in_figures, value

_WORDS = data("words")
_NUMBERS = SMALL | TENS | _WORDS["other_numbers"]
_ORDINALS = {word: n for n, word in enumerate(_WORDS["ordinals"].split(), 1)}
_UNITS = {"hours": 3600, "minutes": 60, "seconds": 1}
_SPELLED = "|".join(sorted(_NUMBERS, key=len, reverse=True))  # "sixty" before "six"

NUMBER = rf"(?:\d{{1,6}}(?:\.\d+)?|{_SPELLED}|{HAN_UNDER_100})"
ORDINAL = (
    rf"(?:{'|'.join(_WORDS['other_ordinals'])}|{'|'.join(_ORDINALS)}"
    rf"|\d{{1,4}}(?:st|nd|rd|th)|(?:倒数)?第 ?{NUMBER}|(?:number |#){NUMBER})"
)
CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:\.\d+)?"
LENGTH = rf"(?:{NUMBER}[ -]?(?:{{hours}}|{{minutes}}|{{seconds}}|s)(?: (?:and )?(?=\d))?){{1,3}}"
TIME = rf"(?:{CLOCK}|{LENGTH}|minute {NUMBER})"


def number(text: str) -> float | None:
    """The first number in `text`, in figures or in words."""
    found = cue(NUMBER).search(in_figures(text))
    if not found:
        return None
    word = found[0].lower()
    return float(_NUMBERS.get(word, word) if word.isascii() else value(word))


def ordinal(text: str) -> int:
    """The place that an `ORDINAL` names: 1 for the first, -1 for the last."""
    for pattern, place in _WORDS["other_ordinals"].items():
        if re.fullmatch(pattern, text, re.IGNORECASE):
            return int(place)
    place = _ORDINALS.get(text.lower()) or int(number(re.sub(r"(?<=\d)\D+", "", text)) or 0)
    return -place if text.startswith("倒数") else place


def seconds(text: str) -> float | None:
    """The seconds that a `TIME` stands for; None for one that no clock shows, such as 3:75."""
    if ":" in text:
        with suppress(InputError):
            return parse_time(text)
        return None
    total = 0.0
    for amount, unit in re.findall(rf"({NUMBER})[ -]?(\D*?)(?= ?{NUMBER}|$)", text, re.IGNORECASE):
        total += (number(amount) or 0) * unit_of(unit or text)
    return total


def unit_of(text: str) -> int:
    """Seconds in the unit of time that `text` names."""
    return next((size for name, size in _UNITS.items() if cue(f"{{{name}}}").search(text)), 1)


def times(text: str, form: str = TIME) -> list[float]:
    """Every time of that form in `text`, in seconds."""
    found = (seconds(time[0]) for time in cue(form).finditer(in_figures(text)))
    return [time for time in found if time is not None]
