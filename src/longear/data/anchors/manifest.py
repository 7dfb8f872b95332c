"""An anchor recording's recipe, from which the same samples are made again."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from longear import audio
from longear.audio import RATE, Samples, operators
from longear.audio.operators import Edit, Kind
from longear.audio.writing import pcm16, write_pieces
from longear.data.anchors.layout import MANIFEST
from longear.data.folder import SetFolder
from longear.data.records import Annotation, Provenance
from longear.errors import AudioError, InputError, StoreError
from longear.jobs.record_io import read, writing

LONGEST_HOURS = 3  # A recording is edited whole in memory. AudioSpan's longest is 164 minutes.
STEPS = 2**15  # to full scale, in 16 bits
FULL = (STEPS - 1) / STEPS
PIECE = 30 * RATE


@dataclass(frozen=True)
class Step:
    """One edit: where it acts in the source, and where it lies in the result."""

    start: float
    end: float
    amount: float
    edited_start: float
    edited_end: float


@dataclass(frozen=True)
class Anchor:
    """A line of the manifest. Paths are from the set's folder."""

    media_id: str
    audio_path: str
    source: str
    """The id of the recording that is edited."""
    edit: Kind
    edits: tuple[Step, ...]
    overlay: str
    """The file of the sound or noise that is laid over, if there is one."""
    credit: str
    duration: float
    provenance: Provenance
    samples_sha256: str = ""
    """Of the result's 16-bit samples, little-endian."""

    def render(self, root: Path, source: Samples) -> Samples:
        """The edited recording. If an edit passes full scale, all is turned down, not clipped."""
        overlay = audio.read(within(root, self.overlay, "events")) if self.overlay else None
        edits = [Edit(s.start, s.end, self.edit, s.amount, overlay) for s in self.edits]
        samples = operators.apply(source, edits).samples
        return _quantised(samples, min(1.0, FULL / max(_peak(samples), FULL)))


def read_anchors(root: Path, notes: list[str]) -> list[Anchor]:
    """The lines of a set's manifest, if it has one."""
    adapter, path = TypeAdapter(Anchor), root / MANIFEST
    lines = read(path, lambda row, _: adapter.validate_python(row), notes)
    return list(lines) if path.is_file() else []


def read_source(folder: SetFolder, annotation: Annotation) -> Samples:
    if annotation.duration > LONGEST_HOURS * 3600:
        raise AudioError(f"longer than {LONGEST_HOURS} hours, the limit for anchors; split it")
    path = folder.audio(annotation.name)
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != annotation.sha256:
            raise AudioError(f"{path} is not the audio that was annotated; put the original back")
    return audio.read(path)


def fingerprint(samples: Samples) -> str:
    sha256 = hashlib.sha256()
    for start in range(0, len(samples), PIECE):
        sha256.update(pcm16(samples[start : start + PIECE]))
    return sha256.hexdigest()


def store(samples: Samples, path: Path) -> None:
    pieces = (samples[None, start : start + PIECE] for start in range(0, len(samples), PIECE))
    try:
        with writing(path):
            write_pieces(pieces, path, RATE, deep=False)
    except InputError as error:  # The disk's fault, which ends the run, and not the recording's.
        raise StoreError(str(error)) from error


def store_overlay(root: Path, samples: Samples) -> str:
    """Keep a sound or noise in the set, so that a rebuild needs no clips and no random numbers."""
    exact = _quantised(samples.copy(), FULL / _peak(samples))
    name = f"audio/events/{fingerprint(exact)[:16]}.flac"
    store(exact, root / name)
    return name


def within(root: Path, name: str, part: str) -> Path:
    """The file that a manifest names. One from elsewhere may not reach outside its place."""
    if Path(name).parent != Path("audio", part) or Path(name).suffix != ".flac":
        raise InputError(f"{name!r} is not a FLAC file in audio/{part}/; mend the manifest")
    return root / name


def _peak(samples: Samples) -> float:
    return float(max(samples.max(), -samples.min()))


def _quantised(samples: Samples, gain: float) -> Samples:
    """In place, the values that a 16-bit file gives back."""
    samples *= np.float32(gain * STEPS)
    np.rint(samples, out=samples)
    samples /= STEPS
    return samples
