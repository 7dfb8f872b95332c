"""Corrections as a file for users to keep, or to take to another machine."""

import base64
import json
import os
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config

from longear.errors import InputError
from longear.store.corrections.events import EventChange
from longear.store.corrections.log import Record, now
from longear.store.corrections.names import Attribution, Naming
from longear.store.corrections.replay import Change, Correction, Kind
from longear.store.corrections.text import Patch
from longear.store.corrections.transcript import Transcript
from longear.store.fingerprint import Fingerprint

FORMAT = "longear corrections"
VERSION = 1
_CHANGES: dict[Kind, type] = {
    "text": Patch,
    "speaker": Attribution,
    "name": Naming,
    "event": EventChange,
    "transcript": Transcript,
}


@dataclass(frozen=True)
class _Item:
    correction: Correction
    key: str
    changes: list[Change]

    def __post_init__(self) -> None:
        kind = self.correction.kind
        if {type(change) for change in self.changes} != {_CHANGES[kind]}:
            raise ValueError(f"its changes are not those of a correction of kind {kind}")


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class _Document:
    format: str
    version: Literal[1]
    recording: str
    corrections: list[_Item]
    fingerprint: str
    """In Base64; empty if there is none."""


@dataclass(frozen=True)
class Exported:
    recording: str
    """The SHA-256 of the file that they were made to."""
    fingerprint: Fingerprint | None
    records: list[Record]

    def dumps(self) -> str:
        items = [_Item(record.correction, record.key, record.changes) for record in self.records]
        data = self.fingerprint.to_bytes() if self.fingerprint else b""
        fingerprint = base64.b64encode(data).decode()
        document = _Document(FORMAT, 1, self.recording, items, fingerprint)
        return f"{TypeAdapter(_Document).dump_json(document, indent=1).decode()}\n"


def read(path: str | os.PathLike[str]) -> Exported:
    """The corrections in an exported file, as if they had been made or redone just now."""
    try:
        content = json.loads(Path(path).read_bytes())
        if not (isinstance(content, dict) and content.get("format") == FORMAT):
            raise ValueError("it is another kind of JSON")
        if isinstance(version := content.get("version"), int) and version > VERSION:
            raise ValueError("a newer longear wrote it")
        if any(unicodedata.category(c) in ("Cc", "Cs") for text in _texts(content) for c in text):
            raise ValueError("it holds characters that are not text")
        document = TypeAdapter(_Document).validate_python(content)
        encoded = document.fingerprint
        fingerprint = Fingerprint.from_bytes(base64.b64decode(encoded)) if encoded else None
    except OSError as error:
        raise InputError(f"cannot read {path} ({error.strerror}); check the path") from error
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"cannot import {path} ({_reason(error)}); give a file from longear correct export"
        ) from error
    records = [
        Record.of(item.correction, item.changes, item.key, now()) for item in document.corrections
    ]
    return Exported(document.recording, fingerprint, records)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)


def _reason(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc'][:3]))}: {first['msg']}"
    return f"it is not JSON: {error}" if type(error) is not ValueError else str(error)
