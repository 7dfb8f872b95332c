"""The built-in thinker's moves. Each thought is a record of what it then really does."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from longear import jobs
from longear.errors import InputError, StoreError
from longear.reasoning import (
    Caption,
    DenseCaptioning,
    Grounding,
    Heard,
    Match,
    Move,
    Question,
    Section,
    TargetedCaptioning,
    Trajectory,
)
from longear.search import grounding
from longear.search.document import Document, events
from longear.search.engine import Search
from longear.search.plan import Plan, Said, has_subject
from longear.search.speech import FOUND
from longear.search.transcript import fingerprint, note_key
from longear.span import Span, hull, merge
from longear.text.wording import language_of
from longear.thinkers.builtin import captions, questions
from longear.thinkers.builtin.answers import Answerer
from longear.thinkers.builtin.choices import Chooser
from longear.thinkers.builtin.facts import Facts
from longear.thinkers.builtin.outline import outline

OVERHANG = 30.0  # seconds cropped past a section's edges, for a passage that crosses one
SURE = 0.95  # A passage that scores less may have its better in a section not yet cropped.


class BuiltinThinker:
    """Ranks the timeline's sections on a coarse view, then searches the crops token by token.

    With `downsample`, the coarse view holds only every so many sentences; crops stay whole.
    """

    def __init__(self, heard: Heard, downsample: int = 1) -> None:
        if downsample < 1:
            raise InputError(f"the downsampling factor must be 1 or more, not {downsample}")
        self._document = Document(heard.tracks, heard.notes)
        self._downsample = downsample

    @property
    def passages(self) -> list[Span]:
        """The spans of the dense captions, which cover the recording."""
        return self._document.passages

    def timeline(self) -> list[Section]:
        return self._timeline

    def candidates(self, query: str, most: int) -> list[Match]:
        """The likeliest places for `query`, best first, however poor; there is at least one."""
        search = Search(self._document, [self._document.whole], language=language_of(query))
        plan, matches = grounding.ground(
            search, query, self._document.parser().query(query), settle=True
        )
        more = search.spoken.ranked(Said(query), [], most)
        matches += [match for match in more if not any(map(match.overlap, matches))]
        return matches[:most] or [search.guess(plan)]

    def prepare(self, progress: jobs.Progress, threads: int | None) -> None:
        """Do now, and note down, what the first query would otherwise wait for."""
        self._document.embed(progress, threads)
        self.timeline()

    def think(self, trajectory: Trajectory) -> Move:
        match trajectory.task:
            case Grounding() as task:
                return self._ground(task, trajectory)
            case Question() as task:
                return self._answer(task, trajectory)
            case task:
                return self._caption(task, trajectory)

    def _ground(self, task: Grounding, trajectory: Trajectory) -> Move:
        plan, search = (
            self._document.parser().query(task.query),
            self._search(task.query, trajectory),
        )
        if move := self._narrow(plan, search, trajectory):
            return move
        rest = self._uncropped(trajectory)
        reading, matches = grounding.ground(search, task.query, plan, settle=not rest)
        found = [match for match in matches if match.score >= FOUND]
        searched = f"Searched {_view(search)} for {reading}"
        best = f"{matches[0].clock()}, scoring {matches[0].score:.2f}" if matches else "nothing"
        if rest and not (found and (found[0].score >= SURE or not has_subject(reading))):
            return Move(f"{searched}: the best is {best}. Cropping the other sections.", crop=rest)
        if found:
            return Move(f"{searched}: {len(found)} found, the best at {best}.", answer=found)
        missed = f"{searched}: nothing scores {FOUND}"
        if task.guess:
            guess = matches[0] if matches else search.guess(reading)
            return Move(f"{missed}. The best guess is {guess.clock()}.", answer=[guess])
        return Move(f"{missed}, so it is not found.", answer=[])

    def _answer(self, task: Question, trajectory: Trajectory) -> Move:
        inquiry, search = questions.read(task, self._document), self._search(task.text, trajectory)
        # Only a question about one passage rules sections out; an option can lie anywhere.
        narrow = not task.options and inquiry.asks[0].kind in (None, "said", "when", "whether")
        leads = inquiry.asks[0].plan if narrow and len(inquiry.asks) == 1 else Plan(Said())
        if move := self._narrow(leads, search, trajectory, f"a question of {inquiry}"):
            return move
        facts = Facts(search, trajectory.timeline)
        if task.options:
            reply, how = Chooser(inquiry, facts)()
        else:
            reply = Answerer(facts)(inquiry.asks)
            how = f"Spans to cite: {len(reply.citations)}."
        found = any(citation.score >= FOUND for citation in reply.citations)
        if not found and (rest := self._uncropped(trajectory)):
            return Move(f"Nothing in {_view(search)} answers it. Cropping the rest.", crop=rest)
        return Move(f"Searched {_view(search)}. {how}", answer=reply)

    def _caption(self, task: DenseCaptioning | TargetedCaptioning, trajectory: Trajectory) -> Move:
        span = task.span
        if trajectory.may_crop and not trajectory.crops:
            return Move(f"Cropping {span.clock()} to caption it.", crop=(span,))
        sections = [section for section in trajectory.timeline if section.overlap(span)]
        if not trajectory.crops and sections:
            main = max(sections, key=span.overlap)
            answer = [Caption(span.start, span.end, main.text)]
            return Move("Without a crop, there is only the timeline to go on.", answer=answer)
        if isinstance(task, DenseCaptioning):
            written = self._dense(span, note=[section.span for section in sections] == [span])
            thought = f"Wrote {len(written)} captions, cut where subject, voice or scene changes."
            return Move(thought, answer=written)
        context = hull([span, *sections])
        text = captions.caption(self._document, span, context)
        thought = f"Captioned the span, naming the topics that recur in {context.clock()}."
        return Move(thought, answer=[Caption(span.start, span.end, text)])

    def _narrow(
        self, plan: Plan, coarse: Search, trajectory: Trajectory, reading: str | None = None
    ) -> Move | None:
        """The first move, which crops the sections that may hold the answer."""
        if trajectory.crops or not trajectory.may_crop:
            return None
        read, sections = f"Read as {reading or plan}.", trajectory.timeline
        if not sections:
            return Move(f"{read} With no timeline, cropping it all.", crop=tuple(coarse.view))
        chosen = grounding.promising(coarse, plan, sections) or list(sections)
        listed = "; ".join(f"{s.clock()} {s.text}" for s in sections if s in chosen)
        thought = f"{read} {len(chosen)} of {len(sections)} sections may hold it: {listed}."
        return Move(thought, crop=_crops(chosen))

    def _search(self, text: str, trajectory: Trajectory) -> Search:
        coarse = Search(
            self._document, [self._document.whole], False, self._downsample, language_of(text)
        )
        cropped = merge(crop.span for crop in trajectory.crops)
        return replace(coarse, view=cropped, fine=True, stride=1) if cropped else coarse

    def _uncropped(self, trajectory: Trajectory) -> tuple[Span, ...]:
        """The sections not yet seen, if they may still be cropped."""
        cropped = merge(crop.span for crop in trajectory.crops)
        unseen = [s for s in trajectory.timeline if all(s.clip(c) != s for c in cropped)]
        return _crops(unseen) if trajectory.may_crop else ()

    def _dense(self, span: Span, note: bool) -> list[Caption]:
        """Only a whole section's are worth a `note`, since other spans are seldom asked twice."""
        write = partial(captions.dense, self._document, span)
        if not note:
            return write()
        key = f"captions-{captions.VERSION}-{fingerprint((self._captioned, span.start, span.end))}"
        return [Caption(*row) for row in self._noted(key, write)]

    def _noted(self, key: str, make: Callable[[], Sequence[Section | Caption]]) -> Any:
        """The fields of the records that `make` gives, or gave before."""
        notes = self._document.notes
        if (note := notes.get(key)) is None:
            text = json.dumps([astuple(record) for record in make()])
            note = {"json": np.frombuffer(text.encode(), np.uint8)}
            with suppress(StoreError):  # A full disk need not cost the answer too.
                notes[key] = note
        return json.loads(note["json"].tobytes())

    @cached_property
    def _timeline(self) -> list[Section]:
        return [
            Section(*row) for row in self._noted(self._outlined, partial(outline, self._document))
        ]

    @cached_property
    def _outlined(self) -> str:
        """The timeline's key."""
        tracks = self._document.tracks
        speech = [(u.start, u.end, u.text, u.speaker) for u in tracks.speech]
        return note_key("timeline", (tracks.duration, speech, events(tracks)))

    @cached_property
    def _captioned(self) -> str:
        """Stands for all that captions are made from. Numbers hash alike in every process."""
        tracks = self._document.tracks
        times = hash(tuple((word.start, word.end) for u in tracks.speech for word in u.words))
        languages = [utterance.language for utterance in tracks.speech]
        return fingerprint((self._outlined, times, languages, tracks.voices))


def _crops(sections: Sequence[Span]) -> tuple[Span, ...]:
    return tuple(merge(section.span.pad(OVERHANG) for section in sections))


def _view(search: Search) -> str:
    spans = ", ".join(span.clock() for span in search.view)
    return spans if search.fine else f"the coarse view of {spans}"
