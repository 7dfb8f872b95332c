"""Speech recognisers. A new kind is a file here, and a line in `_KINDS`."""

import json
import threading
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, Protocol, Self

from longear.errors import ModelError
from longear.models import hub
from longear.tracks.speech.windows import FRAME_RATE, Window

_KINDS = {"parakeet_tdt": "parakeet", "whisper": "whisper"}  # by a checkpoint's `model_type`
_LOCKS = defaultdict[str, threading.Lock](threading.Lock)  # so that no model is loaded twice


class TimedWord(NamedTuple):
    """A word on the recording's clock."""

    start: float
    end: float
    text: str
    language: str
    confidence: float

    @classmethod
    def at(cls, window: Window, frames: slice, text: str, language: str, confidence: float) -> Self:
        clock = window.clock[frames]
        start, end = int(clock[0]) / FRAME_RATE, (int(clock[-1]) + 1) / FRAME_RATE
        return cls(start, end, text, language, round(confidence, 2))


@dataclass(frozen=True)
class Request:
    language: str | None = None
    """What is spoken. Without it, a recogniser names the language if it can."""
    glossary: tuple[str, ...] = ()
    leave: frozenset[str] = frozenset()
    """Languages that another recogniser is better at."""


class Transcription(NamedTuple):
    words: list[TimedWord]
    left: list[tuple[Window, str]]
    """Speech in the languages to leave, with the language."""


class Recogniser(Protocol):
    """Threads may share one."""

    names_languages: bool

    def check(self, request: Request) -> None:
        """Refuse a language or a glossary that it cannot heed."""

    def transcribe(self, windows: Iterable[Window], request: Request) -> Transcription:
        """A window is taken from `windows` when work on it begins."""


def load(name: str, threads: int = 1, device: str = "cpu") -> Recogniser:
    """From the hub or a folder. It is kept for the next file, unless its folder changes."""
    with _LOCKS[name]:
        return _load(name, hub.identity(name), threads, device)


@lru_cache(maxsize=3)  # as many as the defaults
def _load(name: str, identity: str, threads: int, device: str) -> Recogniser:
    kind = (hub.converted(name, "kind-1", ["config.json"], _note_kind) / "kind").read_text("utf-8")
    recogniser: Recogniser = import_module(f"{__name__}.{kind}").load(name, threads, device)
    return recogniser


def _note_kind(source: Path, target: Path) -> None:
    try:
        kind = _KINDS[json.loads((source / "config.json").read_bytes())["model_type"]]
    except (FileNotFoundError, LookupError, TypeError, ValueError) as error:
        raise ModelError(
            f"{source} is not a Whisper or Parakeet TDT checkpoint; give one in the transformers "
            "format, with config.json, tokenizer.json and model.safetensors"
        ) from error
    (target / "kind").write_text(kind, "utf-8")
