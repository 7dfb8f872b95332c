"""The transcript in whole paragraphs, and the document that Word and Markdown both show."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from longear.export.breaks import ends_sentence
from longear.export.view import View
from longear.export.wording import one_line
from longear.span import format_time
from longear.tracks.records import Utterance, join_words

# Within a turn, a paragraph ends only with a sentence: at a pause once it has some substance, or
# when a reader would want to know the time again.
PAUSE, SUBSTANCE = 2.0, 15.0  # seconds
LONG_PAUSE = 10.0  # seconds
LONGEST = 60.0  # seconds
# Speech with no punctuation has to end somewhere, and no sentence goes on after such a silence.
LONGEST_UNFINISHED, SILENCE = 120.0, 30.0  # seconds

_SUMMARY = {"en": "Summary", "zh": "摘要"}


class Paragraph(NamedTuple):
    start: float
    text: str
    speaker: str | None = None
    """None where it is not to be shown."""
    language: str | None = None
    """None for a sound."""

    @property
    def time(self) -> str:
        return format_time(int(self.start))


@dataclass(frozen=True)
class Article:
    """A transcript to hand on."""

    title: str
    summary_heading: str
    summary: list[Paragraph]
    chapters: list[tuple[Paragraph, list[Paragraph]]]
    """Each one's heading and paragraphs."""

    @classmethod
    def of(cls, view: View) -> "Article":
        recording, language = view.recording, view.language
        sections = recording.timeline(progress=view.progress)
        points = recording.summary(progress=view.progress) if view.summary else []
        labels = [] if view.speakers else [speaker.name for speaker in recording.speakers]
        if any(label in point.text for label in labels for point in points):
            points = []
            view.warn("the summary names the speakers, so it is left out with them")
        borders = [section.start for section in sections[1:]]
        bodies: list[list[Paragraph]] = [[] for _ in range(len(borders) + 1)]
        for middle, paragraph in _placed(view, borders):
            bodies[bisect(borders, middle)].append(paragraph)
        headings, summary = (
            [Paragraph(each.start, one_line(each.text), language=language) for each in entries]
            for entries in (sections, points)
        )
        chapters = list(zip(headings, bodies, strict=True))
        return cls(one_line(recording.path.stem), _SUMMARY[language], summary, chapters)


def paragraphs(view: View) -> list[Paragraph]:
    """Speech and sounds in order. A sound during a paragraph comes after it."""
    return [paragraph for _, paragraph in _placed(view, ())]


def _placed(view: View, borders: Sequence[float]) -> list[tuple[float, Paragraph]]:
    """Each paragraph, with the time that decides which chapter it is in."""
    placed = [(span.start, Paragraph(span.start, one_line(t))) for span, t in view.sound_labels]
    for run in _runs(view.speech, borders):
        first = run[0]
        text = one_line(join_words((utterance.text for utterance in run), first.language))
        speaker = one_line(first.speaker) if first.speaker and view.names_speakers else None
        placed.append((first.middle, Paragraph(first.start, text, speaker, first.language)))
    return sorted(placed, key=lambda pair: pair[1].start)


def _runs(speech: Sequence[Utterance], borders: Sequence[float]) -> Iterator[list[Utterance]]:
    """The utterances of each paragraph. The first sentence past a border starts one."""
    run: list[Utterance] = []
    for utterance in speech:
        if run and _starts_paragraph(utterance, run, borders):
            yield run
            run = []
        run.append(utterance)
    if run:
        yield run


def _starts_paragraph(new: Utterance, run: list[Utterance], borders: Sequence[float]) -> bool:
    first, last = run[0], run[-1]
    pause, length = new.gap(last), last.end - first.start
    if new.speaker != first.speaker or pause > SILENCE or length > LONGEST_UNFINISHED:
        return True
    return ends_sentence(last.words[-1].text, new.text, last.language) and (
        new.language != first.language
        or pause > (PAUSE if length > SUBSTANCE else LONG_PAUSE)
        or length > LONGEST
        or bisect(borders, new.middle) != bisect(borders, first.middle)
    )
