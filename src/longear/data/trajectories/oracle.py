"""The moves of a listener who knows the answer: crops that narrow from section to span."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from longear.data.records import Annotation, Label, Language, TaskName, digest
from longear.data.release import bracketed
from longear.data.wording import table
from longear.errors import InputError
from longear.reasoning import (
    Caption,
    DenseCaptioning,
    Grounding,
    Match,
    Move,
    Section,
    Settings,
    TargetedCaptioning,
)
from longear.reasoning.loop import MAX_STEPS
from longear.reasoning.tasks import apart
from longear.span import Span, format_time, hull, parse_span

MARGIN = 4  # seconds at most each side of the closest crop, or this share of a long target:
MARGIN_SHARE = 0.25
WIDE_SHARE = 1 / 3  # of a recording: the first crop where there is no timeline, about a section
NARROWING = 1.25  # A crop is this many times longer than the next, or is not worth a step.
QUOTED = 120  # characters of a section's description that a thought repeats


@dataclass(frozen=True)
class Style:
    crops: int = 2
    """The most crops that lead to a TAG answer."""
    short: bool = False
    """Whether thoughts are a few fixed words, as suits a very small model."""
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 < self.crops < MAX_STEPS:
            raise InputError(f"--crops runs from 1 to {MAX_STEPS - 1}, not {self.crops}")


@dataclass(frozen=True)
class Example:
    """A task with its reference answer, in whole seconds."""

    name: TaskName
    task: Grounding | TargetedCaptioning | DenseCaptioning
    answer: Sequence[Match] | Sequence[Caption]
    span: Span
    """The target, in exact seconds."""
    labels: tuple[Label, ...]
    language: Language

    @property
    def id(self) -> str:
        if self.name != "DAC":
            return self.labels[0].id
        return f"DAC-{digest(self.span.clock(), [label.id for label in self.labels])}"


def whole_seconds(sections: Sequence[Section], duration: float) -> tuple[Section, ...]:
    """The sections as they read once written."""
    end = math.floor(duration)
    rounded = (
        Section(min(round(s.start), end), min(round(s.end), end), " ".join(s.text.split()))
        for s in sections
    )
    return tuple(apart([section for section in rounded if section.text]))


def examples(
    annotation: Annotation, labels: Sequence[Label], timeline: Sequence[Section], notes: list[str]
) -> Iterator[Example]:
    """One for each TAG and TAC label and, as the loop asks for them, dense captions by section."""
    for label in labels:
        span = parse_span(bracketed(label, annotation.whole))
        about = (label.span, (label,), label.language)
        if label.task == "TAG":
            try:
                task = Grounding(label.text, guess=True)
            except InputError as error:
                notes.append(f"no row for {label.id}: {error}")
                continue
            yield Example("TAG", task, [Match(span.start, span.end, 1.0, "")], *about)
        elif label.task == "TAC":
            caption = [Caption(span.start, span.end, label.text.strip())]
            yield Example("TAC", TargetedCaptioning(span), caption, *about)
    if dense := [label for label in labels if label.task == "DAC"]:
        spoken = (p for p in annotation.passages if any(map(p.overlap, annotation.speech)))
        uncaptioned = [passage for passage in spoken if not any(map(passage.overlap, dense))]
        for part in [section.span for section in timeline] or [annotation.whole]:
            example = _dense(part, dense)
            # No captions is the right answer only where nothing happens. In what review exports,
            # an empty stretch may only be one that nobody has verified.
            heard = any(map(part.overlap, (*annotation.speech, *annotation.sound)))
            answered = example.answer or not (heard or dense[0].verified_by)
            # A passage that was too unreliable to caption must not be learnt as one to skip.
            if answered and not any(part.covers(gap.middle) for gap in uncaptioned):
                yield example


def moves(
    example: Example, timeline: Sequence[Section], whole: Span, settings: Settings, style: Style
) -> list[Move]:
    """The crops and the answer, each after a thought by rule. A direct answer has no thought."""
    rng = random.Random(digest(style.seed, example.id))
    bounds = Span(0, math.floor(whole.end))
    span = parse_span(bracketed(example.span, whole))
    home = max(timeline, key=span.overlap, default=None)
    if isinstance(example.task, Grounding):
        crops = _narrowing(span, example.labels[0].landmarks, timeline, bounds, style.crops, rng)
        first = ["section" if home else "wide"] * (len(crops) > 1)
        cues, last = [*first, *["closer"] * (len(crops) - len(first))], "found"
    elif example.name == "TAC":
        crops, cues, last = [span], ["target"], "describe"
    else:
        crops, cues, last = [span], ["dense"], "captions"

    def thought(cue: str, crop: Span) -> str:
        wordings = table("trajectories/phrases")["short" if style.short else "full"]
        chosen = wordings[example.language][cue]
        return str(chosen if style.short else rng.choice(chosen)).format(
            query=example.labels[0].text.rstrip(".。") if example.labels else "",
            section=home and home.text[:QUOTED] + "…" * (len(home.text) > QUOTED),
            within=home and home.clock(),
            crop=crop.clock(),
            span=span.clock(),
            start=format_time(span.start),
            end=format_time(span.end),
            count=len(example.answer),
        )

    if not settings.cropping:
        return [Move(thought(last, span) if settings.timeline else "", answer=example.answer)]
    cropping = [Move(thought(cue, crop), (crop,)) for cue, crop in zip(cues, crops, strict=True)]
    return [*cropping, Move(thought(last, span), answer=example.answer)]


def _dense(part: Span, labels: Sequence[Label]) -> Example:
    """A caption goes to the section that holds its middle, and is cut to fit there."""
    own = tuple(label for label in labels if part.covers(label.middle))
    bounds = Span(part.start, math.floor(part.end))
    captions = [Caption(round(c.start), round(c.end), c.text.strip()).clip(bounds) for c in own]
    return Example("DAC", DenseCaptioning(part), apart(captions), part, own, labels[0].language)


def _narrowing(
    target: Span,
    landmarks: Sequence[Span],
    timeline: Sequence[Section],
    bounds: Span,
    most: int,
    rng: random.Random,
) -> list[Span]:
    """Crops that each hold the next. The first also holds what the query refers to."""
    closest = _loosened(target, max(MARGIN, round(target.duration * MARGIN_SHARE)), bounds, rng)
    wanted = hull((closest, *landmarks))
    if timeline:
        sections = [s for s in timeline if any(map(s.overlap, (target, *landmarks)))]
        widest = hull((wanted, *sections))
    else:
        spare = max(0.0, bounds.duration * WIDE_SHARE - wanted.duration)
        before = rng.uniform(0, spare)
        widest = Span(max(0.0, wanted.start - before), wanted.end + spare - before)
    crops = [closest]
    for share in [(step + 1) / (most - 1) for step in range(most - 1)]:
        # Squared, so that the lengths fall by about the same factor at each step.
        start = closest.start + (widest.start - closest.start) * share**2
        end = closest.end + (widest.end - closest.end) * share**2
        wider = replace(closest, start=math.floor(start), end=math.ceil(end)).clip(bounds)
        if wider.duration >= NARROWING * crops[0].duration:
            crops.insert(0, wider)
    return crops


def _loosened(target: Span, margin: int, bounds: Span, rng: random.Random) -> Span:
    """With random margins, and never none, so that the answer cannot be copied from the call."""
    while True:
        start, end = target.start - rng.randint(0, margin), target.end + rng.randint(0, margin)
        crop = Span(max(0, start), end).clip(bounds)
        if crop != target or target == bounds:
            return crop
