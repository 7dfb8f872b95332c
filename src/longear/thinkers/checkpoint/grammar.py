"""The grammar of one turn, as a parser that also says how an unfinished turn could end.

It admits only what `protocol.well_formed` and the loop accept: the tags in their order, and times
that run forwards within the recording.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from longear.reasoning import DenseCaptioning, Grounding, Question, Task, protocol
from longear.span import Span, format_time

FILLER = "..."  # stands for words that a turn has no room left to write

_PROSE = re.compile(r"[^<]*")
_JSON_STRING = re.compile(r'(?:[^<"\\\x00-\x1f]|\\["\\/])*')
_TIME = re.compile(r"[\d:]*", re.ASCII)
_DECIMALS = re.compile(r"(?:\.\d{1,3})?", re.ASCII)


@dataclass(frozen=True)
class TurnGrammar:
    task: Task | None
    """None asks for the timeline alone."""
    whole: Span
    timeline: bool = True
    may_crop: bool = False
    needs_thought: bool = True

    def ending(self, text: str) -> str | None:
        """A short text that makes `text` a whole turn, or None if nothing can."""
        parser = _Parser(text)
        try:
            self._turn(parser)
        except _Mismatch:
            return None
        return None if parser.rest else parser.ending

    def _turn(self, parser: "_Parser") -> None:
        if self.timeline:
            self._timeline(parser)
        if self.task is None:
            return
        if parser.takes("<think>", by_default=self.needs_thought):
            parser.words(_PROSE)
            parser.expect("</think>")
        elif self.needs_thought:
            raise _Mismatch
        if self.may_crop and parser.takes("<tool_call>"):
            self._call(parser)
        else:
            parser.expect("<answer>")
            self._answer(parser, self.task)
            parser.expect("</answer>")

    def _timeline(self, parser: "_Parser") -> None:
        parser.expect("<timeline>")
        end, last = 0, math.ceil(self.whole.end)
        while not end or (end < last and not parser.sees("</timeline>")):
            parser.expect("<")
            start = parser.time(range(end, last), format_time)
            parser.expect(">", spaced=False)
            parser.words(_PROSE)
            parser.expect("<")
            end = parser.time(range(last, start, -1), format_time)
            parser.expect(">", spaced=False)
        parser.expect("</timeline>")

    def _call(self, parser: "_Parser") -> None:
        last = math.ceil(self.whole.end)
        parser.expect("{", '"name"', ":", '"crop_audio"', ",", '"arguments"', ":", "{")
        parser.expect('"start_sec"', ":", "")
        start = parser.time(range(math.floor(self.whole.end) or 1), str, decimals=True)
        parser.expect(",", '"end_sec"', ":", "")
        parser.time(range(last, start, -1), str, decimals=True)
        parser.expect("}", "}", "</tool_call>")

    def _answer(self, parser: "_Parser", task: Task) -> None:
        if isinstance(task, Grounding):
            if task.guess or not parser.takes(protocol.NOT_FOUND, by_default=True):
                self._spans(parser)
        elif isinstance(task, DenseCaptioning):
            self._captions(parser, task.span)
        elif isinstance(task, Question) and task.options:
            letters = ascii_uppercase[: len(task.options)]
            parser.expect(next(filter(parser.sees, letters), "A"))
        else:
            parser.words(_PROSE)

    def _spans(self, parser: "_Parser") -> None:
        last, more = math.ceil(self.whole.end), True
        while more:
            parser.expect("[", "")
            start = parser.time(range(last), protocol.minutes_and_seconds)
            parser.expect("-", "")
            parser.time(range(last, start, -1), protocol.minutes_and_seconds)
            parser.expect("]")
            more = parser.takes(",")

    def _captions(self, parser: "_Parser", span: Span) -> None:
        parser.expect("[")
        start, last = math.floor(span.start), math.ceil(span.end)
        more = not parser.sees("]")
        while more:
            parser.expect("{", '"start"', ":", '"')
            start = parser.time(range(start, last), protocol.minutes_and_seconds)
            parser.expect('"', spaced=False)
            parser.expect(",", '"end"', ":", '"')
            parser.time(range(last, start, -1), protocol.minutes_and_seconds)
            parser.expect('"', spaced=False)
            parser.expect(",", '"caption"', ":", '"')
            parser.words(_JSON_STRING)
            if parser.rest == "\\":  # An escape has been begun.
                parser.expect('\\"')
            parser.expect('"', spaced=False)
            parser.expect("}")
            more = parser.takes(",")
        # An empty list is read only as "[]".
        parser.expect("]", spaced=not parser.after("["))


class _Mismatch(Exception):
    pass


class _Parser:
    """Reads `rest` until it runs out. From then on, whatever is expected is added to `ending`."""

    def __init__(self, text: str) -> None:
        self._text, self.rest, self.ending = text, text, ""

    def sees(self, literal: str) -> bool:
        """Whether `literal` comes next, as far as the text goes."""
        rest = self.rest.lstrip(" \n")
        return rest.startswith(literal) or literal.startswith(rest)

    def after(self, literal: str) -> bool:
        return self._text[: len(self._text) - len(self.rest)].endswith(literal)

    def takes(self, literal: str, by_default: bool = False) -> bool:
        """Read an optional `literal`. Where the text has run out, it is taken `by_default`."""
        if taken := self.sees(literal) if self.rest.strip(" \n") else by_default:
            self.expect(literal)
        return taken

    def expect(self, *literals: str, spaced: bool = True) -> None:
        for literal in literals:
            rest = self.rest.lstrip(" \n") if spaced else self.rest
            if not (rest.startswith(literal) or literal.startswith(rest)):
                raise _Mismatch
            self.rest, self.ending = rest[len(literal) :], self.ending + literal[len(rest) :]

    def words(self, pattern: re.Pattern[str]) -> None:
        if not self._read(pattern).strip():
            if self.rest:
                raise _Mismatch
            self.ending += FILLER

    def time(
        self, allowed: Sequence[int], spell: Callable[[int], str], decimals: bool = False
    ) -> int:
        """One of the `allowed` seconds. One that is unfinished becomes the first that fits."""
        written = self._read(_TIME)
        if self.rest:  # It is finished, so there is no need to search.
            parts = re.findall(r"\d{1,6}", written)
            seconds = sum(int(part) * 60**place for place, part in enumerate(reversed(parts)))
            allowed = [seconds] if seconds in allowed and spell(seconds) == written else []
        found = next((time for time in allowed if spell(time).startswith(written)), None)
        if found is None:
            raise _Mismatch
        self.ending += spell(found)[len(written) :]
        if decimals:
            self.expect(".0") if self.rest == "." else self._read(_DECIMALS)
        return found

    def _read(self, pattern: re.Pattern[str]) -> str:
        text = found[0] if (found := pattern.match(self.rest)) else ""
        self.rest = self.rest[len(text) :]
        return text
