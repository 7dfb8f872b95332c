"""What a WAV file's header says of its length, which a recorder writes last and may get wrong."""

import os
import struct
from pathlib import Path
from typing import BinaryIO

# A file that was written to a pipe gives about this size or more, for want of the true one.
_OPEN_ENDED = 0x7FFF0000
_TAGS = (b"ID3", b"TAG", b"APETAGEX")  # which taggers append without a chunk around them
_SLACK = 512  # bytes of padding that may follow the last chunk


def stated_size(path: Path) -> int:
    """The file's size by its header, or 0 if it gives none. FFmpeg drops a size that is too big."""
    with path.open("rb") as file:
        size = int.from_bytes(file.read(8)[4:], "little")
    return size if size < _OPEN_ENDED else 0


def understates_length(path: Path) -> bool:
    """Whether this is a WAV file whose samples go on past the end that its header gives them."""
    with path.open("rb") as file:
        header, size = file.read(12), os.fstat(file.fileno()).st_size
        if header[:4] + header[8:] != b"RIFFWAVE":
            return False
        position, name = len(header), b""
        while name != b"data":
            if not (chunk := _chunk(file, position, size)):
                return False
            name, end = chunk
            position = end + end % 2
        # Some programs leave out the byte that pads a chunk to an even length.
        return not any(_only_metadata(file, start, size) for start in {end, position})


def _chunk(file: BinaryIO, position: int, size: int) -> tuple[bytes, int] | None:
    """The name and end of the chunk at `position`, if a whole one lies there."""
    file.seek(position)
    name, length = struct.unpack("<4sI", file.read(8).ljust(8, b"\0"))
    end = position + 8 + length
    return (name, end) if end <= size and all(0x20 <= byte < 0x7F for byte in name) else None


def _only_metadata(file: BinaryIO, position: int, size: int) -> bool:
    while chunk := _chunk(file, position, size):
        position = chunk[1] + (chunk[1] - position) % 2
    file.seek(position)
    return size - position <= _SLACK or file.read(8).startswith(_TAGS)
