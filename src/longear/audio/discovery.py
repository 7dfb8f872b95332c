"""Finding recordings on disk."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from longear.errors import AudioError

# What a folder is searched for. A file that is named outright may have any suffix.
_MEDIA = """
    .3gp .aac .ac3 .aif .aifc .aiff .amr .ape .asf .au .avi .caf .dss .eac3 .flac .flv .m2ts .m4a
    .m4b .m4v .mka .mkv .mov .mp2 .mp3 .mp4 .mpeg .mpg .mts .mxf .oga .ogg .ogv .opus .spx .ts
    .w64 .wav .webm .wma .wmv .wv
"""
MEDIA_SUFFIXES = frozenset(_MEDIA.split())


def require_file(path: Path) -> os.stat_result:
    """The state of `path`, which must be a readable file with something in it."""
    try:
        state = path.stat()
        if not stat.S_ISREG(state.st_mode):
            kind = "a folder" if stat.S_ISDIR(state.st_mode) else "a pipe or device"
            raise AudioError(f"{path}: {kind}, not a file; name an audio or video file")
        path.open("rb").close()
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise AudioError(f"{path}: no such file; check the path") from error
    except OSError as error:
        raise AudioError(
            f"{path}: cannot be read ({error.strerror}); check access to it"
        ) from error
    if not state.st_size:
        raise AudioError(f"{path}: the file is empty; copy or record it again")
    return state


def watch(file: Path, name: Path) -> Callable[[], None]:
    """A check that raises once `file` has been written to, or has gone. Errors call it `name`."""

    def state() -> tuple[int, int]:
        try:
            now = file.stat()
        except OSError as error:
            raise AudioError(
                f"{name}: no such file any more; put it back, or name it where it is now"
            ) from error
        return now.st_size, now.st_mtime_ns

    def check() -> None:
        if state() != before:
            raise AudioError(f"{name}: changed while it was being read; run again once it is whole")

    before = state()
    return check


def media_files(folder: Path) -> Iterator[Path]:
    """The audio and video files in a folder and below it, in order, without hidden ones."""
    paths: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = (name for name in folders if not name.startswith("."))
        paths += (Path(parent, name) for name in names if not name.startswith("."))
    return iter(sorted(path for path in paths if path.suffix.lower() in MEDIA_SUFFIXES))
