"""What routes are given, and how a reply is saved as a file."""

import re
from typing import Annotated
from urllib.parse import quote

from fastapi import Body, Depends, Request

from longear.library.listing import Listing
from longear.recording.recording import Recording
from longear.web.served import ServedLibrary
from longear.web.shell import readable

Text = Annotated[str, Body(embed=True)]
Time = Annotated[float, Body()]


async def _served(request: Request) -> ServedLibrary:
    served: ServedLibrary = request.app.state.served
    return served


Served = Annotated[ServedLibrary, Depends(_served)]


def _listed(id: str, served: Served) -> Listing:
    return served.listing(id)


Listed = Annotated[Listing, Depends(_listed)]


def _opened(listing: Listed, served: Served) -> Recording:
    return served.open(listing)


Opened = Annotated[Recording, Depends(_opened)]


def attachment(name: str) -> dict[str, str]:
    """The header that has a reply saved as `name` (RFC 6266), whatever that holds."""
    simple = re.sub(r"[^\w .-]", "_", name, flags=re.ASCII)
    encoded = quote(readable(name), safe="")
    return {"content-disposition": f"attachment; filename=\"{simple}\"; filename*=utf-8''{encoded}"}
