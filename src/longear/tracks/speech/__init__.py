"""The speech track: sentences, with a language each and a time for every word."""

import re
from dataclasses import dataclass

from longear.errors import InputError

VERSION = 1  # Raise it when stored transcripts are bad enough to be made again.

# Base keeps up with a CPU in English. In Mandarin it errs half as often again as small does, and
# OpenAI's own tables show the same gap in other languages.
ENGLISH_MODEL = "openai/whisper-base"
MULTILINGUAL_MODEL = "openai/whisper-small"
DEFAULT_MODELS = (ENGLISH_MODEL, MULTILINGUAL_MODEL)


@dataclass(frozen=True)
class SpeechSettings:
    """What decides the words. Unset, the language is detected and the model follows from it."""

    model: str | None = None
    language: str | None = None
    glossary: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.language and not re.fullmatch("[a-z]{2,3}", self.language):
            raise InputError(f"{self.language!r} is not a language code; give one such as en or zh")

    def model_for(self, language: str | None) -> str:
        """With no language, the model that detects it."""
        return self.model or (ENGLISH_MODEL if language in ("en", None) else MULTILINGUAL_MODEL)
