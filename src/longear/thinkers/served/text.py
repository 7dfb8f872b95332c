"""`--llm`: a text model reads the tracks. The index sets the spans of sections and captions."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from longear.errors import InputError, ModelError
from longear.models.chat import ChatModel
from longear.models.chat.messages import Part, user
from longear.reasoning import (
    Caption,
    Grounding,
    Heard,
    Move,
    Question,
    Section,
    Trajectory,
)
from longear.reasoning.tasks import Refusal
from longear.span import Span, format_time
from longear.thinkers.served import dialogue
from longear.thinkers.served.clips import audio_cost, marked
from longear.thinkers.served.lines import (
    Budget,
    Line,
    cost,
    fitted,
    lines_of,
    section_lines,
    tokens,
    within,
    written,
)
from longear.thinkers.served.prompts import guided, prompt, tool
from longear.thinkers.served.proposals import Proposer
from longear.thinkers.served.validation import Validator

MARGIN = 5.0  # seconds shown around a proposal, so that the model can move its edges
SEARCH_RESULTS = 3
LEADS = 3  # places cited for a reply that cites nothing
LEAST_ROOM = 100  # tokens: two or three lines, without which a request is pointless
# Shares of the room that is left for the tracks. What is not used goes to the whole recording.
TIMELINE_SHARE, CLOSE_SHARE = 0.15, 0.65


class TextThinker:
    def __init__(
        self, heard: Heard, server: ChatModel, budget: Budget, downsample: int = 1
    ) -> None:
        self._heard, self._server, self._budget = heard, server, budget
        self._downsample, self._proposer = downsample, Proposer(heard)

    def timeline(self) -> Sequence[Section]:
        def section(span: Span) -> Section:
            room = self._budget.prompt - tokens(prompt("section", lines=""))
            lines = _untimed(fitted(within(self._lines, span), room, self._downsample))
            return Section(span.start, span.end, self._write(span, prompt("section", lines=lines)))

        try:
            return self._budget.fit(partial(self._server.map, section, self._proposer.sections()))
        except Refusal as refusal:
            raise ModelError(f"{self._server.model} wrote no timeline: {refusal}") from refusal

    def think(self, trajectory: Trajectory) -> Move:
        return self._budget.fit(partial(self._think, trajectory))

    def _think(self, trajectory: Trajectory) -> Move:
        task = trajectory.task
        first = trajectory.may_crop and not trajectory.steps
        if first and (places := self._proposer.places(trajectory)):
            return Move("The index proposes where to look.", crop=places)
        if isinstance(task, Grounding | Question):
            move = self._converse(trajectory, task)
            stuck = move.answer is None and trajectory.steps and not trajectory.may_crop
            return (
                self._own_guess(task)
                if stuck and isinstance(task, Grounding) and task.guess
                else move
            )
        spans = [crop.span for crop in trajectory.crops] or self._proposer.places(trajectory)
        try:
            captions = self._server.map(partial(self._caption, trajectory), spans)
        except Refusal as refusal:
            return Move("The model was asked for a caption of each span.", fault=str(refusal))
        return Move("The model wrote a caption of each span.", answer=captions)

    def _clips(self, spans: Sequence[Span]) -> Sequence[Span]:
        """What the model hears of `spans`."""
        return ()

    @cached_property
    def _lines(self) -> list[Line]:
        return lines_of(self._heard.tracks)

    @cached_property
    def _skimmed(self) -> list[Line]:
        """All that is known of any part without a crop."""
        return fitted(self._lines, self._budget.prompt, self._downsample)

    def _caption(self, trajectory: Trajectory, span: Span) -> Caption:
        clips = self._clips([span] if trajectory.crops else [])
        room = (
            self._budget.prompt
            - audio_cost(clips)
            - tokens(prompt("caption", setting="", lines=""))
        )
        around = section_lines(
            [s for s in trajectory.timeline if s.overlap(span)], int(room * TIMELINE_SHARE)
        )
        setting = prompt("setting", text=_untimed(around)) if around else ""
        known = within(self._lines if trajectory.crops else self._skimmed, span)
        request = prompt(
            "caption", setting=setting, lines=_untimed(fitted(known, room - tokens(setting)))
        )
        return Caption(span.start, span.end, self._write(span, request, marked(self._heard, clips)))

    def _write(self, span: Span, request: str, audio: Sequence[Part] = ()) -> str:
        completion = self._server.chat(
            [user(*audio, request)], self._budget.reply, dialogue.has_words
        )
        words = " ".join(dialogue.final_words(completion).split())
        return Validator(self._heard.tracks, [span], request).checked(words)

    def _converse(self, trajectory: Trajectory, task: Grounding | Question) -> Move:
        """The request is built anew at each step, so that it stays within the budget."""
        proposed = [c.span for step in trajectory.steps if not step.move.memo for c in step.crops]
        clips = self._clips(proposed)
        tools = self._tools if trajectory.may_crop or trajectory.crops else {}
        schemas = json.dumps([tool(name) for name in tools])
        room = self._budget.prompt - audio_cost(clips) - tokens(self._opening(task, "") + schemas)
        if room < LEAST_ROOM:
            needed = self._budget.context + 2 * (LEAST_ROOM - room)
            raise InputError(f"this task does not fit the context; raise --context to {needed}")
        steps, spent = dialogue.recent(trajectory.steps, room // 2)
        room -= spent
        looks = [tuple(span.pad(MARGIN) for span in proposed), *dialogue.results_of(steps)]
        close = {spans: self._close(spans, int(room * CLOSE_SHARE / len(looks))) for spans in looks}
        timeline = section_lines(trajectory.timeline, int(room * TIMELINE_SHARE))
        shown = [line for spans in looks for line in close[spans]]
        whole = fitted(self._lines, room - cost([*timeline, *shown]), self._downsample)
        # Where the overview leaves nothing out, a closer look would only repeat it.
        first = [] if len(whole) == len(self._lines) else close[looks[0]]
        parts = [_part("timeline", timeline), _part("whole", whole), _part("close", first)]
        opening = self._opening(task, "\n\n".join(filter(None, parts)))
        messages = dialogue.chat_of(
            [*marked(self._heard, clips), opening],
            steps,
            lambda s: (_timed(close[s]), ()),
            not trajectory.may_crop,
        )
        given = [*whole, *shown, *clips]
        validator = Validator(self._heard.tracks, given, opening + written(shown), proposed[:LEADS])
        settle = partial(validator.outcome, task)
        return dialogue.next_move(self._server, messages, self._budget.reply, tools, settle)

    def _own_guess(self, task: Grounding) -> Move:
        leads = [replace(match, score=0.0) for match in self._proposer.candidates(task.query, 1)]
        return Move("The model gave no span, so the guess is the index's best lead.", answer=leads)

    def _opening(self, task: Grounding | Question, parts: str) -> str:
        duration = format_time(self._heard.tracks.duration)
        return f"{prompt('overview', duration=duration, parts=parts)}\n\n{guided(task)}"

    def _close(self, spans: Sequence[Span], room: int) -> list[Line]:
        """As many of `spans` as fit whole, best first, since a thinned passage misleads."""
        kept: dict[Line, None] = {}
        for span in spans:
            more = kept | dict.fromkeys(within(self._lines, span))
            if kept and cost(more) > room:
                break
            kept = more
        return fitted(list(kept), room)

    @property
    def _tools(self) -> Mapping[str, dialogue.Tool]:
        return {
            "search": self._search,
            "crop_audio": dialogue.crop_audio(self._heard.whole, math.inf),
        }

    def _search(self, arguments: dict[str, Any]) -> tuple[Span, ...]:
        query = str(arguments.get("query") or "").strip()
        found = self._proposer.candidates(query, SEARCH_RESULTS) if query else []
        if not found:
            raise Refusal("the search found nothing; give a query in other words")
        return tuple(match.span.pad(MARGIN) for match in found)


def _part(name: str, lines: Sequence[Line]) -> str:
    return prompt(f"{name}_part", lines=written(lines)) if lines else ""


def _timed(lines: Sequence[Line]) -> str:
    return written(lines) or prompt("nothing_heard")


def _untimed(lines: Sequence[Line]) -> str:
    """For a model that is to write prose: shown times, a small one copies them."""
    return "\n".join(line.text for line in lines) or prompt("nothing_heard")
