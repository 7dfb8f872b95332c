"""Every option of `longear.open`, which the command line shares."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any, Self

from longear.errors import InputError
from longear.indexing.options import SCRIPTS, IndexOptions
from longear.thinkers.options import ThinkerOptions
from longear.tracks.speakers import MOST_SPEAKERS

AUTO = "auto"
"""Given for an option that shapes the tracks, this undoes the choice that was remembered."""

# The options that shape the tracks. A recording remembers them; the others last for one run.
REMEMBERED = (
    "speech_model",
    "language",
    "glossary",
    "script",
    "audio_tracks",
    "sound_model",
    "speaker_model",
    "speakers",
)
MAX_GLOSSARY = 100_000  # bytes: thousands of terms, more than any speech model's prompt takes
MAX_COUNT = 1024  # threads, steps or a track's number

_BETWEEN_TERMS = re.compile(r"[\r\n\t,;，；、]")
# By its suffix or how it begins, which leaves terms such as Node.js, .NET and TCP/IP alone.
_LIKE_A_PATH = re.compile(
    r"\.(csv|dic|docx?|json|li?st|md|od[st]|rtf|tab|te?xt|toml|tsv|xlsx?|ya?ml)$"
    r"|^(\.{0,2}|~|[a-z]:)[/\\]",
    re.IGNORECASE,
)


@dataclass(frozen=True, kw_only=True)
class Options(ThinkerOptions, IndexOptions):
    """An option left at None is what the recording was last indexed with, or else the default."""

    steps: int | None = None
    """The most steps that the think-crop-answer loop may take."""

    @classmethod
    def of(cls, given: Mapping[str, Any], remembered: Mapping[str, Any] | None = None) -> Self:
        """Options from values as users write them, falling back on those `remembered`."""
        known = [field.name for field in fields(cls)]
        if unknown := given.keys() - known:
            raise InputError(f"there is no option {min(unknown)!r}; choose from {', '.join(known)}")
        values = {**(remembered or {}), **{k: v for k, v in given.items() if v is not None}}
        return cls(
            **{
                name: _READERS[name](name, value) if name in _READERS else value
                for name, value in values.items()
                if not (name in REMEMBERED and value == AUTO)
            }
        )

    @property
    def speech_device(self) -> str:
        """With a checkpoint, the device is its own, and need not be one that ONNX Runtime has."""
        return "cpu" if self.checkpoint else super().speech_device

    def to_remember(self) -> dict[str, Any]:
        return {name: value for name in REMEMBERED if (value := getattr(self, name))}


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _count(name: str, value: object, most: int = MAX_COUNT) -> int:
    text = str(value).strip()
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= most):
        raise InputError(f"{_flag(name)} takes a number from 1 to {most}, not {value!r}")
    return int(text)


def _counts(name: str, value: int | str | Iterable[int]) -> tuple[int, ...]:
    numbers = str(value).split(",") if isinstance(value, int | str) else value
    return tuple(sorted({_count(name, number) for number in numbers}))


def _model(name: str, value: str | os.PathLike[str]) -> str:
    if not os.fspath(value).strip():
        raise InputError(f"{_flag(name)} is empty; give a model's name on the hub, or a folder")
    folder = Path(value).expanduser()
    # A folder is remembered, so it must mean the same from any working directory.
    return str(folder.resolve()) if folder.is_dir() else os.fspath(value)


def _script(name: str, value: str) -> str:
    if value not in SCRIPTS:
        raise InputError(f"{_flag(name)} is {' or '.join(SCRIPTS)}, not {value!r}")
    return value


def _glossary(name: str, value: str | os.PathLike[str] | Iterable[str]) -> tuple[str, ...]:
    """Terms from a list, from a text with commas between them, or from a file of such text."""
    if isinstance(value, os.PathLike) or (isinstance(value, str) and _names_a_file(value)):
        value = _glossary_file(Path(value))
    terms = _BETWEEN_TERMS.split(value) if isinstance(value, str) else value
    return tuple(dict.fromkeys(filter(None, (" ".join(term.split()) for term in terms))))


def _names_a_file(text: str) -> bool:
    # Unlike Path.is_file, this is not upset by text that is too long to be a name.
    if os.path.isfile(text):  # noqa: PTH113
        return True
    return bool(_LIKE_A_PATH.search(text)) and not _BETWEEN_TERMS.search(text)


def _glossary_file(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_GLOSSARY:
            raise InputError(f"the glossary {path} is over {MAX_GLOSSARY} bytes; shorten it")
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"the glossary {path} is not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise InputError(
            f"cannot read the glossary {path} ({error.strerror}); check the path"
        ) from error


_READERS: Mapping[str, Any] = {
    "speech_model": _model,
    "sound_model": _model,
    "speaker_model": _model,
    "checkpoint": _model,
    "glossary": _glossary,
    "language": lambda name, code: code.strip().lower(),
    "script": _script,
    "audio_tracks": _counts,
    "speakers": partial(_count, most=MOST_SPEAKERS),
    "threads": _count,
    "steps": _count,
}
