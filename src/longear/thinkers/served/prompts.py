"""Prompts and tool schemas, filled in from `prompts.toml`."""

import tomllib
from functools import cache, reduce
from importlib.resources import files
from operator import getitem
from typing import Any

from longear.reasoning import Grounding, Question
from longear.reasoning.protocol import lettered


def prompt(name: str, **values: object) -> str:
    """The text at `name`, which has a dot in it where the text is in a table."""
    return str(reduce(getitem, name.split("."), _prompts())).format(**values).strip()


def tool(name: str) -> dict[str, Any]:
    entry = _prompts()["tools"][name]
    properties = {key: {"type": kind} for key, kind in entry["parameters"].items()}
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    return {"type": "function", "function": entry | {"name": name, "parameters": parameters}}


def guided(task: Grounding | Question) -> str:
    """The task for a model that is shown the tracks."""
    if isinstance(task, Question):
        options = "\n".join(lettered(task.options))
        return prompt("choose" if options else "ask", question=task.text, options=options)
    absent = prompt("must_guess" if task.guess else "may_refuse")
    return prompt("find", query=task.query, absent=absent)


@cache
def _prompts() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("prompts.toml").read_text("utf-8"))
