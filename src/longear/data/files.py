"""A set's files. Each is replaced whole or not at all, and is checked when it is read."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from pydantic import TypeAdapter, ValidationError

from longear import jobs
from longear.bench.files import Record, line_of, read_text, writing
from longear.errors import InputError

Stored = TypeVar("Stored")
Hook = Callable[[dict[str, Any]], dict[str, Any]]
"""Given each JSON object as it is read, before any check, and returns what stands for it."""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden path to write to, with the same suffix, which takes `path`'s place on success."""
    with writing(path), jobs.replacing(path) as draft:
        yield draft


def write_text(path: Path, text: str) -> None:
    _write([(path, text)])


def write_records(
    rows: Iterable[tuple[Path, Record]], replaced: Iterable[Path] = ()
) -> Counter[Path]:
    """Write each row as a line of its file, count them, and delete those of `replaced` with none.

    If `rows` raises, no file is changed.
    """
    counts = _write((path, line_of(row)) for path, row in rows)
    for stale in set(replaced) - counts.keys():
        stale.unlink(missing_ok=True)
    return counts


def _write(pieces: Iterable[tuple[Path, str]]) -> Counter[Path]:
    """Every draft is on the disk before the first takes its file's place."""
    counts, drafts = Counter[Path](), dict[Path, BinaryIO]()
    with ExitStack() as stack:
        for path, text in pieces:
            if path not in drafts:
                drafts[path] = stack.enter_context(stack.enter_context(replacing(path)).open("wb"))
            # Half a surrogate pair, which JSON can hold, is written as its JSON escape.
            drafts[path].write(text.encode(errors="backslashreplace"))
            counts[path] += 1
        for draft in drafts.values():
            draft.flush()
            os.fsync(draft.fileno())
    return counts


def load(path: Path, kind: type[Stored], hook: Hook | None = None) -> Stored:
    """The record of that `kind` in a JSON file."""
    try:
        members = json.loads(read_text(path), object_hook=hook)
        stored: Stored = _adapter(kind).validate_python(members)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "top level"
        raise InputError(f"{path}: {where}: {fault['msg']}; mend or delete the file") from error
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}); mend or delete it") from error
    return stored


def plain(record: object) -> Any:
    """A record as values that JSON can hold."""
    return _adapter(type(record)).dump_python(record)


def save(path: Path, members: dict[str, Any]) -> None:
    """Write a JSON object with one line for each member, or for each entry of a list."""

    def line(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    def lines(value: object) -> str:
        if value and isinstance(value, list | tuple):
            return "[\n  " + ",\n  ".join(map(line, value)) + "\n ]"
        return line(value)

    body = ",\n".join(f" {line(name)}: {lines(value)}" for name, value in members.items())
    write_text(path, f"{{\n{body}\n}}\n")


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)
