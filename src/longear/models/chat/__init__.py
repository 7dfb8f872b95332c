"""Language models that are given messages and write the next one."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeVar

from longear.models.chat.messages import Completion, Message

Item = TypeVar("Item")
Value = TypeVar("Value")


class ChatModel(Protocol):
    """Any number of threads may share one."""

    requests: int
    """How many replies it can work on at once."""

    @property
    def model(self) -> str:
        """Its name, as results credit it."""

    @property
    def identity(self) -> str:
        """What tells its replies from any other model's, for keys."""

    def chat(
        self,
        messages: Sequence[Message],
        max_tokens: int,
        usable: Callable[[Completion], bool] = ...,
        **fields: Any,
    ) -> Completion:
        """The next message. `fields` are those of OpenAI's chat completions."""

    def map(self, ask: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
        """`ask` for each item, `requests` at a time; results in order."""
