"""The phrases that labels are built from, and the prompts that models are given."""

import random
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from longear.data.records import Language
from longear.tracks.labels import label


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text("utf-8"))


def say(language: str, phrase: str, rng: random.Random | None = None, /, **parts: object) -> str:
    """A phrase filled in. Where it has several wordings, `rng` picks; otherwise it is the first."""
    wordings: str | list[str] = table("phrases")[language][phrase]
    if isinstance(wordings, list):
        wordings = rng.choice(wordings) if rng else wordings[0]
    return wordings.format(**parts)


def sound_phrase(name: str, language: Language) -> str:
    return label(name).chinese if language == "CN" else label(name).phrase


def prompt(name: str, /, **parts: object) -> str:
    return str(table("prompts")[name]).format(**parts).strip()
