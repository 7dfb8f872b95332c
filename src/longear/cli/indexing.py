"""`longear index`: a line for each file as it is finished, and then the totals."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import longear
from longear.cli.opening import note_tracks, warn_of_damage, warn_of_stranded
from longear.cli.options import HEARING, AsJson, Ray, with_options
from longear.cli.output import complain, counted, note, print_json, printable
from longear.cli.progress import progress_bars
from longear.errors import InputError
from longear.span import format_time

if TYPE_CHECKING:
    from longear.library.indexing import Report, Totals
    from longear.library.summary import Summary
    from longear.recording.importing import GivenText

_QUOTED = 60  # characters
_NOUNS = {
    "words": "word",
    "speakers": "speaker",
    "sounds": "sound",
    "music": "music passage",
    "ambience": "background",
    "edits": "edit",
}


@with_options(HEARING)
def index(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Files, or folders of them.", readable=False),
    ],
    transcript: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Use this transcript: SRT, VTT, plain text, Markdown or Word."
        ),
    ] = None,
    subtitle_track: Annotated[
        str | None,
        typer.Option(
            metavar="N", help="Use this subtitle track as the transcript: from 1, or its language."
        ),
    ] = None,
    ray: Ray = None,
    as_json: AsJson = False,
    *,
    options: dict[str, Any],
) -> None:
    """Listen to recordings once, so that every other command is quick.

    Finished work is skipped, and an interrupted run resumes. A recording remembers the options
    that shape its tracks; give one as "auto" to undo that.
    """
    from longear.library.indexing import Totals

    importing = transcript is not None or subtitle_track is not None
    text = _given_text(paths, transcript, subtitle_track) if importing else None
    reports, named = [], set(paths)
    for report in _with_bars(paths, options, ray):
        reports.append(report)
        if report.error:
            complain(report.error, str(report.path))
        elif report.summary and (report.state == "new" or report.path in named):
            _show(report.path, report.summary, as_json)
            warn_of_stranded(report.path, report.stranded)
    totals = Totals.of(reports)
    if importing and not totals.failed:
        _import(paths[0], text, options)
    if as_json:
        print_json([_record(report) for report in reports])
    if [report.path for report in reports] != paths[:1]:
        note(_totals(totals), None)
    raise typer.Exit(1 if totals.failed else 0)


def _given_text(
    paths: list[Path], transcript: str | None, subtitle_track: str | None
) -> "GivenText | None":
    """Read before the recording is indexed, so that a bad file is refused at once."""
    from longear.recording.importing import given_text

    if len(paths) > 1 or paths[0].is_dir():
        raise InputError("a transcript belongs to one recording; name a single file")
    return given_text(paths[0], transcript, subtitle_track)


def _import(path: Path, text: "GivenText | None", options: dict[str, Any]) -> None:
    """With no text, go back to our own transcript."""
    from longear.recording import importing

    with progress_bars(path.name) as progress:
        recording = longear.open(path, progress=progress, **options)
        if not text:
            importing.undo_imports(recording)
            return
        imported = importing.import_text(recording, text, progress)
        recording.prepare(progress)
    words = sum(len(utterance.words) for utterance in recording.speech)
    speakers = counted(len(recording.speakers), "speaker")
    note(f"{path}: the transcript is now {text.name}, {counted(words, 'word')}, {speakers}", None)
    if imported.unsaid:
        quoted = [
            f"“{sentence[:_QUOTED]}{'…' * (len(sentence) > _QUOTED)}”"
            for sentence in imported.unsaid
        ]
        note(f"warning: left out because it is not said: {_listed(quoted)}")
    if imported.omitted:
        spans = [span.clock() for span in imported.omitted]
        note(f"warning: {text.name} has no words for the speech at {_listed(spans)}")


def _with_bars(paths: list[Path], options: dict[str, Any], ray: str | None) -> Iterator["Report"]:
    """Each report comes once the bars of the work before it are off the screen."""
    from longear.library import indexing

    reports = indexing.index(paths, options, lambda *told: progress(*told), ray)
    while True:
        with progress_bars() as progress:
            report = next(reports, None)
        if report is None:
            return
        yield report


def _listed(items: list[str], most: int = 3) -> str:
    more = f", and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def _show(path: Path, summary: "Summary", as_json: bool) -> None:
    warn_of_damage(path, summary.damage, summary.duration)
    note_tracks(path, summary.audio_tracks, summary.available_tracks)
    if not as_json:
        counts = ((getattr(summary, name), noun) for name, noun in _NOUNS.items())
        held = [counted(count, noun) for count, noun in counts if count]
        spoken = "+".join(summary.languages) or "no speech"
        line = f"{path}: {', '.join([format_time(summary.duration), spoken, *held])}"
        print(printable(line), flush=True)


def _record(report: "Report") -> dict[str, Any]:
    details = asdict(report.summary) if report.summary else {"error": str(report.error)}
    return {"file": str(report.path), "state": report.state, **details}


def _totals(totals: "Totals") -> str:
    counts = f"{totals.new:,} new, {totals.done:,} already done, {totals.failed:,} failed"
    return f"{counts}; {totals.seconds / 3600:,.2f} hours, {totals.new_seconds / 3600:,.2f} new"
