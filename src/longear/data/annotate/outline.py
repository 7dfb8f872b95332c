"""The global timeline of an annotation, and the passages that its labels will be about."""

import re
from collections.abc import Sequence
from dataclasses import replace

from longear.data.records import Annotation, Passage, Sentence
from longear.data.reliability import guesses_gender, is_fluent, unsure_in
from longear.data.wording import say
from longear.jobs import Progress, no_progress
from longear.models.chat import ChatModel
from longear.reasoning import Heard, Section
from longear.search.document import Document
from longear.search.models import embedder
from longear.text.wording import capital
from longear.thinkers.builtin import BuiltinThinker, Models
from longear.thinkers.builtin.checks import entailment
from longear.thinkers.builtin.keywords import keywords

LONGEST_TITLE = 5  # words; a longer one is a headline, which does not fit into a sentence
LEAST_FIT = 0.35  # the cosine of a title's meaning with its passage's
ENTAILED = 0.9  # the reader's probability that a passage is about its title

_SPEAKER = re.compile(r"\bSpeaker \d+")
_NOT_A_PHRASE = re.compile(
    r"[:：?!？！“”\"]|(?:[a-z]{3}ed|\bsent|\bmade|\bpaid)$|\b(?:I|I'm|we|my|me|you|your|our|let's)\b",
    re.IGNORECASE,
)


def outlined(
    annotation: Annotation, heard: Heard, models: Models, progress: Progress = no_progress
) -> Annotation:
    """`heard` holds the same tracks as `annotation`. Raises `ModelError` if a model is missing."""
    thinker, document = BuiltinThinker(heard, models=models), Document(heard.tracks, heard.notes)
    spans = [span.clip(annotation.whole) for span in thinker.passages]
    titles = thinker.writing.titles(spans, progress) if models.writer else [""] * len(spans)
    passages = list[Passage]()
    for span, title in zip(spans, titles, strict=True):
        progress("Summarising", len(passages), len(spans))
        speech = [said for said in annotation.speech if span.covers(said.middle)]
        if _is_montage(speech):
            passages.append(Passage(span.start, span.end))
            continue
        written = title and title != keywords(document, span)
        statements = [s for s in thinker.writing.statements(span) if _is_usable(s, speech)]
        title = _as_phrase(title, annotation.speech) if written else ""
        title = title if title and _is_title_of(title, speech, models.reader) else ""
        passages.append(Passage(span.start, span.end, title, _unnumbered(statements)))
    sections = (section.clip(annotation.whole) for section in thinker.timeline())
    timeline = tuple(_section(section, passages, annotation) for section in sections)
    return replace(annotation, timeline=timeline, passages=tuple(passages))


def _section(section: Section, passages: Sequence[Passage], annotation: Annotation) -> Section:
    """It is described by its passages' titles, or where they have none, by its keywords."""
    titles = dict.fromkeys(p.title for p in passages if p.title and section.covers(p.middle))
    text = capital(say(annotation.language, "semicolon").join(titles)) or section.text
    return Section(round(section.start, 3), round(section.end, 3), text)


def _is_montage(speech: Sequence[Sentence]) -> bool:
    """Where nearly every sentence has a new voice, they seldom share a subject."""
    return len({said.speaker for said in speech}) > max(2, len(speech) / 2)


def _is_usable(statement: str, speech: Sequence[Sentence]) -> bool:
    """With two unnamed speakers in it, a sentence does not say who does what."""
    clear = statement.lower().count("speaker") < 2 and is_fluent(statement)
    return clear and _is_reliable(statement, speech)


def _is_reliable(text: str, speech: Sequence[Sentence]) -> bool:
    return not (unsure_in(text, speech) or guesses_gender(text, _text(speech)))


def _is_title_of(title: str, speech: Sequence[Sentence], reader: ChatModel | None) -> bool:
    """A label is held to more than a chapter's title is, since a model will learn from it."""
    if (
        _NOT_A_PHRASE.search(title)
        or len(title.split()) > LONGEST_TITLE
        or not _is_reliable(title, speech)
    ):
        return False
    own, whole = embedder()([title, _text(speech)])
    if float(own @ whole) < LEAST_FIT:
        return False
    if not reader or any(sentence.language != "en" for sentence in speech):
        return True
    return entailment(reader, _text(speech), f"They talk about {title}.") >= ENTAILED


def _as_phrase(title: str, speech: Sequence[Sentence]) -> str:
    """As it would stand in a sentence: only the words that are spoken as names keep a capital."""
    names = set(re.findall(r"(?<=[\w,] )[A-Z][\w-]*|[A-Z][\w-]*(?= [A-Z][a-z])", _text(speech)))

    def cased(word: re.Match[str]) -> str:
        return word[0] if word[0] in names or not word[0].istitle() else word[0].lower()

    return re.sub(r"[A-Za-z][\w-]*", cased, title)


def _unnumbered(statements: Sequence[str]) -> str:
    """A listener cannot know which voice is "Speaker 2"."""
    met: list[str] = []

    def called(speaker: re.Match[str]) -> str:
        if speaker[0] in met:
            name = "sole_speaker" if speaker[0] == met[-1] else "other_speaker"
        else:
            name = "another_speaker" if met else "speaker"
        met.append(speaker[0])
        return say("EN", name)

    return " ".join(capital(_SPEAKER.sub(called, statement)) for statement in statements)


def _text(speech: Sequence[Sentence]) -> str:
    return " ".join(sentence.transcription for sentence in speech)
