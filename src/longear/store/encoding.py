"""Records and arrays as they are stored. Reading them back can never run code."""

import io
import json
import math
import threading
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from functools import lru_cache
from typing import Any

import numpy as np

from longear.models.arrays import Array, Arrays
from longear.span import Span
from longear.tracks.records import Event, Utterance, Voice, Word

# NumPy reads a header with `ast`, which before Python 3.11.8 may fail when two threads are in it.
_PARSING = threading.Lock()


def to_json(value: object) -> str:
    """Equal values give equal text. A record becomes the array of its fields."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), default=_plain)


def _plain(value: Any) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return [getattr(value, field.name) for field in fields(value)]


def read_utterance(
    start: float, end: float, text: str, language: str, words: list[Any], speaker: str | None
) -> Utterance:
    return Utterance(start, end, text, language, tuple(Word(*word) for word in words), speaker)


def read_event(start: float, end: float, label: str, score: float, traits: list[Any]) -> Event:
    return Event(start, end, label, score, tuple(map(tuple, traits)))


def _voice(*values: Any) -> Voice:
    voice = Voice(*values)
    return replace(voice, embedding=tuple(voice.embedding))


READERS: Mapping[str, Callable[..., Any]] = {
    "transcript": read_utterance,  # speech before it is given to speakers
    "speech": read_utterance,
    "sounds": read_event,
    "music": read_event,
    "ambience": read_event,
    "edits": read_event,
    "voices": _voice,
    "damage": Span,
    "hesitations": Word,
}


@lru_cache(maxsize=len(READERS))  # One recording's, which are read again after each correction.
def read_records(track: str, text: str) -> tuple[Any, ...]:
    return tuple(READERS[track](*record) for record in json.loads(text))


def write_arrays(arrays: Arrays) -> bytes:
    """A line of JSON with the names, then each array in NumPy's `.npy` format."""
    buffer = io.BytesIO()
    buffer.write(f"{json.dumps(list(arrays))}\n".encode())
    for array in arrays.values():
        np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def read_arrays(data: bytes) -> Arrays:
    buffer = io.BytesIO(data)
    return {name: _read_array(buffer) for name in json.loads(buffer.readline())}


def _read_array(buffer: io.BytesIO) -> Array:
    """`np.load` parses every header anew, which for small arrays is most of its time."""
    np.lib.format.read_magic(buffer)
    length = buffer.read(2)
    shape, fortran, dtype = _layout(length + buffer.read(int.from_bytes(length, "little")))
    data = buffer.read(math.prod(shape) * dtype.itemsize)
    return np.frombuffer(data, dtype).reshape(shape, order="F" if fortran else "C").copy("K")


@lru_cache(maxsize=256)
def _layout(header: bytes) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    with _PARSING:
        return np.lib.format.read_array_header_1_0(io.BytesIO(header))
