"""Where servers depart from OpenAI's chat completions, and how a request is changed to suit them.

A workaround is found from the server's own complaint, so it also holds behind a proxy.
"""

import json
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from longear.models.chat.messages import Message, prefixed

Body = dict[str, Any]

# As llama.cpp, vLLM and OpenAI word it. The group is the context's size.
_CONTEXT = re.compile(r"(?:context (?:size|length)(?: is| of)?\W{1,3}|n_ctx\W{1,3})(\d{3,})", re.I)
_TOOLS = """Tools, if you need them:
{schemas}
Call one as <tool_call>{{"name": NAME, "arguments": {{...}}}}</tool_call>

"""


@dataclass(frozen=True)
class Workaround:
    complaint: str
    """A pattern in the server's error."""
    change: Callable[[Body], Body]
    loss: str = ""
    """What the user should be told, if anything is given up."""


def _without(*names: str) -> Callable[[Body], Body]:
    return lambda body: {name: value for name, value in body.items() if name not in names}


def _completion_tokens(body: Body) -> Body:
    return {re.sub("^max_tokens$", "max_completion_tokens", k): v for k, v in body.items()}


def _no_reasoning_with_tools(body: Body) -> Body:
    return body | {"reasoning_effort": "none"} if "tools" in body else body


def _streamed(body: Body) -> Body:
    return body | {"stream": True, "stream_options": {"include_usage": True}}


def _audio_as_data_urls(body: Body) -> Body:
    def part(given: dict[str, Any]) -> dict[str, Any]:
        if not (clip := given.get("input_audio")):
            return given
        return given | {"input_audio": clip | {"data": f"data:;base64,{clip['data']}"}}

    def message(given: Message) -> Message:
        parts = given["content"]
        return given | {"content": list(map(part, parts))} if isinstance(parts, list) else given

    return body | {"messages": list(map(message, body["messages"]))}


def _tools_in_prompt(body: Body) -> Body:
    """In the manner of Hermes, whose calls the thinkers also read from plain text."""
    if "tools" not in body:
        return body
    schemas = "\n".join(json.dumps(tool["function"], ensure_ascii=False) for tool in body["tools"])
    messages = prefixed(body["messages"], _TOOLS.format(schemas=schemas))
    return _without("tools", "reasoning_effort")(body) | {"messages": messages}


# vLLM asks for --enable-auto-tool-choice.
TOOLS_IN_PROMPT = Workaround("tools|tool.choice|reasoning_effort", _tools_in_prompt)
# They are tried and applied in this order, so one that loses nothing comes before one that does.
WORKAROUNDS = (
    # OpenAI's reasoning models
    Workaround("max_completion_tokens", _completion_tokens),
    Workaround("reasoning_effort", _no_reasoning_with_tools, "reasoning while tools are offered"),
    # DashScope
    Workaround("support stream|non-streaming", _streamed),
    Workaround("URL does not appear to be valid", _audio_as_data_urls),
    # Gemini has no seed, and reasoning models have no temperature.
    Workaround(r"\bseed\b", _without("seed"), "seed"),
    Workaround("logprobs", _without("logprobs", "top_logprobs"), "logprobs"),
    Workaround("temperature", _without("temperature"), "temperature"),
    Workaround("max_tokens", _without("max_tokens"), "max_tokens"),
    TOOLS_IN_PROMPT,
)


def adapted(body: Body, workarounds: Collection[Workaround]) -> Body:
    for workaround in WORKAROUNDS:
        body = workaround.change(body) if workaround in workarounds else body
    return body


def workaround_for(complaint: str, sent: Body, tried: Collection[Workaround]) -> Workaround | None:
    """The first that the complaint calls for, and that would change the request."""
    named = (w for w in WORKAROUNDS if w not in tried and re.search(w.complaint, complaint, re.I))
    return next((workaround for workaround in named if workaround.change(sent) != sent), None)


def context_in(complaint: str) -> int | None:
    """The size of the context, where the complaint is that a request does not fit it."""
    return int(found[1]) if (found := _CONTEXT.search(complaint)) else None
