"""The global timeline of an annotation, and the passages that its labels will be about."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from longear.data.records import Annotation, Passage, Sentence
from longear.reasoning import Heard, Section
from longear.search.document import Document
from longear.span import Span
from longear.thinkers.builtin import BuiltinThinker, topics
from longear.thinkers.builtin.captions import quotation
from longear.thinkers.builtin.excerpts import excerpts
from longear.tracks.records import Utterance

QUOTED_WORDS = {"EN": 32, "CN": 48}  # A Chinese character counts as one.
DWELT_ON = 0.7  # the salience of a thing that is said twice in a passage, and seldom elsewhere
MOST_TOPICS, MOST_MENTIONS = 2, 8


def outlined(annotation: Annotation, heard: Heard) -> Annotation:
    """`heard` holds the same tracks as `annotation`."""
    document, budget = Document(heard.tracks, heard.notes), QUOTED_WORDS[annotation.language]
    passages = []
    for span in document.passages:
        span = Span(span.start, min(span.end, annotation.duration))
        speech = [said for said in heard.tracks.speech if span.covers(said.middle)]
        dwelt, mentions = _subjects(document, speech)
        quotes = tuple(_quotes(document, span, budget))
        passages.append(Passage(span.start, span.end, dwelt, mentions, quotes))
    sections = (s.clip(annotation.whole) for s in BuiltinThinker(heard).timeline())
    timeline = tuple(Section(round(s.start, 3), round(s.end, 3), s.text) for s in sections)
    return replace(annotation, timeline=timeline, passages=tuple(passages))


def _subjects(
    document: Document, speech: list[Utterance]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    here, overall = topics.stems_in(speech), topics.stems_overall(document)
    worth = topics.salience(speech, here, overall)
    dwelt = {topic: value for topic, value in worth.items() if value >= DWELT_ON}
    own = {t: v for t, v in worth.items() if all(here[s] == overall[s] for s in t.stems)}
    return (
        tuple(topic.text for topic in topics.best(dwelt, MOST_TOPICS)),
        tuple(topic.text for topic in topics.best(own, MOST_MENTIONS)),
    )


def _quotes(document: Document, span: Span, budget: int) -> Iterator[Sentence]:
    chosen = excerpts(document.transcript, span, budget)
    for speaker, group in groupby(chosen, key=lambda excerpt: excerpt.speaker):
        turn = list(group)
        text = quotation(turn, turn[0].opens, document.language)
        start, end = round(turn[0].start, 3), round(turn[-1].end, 3)
        yield Sentence(start, end, text, speaker=speaker, language=document.language)
