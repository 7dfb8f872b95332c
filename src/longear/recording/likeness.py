"""Search by example: where else does this sound occur?"""

import os
from pathlib import Path

from longear import audio
from longear.errors import InputError
from longear.models.arrays import Arrays
from longear.reasoning import Match
from longear.span import Span, parse_span
from longear.tracks import sounds
from longear.tracks.records import Tracks

Example = Span | tuple[float, float] | str | os.PathLike[str]
"""A span of the recording, as a `Span`, two times or text; or else the path of an audio file."""

LONGEST_EXAMPLE = audio.BLOCK_SECONDS
UNNAMED = "a similar sound"


def find_like(heard: Arrays, tracks: Tracks, like: Example, guess: bool) -> list[Match]:
    """Other places in the `heard` frames that sound like the example, best first."""
    example, whole = _read(like), Span(0, tracks.duration)
    if isinstance(example, Path):
        found = sounds.similar(heard, _measure(example), guess)
    else:
        if not example.overlap(whole):
            raise InputError(f"{example.clock()} holds no audio; choose within {whole.clock()}")
        _check_length(example.duration)
        found = sounds.similar(heard, sounds.cut(heard, example.clip(whole)), guess)
        found = [(s, score) for s, score in found if not s.covers(example.middle)] or found[:guess]
    spans = ((span.clip(whole), score) for span, score in found)
    return [Match(s.start, s.end, score, _heard_in(tracks, s)) for s, score in spans if s.duration]


def _read(like: Example) -> Span | Path:
    if isinstance(like, Span):
        return like.span
    if isinstance(like, tuple | list):
        return Span(*like)
    is_file = not isinstance(like, str) or os.path.exists(like)  # noqa: PTH110
    return Path(like) if is_file or Path(like).suffix[1:2].isalpha() else parse_span(str(like))


def _measure(path: Path) -> Arrays:
    from longear.models.sound_events import FrontEnd

    for block in audio.Source(path).blocks():
        _check_length(block.end)
    return sounds.measure(block, FrontEnd().features(block.samples))


def _check_length(seconds: float) -> None:
    if seconds > LONGEST_EXAMPLE:
        raise InputError(
            f"the example is over {LONGEST_EXAMPLE} s long; cut it to the sound itself"
        )


def _heard_in(tracks: Tracks, span: Span) -> str:
    """The label of the event that best fits `span`."""
    near = tracks.within(span)
    events = near.sounds + near.music + near.ambience
    return max(events, key=span.iou).label if events else UNNAMED
