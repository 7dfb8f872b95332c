"""Adding a file to the library's folder: whole or not at all, and never over another."""

import os
import re
import shutil
import unicodedata
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from fastapi import HTTPException, Request
from starlette.concurrency import run_in_threadpool

from longear import jobs
from longear.audio import Source
from longear.audio.discovery import MEDIA_SUFFIXES
from longear.errors import AudioError, InputError
from longear.web.guard import limited

GIGABYTE = 10**9
_RESERVE = 200_000_000  # bytes of the disk that are left for the index
_LONGEST_STEM = 200  # bytes, which leaves room for a number and a suffix in the usual 255
_SCRATCH = ".longear-upload-"  # hidden, so that the library does not list what is in it
# What some file system forbids, and what reorders a line to disguise its suffix.
_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"|?*\u202a-\u202e\u2066-\u2069\ud800-\udfff]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)  # on Windows


class Duplicate(Exception):
    """The library already has these bytes, at `path`."""

    def __init__(self, path: Path) -> None:
        self.path = path


def sweep(folder: Path) -> None:
    """Remove the parts that a killed server left."""
    jobs.sweep(folder, _SCRATCH)


def too_large(most: int) -> str:
    return (
        f"the file is over the limit of {most / GIGABYTE:g} GB; "
        "copy it into the library's folder, or raise --max-upload"
    )


def file_name(given: str) -> str:
    """A name that is visible, stays in its folder and can be had on any system."""
    stem, dot, suffix = re.split(r"[/\\]", given)[-1].strip().rpartition(".")
    if f"{dot}{suffix}".lower() not in MEDIA_SUFFIXES:
        raise InputError(
            "this is not named as audio or video; add files such as .mp3, .wav or .mp4"
        )
    return f"{safe_name(stem) or 'recording'}.{suffix}"


def subfolder(folder: Path, given: str) -> Path:
    """Where a file goes that lay in `given` within a dropped folder. It is always in `folder`."""
    below = folder.joinpath(*(safe_name(part).rstrip(". ") for part in re.split(r"[/\\]", given)))
    if not below.resolve().is_relative_to(folder.resolve()):
        raise InputError("a link of that folder's name leads out of the library; rename the folder")
    return below


def safe_name(name: str) -> str:
    name = _FORBIDDEN.sub("_", unicodedata.normalize("NFC", name)).lstrip(". ")
    name = name.encode()[:_LONGEST_STEM].decode(errors="ignore")
    return f"{'_' * bool(_DEVICE.match(name))}{name}"


async def receive(
    request: Request, folder: Path, target: Path, most: int, copy_of: Callable[[Path], Path | None]
) -> Path:
    """Stream the request's body to a new file below `folder`: `target`, if that is free."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        room = shutil.disk_usage(folder).free - _RESERVE
        why = too_large(most) if most <= room else "the disk has no room for it; free some space"
        body = Request(request.scope, limited(request, request.receive, min(most, room), why))
        with jobs.scratch(folder, _SCRATCH) as scratch:
            with (draft := scratch / target.name).open("wb") as file:
                async for chunk in body.stream():
                    await run_in_threadpool(file.write, chunk)
                file.flush()
                await run_in_threadpool(os.fsync, file.fileno())
            return await run_in_threadpool(_admit, draft, target, copy_of)
    except OSError as error:
        message = f"cannot write in {folder} ({error.strerror}); check its free space and access"
        raise HTTPException(507, message, {"connection": "close"}) from error


def _admit(draft: Path, target: Path, copy_of: Callable[[Path], Path | None]) -> Path:
    try:
        Source(draft)
    except AudioError as error:
        raise AudioError(str(error).removeprefix(f"{draft}: ")) from error
    if known := copy_of(draft):
        raise Duplicate(known)
    return move(draft, target)


def move(source: Path, target: Path) -> Path:
    """Move a file to `target`, or else to a numbered name beside it, and never over another."""
    target.parent.mkdir(parents=True, exist_ok=True)
    for path in _alternatives(target):
        try:
            path.touch(exist_ok=False)  # Claims the name. Memory cards have no hard links.
        except FileExistsError:
            continue
        break
    try:
        return source.replace(path)
    except OSError:
        path.unlink()
        raise


def _alternatives(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_stem(f"{path.stem} ({number})") for number in count(2))
