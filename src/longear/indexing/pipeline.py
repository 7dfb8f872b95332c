"""Bring a recording's tracks up to date, redoing only those whose settings have changed.

    audio --> frames and transcript --> speech and voices --> sounds, music, ambience and edits

A track is stored with its own settings and those of all that it was made from.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from longear.indexing.options import SCRIPTS, IndexOptions
from longear.jobs import Progress, exclusive, no_progress
from longear.models import hub
from longear.models.arrays import Arrays
from longear.span import Span
from longear.store import Entry, home
from longear.tracks import edits, sounds, speakers, speech
from longear.tracks.hesitations import separate
from longear.tracks.records import Event, Tracks

if TYPE_CHECKING:
    from longear.indexing.audio_pass import Listening

_SORTING = "Sorting out voices and sounds"


def index(entry: Entry, options: IndexOptions, progress: Progress) -> None:
    """Make every track that is missing or stale. With none, this loads no model."""
    _Indexing(entry, options, progress).run()


def alone(entry: Entry, progress: Progress) -> AbstractContextManager[None]:
    """A second process waits for the first, and so neither repeats its work nor mixes with it."""
    waiting = partial(progress, "Waiting for another process", 0, 0)
    return exclusive(lock_of(entry.digest), waiting)


def lock_of(digest: str) -> Path:
    """The file that is locked while a recording is being indexed."""
    return home() / "locks" / digest


def is_current(entry: Entry, options: IndexOptions) -> bool:
    """Whether every track is as `options` would make it. This reads no track."""
    return _Indexing(entry, options, no_progress).is_current()


def frames(entry: Entry, options: IndexOptions, progress: Progress = no_progress) -> Arrays:
    """What was measured frame by frame, over the whole of an indexed recording."""
    return _Indexing(entry, options, progress).frames


def frame_settings(entry: Entry) -> dict[str, Any]:
    """What the frames behind the stored tracks were measured with, current or not."""
    return {
        name: value for name, value in (entry.settings("sounds") or {}).items() if name != "speech"
    }


class _Indexing:
    def __init__(self, entry: Entry, options: IndexOptions, progress: Progress) -> None:
        self._entry, self._options, self._progress = entry, options, progress
        self._script = options.script or SCRIPTS[0]
        self._speech = speech.SpeechSettings(
            options.speech_model, options.language, options.glossary or ()
        )
        measures = {
            "audio_tracks": options.audio_tracks,
            "versions": {
                "sounds": sounds.VERSION,
                "speakers": speakers.VERSION,
                "edits": edits.VERSION,
            },
        }
        self._heard = measures | {"model": self._identity(options.sound_model, "sounds")}
        transcript = {
            "audio_tracks": options.audio_tracks,
            "version": speech.VERSION,
            "model": self._identity(options.speech_model, "transcript") or speech.DEFAULT_MODELS,
            "language": options.language,
            "glossary": options.glossary,
        }
        spoken = measures | {
            "transcript": transcript,
            "script": self._script,
            "speakers": options.speakers,
        }
        self._settings: dict[str, dict[str, Any]] = {
            "transcript": transcript,
            "speech": spoken,
            "sounds": self._heard | {"speech": spoken},
        }

    def is_current(self) -> bool:
        return all(self._entry.is_current(*track) for track in self._settings.items())

    def run(self) -> None:
        steps = {
            "transcript": self._transcribe,
            "speech": self._assign_speakers,
            "sounds": self._detect_events,
        }
        for name, step in steps.items():
            if not self._entry.is_current(name, self._settings[name]):
                step()

    @cached_property
    def frames(self) -> Arrays:
        """From the index, unless a run with other settings has replaced them."""
        from longear.audio import BLOCK_SECONDS

        ledger = self._entry.arrays("frames", self._heard)
        count = math.ceil(self._whole.end / BLOCK_SECONDS)
        try:
            return _joined((ledger.get(str(number)) for number in range(count)), count)
        except LookupError:
            return _joined(self._listening().measure(), count)

    @property
    def _whole(self) -> Span:
        return Span(0, self._entry.duration or 0)

    def _transcribe(self) -> None:
        from longear.tracks.speech.sentences import sentences

        listening = self._listening()
        words = self._entry.values("words", self._settings["transcript"])
        said = listening.transcribe(self._speech, words)
        self._entry.save_audio(listening.source)
        self._save(transcript=sentences(said, self._whole.end))
        words.clear()

    def _assign_speakers(self) -> None:
        from longear.tracks.speech.script import in_script

        self._progress(_SORTING, 0, 2)
        said, voices = speakers.assign(
            self.frames, self._entry.load("transcript"), self._options.speakers
        )
        fluent, hesitations = separate(in_script(utterance, self._script) for utterance in said)
        self._save(speech=fluent, hesitations=hesitations, voices=voices)

    def _detect_events(self) -> None:
        self._progress(_SORTING, 1, 2)
        found = map(self._clipped, sounds.detect(self.frames, self._options.sound_model))
        heard: dict[str, Any] = dict(zip(("sounds", "music", "ambience"), found, strict=True))
        stored = {name: self._entry.load(name) for name in ("speech", "voices", "damage")}
        changes = edits.detect(self.frames, Tracks(self._whole.end, **stored, **heard))
        # A burst of noise is one thing, not also a spell of rain.
        noise = [edit for edit in changes if edit.label == "noise"]
        for name, events in heard.items():
            heard[name] = tuple(e for e in events if sum(map(e.overlap, noise)) < e.duration / 2)
        self._save(**heard, edits=self._clipped(changes))
        self._progress(_SORTING, 2, 2)

    def _save(self, **tracks: Sequence[Any]) -> None:
        """Tracks that are made together share the settings of the first."""
        self._entry.save(dict.fromkeys(tracks, self._settings[next(iter(tracks))]), tracks)

    def _clipped(self, events: Iterable[Event]) -> tuple[Event, ...]:
        """Detectors work in whole frames, and the last of those may pass the end."""
        whole = self._whole
        return tuple(event.clip(whole) for event in events if event.overlap(whole))

    def _listening(self) -> "Listening":
        from longear.indexing.audio_pass import Listening

        source = self._entry.source(self._options.audio_tracks)
        ledger = self._entry.arrays("frames", self._heard)
        return Listening(source, self._options, ledger, self._progress)

    def _identity(self, model: str | None, track: str) -> Any:
        """A model's folder may be deleted once it has done its work: its track stays current."""
        stored = (self._entry.settings(track) or {}).get("model")
        if model and str(stored).startswith(f"{model}@") and not Path(model).is_dir():
            return stored
        return model and hub.identity(model)


def _joined(blocks: Iterable[Arrays | None], count: int) -> Arrays:
    """Filled in block by block, so that hours of frames are never held twice."""
    joined, filled = Arrays(), Counter[str]()
    for block in blocks:
        if block is None:
            raise LookupError
        for name, part in block.items():
            if name not in joined:  # No block is longer than the first.
                joined[name] = np.empty((count * len(part), *part.shape[1:]), part.dtype)
            joined[name][filled[name] : filled[name] + len(part)] = part
            filled[name] += len(part)
    return {name: array[: filled[name]] for name, array in joined.items()}
