"""Chapters as YouTube and podcast apps read them from a description."""

from collections.abc import Sequence
from itertools import pairwise

from longear.export.breaks import ends_sentence
from longear.export.view import View
from longear.export.wording import one_line
from longear.reasoning import Section
from longear.span import Span, format_time
from longear.tracks.records import Utterance

# YouTube ignores a list that has fewer, that has a shorter one, or that does not start at 0:00.
FEWEST = 3
SHORTEST = 10  # seconds
_LONG_PAUSE = 3.0  # seconds; a longer one is no better a sign of a new subject
_DESCRIPTION_TEXT = str.maketrans("<>", "＜＞")  # It refuses a description with angle brackets.


def chapters(view: View) -> str:
    """The timeline, with short sections merged and long ones divided until YouTube accepts it."""
    recording = view.recording
    length = int(recording.duration)
    titled = _merged(recording.timeline(progress=view.progress), length)
    starts = list(titled)
    if length < FEWEST * SHORTEST:
        view.warn(
            f"YouTube will ignore these chapters: it needs {FEWEST} of {SHORTEST} s each, "
            f"and the recording lasts only {length} s"
        )
    else:
        starts = _divided(starts, length, view.speech)
    return "".join(
        f"{format_time(start)} {one_line(title).translate(_DESCRIPTION_TEXT)}\n"
        for start, title in zip(starts, _titles(view, starts, titled), strict=True)
    )


def _titles(view: View, starts: list[int], titled: dict[int, str]) -> list[str]:
    """A section that is still whole keeps its title, and the parts of one get their own."""
    spans = [Span(*edges) for edges in pairwise([*starts, view.recording.duration])]
    whole = [Span(*edges) for edges in pairwise([*titled, view.recording.duration])]
    titles = dict(zip(whole, titled.values(), strict=True))
    if parts := [span for span in spans if span not in titles]:
        titles.update(zip(parts, view.recording.titles(parts, progress=view.progress), strict=True))
    return [titles[span] for span in spans]


def _merged(sections: Sequence[Section], length: int) -> dict[int, str]:
    """Titles by their start in whole seconds. A chapter that is too short joins a neighbour."""
    titled, start = dict[int, str](), 0
    for section, end in zip(sections, [*(int(s.start) for s in sections[1:]), length], strict=True):
        if end - start >= SHORTEST and length - start >= SHORTEST:
            titled[start], start = section.text, end
    return titled or {0: sections[0].text}


def _divided(starts: list[int], length: int, speech: Sequence[Utterance]) -> list[int]:
    """At least `FEWEST` starts. Those given are kept, unless they leave no room for more."""
    if _room([*starts, length]) < FEWEST:
        starts = [0]
    pauses = {
        int(later.start): min(later.gap(earlier), _LONG_PAUSE) / _LONG_PAUSE
        for earlier, later in pairwise(speech)
        if ends_sentence(earlier.words[-1].text, later.text, earlier.language)
    }
    while len(starts) < FEWEST:
        edges = [*starts, length]
        start, end = max(pairwise(edges), key=lambda pair: pair[1] - pair[0])
        # Between sentences if it can be, at a long pause, and not near either end.
        _, cut = max(
            (pauses.get(time, -1) / 2 + min(time - start, end - time) / (end - start), time)
            for time in range(start + SHORTEST, end - SHORTEST + 1)
            if _room(sorted([*edges, time])) >= FEWEST
        )
        starts = sorted([*starts, cut])
    return starts


def _room(edges: list[int]) -> int:
    """How many chapters there could be, if these edges stay."""
    return sum((end - start) // SHORTEST for start, end in pairwise(edges))
