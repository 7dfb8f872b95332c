"""Captions by rule: who says what, in order, with the sounds and backgrounds around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from longear.data.records import Passage, Sentence, Sound
from longear.data.tasks.lookup import SURE, AnnotationIndex
from longear.data.tasks.phrasing import Phrasing
from longear.span import Span, hull
from longear.text.lexical import words
from longear.text.wording import capital
from longear.thinkers.builtin.scenery import BELONGS, PRESENT
from longear.tracks.records import join_words

THROUGHOUT = 0.8  # the share of a span that a background fills when it is not said to come or go
MOST_SOUNDS = 4  # kinds named in one sentence
# A targeted caption quotes its speech whole, so the speech must be brief.
MOST_WORDS = {"EN": 55, "CN": 80}
SHORTEST_SCENE = 6.0  # seconds
NEAR = 3.0  # seconds between neighbours in one scene

_INNER_QUOTES = str.maketrans('“”"', "‘’'")


def caption(passage: Passage, index: AnnotationIndex, say: Phrasing) -> str:
    """Empty where nothing is known to be heard."""
    sounds = [s for s in index.annotation.sound if _belongs(s, passage)]
    if not (spoken := index.said_in(passage)):
        sentences = [*_beds(passage, index, say, "alone"), *_sounds(sounds, "only", say)]
    else:
        talk, passage = hull(spoken), replace(passage, quotes=passage.quotes or (spoken[0],))
        before = [sound for sound in sounds if sound.middle < talk.start]
        after = [sound for sound in sounds if sound.middle > talk.end]
        sentences = [
            *_sounds(before, "before", say),
            *_turns(passage, index, say),
            *_sounds([sound for sound in sounds if talk.covers(sound.middle)], "during", say),
            *_sounds(after, "after", say),
            *_beds(passage, index, say, "behind"),
        ]
    return say("space").join(map(capital, sentences))


def scenes(index: AnnotationIndex) -> Iterator[Passage]:
    """Brief stretches around each sound and each change of speaker, to be described whole."""
    speech, most = index.speech, MOST_WORDS[index.annotation.language]
    sounds = (sound.span for sound in index.annotation.sound if sound.score >= SURE)
    changes = (
        Span(b.start, b.start)
        for a, b in pairwise(speech)
        if a.speaker != b.speaker and not index.runs_on(a, b)
    )
    for centre in (*sounds, *changes):
        said = [sentence for sentence in speech if sentence.gap(centre) <= NEAR]
        span = hull([centre, *said])
        size = sum(len(words(sentence.transcription)) for sentence in said)
        if size <= most and span.duration >= SHORTEST_SCENE:
            turns = (list(turn) for _, turn in groupby(said, key=lambda s: s.speaker))
            yield Passage(span.start, span.end, quotes=tuple(map(_whole_turn, turns)))


def _whole_turn(turn: Sequence[Sentence]) -> Sentence:
    text = join_words((sentence.transcription for sentence in turn), turn[0].language)
    span = hull(turn)
    return Sentence(span.start, span.end, text, speaker=turn[0].speaker, language=turn[0].language)


def _turns(passage: Passage, index: AnnotationIndex, say: Phrasing) -> Iterator[str]:
    quotes: list[Sentence] = []
    for quote in passage.quotes:
        # A change of voice within a sentence is more often a reader's or a detector's.
        joins = quotes and (quotes[-1].speaker == quote.speaker or index.runs_on(quotes[-1], quote))
        quotes.append(_whole_turn([quotes.pop(), quote]) if joins else quote)
    for place, quote in enumerate(quotes):
        earlier = quotes[:place]
        text = re.sub(r"[,;:，；：]$", "…", quote.transcription.translate(_INNER_QUOTES))
        if place == 0 and passage.topics:
            verb = "talks"
        elif text.endswith(("?", "？")):
            verb = "asks"
        elif earlier:
            verb = "answers" if _answers(quote, earlier[-1]) else "goes_on"
        else:
            verb = "says"
        yield say(verb, who=say.who(quote, earlier), words=text, topics=say.series(passage.topics))


def _answers(quote: Sentence, before: Sentence) -> bool:
    return before.transcription.endswith(("?", "？")) and quote.gap(before) <= NEAR


def _sounds(sounds: Sequence[Sound], when: str, say: Phrasing) -> Iterator[str]:
    if names := list(dict.fromkeys(sound.description for sound in sounds))[:MOST_SOUNDS]:
        yield say(f"sounds_{when}", sounds=say.series(names))


def _beds(span: Span, index: AnnotationIndex, say: Phrasing, layer: str) -> Iterator[str]:
    parts: dict[str, list[str]] = {}
    for bed in index.beds:
        if bed.score >= SURE and (share := bed.overlap(span) / span.duration) >= PRESENT:
            early = bed.clip(span).middle < span.middle
            when = "all" if share >= THROUGHOUT else "early" if early else "late"
            parts.setdefault(when, []).append(bed.description)
    for when, names in parts.items():
        yield say(f"{layer}_{when}", beds=say.series(list(dict.fromkeys(names))))


def _belongs(sound: Sound, span: Span) -> bool:
    shared = sound.overlap(span) > BELONGS * min(sound.duration, span.duration)
    return shared and sound.score >= SURE
