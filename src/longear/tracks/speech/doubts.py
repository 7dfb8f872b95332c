"""The parts of a window whose words suggest that it was transcribed in the wrong language."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import itemgetter
from statistics import fmean

import numpy as np

from longear.text import lexical
from longear.tracks.runs import runs
from longear.tracks.speech import PARAKEET_LANGUAGES
from longear.tracks.speech.recognisers import TimedWord
from longear.tracks.speech.windows import FRAME_RATE, Window

_UNSURE = 0.6  # mean confidence; a sentence that is heard in its own language rarely has less
_ENOUGH_WORDS = 5
# Function words are about half of spoken English, and few of them are words in other languages.
_FOREIGN_SHARE, _ENGLISH_SHARE = 0.15, 0.5
_COMMON = 1 / 3  # of the words, for a language to be the one that false English stands for
_ENOUGH_SPEECH = FRAME_RATE  # frames; less says little about its language
_PAUSE = 1.0  # seconds that end a sentence, whatever the punctuation


def about_english(words: Sequence[TimedWord], window: Window) -> list[Window]:
    """Speech that got no words, unsure ones, or ones that do not read as English."""
    sentences = list(_sentences(words, window))
    doubted = np.ones(len(window), bool)
    for sentence, frames in sentences:
        sure = fmean(word.confidence for word in sentence) > _UNSURE
        if sure and (len(sentence) < _ENOUGH_WORDS or _function_share(sentence) > _FOREIGN_SHARE):
            doubted[frames] = False
    spoken = window.spoken()
    return [window[run] for run in runs(doubted) if spoken[run].sum() >= _ENOUGH_SPEECH]


def in_english(words: Sequence[TimedWord], window: Window) -> list[Window]:
    """Sentences that read as English."""
    return [
        window[frames]
        for sentence, frames in _sentences(words, window)
        if len(sentence) >= _ENOUGH_WORDS and _function_share(sentence) >= _ENGLISH_SHARE
    ]


def relabelled(words: Sequence[TimedWord]) -> list[TimedWord]:
    """Whisper takes a foreign sentence with an English name for English. Its words show better."""
    counts = Counter(word.language for word in words if word.language != "en")
    language, count = max(counts.items(), key=itemgetter(1), default=("en", 0))
    if language not in PARAKEET_LANGUAGES or count < _COMMON * len(words):
        return list(words)
    sentences = _divided([word for word in words if word.language == "en"])
    english = [said for said in sentences if len(said) >= _ENOUGH_WORDS]
    false = {w for said in english if _function_share(said) < _ENGLISH_SHARE / 2 for w in said}
    return [word._replace(language=language) if word in false else word for word in words]


def outside(words: Sequence[TimedWord], parts: Sequence[Window]) -> list[TimedWord]:
    """The words that lie in none of `parts`."""
    return [word for word in words if not any(_within(word, part) for part in parts)]


def _sentences(
    words: Sequence[TimedWord], window: Window
) -> Iterator[tuple[Sequence[TimedWord], slice]]:
    for sentence in _divided(sorted(word for word in words if _within(word, window))):
        edges = np.rint(np.array([sentence[0].start, sentence[-1].end]) * FRAME_RATE)
        yield sentence, slice(*np.searchsorted(window.clock, edges).tolist())


def _divided(words: Sequence[TimedWord]) -> list[Sequence[TimedWord]]:
    ends = [
        place
        for place, (word, following) in enumerate(pairwise(words), 1)
        if word.text[-1] in ".?!" or following.start - word.end > _PAUSE
    ]
    return [words[first:stop] for first, stop in pairwise([0, *ends, len(words)]) if words]


def _within(word: TimedWord, window: Window) -> bool:
    return bool(window.clock[0] <= (word.start + word.end) / 2 * FRAME_RATE < window.clock[-1] + 1)


def _function_share(sentence: Sequence[TimedWord]) -> float:
    """Words of one letter are left out: most languages have "a" or "i"."""
    said = [w for w in lexical.words(" ".join(word.text for word in sentence)) if len(w) > 1]
    return sum(word in lexical.listed("function") for word in said) / max(1, len(said))
