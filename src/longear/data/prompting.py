"""Prompting a served model for a set's labels: what it is shown, and how its reply is read."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from longear.data import wording
from longear.data.outcomes import BadReply
from longear.data.records import Annotation, Language, Provenance
from longear.errors import InputError
from longear.models.chat import ChatModel
from longear.models.chat.messages import Completion, ContextExceeded, Part, Rejected, user
from longear.reasoning.replies import answer_in
from longear.recording.options import Options
from longear.span import Span
from longear.thinkers.factory import connect
from longear.thinkers.served import lines
from longear.thinkers.served.prompts import prompt

Item = TypeVar("Item")
Read = TypeVar("Read")

SPARE = 400  # tokens, for a complaint about a first reply, or a question put beside the material
LANGUAGES: dict[Language, str] = {"EN": "English", "CN": "Chinese"}


@dataclass(frozen=True)
class Author:
    server: ChatModel
    budget: lines.Budget

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Author | None":
        """The model that `llm` names, if it is given. The options are those of `longear.open`."""
        chosen = Options.of(options)
        if chosen.audio_llm:
            raise InputError("this is written from the annotations; give --llm, not --audio-llm")
        return cls(connect(chosen), lines.Budget(chosen.context)) if chosen.llm else None

    def map(self, write: Callable[[Item], Read], items: Iterable[Item]) -> list[Read]:
        """`write` for each item, several at once, with prompts that fit the server's context."""
        return self.server.map(lambda item: self.budget.fit(partial(write, item)), items)

    def provenance(self, seed: int) -> Provenance:
        return Provenance("model", self.server.model, seed)

    def room(self, *others: str) -> int:
        """The tokens left for material, beside `others`."""
        return self.budget.prompt - SPARE - sum(map(lines.tokens, others))

    def material(self, annotation: Annotation, spans: Sequence[Span], room: int) -> str:
        """What is heard in `spans`, with the earlier ones served first where `room` is short."""
        heard, kept = lines.lines_of(annotation.tracks()), list[lines.Line]()
        for number, span in enumerate(spans, 1):
            fresh = [line for line in lines.within(heard, span) if line not in kept]
            share = (room - lines.cost(kept)) // (1 if number == len(spans) else 2)
            kept += lines.fitted(fresh, share)
        return lines.written(sorted(kept, key=lambda line: line.span)) or prompt("nothing_heard")

    def ask(self, request: str, read: Callable[[str], Read], seed: int) -> Read:
        """`read` of the reply. Both raise `BadReply` where there is no usable one."""
        return ask(self.server, [request], read, self.budget.reply, seed)


def ask(
    server: ChatModel, parts: list[Part], read: Callable[[str], Read], max_tokens: int, seed: int
) -> Read:
    """`read` of the reply. If that raises `BadReply`, the model is told why and asked once more.

    A bad first reply is cached too, so that a later run goes straight to the second. That one is
    cached only if it is good.
    """

    def fault(reply: Completion) -> str:
        try:
            if reply.cut_short:
                return "it was cut short; be briefer, or raise --context"
            read(answer_in(reply.text))
        except BadReply as error:
            return str(error)
        return ""

    try:
        reply = server.chat([user(*parts)], max_tokens, seed=seed)
        if wrong := fault(reply):
            again = user(*parts, wording.prompt("again", fault=wrong))
            reply = server.chat([again], max_tokens, lambda reply: not fault(reply), seed=seed)
    except ContextExceeded:
        raise
    except Rejected as error:
        raise BadReply(str(error)) from error
    if wrong := fault(reply):
        raise BadReply(f"{server.model} gave no usable reply: {wrong}")
    return read(answer_in(reply.text))
