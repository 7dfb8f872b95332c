"""Captions by rule: what a span is about, who says what, and the sounds around it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise, takewhile

from longear.data.records import Passage, Sentence, Sound
from longear.data.reliability import is_sure
from longear.data.tasks.lookup import AnnotationIndex, is_question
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
KEY_SENTENCES = 5
SELF_CONTAINED = 4  # content words, in a sentence that is quoted without its neighbours
# The least shares of a passage's content words that its caption must hold.
SUMMARISED, QUOTED, QUOTED_UNDER_TITLE = 0.25, 0.6, 0.4
SHORTEST_SCENE = 5.0  # seconds
NEAR = 3.0  # seconds between neighbours in one scene

_INNER_QUOTES = str.maketrans('“”"', "‘’'")


def caption(passage: Passage, index: AnnotationIndex, say: Phrasing) -> str:
    """Empty where nothing is known to be heard, or too little of what is said is reliable."""
    sounds = [s for s in index.annotation.sound if _belongs(s, passage)]
    if not (spoken := index.said_in(passage)):
        sentences = [*_beds(passage, index, say, "alone"), *_sounds(sounds, "only", say)]
    elif not (speech := _speech(passage, spoken, index, say)):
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
    """Brief stretches, of a sound or of a question and its answer, that can be quoted whole."""
    for sound in filter(is_sure, index.annotation.sound):
        said = [sentence for sentence in index.speech if sentence.gap(sound) <= NEAR]
        span = hull([sound, *said])
        if span.duration >= SHORTEST_SCENE and _can_quote(said, index):
            yield Passage(span.start, span.end)
    for question, turn in index.exchanges:
        answer = list(takewhile(index.quotable.__contains__, turn[:KEY_SENTENCES]))
        span, said = hull([question, *answer]), [question, *answer]
        telling = len(_content([question])) > 1 and len(_content(answer)) > 1
        if telling and span.duration >= SHORTEST_SCENE and _can_quote(said, index):
            yield Passage(span.start, span.end)


def _speech(
    passage: Passage, spoken: Sequence[Sentence], index: AnnotationIndex, say: Phrasing
) -> list[str]:
    """The summary, or else quotations, if either holds enough of what is said."""
    said, voices = _content(spoken), len({sentence.speaker for sentence in spoken})
    lead = (
        [say("talks" if voices == 1 else "discuss", subject=passage.title)] if passage.title else []
    )
    if (
        passage.summary
        and _share(content(f"{passage.title} {passage.summary}"), said) >= SUMMARISED
    ):
        return [*lead, passage.summary]
    quotes = spoken
    if not _can_quote(spoken, index):
        # With no title, a few sentences or many voices have no one subject to select by.
        selectable = lead or (voices < 3 and len(spoken) > KEY_SENTENCES)
        quotes = _key_sentences(passage, spoken, index) if selectable else []
    # A lone "Hello." is often given to the wrong speaker, and says nothing.
    answers = {answer[0] for _, answer in index.exchanges}
    quotes = [quote for quote in quotes if quote in answers or words(quote.transcription)[1:]]
    least = QUOTED_UNDER_TITLE if lead else QUOTED
    if not quotes or _share(_content(quotes), said) < least:
        return []
    return [*lead, *_turns(quotes, index, say)]


def _key_sentences(
    passage: Passage, spoken: Sequence[Sentence], index: AnnotationIndex
) -> list[Sentence]:
    """Statements that stand alone, and questions with their answers, the most central first."""
    subject = content(" ".join([passage.title] * 2 + [s.transcription for s in spoken]))
    pairs = [[asked, answer[0]] for asked, answer in index.exchanges]
    units = [[s] for s in spoken if not is_question(s) and len(_content([s])) >= SELF_CONTAINED]
    units += [pair for pair in pairs if set(pair) <= set(spoken) and len(_content(pair[:1])) > 1]
    chosen: set[Sentence] = set()
    for unit in sorted(units, key=lambda unit: -sum(map(subject.count, _content(unit)))):
        if len(more := chosen.union(unit)) <= KEY_SENTENCES and _can_quote(list(more), index):
            chosen = more
    return sorted(chosen, key=lambda sentence: sentence.span)


def _turns(quotes: Sequence[Sentence], index: AnnotationIndex, say: Phrasing) -> Iterator[str]:
    """Only sentences that follow each other directly share a quotation."""
    runs = {sentence: index.speech.index(sentence) - n for n, sentence in enumerate(quotes)}
    answers = {answer[0]: question for question, answer in index.exchanges}
    earlier: list[Sentence] = []
    for _, group in groupby(quotes, key=lambda sentence: (sentence.speaker, runs[sentence])):
        first, *_ = turn = list(group)
        if is_question(first):
            verb = "asks"
        elif answers.get(first) in earlier:
            verb = "answers"
        else:
            verb = "goes_on" if earlier else "says"
        text = join_words((sentence.transcription for sentence in turn), first.language)
        yield say(verb, who=say.who(first, earlier), words=text.translate(_INNER_QUOTES))
        earlier += turn


def _can_quote(speech: Sequence[Sentence], index: AnnotationIndex) -> bool:
    length = sum(len(words(sentence.transcription)) for sentence in speech)
    brief = length <= MOST_WORDS[index.annotation.language]
    # Where someone seems to answer their own question, two voices were probably taken for one.
    merged = any(
        is_question(said) and not is_question(after) and said.speaker == after.speaker
        for said, after in pairwise(sorted(speech, key=lambda sentence: sentence.span))
    )
    return brief and not merged and all(sentence in index.quotable for sentence in speech)


def _content(speech: Sequence[Sentence]) -> set[str]:
    return set(content(" ".join(sentence.transcription for sentence in speech)))


def _share(stems: Iterable[str], said: set[str]) -> float:
    return len(said.intersection(stems)) / max(len(said), 1)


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
