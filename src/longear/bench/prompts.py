"""From a benchmark's prompt to a task. Nothing but the prompt and the options is read."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from longear.bench.items import Item, TaskName
from longear.errors import InputError
from longear.reasoning import (
    DenseCaptioning,
    Grounding,
    Question,
    TargetedCaptioning,
    Task,
    protocol,
)
from longear.reasoning.replies import spans_in
from longear.span import Span
from longear.text.lexical import is_chinese


@cache
def wording() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("prompts.toml").read_text("utf-8"))


def pose(name: TaskName, prompt: str, options: tuple[str, ...], whole: Span) -> Task:
    text = prompt.replace("<audio>", " ").strip()
    match name:
        case "tag":
            return Grounding(unwrapped(text))
        case "absent":
            return Grounding(text)
        case "ads":
            return Grounding(wording()["advertisements"])
        case "dac":
            return DenseCaptioning(whole)
        case "tac":
            return TargetedCaptioning(_target(text, whole))
        case "accuracy" | "chain" | "rubric":
            return Question(text, options)


def request_of(item: Item, task: Task, whole: Span) -> protocol.Request:
    """The row's prompt as it is. Options, and a query with no instructions, are put in ours."""
    chinese = item.facets.get("language", "CN" if is_chinese(item.prompt) else "EN") == "CN"
    messages, tools = protocol.request(task, whole, "CN" if chinese else "EN")
    if not (item.options or item.task == "absent"):
        marker = protocol.AUDIO * (protocol.AUDIO not in item.prompt)
        messages = [{"role": "user", "content": marker + item.prompt}]
    system = [{"role": "system", "content": item.system}] if item.system else []
    return protocol.Request([*system, *messages], item.tools or tools)


def unwrapped(prompt: str) -> str:
    """The query, without the instructions around it."""
    query = prompt
    for pattern in wording()["before"]:
        query = re.sub(rf"\A(?:{pattern})", "", query, flags=re.IGNORECASE).strip()
    for pattern in wording()["after"]:
        # The last place where it fits, since a query may quote an instruction.
        query = re.sub(rf"\A(.*)(?:{pattern})\Z", r"\1", query, flags=re.I | re.S).strip()
    return query or prompt


def _target(prompt: str, whole: Span) -> Span:
    for span in spans_in(prompt):
        if span.overlap(whole):
            return span.clip(whole)
        raise InputError(f"{span.clock()} is empty or past the recording, which is {whole.clock()}")
    raise InputError("the prompt names no span to describe")
