"""Which language is spoken in each part of a window.

Whisper reads a window in one language, and translates or drops any other. So the decoder is asked
about each phrase, which costs little, and a part that seems to differ is then heard on its own.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import TypeVar

import numpy as np

from longear.models.arrays import Array
from longear.models.whisper.model import EncoderStates, Whisper
from longear.tracks.paths import best_path
from longear.tracks.speech.windows import FRAME_RATE, Window

Label = TypeVar("Label")

_SHORTEST_PHRASE = FRAME_RATE  # frames of speech; less says little about its language
_PAUSE = 4  # frames
_WHOLE = slice(None)
# On short or accented speech Whisper leans to rare languages. So these, and the language of the
# audio around a part, get a head start in log odds.
_LIKELY, _HEAD_START = ("en", "zh"), 2.0
# In music, it names a rare language and is sure of it. So a window with under this share of clear
# speech needs far better odds to bring in the model for other languages.
_SCRAPS, _HEAD_START_IN_SCRAPS = 0.1, 6.0
# A phrase leans to its neighbours' language, so the other likely one gets this much more.
_SUSPICION = 1.5
_CHANGE = 1.5  # what a change of language must gain, in log odds times seconds
# Hearing a part alone costs a third of a window or more, and brief ones are mostly false alarms.
_BRIEF, _CLEAR_LEAD = 2.0, 4.0  # seconds of speech; log odds


def identify(whisper: Whisper, window: Window) -> str:
    """The language of most of a window, to pick a recogniser by."""
    names = list(whisper.vocabulary.languages)
    (odds,) = whisper.identify(whisper.encode(window.audio()), [_WHOLE])
    head_start = _HEAD_START if window.surely_speech() else _HEAD_START_IN_SCRAPS
    return names[int((odds + head_start * np.isin(names, _LIKELY)).argmax())]


def divide(
    whisper: Whisper,
    states: EncoderStates,
    window: Window,
    expected: str | None,
    routing: bool = False,
) -> list[tuple[slice, str]]:
    """The window's runs of one language, in order. `expected` is that of the audio around it.

    With `routing`, the answer only picks a recogniser, which may have to be downloaded.
    """
    names = list(whisper.vocabulary.languages)
    if len(names) == 1:
        return [(slice(0, len(window)), names[0])]
    phrases, spoken = window.phrases(_SHORTEST_PHRASE, _PAUSE), window.spoken()
    head_start = _HEAD_START_IN_SCRAPS if spoken.mean() < _SCRAPS and routing else _HEAD_START

    def odds_in(states: EncoderStates, parts: Sequence[slice], expected: str | None) -> Array:
        favoured = np.array([name in (*_LIKELY, expected) for name in names])
        odds: Array = whisper.identify(states, parts) + head_start * favoured
        return odds

    odds = odds_in(states, [_WHOLE, *phrases], expected)
    main = names[int(odds[0].argmax())]
    if main == "en" != expected and routing and window.surely_speech():
        # So much real English needs no head start to lead, even in noise.
        main = names[int((odds[0] - head_start * np.isin(names, _LIKELY)).argmax())]
    seconds = np.array([[spoken[phrase].sum() / FRAME_RATE] for phrase in phrases], np.float32)
    suspicion = [_SUSPICION * (name in _LIKELY and name != main) for name in names]
    parts = _joined(phrases, best_path((odds[1:] + suspicion) * seconds, _CHANGE).tolist())

    def confirmed(part: slice, language: int) -> str:
        if names[language] == main or len(parts) == 1:
            return main
        inside = [part.start <= phrase.start < part.stop for phrase in phrases]
        lead = (odds[1:][inside, language] - odds[1:][inside, names.index(main)]).max()
        if seconds[inside].sum() < _BRIEF and lead < _CLEAR_LEAD:
            return main
        alone = odds_in(whisper.encode(window[part].audio()), [_WHOLE], main)
        return names[int(alone.argmax())]

    return _joined([part for part, _ in parts], [confirmed(*part) for part in parts])


def _joined(parts: Sequence[slice], labels: Sequence[Label]) -> list[tuple[slice, Label]]:
    """Neighbours with one label become one part."""
    joined = []
    for label, run in groupby(zip(parts, labels, strict=True), key=lambda pair: pair[1]):
        members = [part for part, _ in run]
        joined.append((slice(members[0].start, members[-1].stop), label))
    return joined
