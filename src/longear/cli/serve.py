"""`longear serve`, and how any command runs a page."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from longear.cli.options import HEARING, THINKING, AsJson, with_options
from longear.cli.output import note, print_json

if TYPE_CHECKING:
    from fastapi import FastAPI

Port = Annotated[
    int, typer.Option(metavar="N", min=0, max=65535, help="The port. 0 takes any that is free.")
]
Host = Annotated[
    str,
    typer.Option(metavar="ADDRESS", help="Where to listen. By default, on this machine only."),
]


@with_options(HEARING, THINKING)
def serve(
    path: Annotated[
        Path | None,
        typer.Argument(
            metavar="[PATH]",
            help="A folder or a file. By default, everything that has been indexed.",
            readable=False,
        ),
    ] = None,
    port: Port = 8417,
    host: Host = "127.0.0.1",
    max_upload: Annotated[
        float,
        typer.Option(metavar="GB", min=0, max=1e6, help="The largest file that can be added."),
    ] = 20,
    as_json: AsJson = False,
    *,
    options: dict[str, Any],
) -> None:
    """Listen, search and correct in a web page. New files are indexed in the background."""
    from longear.web.app import create_app

    run(create_app(path, max_upload, **options), host, port, as_json)


def run(app: "FastAPI", host: str, port: int, as_json: bool = False) -> None:
    """Print the page's address, and serve it until interrupted."""
    from longear.web.server import Server

    server = Server(app, host, port)
    if as_json:
        print_json({"url": server.url})
    else:
        print(server.url)
    sys.stdout.flush()
    if not server.local:
        note("Whoever has this address can hear and change everything. It is not encrypted.")
    note("Open that address in a browser. Ctrl-C stops the server.", None)
    with suppress(KeyboardInterrupt):
        server.run()
