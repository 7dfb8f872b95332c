"""A recording as a thinker gets it, and `crop_audio`, the one tool of the loop."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from longear.jobs import Ledger
from longear.reasoning.results import Section
from longear.span import Span
from longear.tracks.records import Tracks

Notes = Ledger[dict[str, NDArray[Any]]]
"""Where a thinker keeps what it has worked out about one recording."""


@dataclass(frozen=True, eq=False)
class Heard:
    """A recording's tracks, the way to its samples, and a place for notes on it."""

    tracks: Tracks
    read: Callable[[Span], NDArray[np.float32]]
    """The samples of a span: mono, 16 kHz."""
    notes: Notes = field(default_factory=dict)
    chapters: tuple[Section, ...] = ()
    """The file's own, if it has any: in order, and covering it. They are then the timeline."""

    @property
    def whole(self) -> Span:
        return Span(0.0, self.tracks.duration)

    def crop_audio(self, span: Span) -> "Crop":
        return Crop(span.span, self)


@dataclass(frozen=True)
class Crop:
    """The result of `crop_audio`. Nothing is decoded until a thinker asks for the samples."""

    span: Span
    heard: Heard = field(repr=False, compare=False)

    @cached_property
    def tracks(self) -> Tracks:
        return self.heard.tracks.within(self.span)

    @cached_property
    def samples(self) -> NDArray[np.float32]:
        return self.heard.read(self.span)
