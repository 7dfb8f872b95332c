"""Give each stretch of speech to the recogniser that is best at its language.

Parakeet cannot name a language, and asking Whisper about every window would add a fifth to the
time. So a batch that opens in English is taken for English, and Whisper is asked only about the
stretches whose words give cause for doubt.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, tee

from longear.models.whisper.model import Whisper
from longear.tracks.speech import (
    BASE_MODEL,
    PARAKEET_LANGUAGES,
    SpeechSettings,
    default_models,
    doubts,
    languages,
    recognisers,
)
from longear.tracks.speech.recognisers import Recogniser, Request, TimedWord
from longear.tracks.speech.recognisers.whisper import WhisperRecogniser
from longear.tracks.speech.windows import FRAME_RATE, Window

_OPENING = 6 * FRAME_RATE  # frames of speech from which a batch's language is told

Labelled = tuple[Window, str]


class Transcriber:
    """Threads may share one. A model is loaded when its language is first heard."""

    def __init__(self, settings: SpeechSettings, threads: int = 1, device: str = "cpu") -> None:
        self._threads, self._device = threads, device
        self._request = Request(settings.language, settings.glossary)
        self._main, self._other = (settings.model,) * 2 if settings.model else default_models()
        if settings.model or settings.language:  # These are refused before any work.
            self._recogniser(settings.language or "en").check(self._request)

    def transcribe(self, windows: Iterable[Window]) -> list[TimedWord]:
        """The words of a batch of windows, in order."""
        windows = filter(Window.has_speech, windows)
        if (first := next(windows, None)) is None:
            return []
        windows = chain([first], windows)
        if self._request.language:
            return sorted(self._in_language(windows, self._request.language))
        if self._main == self._other and (only := self._load(self._main)).names_languages:
            return sorted(only.transcribe(windows, self._request).words)
        opening = first[first.near(first.spoken())][:_OPENING]
        language = languages.identify(self._identifier(), opening)
        if language == "en":
            words = self._in_english(windows)
        elif language in PARAKEET_LANGUAGES:
            words = self._by_language(self._divided(windows, language))
        else:
            words = self._by_language((window, language) for window in windows)
        return doubts.relabelled(sorted(words))

    def _in_english(self, windows: Iterable[Window]) -> list[TimedWord]:
        windows, again = tee(windows)
        words = self._in_language(windows, "en")
        doubted = (part for window in again for part in doubts.about_english(words, window))
        foreign = [pair for pair in self._divided(doubted, "en") if pair[1] != "en"]
        return doubts.outside(words, [part for part, _ in foreign]) + self._by_language(foreign)

    def _by_language(self, parts: Iterable[Labelled]) -> list[TimedWord]:
        """The model for other languages tells them apart better, so it names them again."""
        known, words = defaultdict[str, list[Window]](list), list[TimedWord]()

        def others(parts: Iterable[Labelled]) -> Iterator[Window]:
            for window, language in parts:
                if language in PARAKEET_LANGUAGES:
                    known[language].append(window)
                else:
                    yield window

        rest = others(parts)
        if (first := next(rest, None)) is not None:
            request = replace(self._request, leave=PARAKEET_LANGUAGES)
            words, left = self._load(self._other).transcribe(chain([first], rest), request)
            for window, language in left:
                known[language].append(window)
        return words + [w for name, group in known.items() for w in self._in_language(group, name)]

    def _in_language(self, windows: Iterable[Window], language: str) -> list[TimedWord]:
        request, recogniser = replace(self._request, language=language), self._recogniser(language)
        windows, again = tee(windows)
        words = recogniser.transcribe(windows, request).words
        if language == "en" or recogniser.names_languages or self._main == self._other:
            return words
        # Parakeet cannot be told the language either, and may slip into English.
        if slipped := [part for window in again for part in doubts.in_english(words, window)]:
            retold = self._load(self._other).transcribe(slipped, request).words
            return doubts.outside(words, slipped) + retold
        return words

    def _divided(self, windows: Iterable[Window], expected: str) -> Iterator[Labelled]:
        for window in windows:
            model = self._identifier()
            states = model.encode(window.audio())
            for part, language in languages.divide(model, states, window, expected, routing=True):
                yield window[part], language

    def _identifier(self) -> Whisper:
        recogniser = self._load(BASE_MODEL)
        assert isinstance(recogniser, WhisperRecogniser)
        return recogniser.model

    def _recogniser(self, language: str) -> Recogniser:
        return self._load(self._main if language in PARAKEET_LANGUAGES else self._other)

    def _load(self, name: str) -> Recogniser:
        return recognisers.load(name, self._threads, self._device)
