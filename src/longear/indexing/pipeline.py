"""Bring a recording's tracks up to date, redoing only those whose settings have changed.

    audio --> frames and transcript --> speech and voices --> sounds, music, ambience and edits

A track is stored with its own settings and those of all that it was made from.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from longear.indexing.options import SCRIPTS, IndexOptions
from longear.jobs import Progress, cores, exclusive, no_progress
from longear.models import hub, voice
from longear.models.arrays import Arrays
from longear.span import Span
from longear.store import Entry, home
from longear.store.encoding import to_json
from longear.tracks import edits, sounds, speakers, speech
from longear.tracks.hesitations import separate
from longear.tracks.records import Event, Tracks

if TYPE_CHECKING:
    from longear.indexing.audio_pass import Listening

_VOICES, _SOUNDS = "Telling voices apart", "Sorting out sounds"


def index(entry: Entry, options: IndexOptions, progress: Progress, latest: bool = False) -> None:
    """Make every track that is missing or stale. With none, this loads no model.

    With `latest`, speakers by the built-in encoder are stale if the hub now serves the default.
    """
    _Indexing(entry, options, progress, latest).run()


def alone(entry: Entry, progress: Progress) -> AbstractContextManager[None]:
    """A second process waits for the first, and so neither repeats its work nor mixes with it."""
    waiting = partial(progress, "Waiting for another process", 0, 0)
    return exclusive(lock_of(entry.digest), waiting)


def lock_of(digest: str) -> Path:
    """The file that is locked while a recording is being indexed."""
    return home() / "locks" / digest


def is_current(entry: Entry, options: IndexOptions, latest: bool = False) -> bool:
    """Whether every track was made with `options`. This reads no track.

    With `latest`, it must also have been made by today's default models and methods.
    """
    wanted = _Indexing(entry, options, no_progress, latest).settings
    if latest:
        return all(entry.is_current(track, settings) for track, settings in wanted.items())
    return all(
        (stored := entry.settings(track)) is not None
        and _choices(stored, options) == _choices(settings, options)
        for track, settings in wanted.items()
    )


def is_superseded(entry: Entry) -> bool:
    """Whether the transcript is an earlier release's, which only `index` with `latest` replaces."""
    return bool((entry.settings("transcript") or {}).get("version", 0) < speech.VERSION)


def frames(entry: Entry, options: IndexOptions, progress: Progress = no_progress) -> Arrays:
    """What was measured frame by frame, over the whole of an indexed recording."""
    return _Indexing(entry, options, progress).frames


def frame_settings(entry: Entry) -> dict[str, Any]:
    """What the frames behind the stored tracks were measured with, current or not."""
    return {
        name: value for name, value in (entry.settings("sounds") or {}).items() if name != "speech"
    }


