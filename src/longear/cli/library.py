"""The commands that show what the index holds, and take recordings out of it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import longear
from longear.cli.options import AsJson
from longear.cli.output import counted, note, print_json, print_rows
from longear.span import format_time

if TYPE_CHECKING:
    from longear.library.listing import Listing

_NAMED = 3  # files that a note names; `longear list` has them all
_UNSEARCHED = {
    "new": ("not indexed", "add --index"),
    "changed": ("changed since indexing", "add --index"),
    "missing": ("missing", "put back, or use longear forget"),
}


def list_recordings(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="DIR", help="A folder. By default, all that the index knows."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List recordings, each with its state: indexed, outdated, new, changed or missing."""
    listings = longear.Library(folder).recordings()
    if as_json:
        print_json([_record(listing) for listing in listings])
        return
    print_rows([_row(listing) for listing in listings], ("green", "cyan", "dim"))
    states = Counter(listing.state for listing in listings)
    hours = (
        sum({each.id: each.duration or 0 for each in listings if each.searchable}.values()) / 3600
    )
    totals = ", ".join(f"{count:,} {state}" for state, count in states.items())
    note(f"{totals}; {hours:,.2f} hours" if listings else "No recordings.", None)
    _note_superseded(listings)


def _note_superseded(listings: Sequence["Listing"]) -> None:
    from longear.indexing.pipeline import is_superseded
    from longear.store import Index

    index, indexed = Index(), (each for each in listings if each.searchable)
    if count := sum(is_superseded(index.known(each.path, each.id or "")) for each in indexed):
        note(f"An earlier version transcribed {count:,}; longear index brings them up to date.")


def forget(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", help="Files or folders. They need not exist.", readable=False
        ),
    ],
    corrections: Annotated[
        bool,
        typer.Option("--corrections", help="Erase your corrections and names too, for good."),
    ] = False,
    stranded: Annotated[
        bool,
        typer.Option(
            "--stranded", help="As --corrections, with those to other audio that was at the path."
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Erase what was heard in recordings from the index. The audio is never touched."""
    forgotten = longear.Library().forget(*paths, corrections=corrections, stranded=stranded)
    if as_json:
        print_json(forgotten)
    else:
        print_rows([("forgot", str(file)) for file in forgotten.files], ("dim",))
    if forgotten.corrections_kept:
        kept = counted(forgotten.corrections_kept, "correction")
        note(
            f"Kept {kept} to other audio that was there, in case it comes back. "
            "Add --stranded to erase those too."
            if corrections
            else f"Kept {kept}, with the words around each and any transcript that you imported, "
            "for when the audio is indexed again. "
            "Add --corrections to erase those too."
        )


def note_skipped(skipped: Sequence["Listing"]) -> None:
    """Say which files a search left out, and what to do about them."""
    for state, (reason, fix) in _UNSEARCHED.items():
        if paths := [str(listing.path) for listing in skipped if listing.state == state]:
            named = ", ".join(paths[:_NAMED]) + ", ..." * (len(paths) > _NAMED)
            note(f"Not searched, {reason}: {counted(len(paths), 'file')} ({named}); {fix}.")


def _record(listing: "Listing") -> dict[str, object]:
    names = ("state", "id", "duration", "corrections")
    return {"file": listing.path} | {name: getattr(listing, name) for name in names}


def _row(listing: "Listing") -> tuple[str, ...]:
    return (
        listing.state,
        "" if listing.duration is None else format_time(listing.duration),
        counted(listing.corrections, "correction") if listing.corrections else "",
        str(listing.path),
    )
