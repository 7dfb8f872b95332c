"""The built-in thinker's language models, and how it puts a passage and a question to them."""

import logging
import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import groupby

from longear.errors import ModelError
from longear.models.chat import ChatModel
from longear.models.chat.messages import Completion, Message, user
from longear.text.lexical import words
from longear.tracks.records import Utterance


@dataclass(frozen=True)
class Models:
    """Without them, questions get passages, summaries quote, and titles are keywords."""

    reader: ChatModel | None = None
    """Answers, checks and summarises, in English."""
    writer: ChatModel | None = None
    """Writes titles, and reads other languages."""

    @classmethod
    def local(cls) -> "Models":
        from longear.models import local

        return cls(local.reader(), local.writer())


def prompt(name: str, language: str = "en", **parts: object) -> str:
    return _prompts()[language][name].format(**parts)


def complete(model: ChatModel, request: str, most: int, opening: str = "") -> Completion:
    """One line of at most `most` tokens, which goes on from `opening`."""
    begun: list[Message] = [{"role": "assistant", "content": opening}] if opening else []
    return model.chat([user(request), *begun], most, stop=["\n"])


def chances(
    model: ChatModel, request: str, replies: Sequence[str], opening: str = ""
) -> list[float]:
    """The probability that the reply begins with each of these words."""
    completion = complete(model, request, 1, opening)
    likely = completion.first_token or {completion.text: 1.0}  # A server may report no others.
    return [
        sum(chance for token, chance in likely.items() if token.strip().lower() == reply.lower())
        for reply in replies
    ]


def script(speech: Iterable[Utterance], named: bool = True) -> str:
    """The sentences as a dialogue, a line for each turn."""
    return "\n".join(
        (f"{speaker}: " if speaker and named else "") + " ".join(u.text for u in turn)
        for speaker, turn in groupby(speech, key=lambda utterance: utterance.speaker)
    )


def length(text: str) -> int:
    """In words. A Chinese character counts as one."""
    return len(text.split()) if text.isascii() else max(len(text.split()), len(words(text)))


def shortened(text: str, most: int) -> str:
    """At most so many words, with a mark where the rest is left out."""
    if length(text) <= most:
        return text
    ends = [word.end() for word in re.finditer(r"[\u3400-\u9fff]|[^\s\u3400-\u9fff]+", text)]
    return text[: ends[:most][-1]].rstrip(",;:，；：、") + "…"


def is_english(speech: Sequence[Utterance]) -> bool:
    return 2 * sum(utterance.language == "en" for utterance in speech) > len(speech)


def warn(error: ModelError, instead: str) -> None:
    logging.getLogger("longear").warning("warning: %s. Until then, %s.", error, instead)


@cache
def _prompts() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("prompts.toml").read_text("utf-8"))
