"""With `--llm`: a model describes the sections, and thinks its way to moves that are set."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from longear.data.outcomes import BadReply
from longear.data.prompting import LANGUAGES, Author
from longear.data.records import Annotation
from longear.data.trajectories.oracle import Example
from longear.data.wording import table
from longear.reasoning import Move, Section, protocol
from longear.reasoning.replies import objects_in, spans_in
from longear.span import Span

LONGEST = 600  # characters of a thought or a description: a few sentences


def described(author: Author, annotation: Annotation, section: Section, seed: int) -> Section:
    def read(reply: str) -> Section:
        if not 0 < len(reply) <= LONGEST or spans_in(reply):
            raise BadReply("one sentence with no times is required")
        return replace(section, text=" ".join(reply.split()))

    request = partial(_prompt, "section", language=LANGUAGES[annotation.language])
    material = author.material(annotation, [section], author.room(request(lines="")))
    return author.ask(request(lines=material), read, seed)


def rethought(
    author: Author,
    annotation: Annotation,
    example: Example,
    timeline: Sequence[Section],
    moves: Sequence[Move],
    seed: int,
) -> list[Move]:
    """The same moves, each after a thought of the model's."""

    def read(reply: str) -> list[Move]:
        thoughts = next(objects_in(reply), {}).get("thoughts")
        if not isinstance(thoughts, list) or len(thoughts) != len(moves):
            raise BadReply(f'JSON with a list of exactly {len(moves)} "thoughts" is required')
        for thought, move in zip(thoughts, moves, strict=True):
            check_thought(thought, move, example, timeline, annotation.whole)
        return [replace(m, thought=t.strip()) for t, m in zip(thoughts, moves, strict=True)]

    entries = protocol.timeline_entries(timeline)
    request = partial(
        _prompt,
        "thoughts",
        task=protocol.prompt(example.task, annotation.whole),
        timeline=entries and _prompt("timeline", lines=entries),
        moves="\n".join(_listed(number, move, example) for number, move in enumerate(moves, 1)),
        language=LANGUAGES[example.language],
        count=len(moves),
    )
    closest_first = [example.span, *(crop for move in moves[::-1] for crop in move.crop)]
    material = author.material(annotation, closest_first, author.room(request(lines="")))
    return author.ask(request(lines=material), read, seed)


def check_thought(
    thought: object, move: Move, example: Example, timeline: Sequence[Section], whole: Span
) -> None:
    """Refuse a thought that a listener without the answer could not have had."""
    if not isinstance(thought, str) or not 0 < len(thought.strip()) <= LONGEST:
        raise BadReply("each thought must be one to three sentences")
    betrayals = table("trajectories/phrases")["llm"]["betrayals"]
    if any(re.search(sign, thought, re.IGNORECASE) for sign in betrayals):
        raise BadReply("a thought speaks of notes or of a given answer; the listener has neither")
    spans = set(spans_in(thought))
    if any(span.end > whole.end for span in spans):
        raise BadReply("a thought names a time past the end of the recording")
    if move.answer is None:
        known = {*move.crop, *(section.span for section in timeline)}
        spans_told = {entry.span for entry in example.answer} & spans - known
        words_told = [entry.text.casefold() for entry in example.answer if entry.text]
        outlined = protocol.timeline_entries(timeline).casefold()
        if spans_told or any(w in thought.casefold() and w not in outlined for w in words_told):
            raise BadReply("a thought gives the answer before the crop that reveals it")


def _listed(number: int, move: Move, example: Example) -> str:
    if move.answer is None:
        return _prompt("crop", number=number, span=move.crop[0].clock())
    return _prompt("answer", number=number, answer=protocol.write_answer(example.task, move.answer))


def _prompt(name: str, **values: object) -> str:
    return str(table("trajectories/phrases")["llm"][name]).format(**values)
