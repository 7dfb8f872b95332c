"""One turn of the loop as a chat: the messages so far, and the move that a reply amounts to."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from longear.models.chat import ChatModel
from longear.models.chat.messages import Completion, Message, Part, user
from longear.reasoning import Move, Step
from longear.reasoning.protocol import crop_span
from longear.reasoning.replies import answer_in, arguments_of, calls_in
from longear.reasoning.tasks import Outcome, Refusal, inside
from longear.span import Span
from longear.thinkers.served.lines import tokens
from longear.thinkers.served.prompts import prompt, tool

MOST_CALLS = 4  # in one reply; each result takes a share of the budget

Tool = Callable[[dict[str, Any]], tuple[Span, ...]]
"""From a call's arguments to the spans to crop. It raises `Refusal` at bad arguments."""
Show = Callable[[tuple[Span, ...]], tuple[str, Sequence[Part]]]
"""A tool's result: its text, and the clips that go with it."""


@dataclass(frozen=True)
class Call:
    id: str | None
    """None for a call written in the text, by a model whose server has no tool parser."""
    spans: tuple[Span, ...]
    fault: str | None = None


@dataclass(frozen=True)
class Turn:
    """The memo of a move that the model made."""

    message: Message
    calls: tuple[Call, ...] = ()


def crop_audio(whole: Span, longest: float) -> Tool:
    def crop(arguments: dict[str, Any]) -> tuple[Span, ...]:
        if (span := inside(crop_span(arguments), whole)).duration > longest:
            raise Refusal(f"a crop may last {longest:.0f} s at most")
        return (span,)

    return crop


def recent(steps: Sequence[Step], room: int) -> tuple[list[Step], int]:
    """The model's latest steps that fit in `room` tokens without their results, and their cost."""
    kept = [step for step in steps if isinstance(step.move.memo, Turn)]
    while kept:
        bare = chat_of([], kept, lambda spans: (prompt("nothing_heard"), ()), last=True)
        if (spent := tokens(json.dumps(bare, ensure_ascii=False))) <= room:
            return kept, spent
        del kept[0]
    return [], 0


def results_of(steps: Sequence[Step]) -> list[tuple[Span, ...]]:
    """What each call that was carried out cropped."""
    turns = (step.move.memo for step in steps if not step.refusal)
    return [c.spans for turn in turns if isinstance(turn, Turn) for c in turn.calls if c.spans]


def chat_of(
    opening: Sequence[Part], steps: Sequence[Step], show: Show, last: bool
) -> list[Message]:
    """Tool messages hold only text, so clips follow them in the user's next message."""
    messages: list[Message] = []
    pending = list(opening)
    for step in steps:
        if not isinstance(turn := step.move.memo, Turn):
            continue
        messages += [user(*pending), turn.message] if pending else [turn.message]
        pending = [] if turn.calls else [prompt("refused", why=step.refusal)]
        for call in turn.calls:
            fault = call.fault or step.refusal
            text, clips = (prompt("refused", why=fault), ()) if fault else show(call.spans)
            if call.id is None:
                pending.append(f"<tool_response>\n{text}\n</tool_response>")
            else:
                messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
            pending += clips
    if last and any(isinstance(s.move.memo, Turn) and s.move.memo.calls for s in steps):
        pending.append(prompt("answer_now"))
    return [*messages, user(*pending)] if pending else messages


def next_move(
    server: ChatModel,
    messages: Sequence[Message],
    max_tokens: int,
    tools: Mapping[str, Tool],
    settle: Callable[[str], Outcome],
    schemas: Sequence[dict[str, Any]] = (),
) -> Move:
    """Ask the model. `settle` turns its final words into an answer, or raises `Refusal`."""

    def move_of(completion: Completion) -> Move:
        written = _calls_in(completion)
        calls = tuple(_run(*call, tools, n < MOST_CALLS) for n, call in enumerate(written))
        thought, memo = _thought(completion), Turn(completion.message, calls)
        if calls:
            spans = tuple(span for call in calls for span in call.spans)
            return Move(thought, crop=spans, memo=memo, fault=None if spans else calls[0].fault)
        try:
            return Move(thought, answer=settle(final_words(completion)), memo=memo)
        except Refusal as refusal:
            return Move(thought, memo=memo, fault=str(refusal))

    fields = {"tools": schemas or [tool(name) for name in tools]} if tools else {}
    return move_of(server.chat(messages, max_tokens, lambda c: not move_of(c).fault, **fields))


def final_words(completion: Completion) -> str:
    """The answer. Of one that ran out of tokens, only the sentences and entries that ended."""
    text = answer_in(completion.text)
    if completion.cut_short:
        ended = re.match(r".*(?:[.!?](?=\s)|[。！？\]}\n])", text, re.DOTALL)
        if not ended:
            raise Refusal("the reply ran out of tokens; be brief, or raise --context")
        text = ended[0].strip()
    if not text:
        raise Refusal("the reply is empty")
    return text


def has_words(completion: Completion) -> bool:
    try:
        return bool(final_words(completion))
    except Refusal:
        return False


def _thought(completion: Completion) -> str:
    apart = completion.message.get("reasoning_content") or completion.message.get("reasoning")
    text = re.sub(r"<tool_call>.*|</?think>", " ", f"{apart or ''} {completion.text}", flags=re.S)
    return " ".join(text.split())


def _calls_in(completion: Completion) -> list[tuple[str | None, Any]]:
    """Each call's id and function, from `tool_calls` or else from Hermes-style text."""
    if isinstance(calls := completion.message.get("tool_calls"), list) and calls:
        return [(str(c.get("id", "")), c.get("function")) for c in calls if isinstance(c, dict)]
    return [(None, call) for call in calls_in(completion.text)]


def _run(name: str | None, function: Any, tools: Mapping[str, Tool], allowed: bool) -> Call:
    try:
        if not allowed:
            raise Refusal(f"make {MOST_CALLS} calls at most")
        if not isinstance(function, dict) or str(function.get("name")) not in tools:
            raise Refusal(f"the tools that can be called are: {', '.join(tools) or 'none'}")
        return Call(name, tools[function["name"]](arguments_of(function)))
    except Refusal as refusal:
        return Call(name, (), str(refusal))
