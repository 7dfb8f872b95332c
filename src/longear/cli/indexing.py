"""`longear index`: a line for each file as it is finished, and then the totals."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from longear.cli.opening import note_tracks, warn_of_damage, warn_of_stranded
from longear.cli.options import HEARING, AsJson, Ray, with_options
from longear.cli.output import complain, counted, note, print_json, printable
from longear.cli.progress import progress_bars
from longear.span import format_time

if TYPE_CHECKING:
    from longear.library.indexing import Report, Totals
    from longear.library.summary import Summary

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

    reports, named = [], set(paths)
    for report in _with_bars(paths, options, ray):
        reports.append(report)
        if report.error:
            complain(report.error, str(report.path))
        elif report.summary and (report.state == "new" or report.path in named):
            _show(report.path, report.summary, as_json)
            warn_of_stranded(report.path, report.stranded)
    totals = Totals.of(reports)
    if as_json:
        print_json([_record(report) for report in reports])
    if [report.path for report in reports] != paths[:1]:
        note(_totals(totals), None)
    raise typer.Exit(1 if totals.failed else 0)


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
