"""The global timeline of an annotation, and the passages that its labels will be about."""

from dataclasses import replace

from longear.data.records import Annotation, Passage
from longear.reasoning import Heard, Section
from longear.thinkers.builtin import BuiltinThinker


def outlined(annotation: Annotation, heard: Heard) -> Annotation:
    """`heard` holds the same tracks as `annotation`."""
    thinker = BuiltinThinker(heard)
    spans = [span.clip(annotation.whole) for span in thinker.passages]
    passages = tuple(Passage(span.start, span.end) for span in spans)
    sections = (s.clip(annotation.whole) for s in thinker.timeline())
    timeline = tuple(Section(round(s.start, 3), round(s.end, 3), s.text) for s in sections)
    return replace(annotation, timeline=timeline, passages=passages)
