"""Ask a model for something in a set form, with one more chance if its reply will not do."""

from collections.abc import Callable
from typing import TypeVar

from longear.data.outcomes import BadReply
from longear.data.wording import prompt
from longear.models.chat import ChatModel
from longear.models.chat.messages import Completion, Part, Rejected, user
from longear.reasoning.replies import answer_in

Value = TypeVar("Value")


def ask(
    server: ChatModel, parts: list[Part], read: Callable[[str], Value], max_tokens: int, seed: int
) -> Value:
    """What `read` makes of the reply. It raises `BadReply` to say what is wrong with one.

    A bad first reply is cached too, so that a later run goes straight to the second. That one is
    cached only if it is good.
    """

    def value(reply: Completion) -> Value:
        if reply.cut_short:
            raise BadReply("it was cut short; be briefer, or raise --context")
        return read(answer_in(reply.text))

    def fault(reply: Completion) -> str:
        try:
            value(reply)
        except BadReply as error:
            return str(error)
        return ""

    try:
        reply = server.chat([user(*parts)], max_tokens, seed=seed)
        if wrong := fault(reply):
            again = user(*parts, prompt("again", fault=wrong))
            reply = server.chat([again], max_tokens, lambda reply: not fault(reply), seed=seed)
    except Rejected as error:
        raise BadReply(str(error)) from error
    if wrong := fault(reply):
        raise BadReply(f"{server.model} gave no usable reply: {wrong}")
    return value(reply)
