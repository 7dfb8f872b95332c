"""Inverse text normalisation: an amount that was spelled out becomes one word, in figures."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from longear.text import numerals
from longear.tracks.speech.recognisers import TimedWord

_PAUSE = 0.5  # seconds; words that are further apart may be two numbers, and are left as they are
_TURN = 2.0  # seconds, after which they surely are
_PUNCTUATION = ".,;:!?"


def with_figures(words: Sequence[TimedWord]) -> Iterator[TimedWord]:
    """Only a run that is one number as a whole: "nine thirty" and "five eight eight" stay."""
    first = 0
    while first < len(words):
        stop = _run_end(words, first)
        run, first = words[first:stop], stop
        said = " ".join(word.text for word in run)
        bare = said.rstrip(_PUNCTUATION)
        fluent = all(after.start - word.end <= _PAUSE for word, after in pairwise(run))
        named = not bare[1:].islower()  # "Twenty One Pilots"
        if len(run) > 1 and fluent and not named and (figures := numerals.as_one_amount(bare)):
            confidence = min(word.confidence for word in run)
            text = figures + said[len(bare) :]
            yield run[0]._replace(end=run[-1].end, text=text, confidence=confidence)
        else:
            yield from run


def _run_end(words: Sequence[TimedWord], first: int) -> int:
    """Where the words of numbers that begin at `first` stop. Any other word is a run of its own."""
    stop = first + 1
    if words[first].text.lower() == "and":
        return stop
    for at in range(first + 1, len(words)):
        before, word = words[at - 1], words[at]
        text = word.text.rstrip(_PUNCTUATION).lower()
        if word.start - before.end > _TURN or not numerals.continues(before.text.lower(), text):
            break
        stop = stop if text == "and" else at + 1
    return stop
