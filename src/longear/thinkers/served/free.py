"""`--listen free`: the paper's TWA-CoT. The model hears everything and makes its own crops."""

import json
from collections.abc import Sequence
from functools import cached_property, partial

from longear.errors import ModelError
from longear.models.chat import ChatModel
from longear.models.chat.messages import Completion, Part, user
from longear.reasoning import Heard, Move, Section, Trajectory, protocol
from longear.reasoning.replies import captions_in
from longear.span import Span
from longear.thinkers.served import dialogue
from longear.thinkers.served.clips import LONGEST, long_audio
from longear.thinkers.served.lines import Budget
from longear.thinkers.served.prompts import prompt
from longear.thinkers.served.validation import Validator

CROPPED_SECONDS = 720.0  # in one request: with the whole recording, 19 MB where Gemini takes 20


class FreeThinker:
    def __init__(self, heard: Heard, server: ChatModel, budget: Budget) -> None:
        self._heard, self._server, self._budget = heard, server, budget
        self._validator = partial(Validator, heard.tracks, [heard.whole])

    def timeline(self) -> Sequence[Section]:
        def sections(completion: Completion) -> list[Section]:
            return [
                Section(span.start, span.end, self._validator().checked(text))
                for span, text in captions_in(completion.text)
                if span.overlap(self._heard.whole)
            ]

        messages = [user(*self._whole, protocol.prompt(None, self._heard.whole))]
        drawn = sections(
            self._server.chat(messages, self._budget.reply, lambda c: bool(sections(c)))
        )
        if not drawn:
            raise ModelError(f"{self._server.model} drew no timeline; use --listen propose")
        return drawn

    def think(self, trajectory: Trajectory) -> Move:
        whole, language = (
            self._heard.whole,
            protocol.language_for(trajectory.task, self._heard.tracks),
        )
        entries = protocol.timeline_entries(trajectory.timeline)
        timeline = [prompt("timeline_part", lines=entries)] if entries else []
        text = "\n\n".join([*timeline, protocol.prompt(trajectory.task, whole, language)])
        unsent = sum(crop.span.duration for crop in trajectory.crops)

        def show(spans: tuple[Span, ...]) -> tuple[str, Sequence[Part]]:
            nonlocal unsent
            too_old, unsent = unsent > CROPPED_SECONDS, unsent - spans[0].duration
            if too_old:
                return json.dumps({"result": prompt("bare.dropped")}), ()
            return json.dumps({"result": prompt("bare.cropped")}), long_audio(self._heard, spans[0])

        last = not trajectory.may_crop
        messages = dialogue.chat_of([*self._whole, text], trajectory.steps, show, last)
        cropping = trajectory.may_crop or trajectory.crops
        tools = {"crop_audio": dialogue.crop_audio(whole, LONGEST)} if cropping else {}
        leads = [crop.span for crop in trajectory.crops]
        settle = partial(self._validator(text, leads).outcome, trajectory.task)
        schemas, limit = protocol.tools(trajectory.task, language), self._budget.reply
        return dialogue.next_move(self._server, messages, limit, tools, settle, schemas)

    @cached_property
    def _whole(self) -> list[Part]:
        return long_audio(self._heard, self._heard.whole)
