"""Captions: who speaks, the words that best stand for the passage, and what else is heard."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile

from longear.reasoning import Caption
from longear.search.document import Document
from longear.span import Span, hull
from longear.text.lexical import cue, words
from longear.text.wording import capital, say, series
from longear.thinkers.builtin import titles
from longear.thinkers.builtin.excerpts import Excerpt, shortening
from longear.thinkers.builtin.scenery import backgrounds, scene, sounds_in, tally
from longear.thinkers.builtin.speakers import voice_of
from longear.tracks.records import Tracks

VERSION = 1  # of the noted captions: raise it when the same tracks would give others
MOST_WORDS = 60  # A Chinese character counts as one.
QUOTED_WORDS = range(52, 0, -2)  # tried in turn, until the rest of the caption fits too
# Speech is called narration where this share of its words are in the past tense, and this share
# are "he", "she" and the like.
PAST, THIRD_PERSON = 0.05, 0.02


def dense(document: Document, section: Span) -> list[Caption]:
    """A caption for each passage of `section`. Neighbours that would read the same are joined."""
    parts = [part.clip(section) for part in document.passages if part.overlap(section)]
    context, written = titles.Context(document, section), []
    for text, group in groupby(parts, key=lambda part: _caption(context, part)):
        first, *rest = group
        whole = hull([first, *rest])
        text = _caption(context, whole) if rest else text
        written.append(Caption(whole.start, whole.end, text))
    return written


def caption(document: Document, span: Span, section: Span) -> str:
    """One caption for `span`. What recurs in the `section` around it tells what it is about."""
    return _caption(titles.Context(document, hull([span, section])), span)


def _caption(context: titles.Context, span: Span) -> str:
    tracks, language = context.tracks.within(span), context.document.language
    subject, narrated = titles.subject(context, span), _is_narration(tracks)
    for quoted in takewhile(bool, shortening(context.document.transcript, span, QUOTED_WORDS)):
        sentences = [
            *_turns(tracks, quoted, subject, narrated, language),
            *_setting(tracks, span, quoted, language),
        ]
        text = say(language, "space").join(map(capital, sentences))
        if max(len(words(text)), len(text.split())) <= MOST_WORDS:
            return text
    return capital(scene(tracks, span, language)) + say(language, "stop")


def _setting(tracks: Tracks, span: Span, quoted: Sequence[Excerpt], language: str) -> Iterator[str]:
    if beds := backgrounds(tracks, span, language, tempo=False):
        yield say(language, "behind", backgrounds=series(language, beds))
    if sounds := sounds_in(tracks, span):
        later = all(sound.start >= quoted[-1].end for sound in sounds)
        named = series(language, tally(sounds, language))
        yield say(language, "then" if later else "meanwhile", sounds=named)


def _turns(
    tracks: Tracks, quoted: Sequence[Excerpt], subject: str, narrated: bool, language: str
) -> list[str]:
    """One sentence for each speaker's turn among the excerpts."""
    turns = [list(turn) for _, turn in groupby(quoted, key=lambda excerpt: excerpt.speaker)]
    names = voice_of([turn[0].speaker for turn in turns], tracks.voices, language)
    sentences = []
    for before, turn, name in zip([None, *turns], turns, names, strict=False):
        follows = not before or turn[0].index == before[-1].index + 1
        text = quotation(turn, turn[0].opens and follows, language)
        asked = sum(excerpt.text.endswith(("?", "？")) for excerpt in turn)
        verb = "asks" if 2 * asked >= len(turn) else "says"
        if before and follows and turn[0].reply:
            verb = "answers"
        elif len(turns) == 1 and narrated:
            verb = "narrates"
        verb += "_about" if subject and not before else ""
        sentences.append(say(language, verb, who=name, subject=subject, words=text))
    return sentences


def _is_narration(tracks: Tracks) -> bool:
    text = " ".join(utterance.text for utterance in tracks.speech)
    past, third = (len(cue(name).findall(text)) for name in ("{past}", "{third_person}"))
    count = len(words(text))
    return past >= PAST * count and third >= THIRD_PERSON * count


def quotation(turn: Sequence[Excerpt], opens: bool, language: str) -> str:
    """The excerpts as running text, with a mark wherever words are left out."""
    text = capital(turn[0].text) if opens else say(language, "gap").strip() + turn[0].text
    for before, excerpt in pairwise(turn):
        joined = excerpt.index == before.index + 1
        # Chinese has no spaces, but a sentence that Whisper left unpunctuated needs one.
        space = " " if text[-1].isalnum() else say(language, "space")
        text += (space if joined else say(language, "gap")) + excerpt.text
    closed = text.endswith(tuple(".!?。！？…"))
    return text if closed else text.rstrip(",;:，；：、") + say(language, "gap").strip()
