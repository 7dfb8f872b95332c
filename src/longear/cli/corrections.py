"""`longear correct`: put words, speakers and events right, list what was done, and undo it."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from longear.cli.opening import open_recording
from longear.cli.options import AsJson, File
from longear.cli.output import counted, note, print_json, print_rows
from longear.errors import InputError
from longear.span import parse_span

if TYPE_CHECKING:
    from longear.store.corrections import Correction

app = typer.Typer(
    help="Correct a recording, for every later search and export.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Where = Annotated[
    str,
    typer.Argument(
        metavar="AT", help="A span, as in 12:30-12:34, or a time for the utterance there."
    ),
]


@app.command()
def text(
    file: File,
    where: Where,
    words: Annotated[str, typer.Argument(metavar="TEXT", help="What is said. Empty deletes.")],
    as_json: AsJson = False,
) -> None:
    """Replace the words of an utterance or a span, or add speech that was missed."""
    _show(open_recording(file, {}).correct_text(where, words), as_json)


@app.command()
def spelling(
    file: File,
    old: Annotated[str, typer.Argument(metavar="OLD", help="Whole words, in any case.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="What to write instead.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show each place, and change nothing.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Replace a name or a phrase wherever it is said."""
    recording = open_recording(file, {})
    places = recording.preview_spelling(old, new)
    if not dry_run:
        _show(recording.correct_spelling(old, new), as_json)
    elif as_json:
        print_json(places)
    else:
        print_rows([(place.clock(1), place.after) for place in places], ("cyan",))
    if not as_json:
        note(f"{'Would replace' if dry_run else 'Replaced'} {counted(len(places), 'place')}.", None)


@app.command()
def speaker(
    file: File,
    where: Where,
    who: Annotated[str, typer.Argument(metavar="WHO", help="A number or name, or a new name.")],
    as_json: AsJson = False,
) -> None:
    """Give an utterance or a span to another speaker."""
    _show(open_recording(file, {}).correct_speaker(where, who), as_json)


@app.command()
def event(
    file: File,
    where: Annotated[str, typer.Argument(metavar="AT", help="The event's span, or a time in it.")],
    add: Annotated[str | None, typer.Option(metavar="LABEL", help="Add one over the span.")] = None,
    label: Annotated[
        str | None, typer.Option("--label", metavar="LABEL", help="Relabel it.")
    ] = None,
    move: Annotated[str | None, typer.Option(metavar="SPAN", help="Give it this span.")] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Delete it.")] = False,
    which: Annotated[
        str | None, typer.Option(metavar="LABEL", help="Which one, where several overlap.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Add, relabel, move or delete a sound, music, ambience or an edit."""
    from longear.tracks import labels
    from longear.tracks.records import Event

    if bool(add) + bool(label or move) + delete != 1:
        raise InputError("give one of --add, --delete, or --label and --move alone or together")
    span = parse_span(where) if add else parse_span(move) if move else None
    recording = open_recording(file, {})
    track, old = (labels.label(add).track, None) if add else recording.event_at(where, which)
    place, name = span or old, add or label or (old.label if old else "")
    new = Event(place.start, place.end, name, 1.0) if place and not delete else None
    _show(recording.correct_event(track, old, new), as_json)


@app.command("list")
def list_corrections(file: File, as_json: AsJson = False) -> None:
    """List a recording's corrections and names, oldest first."""
    recording = open_recording(file, {})
    corrections, stranded = recording.corrections, recording.stranded
    if as_json:
        print_json({"corrections": corrections, "stranded": stranded})
        return
    _print(corrections)
    if stranded:
        note("Made to other audio that was at this path; kept, and not applied:")
        _print(stranded, "stranded")
    elif not corrections:
        note("No corrections.")


@app.command()
def undo(
    file: File,
    number: Annotated[
        int | None, typer.Argument(metavar="N", help="Its number. By default, the latest.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Take a correction back."""
    _show(open_recording(file, {}).undo(number), as_json, "undone")


@app.command()
def redo(
    file: File,
    number: Annotated[
        int | None, typer.Argument(metavar="N", help="Its number. By default, the last undone.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Put an undone correction back."""
    _show(open_recording(file, {}).redo(number), as_json, "redone")


@app.command("export")
def export_corrections(
    file: File,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="JSON", help="By default, standard output."),
    ] = None,
) -> None:
    """Write a recording's corrections and names to a file, to keep or to take elsewhere."""
    recording = open_recording(file, {})
    document = recording.export_corrections(output)
    if output is None:
        sys.stdout.buffer.write(document.encode())
    else:
        note(f"Wrote {counted(len(recording.corrections), 'correction')} to {output}.", None)


@app.command("import")
def import_corrections(
    file: File,
    source: Annotated[Path, typer.Argument(metavar="JSON", help="From longear correct export.")],
    as_json: AsJson = False,
) -> None:
    """Add exported corrections to the same audio, in any format. Those it has are skipped."""
    imported = open_recording(file, {}).import_corrections(source)
    if as_json:
        print_json(imported)
    else:
        _print(imported.added)
        note(f"Imported {counted(len(imported.added), 'correction')}.", None)
    if imported.stranded:
        note(f"Left out {counted(len(imported.stranded), 'correction')}: the audio differs there.")


def _show(correction: "Correction", as_json: bool, mark: str = "") -> None:
    if as_json:
        print_json(correction)
    else:
        _print([correction], mark)


def _print(corrections: Sequence["Correction"], mark: str = "") -> None:
    rows = [
        (mark, number, c.clock(1), c.kind, f"{c.old or '(nothing)'} -> {c.new or '(nothing)'}")
        for c in corrections
        # A stranded one's number is from another recording's list.
        for number in ["" if mark == "stranded" else str(c.id)]
    ]
    print_rows(rows, ("yellow", "dim", "cyan", "green"))
