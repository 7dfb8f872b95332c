"""Hold a hypothesis against the sound, to catch what Whisper invents and what it skips.

Nothing here looks at the text, so a speaker who really repeats a sentence keeps every repeat.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from longear.tracks.runs import runs
from longear.tracks.speech.alignment import Placed
from longear.tracks.speech.windows import CERTAIN_SPEECH, CLEAR_SPEECH, FRAME_RATE, Window

_SKIPPED_SPEECH = 70  # frames of clear speech in a gap; less is usually a drawn-out "uh"
_LEAP = 6 * FRAME_RATE  # frames; the words beside a longer gap often land on its wrong side
_SHORTEST_TO_HALVE = 4 * FRAME_RATE  # frames
_BETWEEN_PHRASES = FRAME_RATE // 2  # frames

_WEAK_SUPPORT = 0.1  # Nearly every spoken word gets 0.2 or more of its own attention.
_FIRM_SUPPORT = 0.5  # A sound hypothesis averages 0.6; one spread over repeated sentences, less.
_FEW_WORDS = 3
_MOST_WORDS = 0.9
_FAILED_LOGPROB = -1.0  # OpenAI's threshold for a failed decoding
_SURE_LOGPROB = -0.6
_WILD_LOGPROB = -2.0  # what a cough or a laugh gets when it is read as words


def attended(words: Sequence[Placed]) -> list[Placed]:
    """Without what the model wrote unlistening: a loop, or a tail past the last sound.

    One or two weak words within a sentence stay, as they are usually real but hurried.
    """
    invented = np.zeros(len(words), bool)
    for run in runs(np.array([word.support < _WEAK_SUPPORT for word in words], bool)):
        invented[run] = run.stop - run.start >= _FEW_WORDS or run.stop == len(words)
    return [word for word, flag in zip(words, invented, strict=True) if not flag]


def worth_halving(window: Window) -> bool:
    return len(window) >= _SHORTEST_TO_HALVE and bool(window.spoken().sum() >= _SKIPPED_SPEECH)


def lost(words: Sequence[Placed], kept: Sequence[Placed], gaps: Sequence[slice]) -> bool:
    """Whether the model lost its place, so that even the words it heard may be misplaced."""
    unsure = bool(gaps) and bool(np.mean([word.support for word in words]) < _FIRM_SUPPORT)
    leapt = any(gap.stop - gap.start > _LEAP for gap in gaps)
    return unsure or leapt or len(kept) < _MOST_WORDS * len(words)


def founded(words: Sequence[Placed], window: Window, passed_over: bool) -> list[Placed]:
    """Without the phrases that are guesses, such as the sign-offs that Whisper hears in music."""
    pairs = enumerate(pairwise(words), 1)
    breaks = [n for n, (word, following) in pairs if following.first - word.last > _BETWEEN_PHRASES]
    phrases = (words[first:last] for first, last in pairwise([0, *breaks, len(words)]))
    return [word for p in phrases if p and _stands(p, window, passed_over) for word in p]


def _stands(phrase: Sequence[Placed], window: Window, passed_over: bool) -> bool:
    """The less it sounds like speech, the surer Whisper must be."""
    logprob = np.mean([word.logprob for word in phrase])
    speech = np.mean([window.speech[word.first : word.last].max() for word in phrase])
    brief = len(phrase) <= _FEW_WORDS
    if speech < CLEAR_SPEECH:
        firm = np.mean([word.support for word in phrase]) > _FIRM_SUPPORT
        return bool(not brief and logprob > _SURE_LOGPROB and firm)
    suspect = passed_over or (brief and speech < CERTAIN_SPEECH)
    return bool(logprob > (_FAILED_LOGPROB if suspect else _WILD_LOGPROB))


def skipped(words: Sequence[Placed], window: Window) -> list[slice]:
    """The gaps between words in which somebody is speaking."""
    return window.gaps((slice(word.first, word.last) for word in words), _SKIPPED_SPEECH)
