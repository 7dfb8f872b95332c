"""`longear find`, in one recording or in a folder of them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import longear
from longear.cli.export import NoSounds, NoSpeakers, Verbatim
from longear.cli.library import note_skipped
from longear.cli.match_files import MatchFiles
from longear.cli.opening import open_to_query
from longear.cli.options import HEARING, THINKING, AsJson, ShowTrace, with_options
from longear.cli.output import note
from longear.cli.progress import progress_bars
from longear.cli.queries import print_as_data, print_matches
from longear.errors import AudioError

if TYPE_CHECKING:
    from longear.reasoning import Match


@with_options(HEARING, THINKING)
def find(
    path: Annotated[
        Path,
        typer.Argument(metavar="PATH", help="A recording, or a folder of them.", readable=False),
    ],
    query: Annotated[
        str | None, typer.Argument(metavar="QUERY", help="What to look for, in any wording.")
    ] = None,
    like: Annotated[
        str | None,
        typer.Option(metavar="SPAN|FILE", help="Find sounds like this span or this short file."),
    ] = None,
    guess: Annotated[
        bool, typer.Option("--guess", help="Give the best match, however poor.")
    ] = False,
    limit: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="The most matches to give. 50 in a folder."),
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Give every match in a folder.")] = False,
    index: Annotated[
        bool, typer.Option("--index", help="First index a folder's new and changed files.")
    ] = False,
    clips: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each match there as a WAV file.")
    ] = None,
    video: Annotated[
        bool, typer.Option("--video", help="Write the clips of a video as MP4, cut to the frame.")
    ] = False,
    subtitles: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="Give each clip subtitles: srt or vtt.")
    ] = None,
    verbatim: Verbatim = False,
    no_speakers: NoSpeakers = False,
    no_sounds: NoSounds = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Also write the matches to this file."),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            "-f",
            metavar="FORMAT",
            help="The format of --output: csv, premiere, resolve, reaper or audacity.",
        ),
    ] = None,
    as_json: AsJson = False,
    trace: ShowTrace = False,
    *,
    options: dict[str, Any],
) -> None:
    """Find the passages or sounds that fit a query, best first."""
    from longear.library.library import LIMIT
    from longear.recording.recording import check_search

    check_search(query, like)
    in_folder = os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
    shown = {"verbatim": verbatim, "speakers": not no_speakers, "sounds": not no_sounds}
    files_wanted = MatchFiles(in_folder, output, format, clips, video, subtitles, shown)
    matches: Sequence[Match]
    clipped: list[tuple[longear.Recording, Match]]
    if in_folder:
        library, most = longear.Library(path, **options), None if every else limit or LIMIT
        with progress_bars() as progress:
            hits = library.find(
                query, like=like, limit=most, guess=guess, index=index or None, progress=progress
            )
        matches, steps, notes, files = hits, hits.trace, hits.notes, [hit.file for hit in hits]
        clipped = [(library.stored(hit.file), hit) for hit in hits] if clips else []
        if not (hits or library.recordings()):
            raise AudioError(f"{path}: holds no audio or video files; check the folder")
        note_skipped(hits.skipped)
        if hits.more:
            notes.append("There are more; add --all.")
        files_wanted.write_hits(hits)
    else:
        recording = open_to_query(path, options)
        found = recording.find(query, like=like, guess=guess)
        matches, steps, notes, files = found[:limit], found.trace, found.notes, []
        if len(matches) < len(found):
            notes.append(f"There are {len(found)} in all; raise --limit.")
        clipped = [(recording, match) for match in matches]
        files_wanted.write_matches(recording, matches)
    result = files_wanted.write_clips(clipped) or matches
    if not print_as_data(result, steps if trace else None, as_json):
        print_matches(matches, files)
        if not (matches or notes):
            note("Not found. Try other words, or --guess for the nearest match.")
    for text in notes:
        note(text)
