"""What is left of a correction in a version of the recording that was edited in places.

A word that was muted must not come back, in the transcript or among the words that a correction
keeps to find its place. Where there is doubt, the correction is left behind.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby

from longear.span import Span, hull, merge
from longear.store.corrections.anchors import Anchor, reaching
from longear.store.corrections.events import EventChange
from longear.store.corrections.log import Record
from longear.store.corrections.names import Attribution, Naming
from longear.store.corrections.replay import Change
from longear.store.corrections.text import Patch
from longear.store.corrections.transcript import Transcript
from longear.tracks.records import Utterance, Word, join_words

MARGIN = 0.1  # seconds by which a word may be said outside its times


def restricted(record: Record, edited: Sequence[Span]) -> Record | None:
    """`record` without what lies in the `edited` spans, or None if nothing of it is left."""
    if not (edited and record.rows):
        return record
    edits, changes = _Edits(merge(span.pad(MARGIN) for span in edited)), record.changes
    kept = [part for change in changes for part in edits.outside(change)]
    if not kept:
        return None
    correction = record.correction
    match changes:
        case [Patch(spelling=None) as patch] if edits.touch(patch.anchor):
            parts = (part for part in kept if isinstance(part, Patch))
            texts = (join_words((word.text for word in p.words), p.language) for p in parts)
            correction = replace(correction, old="", new=" … ".join(texts))
    return replace(Record.of(correction, kept, record.key, record.changed), undone=record.undone)


class _Edits:
    def __init__(self, spans: Sequence[Span]) -> None:
        self._spans = spans

    def touch(self, span: Span) -> bool:
        return bool(self._spans[reaching(self._spans, span)])

    def outside(self, change: Change) -> Iterator[Change]:
        match change:
            case Patch() if not self.touch(change.anchor):
                yield replace(change, anchor=self._cleaned(change.anchor))
            case Patch(spelling=None):
                yield from self._parts(change)
            case Attribution() if self._spare(change.anchor):
                voice = [*filter(self._spare, change.voice)]
                yield replace(change, anchor=self._cleaned(change.anchor), voice=voice)
            case Naming() if spans := [*filter(self._spare, change.spans)]:
                yield replace(change, spans=spans)
            case EventChange() if all(self._spare(e) for e in (change.old, change.new) if e):
                yield change
            case Transcript():
                spoken = ((u, words) for u in change.speech if (words := self._clear(u.words)))
                yield Transcript(tuple(Utterance.of(w, u.language, u.speaker) for u, w in spoken))

    def _spare(self, span: Span) -> bool:
        """Whether most of it is unchanged."""
        edited = sum(map(span.overlap, self._spans[reaching(self._spans, span)]))
        return edited <= span.duration / 2

    def _clear(self, words: Sequence[Word]) -> tuple[Word, ...]:
        return tuple(word for word in words if not self.touch(word))

    def _cleaned(self, anchor: Anchor) -> Anchor:
        return replace(anchor, inside=self._clear(anchor.inside), beside=self._clear(anchor.beside))

    def _parts(self, patch: Patch) -> Iterator[Patch]:
        """Typed words only share out a time, so those in a row stay or go together."""
        runs = groupby(patch.words, key=lambda word: word.confidence is None or word)
        pieces = groupby(([*run] for _, run in runs), key=lambda words: self.touch(hull(words)))
        groups = [tuple(chain(*group)) for _, group in pieces]
        lost = [hull(words) for words in groups if self.touch(hull(words))]
        for words in (words for words in groups if not self.touch(hull(words))):
            span, around = hull(words), patch.anchor.beside + patch.words
            beside = [w for w in around if w not in words and not any(map(w.overlap, lost))]
            anchor = Anchor(span.start, span.end, words, self._clear(beside))
            cleared = tuple(gap for gap in patch.cleared if gap.overlap(span))
            yield Patch(anchor, words, patch.language, cleared)
