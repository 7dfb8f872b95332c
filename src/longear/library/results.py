"""What a library gives back. Importing this loads no thinker."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from longear.library.listing import Listing
from longear.reasoning import Answer, Trace, Traced
from longear.search.results import Hit


class Hits(Traced[Hit]):
    """Best first, with what the list leaves out."""

    def __init__(
        self, hits: Iterable[Hit], trace: Trace, skipped: list[Listing], more: bool
    ) -> None:
        super().__init__(hits, trace)
        self.skipped = skipped
        """The files that were not searched: new, changed or missing."""
        self.more = more
        """Whether the limit cut the list short."""


@dataclass(frozen=True, slots=True)
class LibraryAnswer(Answer):
    """An answer whose citations are hits."""

    skipped: Sequence[Listing] = ()
    """The files that were not searched: new, changed or missing."""


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A name that a speaker may have, since the user gave it to a voice that is like theirs."""

    speaker: str
    name: str
    score: float
    """The cosine between the two voices."""
    file: Path
    """The recording with the closest voice of that name."""


@dataclass(frozen=True, slots=True)
class Forgotten:
    files: list[Path]
    corrections_kept: int
