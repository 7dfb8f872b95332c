"""Labels in a language model's words. The rules still choose every span."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from string import ascii_uppercase

import numpy as np

from longear.data.outcomes import BadReply
from longear.data.prompting import LANGUAGES, Author
from longear.data.records import Annotation, Label, Sentence, Sound
from longear.data.reliability import guesses_gender, is_sure, unsure_in
from longear.data.tasks.lookup import AnnotationIndex
from longear.data.tasks.spread import SAME_TARGET
from longear.data.wording import prompt
from longear.models.embedder import Embedder
from longear.reasoning.replies import objects_in
from longear.span import Span
from longear.text.wording import language_of
from longear.thinkers.served.lines import Line, fitted, section_lines, written

MOST_RIVALS = 5  # of sounds, and of speech, that a query is checked against
NEARBY = 6.0  # seconds shown on either side of a part
LONGEST = {"DAC": 500, "TAC": 1000, "TAG": 400}  # characters

_CLOCK = re.compile(r"\d:\d\d")


class Writer:
    """Rewrites one recording's labels. Threads may share one."""

    def __init__(self, annotation: Annotation, author: Author, seed: int) -> None:
        self._annotation, self._index = annotation, AnnotationIndex(annotation)
        self._author, self._seed = author, seed
        self._sounds = [s for s in (*annotation.sound, *self._index.beds) if is_sure(s)]
        self._embedder = Embedder()
        self._meanings = self._embedder([sentence.transcription for sentence in self._index.speech])

    def rewrite(self, draft: Label) -> Label:
        """`draft` in the model's words. Raises `BadReply` where those will not do."""
        room, language = self._author.room(), LANGUAGES[draft.language]
        timeline = written(section_lines(self._annotation.timeline, room // 8))
        part = self._part(draft, room // 2)
        notes = prompt("context", timeline=timeline, lines=part)
        request = prompt(draft.task, language=language, draft=draft.text)

        def read(reply: str) -> str:
            text = _wording(reply, draft, notes)
            if unsure := unsure_in(text, self._index.said_in(draft)):
                raise BadReply(f"“{unsure[0]}” may have been misheard, so leave it out")
            if guesses_gender(text, part):
                raise BadReply("it gives a gender that the notes do not")
            return text

        text = self._author.ask(f"{notes}\n\n{request}", read, self._seed)
        return replace(draft, text=text, provenance=self._author.provenance(self._seed))

    def has_one_answer(self, query: Label) -> bool:
        """Whether the model, not told the target, picks it alone from the parts most like it."""
        parts = sorted([query.span, *self._rivals(query)])
        room = self._author.room(prompt("check", parts="", query=query.text)) * 7 // 8 // len(parts)
        shown = (
            f"Part {letter}, {part.clock()}:\n{self._part(part, room, query.landmarks)}"
            for letter, part in zip(ascii_uppercase, parts, strict=False)
        )
        request = prompt("check", parts="\n\n".join(shown), query=query.text)
        fitting = self._author.ask(request, _letters, self._seed)
        return fitting == {ascii_uppercase[parts.index(query.span)]}

    def _rivals(self, query: Label) -> list[Span]:
        """Other sounds of the kinds that it holds, and the speech nearest in meaning."""
        places = (query, *query.landmarks)
        own = [s for s in self._sounds if any(s.iou(place) > SAME_TARGET for place in places)]
        like = sorted({o.span for s in own for o in self._index.like(s)}, key=query.gap)
        spoken = " ".join(s.transcription for s in self._index.said_in(query))
        fits = (self._meanings @ self._embedder([query.text, spoken or query.text]).T).max(1)
        near = [self._index.speech[place].span for place in np.argsort(-fits)]
        rivals: list[Span] = []
        for candidates in (like, near):
            free = (c for c in candidates if not any(map(c.overlap, (query, *rivals))))
            for span in islice(free, MOST_RIVALS):
                # A passage is set against others as long as itself.
                margin = max(0, query.duration - span.duration) / 2 if candidates is near else 0
                padded = span.pad(margin).clip(self._annotation.whole)
                rivals.append(span if padded.overlap(query) else padded)
        return rivals

    def _part(self, span: Span, room: int, landmarks: Sequence[Span] = ()) -> str:
        """The notes on `span`. For a query, those around it and its landmarks come too."""
        is_caption = isinstance(span, Label) and span.task != "TAG"
        marks = span.landmarks if isinstance(span, Label) else landmarks
        around = [] if is_caption else [span.span.pad(NEARBY), *marks]
        entries: list[Sentence | Sound] = [*self._index.speech, *self._sounds]
        lines = []
        for entry in entries:
            inside = 2 * entry.overlap(span) > min(entry.duration, span.duration)
            if inside or any(map(entry.overlap, around)):
                text = "nearby: " * (not inside) + self._line(entry)
                lines.append(Line(entry.start, entry.end, text, isinstance(entry, Sentence)))
        return written(fitted(sorted(lines, key=lambda line: line.span), room))

    def _line(self, entry: Sentence | Sound) -> str:
        if isinstance(entry, Sentence):
            who = ", ".join(filter(None, (entry.speaker, entry.speaker_attr)))
            return f"{who}: {entry.transcription}" if who else entry.transcription
        kind = self._index.like(entry)
        return f"({entry.description}; number {kind.index(entry) + 1} of {len(kind)})"


def _wording(reply: str, draft: Label, notes: str) -> str:
    text = " ".join(reply.split()).encode(errors="replace").decode()
    text = re.sub(r'^["“]([^"“”]*)["”]$', r"\1", text)
    if draft.task == "TAG":
        text = re.sub(r"(?i)^(?:query|locate|find)\b:? ?", "", text).rstrip(".。")
    if not any(map(str.isalpha, text)) or text[0] in "{[<`":
        raise BadReply("it is not plain prose")
    if len(text) > LONGEST[draft.task]:
        raise BadReply(f"it is over {LONGEST[draft.task]} characters long")
    if (language_of(re.sub("“.*?”", "", text)) == "zh") != (draft.language == "CN"):
        raise BadReply("it is in the wrong language")
    if _CLOCK.search(text) and not _CLOCK.search(re.sub(r"[\d:]+-[\d:]+", "", notes)):
        raise BadReply("it gives a time")
    return text


def _letters(reply: str) -> set[str]:
    fits = next((found["fits"] for found in objects_in(reply) if "fits" in found), None)
    if not isinstance(fits, list):
        raise BadReply('it is not a JSON object with a list "fits"')
    return {str(letter).strip().upper().removeprefix("PART ") for letter in fits}
