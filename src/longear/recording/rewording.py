"""From text that a user typed to words with times."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import accumulate

from longear.span import Span, hull
from longear.store.corrections.anchors import Anchor, bare, characters, reaching, split, spread
from longear.store.corrections.spelling import Spelling
from longear.store.corrections.text import Patch, reworded
from longear.text.lexical import is_chinese
from longear.tracks.records import UNSPACED, UNSPACED_LANGUAGES, Utterance, Word, join_words

USUAL_WORD = 0.3  # seconds that an added word takes, where a pause has room for it
SHORTEST_WORD = 0.06  # seconds; with less, it takes time from its neighbours
ROUNDING = 0.002  # seconds that a time may have moved on its way through JSON


@dataclass(frozen=True, slots=True)
class Replacement(Span):
    """One place where a spelling would be replaced, with its utterance before and after."""

    before: str
    after: str


def words_in(speech: Sequence[Utterance], span: Span) -> list[Word]:
    """The words that lie mostly in `span`, or the one that it lies mostly in."""
    near = speech[reaching(speech, span.pad(ROUNDING))]
    for utterance in near:
        if max(abs(utterance.start - span.start), abs(utterance.end - span.end)) <= ROUNDING:
            return list(utterance.words)
    words = (word for utterance in near for word in utterance.words)
    return [w for w in words if span.start <= w.middle <= span.end or w.covers(span.middle)]


def language_at(speech: Sequence[Utterance], span: Span) -> str:
    nearest = min(speech, key=lambda u: (span.gap(u), -span.overlap(u)), default=None)
    return nearest.language if nearest else "en"


def reword(speech: Sequence[Utterance], span: Span, old: Sequence[Word], text: str) -> Patch:
    """`text` in place of `old`. Words that stay keep their times, and new ones keep to `span`."""
    heard = language_at(speech[reaching(speech, span)] or speech, span)
    language = _language(text, heard, join_words((word.text for word in old), heard))
    parts = [part for word in old for part in characters(word, heard)]
    texts = split(text, language)
    timed, cleared = _timed(parts, texts, _room(speech, span, old))
    new = _roomy(timed)
    return Patch(Anchor.of([*old, *new], speech), tuple(new), language, tuple(cleared))


def replacements(speech: Sequence[Utterance], spelling: Spelling) -> Iterator[Patch]:
    """A patch for each place where an utterance has the old words."""
    for utterance in speech:
        found = spelling.matches(utterance.text, utterance.language)
        places = _places(utterance) if found else []
        for first, stop in _word_ranges(places, found):
            words = utterance.words[first:stop]
            heard = utterance.text[places[first][0] : places[stop - 1][1]]
            text = spelling.apply(heard, utterance.language)
            # A deleted word takes its comma with it.
            patch = reword(speech, hull(words), words, text if spelling.new or bare(text) else "")
            yield replace(patch, spelling=spelling)


def preview(speech: Sequence[Utterance], spelling: Spelling) -> Iterator[Replacement]:
    """What `replacements` would make of each utterance, once for each place in it."""
    for utterance in speech:
        if found := spelling.matches(utterance.text, utterance.language):
            patched, places = [utterance], _places(utterance)
            for patch in replacements([utterance], spelling):
                patch.apply(patched, [])
            after = join_words((part.text for part in patched), utterance.language)
            for match in found:
                ((first, stop),) = _word_ranges(places, [match])
                span = hull(utterance.words[first:stop])
                yield Replacement(span.start, span.end, utterance.text, after)


def _places(utterance: Utterance) -> list[tuple[int, int]]:
    """Where each word starts and ends in the utterance's text."""
    texts = [word.text for word in utterance.words]
    ends = accumulate(texts, lambda at, text: utterance.text.index(text, at) + len(text), initial=0)
    return [(end - len(text), end) for text, end in zip(texts, list(ends)[1:], strict=True)]


def _word_ranges(places: list[tuple[int, int]], found: list[re.Match[str]]) -> list[list[int]]:
    """The words that the matches touch. Matches that share a word share a range."""
    ranges: list[list[int]] = []
    for match in found:
        touched = [i for i, (a, b) in enumerate(places) if a < match.end() and b > match.start()]
        if ranges and touched[0] < ranges[-1][1]:
            ranges[-1][1] = touched[-1] + 1
        else:
            ranges.append([touched[0], touched[-1] + 1])
    return ranges


def _language(text: str, heard: str, old: str) -> str:
    """The language that was heard, unless the script shows that the model mistook it."""
    if is_chinese(text) and heard not in UNSPACED_LANGUAGES:
        return "zh"
    mistaken = heard in UNSPACED_LANGUAGES and UNSPACED.search(old) and not UNSPACED.search(text)
    return "en" if mistaken else heard


def _room(speech: Sequence[Utterance], span: Span, old: Sequence[Word]) -> Span:
    """`span` with all of the `old` words, and with no part of any other."""
    room = hull([span, *old])
    start, end, own = room.start, room.end, hull(old) if old else Span(span.middle, span.middle)
    for utterance in speech[reaching(speech, room)]:
        for word in set(utterance.words).difference(old):
            if word.middle < own.middle:
                start = max(start, min(word.end, own.start))
            else:
                end = min(end, max(word.start, own.end))
    return Span(start, end)


def _timed(old: Sequence[Word], texts: Sequence[str], room: Span) -> tuple[list[Word], list[Span]]:
    """The new words, and the stretches in which words were added or deleted."""
    words, cleared = list[Word](), list[Span]()
    matcher = SequenceMatcher(None, [bare(w.text) for w in old], [*map(bare, texts)], False)
    for _, first, stop, begin, end in matcher.get_opcodes():
        gone, come = old[first:stop], texts[begin:end]
        if len(gone) == len(come):
            words += map(reworded, gone, come)
            continue
        earliest = old[first - 1].end if first else room.start
        free = Span(earliest, max(earliest, old[stop].start if stop < len(old) else room.end))
        point = free.start if first else free.end  # beside the word that it belongs with
        core = hull(gone) if gone else Span(point, point) if old else free
        core = _grown(core, USUAL_WORD * len(come), free)
        words += spread(come, core)
        cleared.append(core if come else free)
    return words, cleared


def _grown(span: Span, seconds: float, bounds: Span) -> Span:
    """`span` made that long, as far as `bounds` allow."""
    end = max(span.end, min(span.start + seconds, bounds.end))
    return Span(min(span.start, max(end - seconds, bounds.start)), end)


def _roomy(words: list[Word]) -> list[Word]:
    """The words, with those that had no time given some of their neighbours'."""
    for index in range(len(words)):
        first, stop = index, index + 1
        while words[stop - 1].end - words[first].start < SHORTEST_WORD * (stop - first):
            if stop - first == len(words):
                return _evened(words)
            first, stop = max(0, first - 1), min(len(words), stop + 1)
        if stop - first > 1:
            words[first:stop] = _evened(words[first:stop])
    return words


def _evened(words: Sequence[Word]) -> list[Word]:
    times = spread([word.text for word in words], hull(words))
    return [replace(w, start=t.start, end=t.end) for w, t in zip(words, times, strict=True)]
