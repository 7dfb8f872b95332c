"""Whisper: decode windows into timed words, and decode again whatever does not fit the sound."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from longear.errors import InputError
from longear.models.whisper.model import EncoderStates, Hypothesis, Whisper
from longear.tracks.speech import checks, languages
from longear.tracks.speech.alignment import Placed, place
from longear.tracks.speech.recognisers import Request, TimedWord, Transcription
from longear.tracks.speech.windows import FRAME_RATE, Window

# Whisper imitates what it takes to have been said before: here, punctuated simplified Chinese.
_STYLE = {"zh": "以下是普通话的句子，请听。"}
_MAX_GLOSSARY_TOKENS = 200  # Prompt and transcript share the decoder's 448 positions.
_MAX_TOKENS = 224
_MOST_BYTES = 60e6  # past which the encoded windows are decoded: never with base, at six with small
_TOKENS_PER_SECOND = 24  # above the fastest speech in the scripts that take most tokens


def load(name: str, threads: int, device: str) -> "WhisperRecogniser":
    return WhisperRecogniser(Whisper(name, threads, device))


@dataclass
class WhisperRecogniser:
    model: Whisper
    names_languages: bool = True

    def check(self, request: Request) -> None:
        _Batch(self.model, request).prompt(request.language or "en")

    def transcribe(self, windows: Iterable[Window], request: Request) -> Transcription:
        """Windows are decoded side by side, as far as memory allows."""
        batch, words, attempts = _Batch(self.model, request), list[TimedWord](), list[_Attempt]()
        for window in filter(Window.has_speech, windows):
            attempts += batch.attempts(window)
            if sum(attempt.states.bytes for attempt in attempts) > _MOST_BYTES:
                words += batch.finish(attempts)
                attempts = []
        return Transcription([*words, *batch.finish(attempts)], batch.left)


@dataclass(frozen=True)
class _Attempt:
    window: Window
    language: str
    states: EncoderStates
    passed_over: bool
    """An earlier attempt at this audio found no words in it."""


@dataclass
class _Batch:
    model: Whisper
    request: Request
    left: list[tuple[Window, str]] = field(default_factory=list)

    def attempts(
        self, window: Window, expected: str | None = None, passed_over: bool = False
    ) -> Iterator[_Attempt]:
        """One for each run of one language. `expected` is that of the audio around the window."""
        states = self.model.encode(window.audio())
        if self.request.language:
            yield _Attempt(window, self.request.language, states, passed_over)
            return
        parts = languages.divide(self.model, states, window, expected)
        for part, language in parts:
            if language in self.request.leave:
                self.left.append((window[part], language))
            else:
                own = states if len(parts) == 1 else self.model.encode(window[part].audio())
                yield _Attempt(window[part], language, own, passed_over)

    def finish(self, attempts: Sequence[_Attempt]) -> Iterator[TimedWord]:
        while attempts:
            again: list[_Attempt] = []
            for attempt, hypothesis in self._decode(attempts):
                words, retries = self._judge(attempt, hypothesis)
                for word in words:
                    frames, confidence = slice(word.first, word.last), math.exp(word.logprob)
                    yield TimedWord.at(
                        attempt.window, frames, word.text, attempt.language, confidence
                    )
                again += retries
            attempts = again

    def prompt(self, language: str) -> list[int]:
        vocabulary, terms = self.model.vocabulary, ", ".join(self.request.glossary)
        glossary = vocabulary.encode(f" {terms}.") if terms else []
        if len(glossary) > _MAX_GLOSSARY_TOKENS:
            raise InputError(
                f"the glossary takes {len(glossary)} tokens, and Whisper can heed "
                f"{_MAX_GLOSSARY_TOKENS}; keep the terms that it gets wrong"
            )
        return vocabulary.prompt(language, glossary + vocabulary.encode(_STYLE.get(language, "")))

    def _decode(self, attempts: Sequence[_Attempt]) -> Iterator[tuple[_Attempt, Hypothesis]]:
        groups = defaultdict(list)
        for attempt in attempts:
            groups[attempt.language].append(attempt)
        for language, group in groups.items():
            seconds = (len(attempt.window) // FRAME_RATE + 1 for attempt in group)
            limits = [min(_MAX_TOKENS, _TOKENS_PER_SECOND * length) for length in seconds]
            states = [attempt.states for attempt in group]
            yield from zip(
                group, self.model.read(states, self.prompt(language), limits), strict=True
            )

    def _judge(
        self, attempt: _Attempt, hypothesis: Hypothesis
    ) -> tuple[list[Placed], list[_Attempt]]:
        """The words to keep, and the parts to decode again."""
        vocabulary, window, tokens = self.model.vocabulary, attempt.window, hypothesis.tokens
        ended = tokens[-1] == vocabulary.end
        words = place(hypothesis, vocabulary.pieces(tokens[: -1 if ended else None]), window)
        kept = checks.attended(words)
        gaps = checks.skipped(kept, window)
        founded = checks.founded(kept, window, attempt.passed_over)
        if founded or not ended or (words and window.surely_speech()):
            lost = not ended or checks.lost(words, kept, gaps)
        else:  # What gives no words twice is music or noise, however finely it is cut.
            lost = bool(gaps) and not attempt.passed_over
        if lost and checks.worth_halving(window):
            cut = window.best_pause(len(window) // 4, 3 * len(window) // 4)
            passed_over = attempt.passed_over or (ended and not founded)
            return [], self._again(attempt, [slice(cut), slice(cut, None)], passed_over)
        return founded, self._again(attempt, gaps if founded else [], passed_over=True)

    def _again(
        self, attempt: _Attempt, parts: Sequence[slice], passed_over: bool
    ) -> list[_Attempt]:
        """The language is asked anew, since Whisper skips speech in one that it did not expect."""
        windows = filter(Window.has_speech, (attempt.window[part] for part in parts))
        return [a for w in windows for a in self.attempts(w, attempt.language, passed_over)]
