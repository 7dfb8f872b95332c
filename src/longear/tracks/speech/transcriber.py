"""Read windows into timed words, and read again whatever does not fit the sound."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from longear.errors import InputError
from longear.models import hub
from longear.models.whisper.model import FRAME_RATE, Memory, Reading, Whisper
from longear.models.whisper.vocabulary import Vocabulary
from longear.tracks.speech import DEFAULT_MODELS, SpeechSettings, checks, languages
from longear.tracks.speech.alignment import Placed, place
from longear.tracks.speech.windows import Window

# Whisper imitates what it takes to have been said before: here, punctuated simplified Chinese.
_STYLE = {"zh": "以下是普通话的句子，请听。"}
_MAX_GLOSSARY_TOKENS = 200  # Prompt and transcript share the decoder's 448 positions.
_MAX_TOKENS = 224
_MOST_BYTES = 60e6  # past which the encoded windows are decoded: never with base, at six with small
_TOKENS_PER_SECOND = 24  # above the fastest speech in the scripts that take most tokens


class Said(NamedTuple):
    """A word on the recording's clock."""

    start: float
    end: float
    text: str
    language: str


@dataclass(frozen=True)
class _Take:
    """One attempt at a window."""

    window: Window
    language: str
    model: Whisper
    memory: Memory
    passed_over: bool = False
    """An earlier reading of this audio found no words in it."""


class Transcriber:
    """Threads may share one. A model is loaded when its language is first heard."""

    def __init__(self, settings: SpeechSettings, threads: int = 1, device: str = "cpu") -> None:
        self._settings, self._threads, self._device = settings, threads, device
        self._models: dict[str, Whisper] = {}
        self._loading = threading.Lock()
        self._scout = self._model(settings.language)
        # A bad language or glossary is refused before any work.
        self._prompt(self._scout.vocabulary, settings.language or "en")

    def transcribe(self, windows: Iterable[Window]) -> list[Said]:
        """The words of a few windows, which are decoded side by side as far as memory allows."""
        said: list[Said] = []
        takes: list[_Take] = []
        model = self._scout
        for window in filter(checks.worth_reading, windows):
            takes += self._takes(window, model)
            # Talk mostly goes on in one language, so the next window need not be encoded twice.
            model = self._model(takes[-1].language)
            if sum(take.memory.bytes for take in takes) > _MOST_BYTES:
                said += self._settle(takes)
                takes = []
        return sorted([*said, *self._settle(takes)])

    def _settle(self, takes: Sequence[_Take]) -> Iterator[Said]:
        while takes:
            again: list[_Take] = []
            for take, reading in self._read(takes):
                words, retakes = self._judge(take, reading)
                yield from (_on_the_clock(word, take) for word in words)
                again += retakes
            takes = again

    def _takes(
        self, window: Window, model: Whisper, expected: str | None = None
    ) -> Iterator[_Take]:
        """A take for each run of one language, by the model for that language."""
        memory = model.encode(window.audio())
        if self._settings.language:
            yield _Take(window, self._settings.language, model, memory)
            return
        scouting = model is self._scout and not self._settings.model
        parts = languages.divide(model, memory, window, expected, final=not scouting)
        for reader, group in groupby(parts, lambda p: self._model(p[1]) if scouting else model):
            run = list(group)
            if reader is not model:  # The model for other languages also tells them apart better.
                yield from self._takes(window[run[0][0].start : run[-1][0].stop], reader, expected)
                continue
            for part, language in run:
                own = memory if len(parts) == 1 else model.encode(window[part].audio())
                yield _Take(window[part], language, model, own)

    def _read(self, takes: Sequence[_Take]) -> Iterator[tuple[_Take, Reading]]:
        groups = defaultdict(list)
        for take in takes:
            groups[take.model, take.language].append(take)
        for (model, language), group in groups.items():
            prompt = self._prompt(model.vocabulary, language)
            seconds = (len(take.window) // FRAME_RATE + 1 for take in group)
            limits = [min(_MAX_TOKENS, _TOKENS_PER_SECOND * length) for length in seconds]
            readings = model.read([take.memory for take in group], prompt, limits)
            yield from zip(group, readings, strict=True)

    def _judge(self, take: _Take, reading: Reading) -> tuple[list[Placed], list[_Take]]:
        """The words to keep, and the parts to read again."""
        vocabulary, window = take.model.vocabulary, take.window
        ended = reading.tokens[-1] == vocabulary.end
        words = place(reading, vocabulary.pieces(reading.tokens[: -1 if ended else None]), window)
        kept = checks.attended(words)
        gaps = checks.skipped(kept, window)
        founded = checks.founded(kept, window, take.passed_over)
        if founded or not ended or (words and window.surely_speech()):
            lost = not ended or checks.lost(words, kept, gaps)
        else:  # What gives no words twice is music or noise, however finely it is cut.
            lost = bool(gaps) and not take.passed_over
        if lost and checks.worth_halving(window):
            cut = window.best_pause(len(window) // 4, 3 * len(window) // 4)
            halves = [slice(cut), slice(cut, None)]
            return [], self._again(take, halves, take.passed_over or (ended and not founded))
        return founded, self._again(take, gaps if founded else [], passed_over=True)

    def _again(self, take: _Take, parts: Sequence[slice], passed_over: bool) -> list[_Take]:
        """The language is asked anew, since Whisper skips speech in one that it did not expect."""
        return [
            replace(retake, passed_over=passed_over)
            for window in filter(checks.worth_reading, (take.window[part] for part in parts))
            for retake in self._takes(window, take.model, take.language)
        ]

    def _prompt(self, vocabulary: Vocabulary, language: str) -> list[int]:
        terms = ", ".join(self._settings.glossary)
        glossary = vocabulary.encode(f" {terms}.") if terms else []
        if len(glossary) > _MAX_GLOSSARY_TOKENS:
            raise InputError(
                f"the glossary takes {len(glossary)} tokens, and Whisper can heed "
                f"{_MAX_GLOSSARY_TOKENS}; keep the terms that it gets wrong"
            )
        return vocabulary.prompt(language, glossary + vocabulary.encode(_STYLE.get(language, "")))

    def _model(self, language: str | None) -> Whisper:
        name = self._settings.model_for(language)
        with self._loading:
            if name not in self._models:
                self._models[name] = _whisper(name, hub.identity(name), self._threads, self._device)
            return self._models[name]


@lru_cache(maxsize=len(DEFAULT_MODELS))
def _whisper(name: str, identity: str, threads: int, device: str) -> Whisper:
    """Kept for the next file, unless the model's folder, and so its `identity`, has changed."""
    return Whisper(name, threads, device)


def _on_the_clock(word: Placed, take: _Take) -> Said:
    first, last = int(take.window.clock[word.first]), int(take.window.clock[word.last - 1]) + 1
    return Said(first / FRAME_RATE, last / FRAME_RATE, word.text, take.language)
