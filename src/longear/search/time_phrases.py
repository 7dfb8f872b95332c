"""Take the clock times and the parts of the recording out of a query."""

import re
from collections.abc import Iterator

from longear.search.plan import Clock, Order, Plan, Relation
from longear.span import Span
from longear.text import numbers
from longear.text.lexical import cue, cut, data, has
from longear.text.numbers import CLOCK, LENGTH, NUMBER, TIME
from longear.text.numerals import as_typed, in_figures

_ROUGHLY = "(?:{roughly} ?){0,3}"  # Unbounded, it would be tried from every word of a long run.
_AFTER_IT = "(?: ?(?:mark|in(?=\\W*$|,)|into it|左右|附近|前后|处|时|之间|的))"
_RANGE = (
    rf"(?:{{from}} |{{within}} |从|在)?\[?(?:minutes )?({TIME}|{NUMBER})"
    rf" ?{{to}} ?({TIME})\]?{_AFTER_IT}*"
)
_EDGE = (
    rf"(?:{{within}} ?)?(?:the )?(?:({{opening}})|{{closing}}) ?({LENGTH}|minute|hour)[内里]?的?"
)
_SIDE = (
    rf"(?:{{closely}} )?(?P<word>{{before}}|{{after}}) {_ROUGHLY}(?P<time>{TIME}){_AFTER_IT}?"
    rf"|{_ROUGHLY}(?P<first>{TIME}) ?(?=[之以过前后])(?P<last>{{before}}|{{after}})的?"
)
# A bare length is usually content ("waits for ten minutes"), so it needs a word that points.
_POINT = (
    rf"(?:around|near|at|在|第|大约) ?{_ROUGHLY}({TIME}){_AFTER_IT}*"
    rf"|{_ROUGHLY}({TIME}){_AFTER_IT}+|({CLOCK}|{NUMBER}分{NUMBER}秒)"
)
# "In the second half" points anywhere in a query, but "at the end" only where a clause ends.
_PART = r"(?:{within} the |^the |(?![a-z])在?)(?:%s)(?:的|(?=\W*$|,)|(?<=half|hird)|(?<![a-z]))"

TimePhrase = tuple[re.Match[str], Order, float | None, float | None]
"""The words, how they point, and the start and end that they point to."""


def take_times(text: str, duration: float) -> tuple[str, tuple[Relation, ...]]:
    """`text` without its times, and the relations that they stand for."""
    relations, typed = [], text
    # These patterns take 50 ms to compile, and most queries have no time in them.
    timed = cue(r"\d+:\d+|\d+s|\d*(?:{hours}|{minutes}|{seconds})").search(text)
    text = in_figures(text) if timed else text
    for reader in (_ranges, _edges, _sides, _points, _parts) if timed else (_parts,):
        for found, order, start, end in reader(text, duration):
            if start is not None and end is not None and start <= end:
                clock = Clock(Span(start, end))
                if reader is _parts:
                    clock = Clock(clock.span, "whole", duration)
                elif reader is _edges and not found[1]:
                    clock = Clock(clock.span, "end", duration)
                relations.append(Relation(order, Plan(clock)))
                text = cut(text, found)
                break
    return (as_typed(text, typed), tuple(relations)) if relations else (typed, ())


def _ranges(text: str, duration: float) -> Iterator[TimePhrase]:
    for found in cue(_RANGE).finditer(text):
        start = numbers.seconds(found[1])
        if start is not None and cue(NUMBER).fullmatch(found[1]):
            start *= numbers.unit_of(found[2])  # "from 3 to 5 minutes"
        if has("from", found[0]) or ":" in found[0] or not found[0].isascii():
            yield found, "during", start, numbers.seconds(found[2])


def _edges(text: str, duration: float) -> Iterator[TimePhrase]:
    for found in cue(_EDGE).finditer(text):
        length = min(numbers.seconds(found[2]) or numbers.unit_of(found[2]), duration)
        start = 0.0 if found[1] else duration - length
        yield found, "during", start, start + length


def _sides(text: str, duration: float) -> Iterator[TimePhrase]:
    for found in cue(_SIDE).finditer(text):
        time = numbers.seconds(found["time"] or found["first"])
        yield (
            found,
            "after" if has("after", found["word"] or found["last"]) else "before",
            time,
            time,
        )


def _points(text: str, duration: float) -> Iterator[TimePhrase]:
    for found in cue(_POINT).finditer(text):
        time = numbers.seconds(found[1] or found[2] or found[3])
        yield found, "near", time, time


def _parts(text: str, duration: float) -> Iterator[TimePhrase]:
    for words, (start, end) in data("words")["parts"].items():
        for found in cue(_PART % words).finditer(text) if re.search(words, text.lower()) else ():
            yield found, "during", start * duration, end * duration
