"""The chat format that servers share: messages and replies."""

import base64
import json
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from longear.errors import ServerError

Message = dict[str, Any]


class Rejected(ServerError):
    """The server will not take this one request, though it may take others."""


class ContextExceeded(Rejected):
    """The prompt is longer than the server's context, which holds `tokens` at least."""

    def __init__(self, message: str, tokens: int = 0) -> None:
        super().__init__(message)
        self.tokens = tokens


@dataclass(frozen=True)
class Clip:
    data: bytes
    format: Literal["wav", "mp3"]


Part = str | Clip


def user(*parts: Part) -> Message:
    """A user's message of text and clips: the one place where every server takes audio."""
    texts = [part for part in parts if isinstance(part, str)]
    if len(texts) == len(parts):
        return {"role": "user", "content": "\n\n".join(texts)}
    return {"role": "user", "content": [_part(part) for part in parts]}


def without_audio(message: Message) -> Message:
    if not isinstance(parts := message["content"], list):
        return message
    return message | {"content": [part for part in parts if part["type"] != "input_audio"]}


def prefixed(messages: Sequence[Message], text: str) -> list[Message]:
    """With `text` at the start of the first message."""
    content = messages[0]["content"]
    prefix = text if isinstance(content, str) else [_part(text)]
    return [messages[0] | {"content": prefix + content}, *messages[1:]]


def texts_of(messages: Iterable[Message]) -> Iterator[str]:
    for content in (message["content"] for message in messages):
        yield from [content] if isinstance(content, str) else (p.get("text", "") for p in content)


def _part(part: Part) -> dict[str, Any]:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    clip = {"data": base64.b64encode(part.data).decode(), "format": part.format}
    return {"type": "input_audio", "input_audio": clip}


@dataclass(frozen=True)
class Completion:
    message: Message
    """As the server sent it. Gemini needs its tool calls back with every extra field."""
    cut_short: bool
    first_token: dict[str, float]
    """The probability of each likely first token, where the server reports them."""
    prompt_tokens: int | None = None

    @classmethod
    def of(cls, body: Any, url: str) -> Self:
        try:
            choice = body["choices"][0]
            message = {key: value for key, value in choice["message"].items() if value is not None}
            tokens = (choice.get("logprobs") or {}).get("content") or [{}]
            likely = tokens[0].get("top_logprobs") or []
            first_token = {str(entry["token"]): math.exp(entry["logprob"]) for entry in likely}
            prompt_tokens = (body.get("usage") or {}).get("prompt_tokens")
        except (AttributeError, LookupError, OverflowError, TypeError) as error:
            raise ServerError(
                f"{url} sent no chat completion ({json.dumps(body)[:200]}); "
                "check that it is an OpenAI-compatible server"
            ) from error
        message = {"content": ""} | message | {"role": "assistant"}
        return cls(message, choice.get("finish_reason") == "length", first_token, prompt_tokens)

    @property
    def text(self) -> str:
        content = self.message["content"]
        if isinstance(content, list):
            return "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
        return str(content)
