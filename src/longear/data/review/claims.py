"""What a reviewer judges: one statement about one stretch of one recording."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from longear.data.anchors.manifest import Anchor
from longear.data.records import Label, Sentence, Sound, Track
from longear.errors import InputError
from longear.span import Span

Kind = Literal["TAG", "TAC", "DAC", "question", Track]
KINDS: tuple[Kind, ...] = get_args(Kind)

Record = Label | Sentence | Sound | dict[str, Any]

DECIMALS = 3  # Times are compared and kept to the millisecond.
MAX_TEXT = 20_000  # characters: about twenty minutes of speech


@dataclass(frozen=True, slots=True)
class Content:
    """The part of a claim that a reviewer may edit. Unlike a `Span`, its times may be absurd."""

    start: float
    end: float
    text: str
    detail: str = ""
    """A speaker's attributes, or a question's right answer."""

    @property
    def span(self) -> Span:
        """What there is to load_audio of it, even if it is reversed or starts before zero."""
        return Span(max(0.0, min(self.start, self.end)), max(0.0, self.start, self.end))

    @property
    def wording(self) -> tuple[str, str]:
        """The words, whatever the spacing."""
        return " ".join(self.text.split()), " ".join(self.detail.split())

    def rounded(self) -> "Content":
        start, end = (round(float(time), DECIMALS) for time in (self.start, self.end))
        return Content(start, end, self.text, self.detail)


@dataclass(frozen=True, slots=True)
class Media:
    """A recording of the set, or an anchor recording made from one."""

    name: str
    title: str
    duration: float
    digest: str
    """Of a recording's file, or of an anchor's samples."""
    anchor: Anchor | None = None


@dataclass(frozen=True, slots=True)
class Claim:
    kind: Kind
    media: Media
    content: Content
    record: Record = field(compare=False, repr=False)
    """What the set holds, which the export copies."""
    made_by: str = ""
    options: tuple[str, ...] = ()
    """A multiple-choice question's options, or a rubric's criteria."""
    key: str = field(init=False)
    """A digest of all that is claimed. Verdicts are filed under it, so a label that is changed
    in any way, or whose audio is, starts again with none."""

    def __post_init__(self) -> None:
        said = self.content.rounded()
        facts = [self.kind, self.media.name, self.media.digest, said.start, said.end, said.text]
        written = json.dumps([*facts, said.detail, *self.options])
        object.__setattr__(self, "key", hashlib.sha256(written.encode()).hexdigest()[:24])


def kind_named(word: str) -> Kind:
    for kind in KINDS:
        if kind.lower() == word.strip().lower():
            return kind
    raise InputError(f"{word!r} is not a kind of label; choose from {', '.join(KINDS)}")
