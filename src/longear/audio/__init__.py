"""Stream, crop and edit samples on the playback clock."""

from longear.audio.container import MAX_HOURS, AudioTrack
from longear.audio.discovery import media_files, require_file
from longear.audio.samples import RATE, Samples
from longear.audio.source import BLOCK_SECONDS, Block, Source, read
from longear.audio.writing import wav_bytes, write

__all__ = [
    "BLOCK_SECONDS",
    "MAX_HOURS",
    "RATE",
    "AudioTrack",
    "Block",
    "Samples",
    "Source",
    "media_files",
    "read",
    "require_file",
    "wav_bytes",
    "write",
]
