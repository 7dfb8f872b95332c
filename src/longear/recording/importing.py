"""Take what the user already has in place of our own work: a transcript, and a file's chapters."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from longear.audio.embedded import chapter_marks, subtitle_lines
from longear.errors import AudioError, InputError
from longear.jobs import Progress
from longear.reasoning import Section
from longear.recording.options import AUTO
from longear.span import Span
from longear.store.corrections import Correction, Transcript
from longear.text.dialogue import speech_of
from longear.text.transcripts import Line, read_transcript

if TYPE_CHECKING:
    from longear.recording.recording import Recording

SHORTEST_CHAPTER = 1.0  # seconds; editors leave shorter ones where two marks meet


@dataclass(frozen=True)
class GivenText:
    """A transcript that has been read and is yet to be aligned."""

    name: str
    lines: Sequence[Line]

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(self.lines).encode()).hexdigest()


@dataclass(frozen=True)
class ImportedTranscript:
    """What became of a transcript."""

    correction: Correction
    """Undo it to have longear's own transcript again."""
    unsaid: tuple[str, ...]
    """The sentences that were left out because they are not said, such as a title."""
    omitted: tuple[Span, ...]
    """The stretches of speech for which the transcript has no words."""


def given_text(
    recording: Path, transcript: str | os.PathLike[str] | None, subtitle_track: int | str | None
) -> GivenText | None:
    """The text of a file, or of one of the recording's subtitle tracks, if either is named."""
    if transcript is not None and subtitle_track is not None:
        raise InputError("give either --transcript or --subtitle-track")
    if subtitle_track is not None:
        lines = subtitle_lines(recording, subtitle_track)
        return GivenText(f"subtitle track {subtitle_track}", lines)
    if transcript is None or transcript == AUTO:
        return None
    path = Path(transcript)
    # A name is stored, and a file's name need not be valid text.
    return GivenText(path.name.encode(errors="replace").decode(), read_transcript(path))


def import_text(recording: "Recording", text: GivenText, progress: Progress) -> ImportedTranscript:
    """Align `text` and store it with the corrections. The same text is not stored twice running."""
    from longear.recording.aligning import align
    from longear.tracks.speech.matching import phrases_in
    from longear.tracks.speech.text_alignment import align_text

    entry, whole = recording.entry, Span(0, recording.duration)
    heard = entry.load("transcript")  # with its hesitations, and before any correction
    words = [word for utterance in heard for word in utterance.words]
    lines = speech_of(text.lines, phrases_in(words))
    aligner = partial(align, recording, heard=words, progress=progress)
    try:
        aligned = align_text(lines, heard, whole, aligner)
    except InputError as error:
        raise InputError(f"{text.name} does not fit {recording.path}: {error}") from error
    if entry.transcript() != Transcript(aligned.speech):
        draft = Correction(whole.start, whole.end, "transcript", "", text.name)
        entry.correct([(draft, [Transcript(aligned.speech)])])
    correction = _imports(recording)[-1]
    entry.values("imported", {})[text.digest] = [correction.id, correction.made]
    return ImportedTranscript(correction, aligned.unsaid, aligned.omitted)


def is_imported(recording: "Recording", text: GivenText) -> bool:
    """Whether `text` is the transcript now, so that aligning it again would only cost time."""
    latest = [[correction.id, correction.made] for correction in _imports(recording)[-1:]]
    return recording.entry.values("imported", {}).get(text.digest) in latest


def undo_imports(recording: "Recording") -> None:
    for correction in _imports(recording):
        recording.undo(correction.id)


def _imports(recording: "Recording") -> list[Correction]:
    return [correction for correction in recording.corrections if correction.kind == "transcript"]


def chapters_of(path: Path, duration: float) -> tuple[Section, ...]:
    """A file's chapters, made to cover the recording. There are none unless it has two or more."""
    try:
        marks = chapter_marks(path)
    except AudioError:  # What is indexed can be queried while the file is away.
        return ()
    starts = [min(start, duration) for start, _ in marks]
    chapters = [
        (start, title)
        for (start, end), (_, title) in zip(pairwise([*starts, duration]), marks, strict=True)
        if end - start >= SHORTEST_CHAPTER
    ]
    if len(chapters) < 2:
        return ()
    titled = [(start, title or f"Chapter {n}") for n, (start, title) in enumerate(chapters, 1)]
    if titled[0][0] >= SHORTEST_CHAPTER:
        titled.insert(0, (0.0, "Start"))
    edges = pairwise([0.0, *(round(start, 3) for start, _ in titled[1:]), duration])
    return tuple(Section(*edge, title) for edge, (_, title) in zip(edges, titled, strict=True))
