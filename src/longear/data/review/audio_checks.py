"""Loading a recording's audio, and checking labels against its waveform."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from longear.audio import Source, require_file
from longear.data.records import digest
from longear.data.review.checks import Flag, Flagged
from longear.data.review.claims import Claim, Media
from longear.errors import AudioError, StoreError
from longear.indexing.pipeline import is_current
from longear.jobs import record_io
from longear.library.waveform import LEVEL_RATE, levels, waveform
from longear.recording.options import Options
from longear.recording.recording import Recording
from longear.store import Entry, Index
from longear.store.encoding import read_arrays, write_arrays
from longear.thinkers.factory import thinker_maker

SILENT = 8  # a height of the waveform: 45 dB under the recording's loudest
MOSTLY = 0.9  # of a span
LOOSE = 3.0  # seconds of silence at an edge, which is longer than a pause between sentences
# These may begin in a pause: dense captions tile a recording, and a background can be faint.
_LOOSE_KINDS = ("DAC", "environment", "music")


@dataclass(frozen=True)
class Audio:
    source: Source
    levels: bytes
    """The waveform, as `library.waveform` gives it."""


def entry_of(path: Path, media: Media) -> Entry:
    """The file's place in the index, provided that it is still the file that was labelled."""
    entry = Index().entry(path)
    if not media.anchor and entry.digest != media.digest:
        raise AudioError(f"{path} is not the audio that was labelled; put the original back")
    return entry


def load_audio(path: Path, media: Media, cache: Path) -> Audio:
    """From the index if the recording is there. Otherwise it is decoded, once for each `cache`."""
    state = require_file(path)
    stored = cache / digest(media.digest, state.st_size, state.st_mtime_ns, state.st_ctime_ns)
    with suppress(OSError, ValueError, EOFError, KeyError):  # It is only a cache.
        marks = dict(read_arrays(stored.read_bytes()))
        heights = marks.pop("levels").tobytes()
        return Audio(Source(path, marks=marks), heights)
    entry = entry_of(path, media)
    options = Options.of({}, entry.options)
    if entry.duration is not None and is_current(entry, options):
        recording = Recording(entry, options, thinker_maker(options))
        return Audio(entry.source(options.audio_tracks), waveform(recording))
    source = Source(path)
    heights = levels(block.samples for block in source.blocks())
    with suppress(StoreError), record_io.replacing(stored) as draft:
        draft.write_bytes(write_arrays({"levels": np.frombuffer(heights, "B"), **source.marks}))
    return Audio(source, heights)


def check_against_audio(claims: Sequence[Claim], audio: Audio) -> Iterator[Flagged]:
    sounding = np.frombuffer(audio.levels, np.uint8) > SILENT
    for claim in claims:
        span = claim.content.span
        part = sounding[int(span.start * LEVEL_RATE) : int(span.end * LEVEL_RATE) + 1]
        if claim.kind == "question" or not part.size:
            continue
        if (silent := 1 - part.mean()) >= MOSTLY:
            yield claim, Flag("silence", f"The audio is silent for {silent:.0%} of it.")
        elif claim.kind not in _LOOSE_KINDS:
            for verb, frames in (("starts", part), ("ends", part[::-1])):
                if (seconds := frames.argmax() / LEVEL_RATE) >= LOOSE:
                    yield claim, Flag("loose-edge", f"It {verb} with {seconds:.1f} s of silence.")
