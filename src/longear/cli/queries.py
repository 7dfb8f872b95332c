"""The commands that ask something of a recording."""

import os
import string
from collections.abc import Iterable, Sequence
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import longear
from longear.cli.library import note_skipped
from longear.cli.opening import open_to_query
from longear.cli.options import HEARING, THINKING, AsJson, File, ShowTrace, with_options
from longear.cli.output import note, print_json, print_rows, printable
from longear.cli.progress import progress_bars
from longear.span import parse_span

if TYPE_CHECKING:
    from longear.reasoning import Caption, Match, Point, Section, Trace


@with_options(HEARING, THINKING)
def timeline(file: File, as_json: AsJson = False, *, options: dict[str, Any]) -> None:
    """Show the recording's sections, with their titles."""
    recording = open_to_query(file, options)
    with progress_bars(file.name) as progress:
        sections = recording.timeline(progress)
    if not print_as_data(sections, None, as_json):
        _print_texts(sections)


@with_options(HEARING)
def summary(
    file: File,
    words: Annotated[
        int | None, typer.Option(metavar="N", min=10, help="The most words. 200 for half an hour.")
    ] = None,
    as_json: AsJson = False,
    *,
    options: dict[str, Any],
) -> None:
    """Sum up the recording in timed points, for show notes or minutes."""
    recording = open_to_query(file, options)
    with progress_bars(file.name) as progress:
        points = recording.summary(words, progress)
    if not print_as_data(points, None, as_json):
        _print_texts(points)


@with_options(HEARING, THINKING)
def caption(
    file: File,
    at: Annotated[
        str | None, typer.Option(metavar="SPAN", help="Only this span, as in 12:30-13:10.")
    ] = None,
    as_json: AsJson = False,
    trace: ShowTrace = False,
    *,
    options: dict[str, Any],
) -> None:
    """Describe what is heard, passage by passage or in one span."""
    span = None if at is None else parse_span(at)
    reasoner = open_to_query(file, options).reasoner
    with progress_bars(file.name) as progress:
        captions = reasoner.captions(None, progress) if span is None else reasoner.describe(span)
    if not print_as_data(captions, captions.trace if trace else None, as_json):
        _print_texts(captions)


@with_options(HEARING, THINKING)
def ask(
    path: Annotated[
        Path,
        typer.Argument(metavar="PATH", help="A recording, or a folder of them.", readable=False),
    ],
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="What to ask.")],
    choices: Annotated[
        list[str] | None,
        typer.Option("--option", metavar="TEXT", help="A possible answer. Give it once for each."),
    ] = None,
    as_json: AsJson = False,
    trace: ShowTrace = False,
    *,
    options: dict[str, Any],
) -> None:
    """Answer a question, citing the spans that the answer rests on."""
    from longear.reasoning import Answer, Question
    from longear.search.results import Hit

    Question.of(question, choices)  # which is checked before any long indexing
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        with progress_bars() as progress:
            found = longear.Library(path, **options).ask(question, choices, progress=progress)
        note_skipped(found.skipped)
        answer = Answer(found.text, found.choice, found.citations, found.settled, found.trace)
    else:
        answer = open_to_query(path, options).ask(question, choices)
    if print_as_data(answer, answer.trace if trace else None, as_json):
        return
    letter = "" if answer.choice is None else f"{string.ascii_uppercase[answer.choice]}. "
    typer.secho(printable(letter + answer.text), bold=True)
    if answer.citations:
        print()
        print_matches(answer.citations, [c.file for c in answer.citations if isinstance(c, Hit)])
    if not answer.settled and answer.choice is not None:
        note("The recording does not settle this; it is the likeliest option.")


def print_as_data(result: Any, trace: "Trace | None", as_json: bool) -> bool:
    """Print the trace if there is one, and the result too if it is wanted as JSON."""
    if as_json:
        steps = [trajectory.to_json() for trajectory in trace or ()]
        print_json(result if trace is None else {"result": result, "trace": steps})
    elif trace:
        _print_trace(trace)
    return as_json


def _print_trace(trace: "Trace") -> None:
    rows = [("timeline", f"{s.clock()}  {s.text}") for s in trace[0].timeline]
    for trajectory in trace:
        for number, step in enumerate(trajectory.steps, 1):
            rows.append((f"think {number}", step.move.thought))
            if step.crops:
                rows.append(("crop", ", ".join(crop.span.clock(1) for crop in step.crops)))
            if step.refusal:
                rows.append(("refused", step.refusal))
    print_rows(rows, ("magenta", "dim"))
    print()


def _print_texts(entries: Iterable["Section | Caption | Point"]) -> None:
    print_rows([(entry.clock(), entry.text) for entry in entries], ("cyan",))


def print_matches(matches: Iterable["Match"], files: Sequence[Path] = ()) -> None:
    """`files`, if there are any, are where each match is."""
    rows = []
    for match, file in zip(matches, files or repeat(""), strict=False):
        first, *others = match.turns or [match]
        score = "near miss" if match.near_miss else f"{match.score:.2f}"
        rows.append((str(file), match.clock(1), score, first.speaker or "", first.text))
        rows += [("", "", "", turn.speaker or "", turn.text) for turn in others]
    print_rows(rows, ("magenta", "cyan", "dim", "green"))
