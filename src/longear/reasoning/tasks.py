"""The paper's three tasks and open questions. Each one checks the answers that it is given."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from longear.errors import InputError
from longear.reasoning.results import Caption, Reply
from longear.search.results import Match
from longear.span import Span
from longear.tracks.records import Timed

Entry = TypeVar("Entry")

# Real queries are a sentence or two. This leaves room for a page, and bounds the work.
MAX_TEXT = 2000  # characters
MAX_OPTIONS = 26  # one for each letter

Outcome = Sequence[Match] | Sequence[Caption] | Reply
"""Matches for `Grounding`, captions for either kind of captioning, a reply for a `Question`."""


class Refusal(Exception):
    """A crop or an answer that cannot be right. The thinker is told why, and may try again."""


@dataclass(frozen=True)
class Grounding:
    """Temporal audio grounding (TAG): where is this? No matches means that it is not there."""

    query: str
    guess: bool = False
    """Whether a match is required, however poor."""

    def __post_init__(self) -> None:
        _require_text(self.query, "query")

    def check(self, outcome: Outcome, whole: Span) -> list[Match]:
        matches = [inside(match, whole) for match in _entries(outcome, Match)]
        if self.guess and not matches:
            raise Refusal("a span is required, even if it is a guess")
        return sorted(matches, key=lambda match: -match.score)


@dataclass(frozen=True)
class DenseCaptioning:
    """Dense audio captioning (DAC) of one section of the timeline."""

    span: Span

    def check(self, outcome: Outcome, whole: Span) -> list[Caption]:
        return apart([inside(caption, self.span) for caption in _entries(outcome, Caption)])


@dataclass(frozen=True)
class TargetedCaptioning:
    """Targeted audio captioning (TAC): one caption for a given span."""

    span: Span

    def check(self, outcome: Outcome, whole: Span) -> list[Caption]:
        captions = _entries(outcome, Caption)
        if len(captions) != 1:
            raise Refusal("exactly one caption is required")
        return [Caption(self.span.start, self.span.end, captions[0].text)]


@dataclass(frozen=True)
class Question:
    """An open question, or a multiple-choice one where it has options."""

    text: str
    options: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        _require_text(self.text, "question")
        if len(self.options) > MAX_OPTIONS:
            raise InputError(
                f"{len(self.options)} options are too many; give {MAX_OPTIONS} or fewer"
            )
        for option in self.options:
            _require_text(option, "option")

    @classmethod
    def of(cls, text: str, options: Sequence[str] | None) -> "Question":
        if isinstance(options, str):
            raise InputError("options is one text; give a list with one entry for each option")
        return cls(text, tuple(options or ()))

    def check(self, outcome: Outcome, whole: Span) -> Reply:
        if not isinstance(outcome, Reply):
            raise Refusal("a reply to the question is required")
        if outcome.choice not in (range(len(self.options)) or [None]):
            raise Refusal("the choice must be one of the options given")
        return replace(outcome, citations=tuple(inside(c, whole) for c in outcome.citations))


Task = Grounding | DenseCaptioning | TargetedCaptioning | Question


def inside(span: Timed, bounds: Span) -> Timed:
    """`span` cut to `bounds`; refused if none of it lies there."""
    if not span.overlap(bounds):
        raise Refusal(f"{span.clock()} is empty or lies outside {bounds.clock()}")
    return span.clip(bounds)


def apart(spans: Sequence[Timed]) -> list[Timed]:
    """In order, each starting no earlier than the one before it ends."""
    kept: list[Timed] = []
    for span in sorted(spans, key=lambda span: span.span):
        start = max(span.start, kept[-1].end) if kept else span.start
        if start < span.end:
            kept.append(replace(span, start=start))
    return kept


def _entries(outcome: Outcome, kind: type[Entry]) -> list[Entry]:
    given: list[object] = [outcome] if isinstance(outcome, Reply) else list(outcome)
    entries = [entry for entry in given if isinstance(entry, kind)]
    if len(entries) < len(given):
        raise Refusal(f"every entry of the answer must be a {kind.__name__.lower()}")
    return entries


def _require_text(text: str, name: str) -> None:
    if not text.strip():
        raise InputError(f"the {name} is empty; give it in words")
    if re.search("[\ud800-\udfff]", text):  # What undecodable bytes on a command line become.
        raise InputError(f"the {name} is not valid text; give it in UTF-8")
    # One character can stand for eighteen, and queries are read in their spelt-out form.
    if (length := max(len(text), len(unicodedata.normalize("NFKC", text[:MAX_TEXT])))) > MAX_TEXT:
        raise InputError(f"the {name} has {length} characters; shorten it to {MAX_TEXT}")
