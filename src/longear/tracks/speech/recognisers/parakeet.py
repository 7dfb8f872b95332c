"""Parakeet: decode short segments into timed words, and decode again the speech that it skips."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from longear.errors import InputError
from longear.models.arrays import Array
from longear.models.parakeet.glossary import respell
from longear.models.parakeet.model import SUBSAMPLING, Parakeet
from longear.models.parakeet.words import TokenWord, continued, words_of
from longear.tracks.runs import runs
from longear.tracks.speech import PARAKEET_LANGUAGES
from longear.tracks.speech.figures import with_figures
from longear.tracks.speech.recognisers import Request, TimedWord, Transcription
from longear.tracks.speech.windows import CERTAIN_SPEECH, CLEAR_SPEECH, FRAME_RATE, Window

_STRIDE = SUBSAMPLING // 2  # a window's frames in one of the encoder's
# Longer segments cost more in attention, and lose more sentences where the voice changes.
_LONGEST = 20 * FRAME_RATE  # frames
_PAUSE = 12  # frames that are kept of a pause: enough to punctuate by
_SKIPPED = 20  # frames of clear speech between two words; less is a breath or a drawn-out sound
_LAG = 2  # frames by which a word's first token comes after its sound, against a forced aligner
_ROUNDS = 3
_BREATH = 1.2  # seconds; no sentence goes on after a longer pause
_FULL_STOP = re.compile(r"(?<=\w\w)\.$")  # and not the last dot of "U.S."
_SURE = 0.8  # mean confidence that words need, where the sound may be no speech at all


def load(name: str, threads: int, device: str) -> "ParakeetRecogniser":
    return ParakeetRecogniser(Parakeet(name, threads, device))


@dataclass(frozen=True)
class _Segment:
    window: Window
    quiet: Array
    frames: Array
    """Those of the window that were encoded."""
    states: Array


@dataclass
class ParakeetRecogniser:
    model: Parakeet
    names_languages: bool = False

    def check(self, request: Request) -> None:
        if request.language not in (None, *PARAKEET_LANGUAGES):
            known = ", ".join(sorted(PARAKEET_LANGUAGES))
            raise InputError(
                f"the speech model has no language {request.language!r}; it knows {known}"
            )

    def transcribe(self, windows: Iterable[Window], request: Request) -> Transcription:
        words, language = list[TimedWord](), request.language or "en"
        parts: Iterable[Window] = (part for window in windows for part in _shortened(window))
        for attempt in range(_ROUNDS):
            segments = [self._encode(part, language) for part in parts if part.has_speech()]
            parts = again = []
            hypotheses = self.model.decode([segment.states for segment in segments])
            for segment, (before, tokens) in zip(
                segments, pairwise([[], *hypotheses]), strict=True
            ):
                found, window = words_of(self.model, tokens), segment.window
                if found and before and not attempt:
                    found = continued(self.model, segment.states, found, before)
                if found and request.glossary:
                    found = respell(self.model, segment.states, found, request.glossary)
                places = list(_places(found, segment))
                if not _founded(found, places, window, retry=attempt > 0):
                    found, places = [], []
                timed = [
                    TimedWord.at(window, place, word.text, language, word.confidence)
                    for word, place in zip(found, places, strict=True)
                ]
                if words and timed and not attempt:
                    words[-1] = _before(words[-1], timed[0])
                words += timed
                again += _skipped(places, window)
        return Transcription(list(with_figures(sorted(words))) if language == "en" else words, [])

    def _encode(self, window: Window, language: str) -> _Segment:
        """Pauses are shortened first, which saves a sixth of the work on conversation."""
        quiet, kept = window.quiet(), np.ones(len(window), bool)
        for pause in runs(quiet):
            kept[pause][_PAUSE // 2 : -_PAUSE // 2] = False
        states = self.model.encode(self.model.features(window[kept].audio()), language == "en")
        return _Segment(window, quiet, np.flatnonzero(kept), states)


def _before(last: TimedWord, first: TimedWord) -> TimedWord:
    """A segment's last word, with a comma for its full stop if the next goes on in lower case."""
    goes_on = first.text[0].islower() and first.start - last.end < _BREATH
    return last._replace(text=_FULL_STOP.sub(",", last.text)) if goes_on else last


def _shortened(window: Window) -> list[Window]:
    if len(window) <= _LONGEST:
        return [window]
    return [part for half in _halves(window) for part in _shortened(half)]


def _halves(window: Window) -> list[Window]:
    cut = window.best_pause(len(window) // 3, 2 * len(window) // 3)
    return [window[:cut], window[cut:]]


def _places(words: Sequence[TokenWord], segment: _Segment) -> Iterator[slice]:
    """Each word's frames. A token's duration runs on into a pause, so quiet is taken off."""
    count = len(segment.frames)
    starts = np.array([word.first * _STRIDE - _LAG for word in words], int)
    # Several words may be emitted at one frame, or at the last. Each gets a frame of its own.
    order = np.arange(len(words))
    starts = np.maximum.accumulate((starts - order).clip(0, max(0, count - len(words)))) + order
    for word, (start, limit) in zip(words, pairwise([*starts, count]), strict=True):
        stop = min(limit, max(word.stop * _STRIDE, start + 1))
        frames = segment.frames[min(start, count - 1) : stop]
        cuts = 1 + np.flatnonzero(np.diff(segment.window.clock[frames]) > 1)
        frames = max(np.split(frames, cuts), key=lambda part: (~segment.quiet[part]).sum())
        sounded = frames[~segment.quiet[frames]]
        first, last = (sounded if len(sounded) > 1 else frames)[[0, -1]]
        yield slice(int(first), int(last) + 1)


def _founded(
    words: Sequence[TokenWord], places: Sequence[slice], window: Window, retry: bool
) -> bool:
    """A cough or a bar of music may get a "Yeah", so what is less like speech must be surer."""
    if not words:
        return False
    speech = max(window.speech[place].max() for place in places)
    sure = np.mean([word.confidence for word in words]) > _SURE
    return bool(sure or speech > (CERTAIN_SPEECH if retry else CLEAR_SPEECH))


def _skipped(places: Sequence[slice], window: Window) -> list[Window]:
    """What to decode again: the gaps that hold speech, or in halves a segment that gave nothing."""
    if not places:
        return _halves(window) if window.surely_speech() else []
    return [window[gap] for gap in window.gaps(places, _SKIPPED)]
