"""Take the pauses and the hesitations that an editor asks for out of a query."""

import re

from longear.search.plan import Hesitation, Pause
from longear.text import numbers
from longear.text.lexical import content, cue, has, tidy, without
from longear.text.numerals import in_figures

USUAL_PAUSE = 1.0  # seconds: the shortest that is meant where the query gives no length
LONG_PAUSE = 2.0

_THAN = "(?:{longer}|{shorter})"
_SIZE = rf"(?:{_THAN} ?)?({numbers.LENGTH}|a second)(?: ?{_THAN})?"
_PAUSE = (
    rf"{{gap}} (?:(?:of|that (?:are|is|lasts?)|lasting|for) )?{_SIZE}(?: long)?"
    rf"|{_SIZE}(?: long| of)?[ 的]?{{gap}}|{{gap}}{_SIZE}|(?:long(?:est)? |较?长的?)?{{pause}}"
)
_SPELLING = r"[\"“']?({hesitation})(?:'?s)?[\"”']?"


def take_pause(text: str) -> tuple[str, Pause | None]:
    """`text` with a pronoun in place of the pause that it asks for, and that pause."""
    found = cue(_PAUSE).search(in_figures(text)) if has("gap", text) else None
    if not found or has("hesitations", text) or _is_a_subject(found):
        return text, None
    rest = f"{found.string[: found.start()]} it {found.string[found.end() :]}"
    if not (size := next(filter(None, found.groups()), None)):
        return tidy(rest), Pause(LONG_PAUSE if re.match("long |较?长", found[0]) else USUAL_PAUSE)
    seconds = numbers.seconds(size) or 1.0
    return tidy(rest), Pause(0.0, seconds) if has("shorter", found[0]) else Pause(seconds)


def take_hesitation(text: str) -> tuple[str, Hesitation] | None:
    """Likewise, for a clause that asks for nothing but "hesitations", or "um", or "ums and uhs"."""
    spellings = tuple(cue(_SPELLING).findall(text))
    rest = without(cue(_SPELLING).sub(" ", text), "hesitations", "speak", "frame")
    if not (spellings or has("hesitations", text)) or re.search('["“]', rest):
        return None
    if content(cue(numbers.ORDINAL).sub("", without(rest, "turn", "place", "happen", "wording"))):
        return None
    return f"{without(rest, 'wording')} it", Hesitation(spellings)


def _is_a_subject(found: re.Match[str]) -> bool:
    """As in "they pause the project", or "talk about a pause"."""
    before, after = found.string[: found.start()], found.string[found.end() :]
    order = cue("{before}|{after}|{during}|{near}|{within}|between")
    clause = cue(numbers.ORDINAL).sub("", f"{order.split(before)[-1]} {order.split(after)[0]}")
    others = content(without(clause, "turn", "place", "frame", "happen", "voice"))
    return has("about", found.string) or bool(others)
