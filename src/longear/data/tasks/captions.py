"""Captions by rule: what a span is about, who says what, and the sounds around it."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from longear.data.records import Passage, Sentence, Sound
from longear.data.reliability import is_sure
from longear.data.tasks.lookup import AnnotationIndex
from longear.data.tasks.phrasing import Phrasing
from longear.span import Span, hull
from longear.text.lexical import content, words
from longear.text.wording import capital
from longear.tracks.records import join_words

BELONGS = 0.5  # the share of a sound, or of a shorter span, that the two must have in common
PRESENT = 0.2  # the share of a span that a background must fill to be named
THROUGHOUT = 0.8  # the share that it fills when it is not said to come or go
MOST_SOUNDS = 4  # kinds named in one sentence
MOST_WORDS = {"EN": 55, "CN": 80}  # that are quoted
KEY_SENTENCES = 3
FEWEST_CONTENT_WORDS = 3  # in a key sentence
# Without a title or a summary, quotations must hold this share of what is said.
LEAST_QUOTED = 0.3
SHORTEST_SCENE = 6.0  # seconds
NEAR = 3.0  # seconds between neighbours in one scene

_INNER_QUOTES = str.maketrans('“”"', "‘’'")


def caption(passage: Passage, index: AnnotationIndex, say: Phrasing) -> str:
    """Empty where nothing is known to be heard, or too little of what is said is reliable."""
    sounds = [s for s in index.annotation.sound if _belongs(s, passage)]
    if not (spoken := index.said_in(passage)):
        sentences = [*_beds(passage, index, say, "alone"), *_sounds(sounds, "only", say)]
    elif not (speech := list(_speech(passage, spoken, index, say))):
        return ""
    else:
        talk = hull(spoken)
        sentences = [
            *_sounds([sound for sound in sounds if sound.middle < talk.start], "before", say),
            *speech,
            *_sounds([sound for sound in sounds if talk.covers(sound.middle)], "during", say),
            *_sounds([sound for sound in sounds if sound.middle > talk.end], "after", say),
            *_beds(passage, index, say, "behind"),
        ]
    return say("space").join(map(capital, sentences))


def scenes(index: AnnotationIndex) -> Iterator[Passage]:
    """Brief stretches around each sound and each answer, all of whose speech can be quoted."""
    sounds = (sound.span for sound in filter(is_sure, index.annotation.sound))
    answers = (Span(b.start, b.start) for a, b in pairwise(index.speech) if _answers(b, a))
    for centre in (*sounds, *answers):
        said = [sentence for sentence in index.speech if sentence.gap(centre) <= NEAR]
        span = hull([centre, *said])
        if span.duration >= SHORTEST_SCENE and _can_quote_all(said, index):
            yield Passage(span.start, span.end)


def _speech(
    passage: Passage, spoken: Sequence[Sentence], index: AnnotationIndex, say: Phrasing
) -> Iterator[str]:
    if passage.title:
        speakers = {sentence.speaker for sentence in spoken}
        form = "talks" if len(speakers) == 1 else "discuss"
        yield say(form, who=say.who(spoken[0]), subject=passage.title)
    if passage.summary:
        yield passage.summary
        return
    quotes = spoken if _can_quote_all(spoken, index) else _key_sentences(passage, spoken, index)
    if passage.title or _length(quotes) >= LEAST_QUOTED * _length(spoken):
        yield from _turns(quotes, index, say)


def _key_sentences(
    passage: Passage, spoken: Sequence[Sentence], index: AnnotationIndex
) -> list[Sentence]:
    """Whole sentences, those that share most with the title and the rest of the passage first."""
    subject = content(" ".join([passage.title] * 2 + [s.transcription for s in spoken]))

    def weight(sentence: Sentence) -> float:
        return sum(subject.count(stem) for stem in set(content(sentence.transcription)))

    telling = (s for s in spoken if len(content(s.transcription)) >= FEWEST_CONTENT_WORDS)
    chosen: list[Sentence] = []
    for sentence in sorted(filter(index.quotable.__contains__, telling), key=weight, reverse=True):
        if len(chosen) < KEY_SENTENCES and _can_quote_all([*chosen, sentence], index):
            chosen.append(sentence)
    return sorted(chosen, key=lambda sentence: sentence.span)


def _turns(quotes: Sequence[Sentence], index: AnnotationIndex, say: Phrasing) -> Iterator[str]:
    """Only sentences that follow each other directly share a quotation."""
    places = {sentence: index.speech.index(sentence) - n for n, sentence in enumerate(quotes)}
    earlier: list[Sentence] = []
    for _, group in groupby(quotes, key=lambda sentence: (sentence.speaker, places[sentence])):
        first, *_ = turn = list(group)
        text = join_words((sentence.transcription for sentence in turn), first.language)
        if text.endswith(("?", "？")):
            verb = "asks"
        elif earlier and places[earlier[-1]] == places[first] and _answers(first, earlier[-1]):
            verb = "answers"
        else:
            verb = "goes_on" if earlier else "says"
        quoted = re.sub(r"[,;:，；：]$", "", text.translate(_INNER_QUOTES))
        yield say(verb, who=say.who(first, earlier), words=quoted)
        earlier += turn


def _can_quote_all(speech: Sequence[Sentence], index: AnnotationIndex) -> bool:
    brief = _length(speech) <= MOST_WORDS[index.annotation.language]
    return brief and all(sentence in index.quotable for sentence in speech)


def _length(speech: Sequence[Sentence]) -> int:
    return sum(len(words(sentence.transcription)) for sentence in speech)


def _answers(said: Sentence, before: Sentence) -> bool:
    asked = before.transcription.endswith(("?", "？")) and said.gap(before) <= NEAR
    return asked and said.speaker != before.speaker


def _sounds(sounds: Sequence[Sound], when: str, say: Phrasing) -> Iterator[str]:
    if names := list(dict.fromkeys(sound.description for sound in sounds))[:MOST_SOUNDS]:
        yield say(f"sounds_{when}", sounds=say.series(names))


def _beds(span: Span, index: AnnotationIndex, say: Phrasing, layer: str) -> Iterator[str]:
    parts: dict[str, list[str]] = {}
    for bed in filter(is_sure, index.beds):
        if (share := bed.overlap(span) / span.duration) >= PRESENT:
            early = bed.clip(span).middle < span.middle
            when = "all" if share >= THROUGHOUT else "early" if early else "late"
            parts.setdefault(when, []).append(bed.description)
    for when, names in parts.items():
        yield say(f"{layer}_{when}", beds=say.series(list(dict.fromkeys(names))))


def _belongs(sound: Sound, span: Span) -> bool:
    return is_sure(sound) and sound.overlap(span) > BELONGS * min(sound.duration, span.duration)
