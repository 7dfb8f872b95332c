"""A question as a model drafts it, and the checks that need no model."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeVar

from pydantic import Field, StringConstraints, TypeAdapter, ValidationError

from longear.data.outcomes import BadReply
from longear.reasoning.replies import objects_in, span_of, without_letters
from longear.reasoning.tasks import MAX_TEXT
from longear.span import Span
from longear.text.lexical import words

Mode = Literal["accuracy", "rubric"]
Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TEXT // 2)
]

# Models tend to spell out the right option. One that is longer than every other by both of
# these stands out.
LONGER_BY_FACTOR, LONGER_BY_CHARACTERS = 1.3, 8


@dataclass(frozen=True)
class Draft:
    question: Text
    start: str | float
    end: str | float

    def evidence(self, shown: Span) -> Span:
        span = span_of(self.start, self.end)
        # The material's times are rounded outwards.
        if not span or not span.overlap(shown) or span.clip(shown.pad(1)) != span:
            raise BadReply(f"start and end must be times within {shown.clock()}")
        return span.clip(shown)


@dataclass(frozen=True)
class Choice(Draft):
    right: Text | int
    wrong: Annotated[list[Text | int], Field(min_length=3, max_length=3)]

    @property
    def options(self) -> list[str]:
        """The right one first. A model may have lettered them, in any order."""
        given = [" ".join(str(text).split()) for text in (self.right, *self.wrong)]
        bare = dict(zip(sorted(given), without_letters(sorted(given)), strict=True))
        return [bare[text] for text in given]

    def __post_init__(self) -> None:
        right, *wrong = self.options
        if len({tuple(words(option)) for option in self.options} - {()}) < len(self.options):
            raise BadReply("the four options must differ")
        longest = max(map(len, wrong))
        if len(right) > max(longest * LONGER_BY_FACTOR, longest + LONGER_BY_CHARACTERS):
            raise BadReply("the right option stands out by its length")
        asked = " {} ".format(" ".join(words(self.question)))
        told = [f" {' '.join(words(option))} " in asked for option in self.options]
        if told[0] and not any(told[1:]):
            raise BadReply("the question holds its own answer")


@dataclass(frozen=True)
class Criterion:
    criterion: Text
    weight: Annotated[float, Field(gt=0, le=10)]


@dataclass(frozen=True)
class Open(Draft):
    answer: Text
    criteria: Annotated[list[Criterion], Field(min_length=2, max_length=8)]


Drafted = TypeVar("Drafted", bound=Draft)


def read_draft(kind: type[Drafted], shown: Span, reply: str) -> Drafted:
    """It raises `BadReply`, with a reason that the model can act on."""
    try:
        draft = TypeAdapter(kind).validate_python(next(objects_in(reply), {}))
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadReply(
            f"in the JSON, {'.'.join(map(str, fault['loc']))}: {fault['msg']}"
        ) from error
    draft.evidence(shown)
    return draft
