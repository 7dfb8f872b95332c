"""What the tracks hold. This module loads no model, so reading an index stays quick."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

from longear.span import Span

Timed = TypeVar("Timed", bound=Span)

DOUBTFUL = 0.8
"""A word with less confidence is worth checking by ear: one in twenty, and half of the errors."""

# Scripts that put no space between words.
UNSPACED_LANGUAGES = frozenset({"zh", "yue", "ja", "th", "lo", "my", "km", "bo"})
UNSPACED = re.compile(
    "[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]"
)
_WITHIN_UNSPACED = re.compile(rf"(?<={UNSPACED.pattern}) (?={UNSPACED.pattern})")


@dataclass(frozen=True, slots=True)
class Word(Span):
    """A word with its punctuation and no space around it. In Chinese, a character or a few."""

    text: str
    confidence: float | None = None
    """From 0 to 1, how sure the recogniser was. None for a word that a person wrote."""
    hesitation: bool = False
    """Whether it is a filled pause, such as "um"."""


@dataclass(frozen=True, slots=True)
class Utterance(Span):
    """A sentence, or the part of one between long pauses, in one language by one speaker."""

    text: str
    language: str
    words: tuple[Word, ...]
    speaker: str | None = None

    @classmethod
    def of(cls, words: Iterable[Word], language: str, speaker: str | None = None) -> "Utterance":
        words = tuple(words)
        text = join_words((word.text for word in words), language)
        return cls(words[0].start, words[-1].end, text, language, words, speaker)


@dataclass(frozen=True, slots=True)
class Event(Span):
    """A sound, a stretch of music or ambience, or an edit. `score` runs from 0 to 1."""

    label: str
    score: float
    traits: tuple[tuple[str, str | float], ...] = ()
    """What was measured, by name: `("layer", "background")`, `("tempo", 96.0)`."""


@dataclass(frozen=True, slots=True)
class Voice:
    """What was measured of one speaker."""

    speaker: str
    pitch: float | None
    """Median fundamental frequency in Hz."""
    pace: float
    """Words a minute while speaking; characters in Chinese."""
    loudness: float
    """dB relative to full scale."""
    embedding: tuple[float, ...] = ()
    encoder: str | None = None
    """The model behind `embedding`. Two models' embeddings cannot be compared."""


@dataclass(frozen=True, slots=True)
class Tracks:
    """Everything heard in a recording, or in a part of it. Each track is in time order."""

    duration: float
    """Of the whole recording, also in a part."""
    speech: tuple[Utterance, ...] = ()
    sounds: tuple[Event, ...] = ()
    music: tuple[Event, ...] = ()
    ambience: tuple[Event, ...] = ()
    edits: tuple[Event, ...] = ()
    voices: tuple[Voice, ...] = ()
    damage: tuple[Span, ...] = ()
    """Audio that the file should hold, but that could not be decoded."""
    hesitations: tuple[Word, ...] = ()
    """Filled pauses, which `speech` leaves out. `hesitations.verbatim` puts them in."""

    def within(self, span: Span) -> "Tracks":
        """The entries that reach into `span`, whole and still on the recording's clock."""

        def inside(entries: tuple[Timed, ...]) -> tuple[Timed, ...]:
            return tuple(e for e in entries if e.start < span.end and e.end > span.start)

        return replace(
            self,
            speech=inside(self.speech),
            sounds=inside(self.sounds),
            music=inside(self.music),
            ambience=inside(self.ambience),
            edits=inside(self.edits),
            damage=inside(self.damage),
            hesitations=inside(self.hesitations),
        )


def join_words(words: Iterable[str], language: str) -> str:
    """Running text. Whatever the language, a word of another script is spaced in its own way."""
    if language not in UNSPACED_LANGUAGES:
        return _WITHIN_UNSPACED.sub("", " ".join(words))
    text = ""
    for word in words:
        apart = text and _is_spaced(text[-1]) and _is_spaced(word[0])
        text += f" {word}" if apart else word
    return text


def _is_spaced(character: str) -> bool:
    """Whether it belongs to a script that puts spaces between words."""
    return character.isascii() or (character.isalpha() and not UNSPACED.match(character))
