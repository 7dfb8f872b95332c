"""JSON and JSONL files: read with the line of each fault, and replaced whole or not at all."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar

from longear.errors import InputError, StoreError
from longear.jobs import atomic

if TYPE_CHECKING:
    from pydantic import TypeAdapter

Built = TypeVar("Built")
Record = dict[str, Any]
Hook = Callable[[Record], Record]
"""Given each JSON object as it is read, before any check, and returns what stands for it."""

# A BLAB record times every word, which for two hours of speech is some 2 MB.
MAX_LINE = 50_000_000  # characters of one record
MAX_FILE = 2_000_000_000  # bytes
MOST_BROKEN = 1000  # lines; a file with more is not JSONL, and each costs a pass over it
_LONGEST = 1e7  # seconds, as for a written time

_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)
_NEXT = re.compile(r"[^\s,\ufeff]")


def read(path: Path, build: Callable[[Record, str], Built], notes: list[str]) -> Iterator[Built]:
    """`build(record, "file:line")` for each record that allows it."""
    return (built for _, built in attempts(path, build, notes) if built is not None)


def attempts(
    path: Path, build: Callable[[Record, str], Built], notes: list[str]
) -> Iterator[tuple[str, Built | None]]:
    """Each record's place with what was built of it, or with None and a note of why not."""
    for where, record in records(path, notes):
        built = None
        try:
            built = None if record is None else build(record, where)
        except KeyError as error:
            notes.append(f"{where}: the field {error} is missing")
        except (
            AttributeError,
            ArithmeticError,
            IndexError,
            RecursionError,
            TypeError,
            ValueError,
        ) as error:
            notes.append(f"{where}: the record cannot be used ({error})")
        yield where, built


def records(path: Path, notes: list[str]) -> Iterator[tuple[str, Record | None]]:
    """Each object of a JSONL file or a JSON list, with None for a broken one, which is noted."""
    text = _FENCE.sub("", read_text(path)).rstrip()
    listed = text.lstrip().startswith("[")
    position, end = (text.index("[") + 1, len(text.removesuffix("]"))) if listed else (0, len(text))
    decoder, line, counted, broken = json.JSONDecoder(), 1, 0, 0
    while match := _NEXT.search(text, position, end):
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        where = f"{path}:{line}"
        if match[0] != "{":
            if (broken := broken + 1) > MOST_BROKEN:
                raise InputError(f"{where}: not a JSON object, like the lines before; give JSONL")
            notes.append(f"{where}: not a JSON object; mend this line")
            position = _next_line(text, counted)
            continue
        try:
            record, position = decoder.raw_decode(text, counted)
        except (ValueError, RecursionError) as error:
            fault = getattr(error, "msg", "nested too deeply, or a number too long")
            # Nothing says where a list's next record starts.
            if listed or (broken := broken + 1) > MOST_BROKEN:
                where = f"{path}:{getattr(error, 'lineno', line)}"
                raise InputError(f"{where}: not valid JSON ({fault}); mend the file") from error
            record, position = None, _next_line(text, counted)
            notes.append(f"{where}: not valid JSON ({fault}); mend this line")
        if position - counted > MAX_LINE:
            raise InputError(f"{where}: longer than the limit of {MAX_LINE:,} characters; split it")
        yield where, record


def _next_line(text: str, position: int) -> int:
    return text.find("\n", position) + 1 or len(text)


def first(record: Record, *names: str) -> Any:
    """The field that goes by any of `names`. Without one, the first of them is what is missing."""
    return record[next((name for name in names if name in record), names[0])]


def seconds(value: Any) -> float:
    """A record's length of time. JSON also holds NaN, and numbers that overflow any sum."""
    if not 0 <= (number := float(value)) <= _LONGEST:
        raise ValueError(f"{number:g} is not a number of seconds")
    return number


def line_of(record: Record) -> str:
    return json.dumps(record, ensure_ascii=False) + "\n"


def load(path: Path, kind: type[Built], hook: Hook | None = None) -> Built:
    """The record of that `kind` in a JSON file."""
    from pydantic import ValidationError

    try:
        members = json.loads(read_text(path), object_hook=hook)
        stored: Built = _adapter(kind).validate_python(members)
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


def save(path: Path, members: Record) -> None:
    """Write a JSON object with one line for each member, or for each entry of a list."""

    def line(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)

    def lines(value: object) -> str:
        if value and isinstance(value, list | tuple):
            return "[\n  " + ",\n  ".join(map(line, value)) + "\n ]"
        return line(value)

    body = ",\n".join(f" {line(name)}: {lines(value)}" for name, value in members.items())
    write_text(path, f"{{\n{body}\n}}\n")


def write_text(path: Path, text: str, follow: bool = False) -> None:
    """Where `path` is a link, it is the link that is replaced, unless told to `follow` it."""
    _write([(path, text)], follow)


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


def _write(pieces: Iterable[tuple[Path, str]], follow: bool = False) -> Counter[Path]:
    """Every draft is on the disk before the first takes its file's place."""
    counts, drafts = Counter[Path](), dict[Path, BinaryIO]()
    with ExitStack() as stack:
        for path, text in pieces:
            if path not in drafts:
                draft = stack.enter_context(replacing(path, follow))
                drafts[path] = stack.enter_context(draft.open("wb"))
            # Half a surrogate pair, which JSON can hold, is written as its JSON escape.
            drafts[path].write(text.encode(errors="backslashreplace"))
            counts[path] += 1
        for file in drafts.values():
            file.flush()
            if Path(file.name).is_file():  # A pipe cannot be synced.
                os.fsync(file.fileno())
    return counts


@contextmanager
def replacing(path: Path, follow: bool = False) -> Iterator[Path]:
    """`atomic.replacing`, in a folder that is made if need be."""
    with writing(path), atomic.replacing(path, follow) as draft:
        yield draft


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Make the folder that holds `path`. A failure there is the disk's, and ends the run."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise StoreError(
            f"cannot write {path} ({error.strerror}); make room or choose another place, "
            "and run again: finished work is kept"
        ) from error


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE:
            raise InputError(f"{path} is over the limit of {MAX_FILE // 10**9} GB; split it")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def _new_adapter(kind: Any) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


_adapter: Callable[[Any], "TypeAdapter[Any]"] = cache(_new_adapter)
