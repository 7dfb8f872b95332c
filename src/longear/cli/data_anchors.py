"""`longear data plant`, `trajectories`, `anchors`, `rebuild` and `questions`."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from longear.cli.data_options import WRITING, Force, Seed, Set, listed, show_notes
from longear.cli.options import AsJson, with_options
from longear.cli.output import print_json, print_rows
from longear.cli.progress import progress_bars

if TYPE_CHECKING:
    from longear.data.parts import Written

app = typer.Typer()

Workers = Annotated[int, Option(metavar="N", help="How many recordings are worked on at once.")]
Sounds = Annotated[
    Path | None,
    Option(metavar="PATH", help="Labelled clips: a table or a folder. Synthesised by default."),
]
Labels = Annotated[str, Option(metavar="A,B", help="The sounds to plant. All by default.")]


@app.command()
def plant(
    folder: Annotated[Path, Argument(metavar="SET", help="The set to make, or to go on with.")],
    count: Annotated[int, Option(metavar="N", help="How many recordings.")] = 100,
    sounds: Sounds = None,
    labels: Labels = "",
    backgrounds: Annotated[
        Path | None, Option(metavar="PATH", help="Clips to go beneath. Faint noise by default.")
    ] = None,
    background_kinds: Annotated[
        str, Option(metavar="A,B", help="Which kinds of them, such as voice,ambience.")
    ] = "",
    seconds: Annotated[str, Option(metavar="LO-HI", help="A recording's length.")] = "60-120",
    events: Annotated[str, Option(metavar="LO-HI", help="Sounds in a recording.")] = "3-5",
    length: Annotated[str, Option(metavar="LO-HI", help="A sound's seconds.")] = "4-10",
    level: Annotated[str, Option(metavar="LO-HI", help="Its dB over the background.")] = "10-20",
    section_per_sound: Annotated[
        bool, Option("--section-per-sound", help="Give each sound its own timeline section.")
    ] = False,
    splits: Annotated[
        str, Option(metavar="SHARES", help="The splits and their shares.")
    ] = "train=8,dev=1,test=1",
    language: Annotated[Literal["EN", "CN"], Option(help="What labels are written in.")] = "EN",
    format: Annotated[Literal["wav", "flac"], Option(help="How audio is stored.")] = "wav",
    workers: Workers = 1,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Make a labelled set of short recordings by planting sounds. No indexing is needed."""
    from longear.data import planted
    from longear.data.splits import parse_shares

    recipe = planted.Recipe(
        _range(seconds, "--seconds"),
        _range(events, "--events"),
        _range(length, "--length"),
        _range(level, "--level"),
        listed(labels),
        listed(background_kinds),
        section_per_sound,
        language,
        seed,
    )
    with progress_bars() as progress:
        made = planted.plant(
            folder,
            count,
            recipe,
            sounds=sounds,
            backgrounds=backgrounds,
            shares=parse_shares(splits),
            format=format,
            workers=workers,
            progress=progress,
        )
    _show(made, made.recordings, "recordings", made.notes, as_json)


@app.command()
@with_options(WRITING)
def trajectories(
    folder: Set,
    options: dict[str, Any],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where rows go; SET/trajectories by default.")
    ] = None,
    variants: Annotated[
        str, Option(metavar="A,B", help="Of timeline, full, no-timeline, no-cropping and direct.")
    ] = "timeline,full",
    tasks: Annotated[str, Option(metavar="A,B", help="Of TAG, TAC and DAC.")] = "TAG,TAC,DAC",
    crops: Annotated[int, Option(metavar="N", help="The most crops before a TAG answer.")] = 2,
    short: Annotated[bool, Option("--short", help="Thoughts of a few fixed words.")] = False,
    clips: Annotated[
        bool, Option("--clips", help="Write each crop as a file, as ms-swift needs.")
    ] = False,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Write timelines and oracle trajectories as rows for training stages 1 and 2."""
    from longear.data.trajectories import Style, write_trajectories

    with progress_bars() as progress:
        written = write_trajectories(
            folder,
            out,
            listed(variants),
            listed(tasks.upper()),
            Style(crops, short, seed),
            clips=clips,
            progress=progress,
            **options,
        )
    _finish(written, as_json)


@app.command()
def anchors(
    folder: Set,
    kinds: Annotated[
        str, Option(metavar="A,B", help="The kinds of edit.")
    ] = "sound,silence,noise,faster,slower,louder,quieter",
    count: Annotated[
        int | None, Option(metavar="N", help="Anchors of each recording; one a kind by default.")
    ] = None,
    sounds: Sounds = None,
    labels: Labels = "",
    force: Force = False,
    workers: Workers = 1,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Plant 1-3 edits in copies of each recording, and write three-step chains about them."""
    from longear.data.anchors import write_anchors

    with progress_bars() as progress:
        written = write_anchors(
            folder,
            listed(kinds),
            count,
            sounds=sounds,
            labels=listed(labels),
            seed=seed,
            force=force,
            workers=workers,
            progress=progress,
        )
    _finish(written, as_json)


@app.command()
def rebuild(folder: Set, as_json: AsJson = False) -> None:
    """Make missing anchor recordings again from the manifest, sample for sample."""
    from longear.data import anchors

    with progress_bars() as progress:
        made = anchors.rebuild(folder, progress)
    counts = {"rebuilt": len(made.written), "present": made.present, "failed": len(made.notes)}
    _show(made, counts, "recordings", made.notes, as_json)
    raise typer.Exit(1 if made.notes else 0)


@app.command()
@with_options(WRITING)
def questions(
    folder: Set,
    options: dict[str, Any],
    modes: Annotated[
        str, Option(metavar="A,B", help="Multiple choice (accuracy), open (rubric) or both.")
    ] = "accuracy,rubric",
    force: Force = False,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Have a model write and filter questions on each recording's own content."""
    from longear.data.anchors import write_questions

    with progress_bars() as progress:
        written = write_questions(
            folder, listed(modes), seed=seed, force=force, progress=progress, **options
        )
    _finish(written, as_json)


def _range(text: str, flag: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?", text)
    if not match:
        raise typer.BadParameter(f"{flag} takes a whole number or two, as in 3-5, not {text!r}")
    return int(match[1]), int(match[2] or match[1])


def _finish(written: "Written", as_json: bool) -> None:
    _show(written, written.rows, "rows", written.notes, as_json)
    raise typer.Exit(1 if written.failed else 0)


def _show(
    result: object, counts: Mapping[str, int], unit: str, notes: Sequence[str], as_json: bool
) -> None:
    show_notes(notes)
    if as_json:
        print_json(result)
    else:
        print_rows([(name, f"{count} {unit}") for name, count in counts.items()])
