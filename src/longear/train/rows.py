"""Training rows, read and checked against their audio and the model before any training."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from longear import audio
from longear.data.records import digest
from longear.data.trajectories import audio_of
from longear.errors import AudioError, InputError
from longear.jobs import Progress, no_progress, record_io
from longear.reasoning import DenseCaptioning, TargetedCaptioning, protocol
from longear.span import Span

if TYPE_CHECKING:
    from longear.models.omni.chat import Chat

ROLES = ("system", "user", "assistant", "tool")


@dataclass(frozen=True)
class Clip:
    """An entry of a row's `audios`."""

    path: Path
    span: Span | None
    """The part of the file, if not all of it."""
    duration: float


@dataclass(frozen=True, eq=False)
class Row:
    where: str
    """Its file and line."""
    record: record_io.Record
    messages: list[protocol.Message]
    tools: list[dict[str, Any]]
    clips: tuple[Clip, ...]
    """The recording, then the crops."""


def read_rows(path: Path, progress: Progress = no_progress) -> list[Row]:
    """Every row of a JSONL file. One that cannot be used, or whose audio cannot, is an error."""
    faults: list[str] = []
    records = list(record_io.read(path, lambda record, where: (where, record), faults))
    if faults:
        raise InputError(faults[0])
    duration = cache(_duration)
    rows = []
    for number, (where, record) in enumerate(records):
        progress("checking rows", number, len(records))
        try:
            messages, tools, entries = _messages(record), _tools(record), _entries(record)
            stated = str(record.get("duration"))
            parts = [((path.parent / name).resolve(), span) for name, span in entries]
            clips = tuple(_clip(file, span, duration(file, stated)) for file, span in parts)
        except (AudioError, ValueError) as error:
            raise InputError(f"{where}: {error}") from error
        rows.append(Row(where, record, messages, tools, clips))
    if not rows:
        raise InputError(f"{path} holds no rows; make some with longear data trajectories")
    return rows


def own_tokens(row: Row, chat: "Chat", factor: int) -> int:
    """How many of a row's tokens the model writes. A row too long for the model is refused."""
    from longear.models.omni.sampling import FRAMES

    frames = [max(1, math.ceil(round(clip.duration * FRAMES, 6))) for clip in row.clips]
    try:
        chat.require_room(row.clips[0].duration, factor, 0)
        ids, own = chat.ids(row.messages, frames, row.tools, factor)
    except InputError as error:
        raise InputError(f"{row.where}: {error}") from error
    if len(ids) > chat.context:
        raise InputError(
            f"{row.where}: the row takes {len(ids)} tokens, and the model's context holds "
            f"{chat.context}; raise the recipe's factor, or shorten the recording or its crops"
        )
    return sum(own)


def fingerprint(rows: Sequence[Row]) -> str:
    """It changes with what the rows say or how long their audio is, and not if they are moved."""
    return digest([(row.record, [clip.duration for clip in row.clips]) for row in rows])


def custom_tools(rows: Sequence[Row]) -> list[dict[str, Any]] | None:
    """The tools that all rows share, unless inference offers the same by itself."""
    tools = rows[0].tools
    return tools if tools not in _standard_tools() and all(r.tools == tools for r in rows) else None


@cache
def _standard_tools() -> list[list[dict[str, Any]]]:
    tasks = (None, DenseCaptioning(Span(0, 0)), TargetedCaptioning(Span(0, 0)))
    return [protocol.tools(task, name) for task in tasks for name in get_args(protocol.Language)]


def _messages(record: record_io.Record) -> list[protocol.Message]:
    messages = record.get("messages")
    if not isinstance(messages, list) or not all(map(_is_message, messages)):
        raise InputError(f'"messages" must list objects of "content" and "role": {"|".join(ROLES)}')
    roles = [message["role"] for message in messages if message["role"] != "system"]
    if roles[:1] != ["user"] or roles[-1] != "assistant":
        raise InputError("the messages must begin with the user's and end with the assistant's")
    json.dumps(messages, ensure_ascii=False).encode()  # Half a surrogate pair cannot be tokenised.
    return messages


def _is_message(message: object) -> bool:
    return (
        isinstance(message, dict)
        and message.get("role") in ROLES
        and isinstance(message.get("content"), str)
    )


def _tools(record: record_io.Record) -> list[dict[str, Any]]:
    """ms-swift's rows hold them as a string. Without any, a row has those of inference."""
    given = record.get("tools")
    tools = json.loads(given) if isinstance(given, str) else given
    if tools is None:
        return protocol.tools()
    # The model reads their keys in order, which `jq -S` loses.
    if known := next((known for known in _standard_tools() if known == tools), None):
        return known
    if not isinstance(tools, list) or not all(isinstance(tool, dict) for tool in tools):
        raise InputError('"tools" must list the schemas of functions')
    return tools


def _entries(record: record_io.Record) -> list[tuple[str, Span | None]]:
    entries = record.get("audios")
    if not (entries and isinstance(entries, list) and all(isinstance(e, str) for e in entries)):
        raise InputError('"audios" must list the path of the recording, then one for each crop')
    return list(map(audio_of, entries))


def _duration(file: Path, stated: str) -> float:
    """The file is decoded, unless its header bears out the very length that the row states."""
    source = audio.Source(file)
    promised = source.estimated_duration
    return promised if promised and str(promised) == stated else source.duration


def _clip(file: Path, span: Span | None, duration: float) -> Clip:
    if span and not span.overlap(Span(0, duration)):
        raise InputError(f"the crop {span.clock()} is empty or lies outside {file}; mend the row")
    return Clip(file, span, span.overlap(Span(0, duration)) if span else duration)
