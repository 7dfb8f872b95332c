"""No invented time reaches a user: a model's answer is held to what the model was given."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from longear.reasoning import (
    Caption,
    DenseCaptioning,
    Grounding,
    Match,
    Question,
    Reply,
    TargetedCaptioning,
    Task,
)
from longear.reasoning.replies import captions_in, choice_in, span_of, spans_in
from longear.reasoning.tasks import Outcome, Refusal
from longear.span import Span, hull, merge
from longear.thinkers.served.lines import lines_of
from longear.tracks.records import Tracks

ROUNDING = 1.0  # seconds: models read and write whole seconds
STATED = 1.0  # The score of a span that a model states, since it comes with no probability.
UNVERIFIED = "[unverified time]"

# A place in the recording, as prose gives it. "10:30 pm" is a time of day, and an amount with no
# word of place beside it, such as "for 45 minutes", is a length.
_CLOCK = r"(?<![\d:])\d{1,4}(?:[:：]\d\d){1,2}(?:\.\d+)?(?!\d|\s?(?:[ap]\.?m\b|o'clock))"
_PART = r"(\d+(?:\.\d+)?)[ -]?(h(?:ours?)?\b|min(?:ute)?s?\b|s(?:ec(?:ond)?s?)?\b|小时|分钟?|秒)"
_AMOUNT = rf"{_PART}(?:(?: and | ?){_PART})*"
_MOMENT = re.compile(
    rf"{_CLOCK}|(?:(?<=\bat )|(?<=\bat about )|(?<=\bat around )|(?<=第)){_AMOUNT}"
    rf"|{_AMOUNT}(?= into\b| in\b(?![ -]\w)| mark\b|处|时(?!间))",
    re.IGNORECASE | re.ASCII,
)
_UNIT_SECONDS = {"h": 3600, "小": 3600, "m": 60, "分": 60, "s": 1, "秒": 1}
_CITATION = re.compile(r"(?<=\S)\s*\[[\d:.]+\s*-\s*[\d:.]+\]")
_HEADINGS = re.compile(r"^\W{0,2}(?:Question|Answer|Evidence|Citation)\**:\**", re.MULTILINE)
_ABSENT = re.compile(
    r"^\W*no(ne)?\b|\bnot (found|there|present)\b|未找到|没有?找到|没有出现|不存在", re.IGNORECASE
)


@dataclass(frozen=True)
class Validator:
    tracks: Tracks
    given: Sequence[Span]
    """The lines that the model read and the clips that it heard."""
    wording: str = ""
    """The text that it read. A time that stands there is quoted, not invented."""
    leads: Sequence[Span] = ()
    """What to cite for a reply that cites nothing."""

    def held(self, span: Span) -> Span:
        """`span` without any part beyond the evidence, and with its edges on the tracks' own."""
        whole = Span(0, self.tracks.duration)
        if span.end > whole.end + ROUNDING:
            raise Refusal(f"{span.clock()} goes past the recording, which is {whole.clock()}")
        touched = [piece for piece in self.given if piece.overlap(span)]
        if not touched:
            raise Refusal(f"{span.clock()} is empty, or lies outside everything that was shown")
        bounds = hull(touched)
        return snapped(span.clip(bounds), self.tracks, ROUNDING).clip(bounds)

    def checked(self, text: str) -> str:
        """`text` with each time that lies outside the evidence struck out."""

        def verdict(written: re.Match[str]) -> str:
            quoted = re.search(rf"(?<![\d:]){re.escape(written[0])}(?![\d:])", self.wording)
            return written[0] if quoted or self._was_given(_moment(written[0])) else UNVERIFIED

        return _MOMENT.sub(verdict, text)

    def outcome(self, task: Task, text: str) -> Outcome:
        """The answer that `text` gives to `task`. It raises `Refusal` where there is none."""
        match task:
            case Grounding():
                return self._matches(text, task)
            case DenseCaptioning():
                return self._captions(text)
            case TargetedCaptioning():
                return [Caption(task.span.start, task.span.end, self.checked(text))]
            case Question():
                return self._reply(text, task)

    def _matches(self, text: str, task: Grounding) -> list[Match]:
        # Unless it gives a span in the form asked for, "not found" outweighs any times beside it.
        if not task.guess and _ABSENT.search(text) and not re.search(r"\[\s*\d", text):
            return []
        spans = dict.fromkeys(self.held(span) for span in spans_in(text))
        if not spans:
            raise Refusal("the reply holds no span written as [MM:SS - MM:SS]")
        return [match_at(span, self.tracks, STATED) for span in spans]

    def _captions(self, text: str) -> list[Caption]:
        entries = [(self.held(span), words) for span, words in captions_in(text)]
        if not entries:
            raise Refusal("the reply holds no caption with a start and an end")
        return [Caption(span.start, span.end, self.checked(words)) for span, words in entries]

    def _reply(self, text: str, task: Question) -> Reply:
        choice = choice_in(_CITATION.sub("", text), task.options)
        if task.options and choice is None:
            raise Refusal("the reply picks no single option; begin with its letter")
        spans = [span for span in spans_in(text) if self._was_given(span)]
        moments = [_moment(m[0]) for m in _MOMENT.finditer(text)]
        spans = spans or [m.pad(ROUNDING) for m in moments if m and self._was_given(m)]
        whole = Span(0, self.tracks.duration)
        cited = [snapped(span, self.tracks, ROUNDING).clip(whole) for span in spans]
        cited = [span for span in dict.fromkeys(cited) if span.duration]
        score = STATED if cited else 0.0
        citations = tuple(match_at(span, self.tracks, score) for span in cited or self.leads)
        words = self.checked(_bare(text, task)) if choice is None else task.options[choice]
        return Reply(words, choice, citations, settled=bool(cited))

    def _was_given(self, span: Span | None) -> bool:
        pieces = merge(piece.pad(ROUNDING) for piece in self.given)
        times = (span.start, span.end) if span else ()
        return bool(times) and all(any(p.start <= t <= p.end for p in pieces) for t in times)


def _bare(text: str, task: Question) -> str:
    """Small models repeat the question, and put headings over their answer and its evidence."""
    answer = _HEADINGS.split(text.replace(f"{task.text}\n", "", 1))
    return next((part.strip() for part in answer if part.strip()), text)


def _moment(written: str) -> Span | None:
    parts = re.findall(_PART, written.lower(), re.ASCII)
    time = (
        sum(float(number) * _UNIT_SECONDS[unit[0]] for number, unit in parts) if parts else written
    )
    return span_of(time, time)


def snapped(span: Span, tracks: Tracks, reach: float) -> Span:
    """`span` with each edge moved to the nearest sentence's or event's, if one is within reach."""
    near = lines_of(tracks.within(span))

    def nearest(time: float, edges: list[float]) -> float:
        edge = min(edges, key=lambda edge: abs(edge - time), default=time)
        return edge if abs(edge - time) <= reach else time

    start = nearest(span.start, [line.start for line in near])
    end = nearest(span.end, [line.end for line in near])
    return Span(start, end) if start < end else span


def match_at(span: Span, tracks: Tracks, score: float) -> Match:
    """Its text comes from the tracks, not from the model."""
    part = tracks.within(span)
    speakers = {utterance.speaker for utterance in part.speech}
    sounds = [line.text for line in lines_of(part) if not line.spoken]
    text = " ".join([*(utterance.text for utterance in part.speech), *dict.fromkeys(sounds)])
    return Match(span.start, span.end, score, text, speakers.pop() if len(speakers) == 1 else None)
