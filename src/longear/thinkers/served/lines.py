"""The tracks as compact lines of text, cut down to a budget of tokens."""

import logging
import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from longear.models.chat.messages import ContextExceeded
from longear.reasoning import Caption, Section
from longear.span import Span
from longear.thinkers.options import SMALLEST_CONTEXT
from longear.tracks.records import Tracks

Result = TypeVar("Result")

# No tokenizer is at hand, so these err on the high side of small vocabularies, which split
# numbers into digits and Chinese characters into bytes.
LETTERS_A_TOKEN = 4
TOKENS_A_WIDE_CHARACTER = 3
LEAST_SECTION = 24  # tokens: its times and a few words
EVENT_SHARE = 0.5  # of a budget at most, so that a noisy recording still shows its speech

_LOG = logging.getLogger(__name__)


@dataclass
class Budget:
    """How one request shares out the model's context. It shrinks to the server's, if less."""

    context: int

    @property
    def reply(self) -> int:
        return min(self.context // 8, 2048)  # The LAT-Audio checkpoint's limit for one round.

    @property
    def prompt(self) -> int:
        return self.context - self.reply - 64  # The chat template adds a few tokens of its own.

    def fit(self, attempt: Callable[[], Result]) -> Result:
        """`attempt`, which builds its requests from this budget, repeated until they fit."""
        while True:
            assumed = self.context
            try:
                return attempt()
            except ContextExceeded as error:
                if assumed <= SMALLEST_CONTEXT:
                    raise
                # A server that drops whole messages reports far less than its context.
                known = error.tokens if error.tokens < assumed else assumed * 3 // 4
                if (smaller := max(known, assumed // 2, SMALLEST_CONTEXT)) < self.context:
                    self.context = smaller
                    _LOG.warning("the server's context is too small; using --context %d", smaller)


@dataclass(frozen=True, slots=True)
class Line(Caption):
    spoken: bool = True

    def __str__(self) -> str:
        return f"{Span(math.floor(self.start), math.ceil(self.end)).clock()} {self.text}"

    def cut(self, room: int) -> Self:
        """With its end left off, where the whole line takes more than `room` tokens."""
        line = self
        while line.text and tokens(str(line)) >= room:
            line = replace(line, text=line.text[: len(line.text) * 3 // 4])
        return line


def tokens(text: str) -> int:
    words = re.findall(r"[A-Za-z]+", text)
    wide = len(text) - len(text.encode("ascii", "ignore"))
    others = len(text) - wide - sum(map(len, words)) - len(re.findall(r" [A-Za-z]", text))
    letters = sum(math.ceil(len(word) / LETTERS_A_TOKEN) for word in words)
    return letters + others + wide * TOKENS_A_WIDE_CHARACTER


def lines_of(tracks: Tracks) -> list[Line]:
    """Every entry of every track, in time order."""
    speech = [
        Line(u.start, u.end, f"{u.speaker}: {u.text}" if u.speaker else u.text)
        for u in tracks.speech
    ]
    events = (*tracks.sounds, *tracks.music, *tracks.ambience)
    sounds = [Line(event.start, event.end, f"({event.label})", False) for event in events]
    edits = [Line(edit.start, edit.end, f"(edit: {edit.label})", False) for edit in tracks.edits]
    return sorted(speech + sounds + edits, key=lambda line: line.span)


def section_lines(sections: Sequence[Section], room: int) -> list[Line]:
    """Every section, each shortened to an equal share of `room`; none if those say nothing."""
    if room < LEAST_SECTION * len(sections):
        return []
    return [Line(s.start, s.end, s.text).cut(room // len(sections)) for s in sections]


def within(lines: Iterable[Line], span: Span) -> list[Line]:
    return [line for line in lines if line.overlap(span)]


def fitted(lines: Sequence[Line], room: int, every: int = 1) -> list[Line]:
    """Lines from all over, within `room` tokens, with one sentence in `every` at most."""
    events = _thinned([line for line in lines if not line.spoken], int(room * EVENT_SHARE))
    speech = _thinned([line for line in lines if line.spoken][::every], room - cost(events))
    return sorted(events + speech, key=lambda line: line.span)


def cost(lines: Iterable[Line]) -> int:
    return sum(tokens(str(line)) + 1 for line in lines)


def written(lines: Iterable[Line]) -> str:
    return "\n".join(map(str, lines))


def _thinned(lines: Sequence[Line], room: int) -> list[Line]:
    kept = list(lines)
    while len(kept) > 1 and (needed := cost(kept)) > room:
        count = max(1, len(kept) * max(room, 0) // needed)
        kept = [lines[(2 * i + 1) * len(lines) // (2 * count)] for i in range(count)]
    return [cut for line in kept if (cut := line.cut(room)).text]
