"""What a set holds: atomic annotations, task labels, and who made each."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from typing import Literal, get_args

from longear.audio import MAX_HOURS
from longear.errors import InputError
from longear.reasoning import Section
from longear.reasoning.protocol import Language as Language
from longear.span import Span
from longear.tracks.records import Event, Tracks, Utterance, Voice, Word

TaskName = Literal["DAC", "TAG", "TAC"]
TASKS: tuple[TaskName, ...] = get_args(TaskName)
Track = Literal["speech", "sound", "music", "environment"]
TRACKS: tuple[Track, ...] = get_args(Track)
SOUND_TRACKS = TRACKS[1:]


@dataclass(frozen=True, slots=True)
class Provenance:
    by: Literal["rule", "model", "person"]
    name: str
    seed: int | None = None


@dataclass(frozen=True, slots=True)
class Sentence(Span):
    """An entry of the speech track."""

    transcription: str
    speaker_attr: str = ""
    speaker: str | None = None
    language: str = "en"
    words: tuple[Word, ...] = ()
    verified_by: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Sound(Span):
    """An entry of the sound, music or environment track."""

    description: str
    label: str = ""
    """The kind of event in a word or two: one of `tracks.labels`, or a user's or a model's."""
    score: float = 1.0
    verified_by: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Passage(Span):
    """A stretch on one subject or with one scene: the span of a dense caption."""

    title: str = ""
    """What it is about, as a phrase that can follow "about". Empty if none passed the checks."""
    summary: str = ""
    """What is said, in a sentence or two that its words support. It too may be empty."""


@dataclass(frozen=True, slots=True)
class Annotation:
    """One recording's four tracks (LAT-Audio, section 3.2 B), with its global timeline."""

    name: str
    """The recording's id in the set."""
    source: str
    """The file's path within the folder that it came from."""
    sha256: str
    duration: float
    language: Language
    scenario: str = ""
    scenario_reason: str = ""
    timeline: tuple[Section, ...] = ()
    passages: tuple[Passage, ...] = ()
    speech: tuple[Sentence, ...] = ()
    sound: tuple[Sound, ...] = ()
    music: tuple[Sound, ...] = ()
    environment: tuple[Sound, ...] = ()
    voices: tuple[Voice, ...] = ()
    provenance: dict[str, Provenance] = field(default_factory=dict)
    """By the name of the field that it accounts for."""
    made_from: str = ""
    """A digest of the inputs and settings. While it holds, the work is not done again."""

    def __post_init__(self) -> None:
        if not 0 < self.duration <= MAX_HOURS * 3600:
            raise InputError(
                f"a duration is above 0 s and within {MAX_HOURS} h, not {self.duration}"
            )

    @property
    def whole(self) -> Span:
        return Span(0.0, self.duration)

    @property
    def entries(self) -> tuple[Sentence | Sound, ...]:
        """Those of all four tracks."""
        return (*self.speech, *self.sound, *self.music, *self.environment)

    @property
    def from_audio_model(self) -> bool:
        """Whether an audio model wrote the tracks. Only then are sentences aligned afterwards."""
        return "alignment" in self.provenance

    def tracks(self) -> Tracks:
        """The same, as the rest of longear reads it."""

        def events(entries: tuple[Sound, ...]) -> tuple[Event, ...]:
            return tuple(Event(e.start, e.end, e.label or e.description, e.score) for e in entries)

        speech = tuple(
            Utterance(s.start, s.end, s.transcription, s.language, s.words, s.speaker)
            for s in self.speech
        )
        sounds, music, ambience = map(events, (self.sound, self.music, self.environment))
        return Tracks(self.duration, speech, sounds, music, ambience, voices=self.voices)


@dataclass(frozen=True, slots=True)
class Label(Span):
    """A TAG query with its span, a TAC span with its caption, or one of a DAC row's captions."""

    recording: str
    task: TaskName
    text: str
    """The bare query, or the caption."""
    language: Language
    provenance: Provenance
    kind: str = ""
    """What a query turns on: `speech`, `sound`, `relative` and so on."""
    landmarks: tuple[Span, ...] = ()
    """Other places that a query refers to, such as the words that a sound follows."""
    verified_by: tuple[str, ...] = ()
    """The people who accepted it. Only the export of a review fills this in."""

    @property
    def id(self) -> str:
        """Follows from the content alone, so it can never come to mean another label."""
        times = f"{self.start:.3f} {self.end:.3f}"
        return f"{self.task}-{digest(self.recording, self.task, times, self.text)}"


@cache
def by_rule(seed: int | None = None) -> Provenance:
    """This program's rules."""
    return Provenance("rule", f"longear {version('longear')}", seed)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=repr).encode()).hexdigest()[:16]
