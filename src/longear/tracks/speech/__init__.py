"""The speech track: sentences, with a language each and a time for every word."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from longear.errors import InputError

VERSION = 2  # Raise it when `longear index` should make stored transcripts again.

PARAKEET = "nvidia/parakeet-tdt-0.6b-v3"
# From its model card; the checkpoint itself does not say.
PARAKEET_LANGUAGES = frozenset(
    "bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk".split()  # noqa: SIM905
)
BASE_MODEL = "openai/whisper-base"
"""It names languages, which Parakeet cannot, and aligns given texts."""
# In Mandarin, base errs half as often again, and OpenAI's tables show that gap in other languages.
MULTILINGUAL_MODEL = "openai/whisper-small"


def default_models() -> tuple[str, str]:
    """The recogniser for Parakeet's languages, and the one for all others."""
    name = os.environ.get("LONGEAR_SPEECH_MODEL")
    return (name, name) if name else (PARAKEET, MULTILINGUAL_MODEL)


def model_of(settings: Mapping[str, Any], language: str) -> str:
    """The recogniser that wrote `language` in a transcript stored with `settings`."""
    if isinstance(models := settings["model"], str):
        return models.partition("@")[0]
    main, other = map(str, models)
    return main if language in (PARAKEET_LANGUAGES if main == PARAKEET else {"en"}) else other


@dataclass(frozen=True)
class SpeechSettings:
    """What decides the words. Unset, the language is detected and the model follows from it."""

    model: str | None = None
    language: str | None = None
    glossary: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.language and not re.fullmatch("[a-z]{2,3}", self.language):
            raise InputError(f"{self.language!r} is not a language code; give one such as en or zh")
