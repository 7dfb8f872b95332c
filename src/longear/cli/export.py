"""`longear export`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from longear.cli.opening import open_recording
from longear.cli.options import HEARING, THINKING, File, with_options
from longear.cli.output import note
from longear.cli.progress import progress_bars

Verbatim = Annotated[bool, typer.Option("--verbatim", help='Keep hesitations, such as "um".')]
NoSpeakers = Annotated[
    bool, typer.Option("--no-speakers", help="Leave speakers' names out of subtitles and text.")
]
NoSounds = Annotated[
    bool, typer.Option("--no-sounds", help="Leave sounds and music out of subtitles and text.")
]


@with_options(HEARING, THINKING)
def export(
    file: File,
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            "-f",
            metavar="FORMAT",
            help="docx, md, txt, srt, vtt, chapters, csv, premiere, resolve, reaper, audacity, "
            "textgrid, rttm or json.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write here instead of printing. Its suffix can name the format.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Short for --format json.")] = False,
    verbatim: Verbatim = False,
    no_speakers: NoSpeakers = False,
    no_sounds: NoSounds = False,
    no_summary: Annotated[
        bool, typer.Option("--no-summary", help="Leave the summary out of docx and md.")
    ] = False,
    *,
    options: dict[str, Any],
) -> None:
    """Write a transcript, subtitles, chapters, markers or every track."""
    from longear import export

    format = export.format_for(format or ("json" if as_json else None), output)
    recording = open_recording(file, options)
    notes: list[str] = []  # They wait until the progress bar has gone.
    shown = {"speakers": not no_speakers, "sounds": not no_sounds, "summary": not no_summary}
    with progress_bars(file.name) as progress:
        chosen = shown | {"verbatim": verbatim, "progress": progress, "warn": notes.append}
        if output:
            export.write(recording, output, format, **chosen)
        text = "" if output else export.render(recording, format, **chosen)
    sys.stdout.write(text)
    for warning in notes:
        note(f"warning: {warning}")
