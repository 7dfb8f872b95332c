"""The commands gathered into one program, and how it fails."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress
from typing import Annotated

import typer

from longear.cli import (
    bench,
    corrections,
    data,
    export,
    finding,
    indexing,
    library,
    mcp,
    queries,
    serve,
    speakers,
    train,
)
from longear.cli.output import TRACEBACK, complain

_INTERRUPTED = 130  # Typer's exit status after Ctrl-C

app = typer.Typer(
    name="longear",
    help="Timelines, captions, search and cited answers for long audio.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # Importing Rich would double the time that --help takes.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    indexing.index,
    queries.timeline,
    queries.summary,
    finding.find,
    queries.caption,
    queries.ask,
    speakers.speakers,
    export.export,
    library.forget,
    serve.serve,
    mcp.mcp,
):
    app.command()(command)
app.command("list")(library.list_recordings)
app.add_typer(corrections.app, name="correct")
app.add_typer(bench.app, name="bench")
app.add_typer(data.app, name="data")
app.add_typer(train.app, name="train")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"longear {version('longear')}")
        raise typer.Exit


@app.callback()
def _program(
    traceback: Annotated[
        bool, typer.Option("--traceback", help=f"Show errors in full. {TRACEBACK}=1 does the same.")
    ] = False,
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    if traceback:
        os.environ[TRACEBACK] = "1"


def _leave_at_once() -> None:
    """Python would wait for working threads. All work is made to outlive a kill."""
    from rich.console import Console

    Console(stderr=True).show_cursor()  # A thread's progress bar may have hidden it.
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(_INTERRUPTED)


def main() -> None:
    # The exit would otherwise search every module for cycles: an eighth of a short command's time.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Results are UTF-8 whatever the locale, and a file's name need not be text at all.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="longear")
    except SystemExit as exit:
        if exit.code == _INTERRUPTED:
            _leave_at_once()
        raise
    except Exception as error:
        complain(error)
        sys.exit(1)
