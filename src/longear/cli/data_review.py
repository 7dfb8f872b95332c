"""`longear data review`: the page in which people verify labels, and its results."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from longear.cli.data_options import Set, listed
from longear.cli.options import AsJson
from longear.cli.output import counted, note, print_json, print_rows
from longear.cli.progress import progress_bars
from longear.cli.serve import Host, Port, run
from longear.errors import InputError
from longear.span import format_time

if TYPE_CHECKING:
    from longear.data.review import Figures, Review

app = typer.Typer()

KINDS = "TAG, TAC, DAC, question, speech, sound, music or environment"


@app.command()
def review(
    folder: Set,
    reviewer: Annotated[
        str | None, Option(metavar="NAME", help="Serve the page, for this person.")
    ] = None,
    settle: Annotated[
        bool, Option("--settle", help="With --reviewer: see others' verdicts, and rule on them.")
    ] = False,
    check: Annotated[bool, Option("--check", help="List what the automatic checks flag.")] = False,
    agreement: Annotated[
        bool, Option("--agreement", help="Give the reviewers' pairwise IoU and agreement rate.")
    ] = False,
    export: Annotated[
        Path | None, Option(metavar="DIR", help="Write what is verified as a new set.")
    ] = None,
    merge: Annotated[
        Path | None, Option(metavar="PATH", help="Take in the verdicts of another copy of the set.")
    ] = None,
    quorum: Annotated[
        int, Option(metavar="N", min=1, help="How many people must judge a label.")
    ] = 1,
    kind: Annotated[str, Option(metavar="A,B", help=f"Only these kinds: {KINDS}.")] = "",
    split: Annotated[str | None, Option(metavar="NAME", help="Only this split.")] = None,
    no_listening: Annotated[
        bool, Option("--no-listening", help="Skip the checks that need the audio.")
    ] = False,
    port: Port = 8418,
    host: Host = "127.0.0.1",
    as_json: AsJson = False,
) -> None:
    """Verify labels by ear in a web page. With no action, say how far the review has come."""
    from longear.data.review import Review

    if sum((reviewer is not None, check, agreement, bool(export), bool(merge))) > 1:
        raise InputError(
            "too many actions; give only one of --reviewer, --check, --agreement, "
            "--export and --merge"
        )
    if settle and reviewer is None:
        raise InputError("--settle needs the name of the person who rules; add --reviewer NAME")
    opened = Review(folder, listed(kind), split)
    if reviewer is not None:
        from longear.web.review import review_app

        session = opened.desk(reviewer, settle)
        with progress_bars() as progress:
            page = review_app(opened, session, quorum, not no_listening, progress)
        _warn(opened.contents.notes)
        return run(page, host, port, as_json)
    if check:
        _check(opened, not no_listening, as_json)
    elif agreement:
        _agreement(opened, as_json)
    elif export:
        _export(opened, export, quorum, as_json)
    elif merge:
        _merge(opened, merge, as_json)
    else:
        _status(opened, quorum, as_json)
    return _warn(opened.contents.notes)


def _check(review: "Review", listen: bool, as_json: bool) -> None:
    with progress_bars() as progress:
        flagged = [(claim, flags) for claim, flags in review.queue(listen, progress) if flags]
    if as_json:
        rows = [
            {
                "key": c.key,
                "kind": c.kind,
                "recording": c.media.name,
                **asdict(c.content),
                "flags": f,
            }
            for c, f in flagged
        ]
        print_json({"labels": len(review.claims), "flagged": rows, "notes": review.contents.notes})
    else:
        print_rows(
            [
                (c.media.name, c.kind, format_time(c.content.span.start, 1), f.check, f.message)
                for c, flags in flagged
                for f in flags
            ],
            ("", "dim", "cyan", "yellow"),
        )
    note(f"{len(flagged):,} of {len(review.claims):,} labels are flagged", None)


def _agreement(review: "Review", as_json: bool) -> None:
    found = review.agreement()
    if as_json:
        return print_json(found)
    if not found.overall.labels:
        return note("No label has been judged by two people yet.", None)
    named = [*found.kinds.items(), ("all", found.overall)]
    named += [(" & ".join(pair.reviewers), pair.figures) for pair in found.pairs]
    heads = ("", "labels", "pairwise IoU", "agreement rate", "edges moved", "IoU where moved")
    return print_rows([heads, *((name, *_cells(figures)) for name, figures in named)])


def _cells(figures: "Figures") -> list[str]:
    values = (figures.labels, figures.iou, figures.rate, figures.moved, figures.moved_iou)
    return ["-" if v is None else f"{v:.3f}" if isinstance(v, float) else f"{v:,}" for v in values]


def _export(review: "Review", out: Path, quorum: int, as_json: bool) -> None:
    with progress_bars() as progress:
        exported = review.export(out, quorum, progress)
    _warn(exported.notes)
    if as_json:
        print_json(exported)
    else:
        print_rows([(kind, f"{number:,}") for kind, number in exported.labels.items()])
    note(f"The verified set is in {out}", None)


def _merge(review: "Review", other: Path, as_json: bool) -> None:
    merged = review.merge(other)
    if as_json:
        print_json(merged)
    else:
        print(counted(merged.added, "new verdict"))
    if merged.unmatched:
        note(f"{merged.unmatched:,} are on labels that this copy lacks; they are kept, and unused")


def _status(review: "Review", quorum: int, as_json: bool) -> None:
    from longear.data.review.export import command

    status = review.status(quorum)
    if as_json:
        return print_json(status)
    rows = [(kind, *(f"{n:,}" for n in c.values())) for kind, c in status.kinds.items()]
    print_rows([("", *next(iter(status.kinds.values()), ())), *rows])
    if status.orphans:
        note(f"{status.orphans:,} judged labels have changed, are gone or are filtered out")
    serve = command("data", "review", review.path, "--reviewer", "NAME")
    return note(f"To review, run {serve}", None)


def _warn(notes: list[str]) -> None:
    for line in notes:
        note(line)
