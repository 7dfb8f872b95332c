"""Finding recordings on disk."""

import mimetypes
import os
import re
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from longear.errors import AudioError

_MEDIA = """
    .3g2 .3ga .3gp .3gpp .aac .ac3 .adts .aif .aifc .aiff .amr .ape .asf .au .avi .awb .bwf .caf
    .dff .divx .dsf .dss .dts .dv .eac3 .ec3 .f4a .f4v .flac .flv .gsm .m2a .m2t .m2ts .m4a .m4b
    .m4r .m4v .mka .mkv .mov .mp2 .mp3 .mp4 .mpa .mpc .mpeg .mpg .mpga .mts .mxf .oga .ogg .ogv
    .oma .opus .qt .qta .ra .rf64 .rm .rmvb .shn .sph .spx .tak .ts .tta .vob .voc .w64 .wav .weba
    .webm .wma .wmv .wtv .wv
"""
MEDIA_SUFFIXES = frozenset(_MEDIA.split())

# How the common containers begin, which tells a recording whose suffix is unknown.
_SIGNATURE = re.compile(
    rb"""(RIFF|RF64|BW64)....(WAVE|AVI) | FORM....AIF[FC] | OggS | fLaC | ID3[\2-\4]\0 | caff\0
    | \#!AMR | \x1a\x45\xdf\xa3 | \x30\x26\xb2\x75  # Matroska and ASF
    | \xff[\xf1\xf2\xf3\xf9\xfa\xfb]  # bare AAC and MP3
    | ....ftyp(?!hei|hev|mif1|msf1|avi[fs]|crx)  # MP4 and QuickTime, but not their photographs
    """,
    re.VERBOSE | re.DOTALL,
)
# Unfinished downloads and editors' spare copies begin like the recording that they go with.
_TEMPORARY = (".bak", ".crdownload", ".download", ".part", ".partial", ".tmp", "~")
_UNSPECIFIC_OR_MEDIA = ("application/octet-stream", "audio/", "video/")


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
    """The audio and video files in a folder and below it, in order, without hidden ones.

    Links to folders are followed, unless they lead back up. No folder is read twice.
    """
    top = Path(os.path.realpath(folder))
    paths: list[Path] = []
    # A linked folder waits its turn, so that one which is also here by its own name keeps that.
    pending, seen = [folder], set(map(str, top.parents))
    for start in pending:
        for parent, folders, names in os.walk(start):
            if (real := os.path.realpath(parent)) in seen:
                folders.clear()
                continue
            seen.add(real)
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            pending += filter(os.path.islink, (Path(parent, name) for name in folders))
            paths += (Path(parent, name) for name in names if not name.startswith("."))
    return iter(sorted(filter(_is_media, paths)))


def _is_media(path: Path) -> bool:
    if path.suffix.lower() in MEDIA_SUFFIXES:
        return True
    # Documents and pictures are left unopened: in a cloud drive, a read would download them.
    kind = mimetypes.guess_type(f"file{path.suffix}")[0] or "audio/"
    if path.name.lower().endswith(_TEMPORARY) or not kind.startswith(_UNSPECIFIC_OR_MEDIA):
        return False
    try:
        require_file(path)
        with path.open("rb") as file:
            return bool(_SIGNATURE.match(file.read(12)))
    except (AudioError, OSError):
        return False