class _Indexing:
    def __init__(
        self, entry: Entry, options: IndexOptions, progress: Progress, latest: bool = False
    ) -> None:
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
            "model": self._identity(options.speech_model, "transcript") or speech.default_models(),
            "language": options.language,
            "glossary": options.glossary,
        }
        spoken = measures | {
            "transcript": transcript,
            "script": self._script,
            "speakers": options.speakers,
            "speaker_model": self._speaker_model(latest),
        }
        self.settings: dict[str, dict[str, Any]] = {
            "transcript": transcript,
            "speech": spoken,
            "sounds": self._heard | {"speech": spoken},
        }

    def run(self) -> None:
        name = self._options.speaker_model
        if name and not self._entry.is_current("speech", self.settings["speech"]):
            voice.speaker_encoder(name)  # A wrong name fails before any work is done.
        steps = {
            "transcript": self._transcribe,
            "speech": self._assign_speakers,
            "sounds": self._detect_events,
        }
        for name, step in steps.items():
            if not self._entry.is_current(name, self.settings[name]):
                step()

    @cached_property
    def frames(self) -> Arrays:
        """From the index, unless a run with other settings has replaced them."""
        from longear.audio import BLOCK_SECONDS

        ledger = self._entry.arrays("frames", self._heard)
        count = math.ceil(self._whole.end / BLOCK_SECONDS)
        stored = _joined((ledger.get(str(number)) for number in range(count)), count)
        return stored or _joined(self._listening().measure(), count)

    def _speaker_model(self, latest: bool) -> Any:
        """The identity of the encoder that is wanted. Only `latest` may make this ask the hub."""
        if (name := self._options.speaker_model) == voice.BUILT_IN:
            return voice.BUILT_IN_IDENTITY
        if name:
            return self._identity(name, "speech", "speaker_model")
        if (self._entry.settings("speech") or {}).get("speaker_model") != voice.BUILT_IN_IDENTITY:
            return voice.DEFAULT_MODEL
        return voice.speaker_encoder().identity if latest else voice.BUILT_IN_IDENTITY

    @property
    def _whole(self) -> Span:
        return Span(0, self._entry.duration or 0)

    def _transcribe(self) -> None:
        from longear.tracks.speech.sentences import sentences

        listening = self._listening()
        words = self._entry.values("words", self.settings["transcript"])
        said = listening.transcribe(self._speech, words)
        self._entry.save_audio(listening.source)
        self._save(transcript=sentences(said, self._whole.end))
        words.clear()

    def _assign_speakers(self) -> None:
        from longear.tracks.speakers.embedding import Embedder
        from longear.tracks.speech.script import in_script

        settings, tracks = self.settings["speech"], self._options.audio_tracks
        built_in = settings["speaker_model"] == voice.BUILT_IN_IDENTITY
        encoder = voice.speaker_encoder(voice.BUILT_IN if built_in else self._options.speaker_model)
        settings["speaker_model"] = encoder.identity  # The hub may have refused the default.
        embed = Embedder(
            encoder,
            lambda: self._entry.source(tracks).blocks(),
            self._entry.arrays("embeddings", {"audio_tracks": tracks, "model": encoder.identity}),
            self._options.threads or cores(),
            lambda seconds: self._progress(_VOICES, seconds, self._whole.end),
        )
        transcript = self._entry.load("transcript")
        said, voices = speakers.assign(self.frames, transcript, embed, self._options.speakers)
        fluent, hesitations = separate(in_script(utterance, self._script) for utterance in said)
        self._save(speech=fluent, hesitations=hesitations, voices=voices)

    def _detect_events(self) -> None:
        self._progress(_SOUNDS, 0, 1)
        found = map(self._clipped, sounds.detect(self.frames, self._options.sound_model))
        heard: dict[str, Any] = dict(zip(("sounds", "music", "ambience"), found, strict=True))
        stored = {name: self._entry.load(name) for name in ("speech", "voices", "damage")}
        changes = edits.detect(self.frames, Tracks(self._whole.end, **stored, **heard))
        # A burst of noise is one thing, not also a spell of rain.
        noise = [edit for edit in changes if edit.label == "noise"]
        for name, events in heard.items():
            heard[name] = tuple(e for e in events if sum(map(e.overlap, noise)) < e.duration / 2)
        self._save(**heard, edits=self._clipped(changes))
        self._progress(_SOUNDS, 1, 1)

    def _save(self, **tracks: Sequence[Any]) -> None:
        """Tracks that are made together share the settings of the first."""
        self._entry.save(dict.fromkeys(tracks, self.settings[next(iter(tracks))]), tracks)

    def _clipped(self, events: Iterable[Event]) -> tuple[Event, ...]:
        """Detectors work in whole frames, and the last of those may pass the end."""
        whole = self._whole
        return tuple(event.clip(whole) for event in events if event.overlap(whole))

    def _listening(self) -> "Listening":
        from longear.indexing.audio_pass import Listening

        source = self._entry.source(self._options.audio_tracks)
        ledger = self._entry.arrays("frames", self._heard)
        return Listening(source, self._options, ledger, self._progress)

    def _identity(self, model: str | None, track: str, setting: str = "model") -> Any:
        """A model's folder may be deleted once it has done its work: its track stays current."""
        stored = (self._entry.settings(track) or {}).get(setting)
        if model and str(stored).startswith(f"{model}@") and not Path(model).is_dir():
            return stored
        return model and hub.identity(model)


def _choices(settings: Mapping[str, Any], options: IndexOptions) -> str:
    """What the user chose: the settings without versions, unset options and default models."""

    def chosen(name: str, value: Any) -> bool:
        if name == "speaker_model":
            return bool(options.speaker_model)
        return name not in ("version", "versions") and (name != "model" or isinstance(value, str))

    return to_json(
        {
            name: _choices(value, options) if isinstance(value, Mapping) else value
            for name, value in settings.items()
            if value and chosen(name, value)
        }
    )


def _joined(blocks: Iterable[Arrays | None], count: int) -> Arrays:
    """Block by block, so that hours of frames are never held twice. Empty if one is lost."""
    joined, filled = Arrays(), Counter[str]()
    for block in blocks:
        if block is None:
            return {}
        for name, part in block.items():
            if name not in joined:  # No block is longer than the first.
                joined[name] = np.empty((count * len(part), *part.shape[1:]), part.dtype)
            joined[name][filled[name] : filled[name] + len(part)] = part
            filled[name] += len(part)
    return {name: array[: filled[name]] for name, array in joined.items()}
