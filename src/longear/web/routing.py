"""What routes are given, and how a reply is saved as a file."""

import re
from typing import Annotated
from urllib.parse import quote

from fastapi import Depends, Request

from longear.library.listing import Listing
from longear.recording.recording import Recording
from longear.web.desk import Desk
from longear.web.shell import readable


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


TheDesk = Annotated[Desk, Depends(_desk)]


def _listed(id: str, desk: TheDesk) -> Listing:
    return desk.listing(id)


Listed = Annotated[Listing, Depends(_listed)]


def _opened(listing: Listed, desk: TheDesk) -> Recording:
    return desk.open(listing)


Opened = Annotated[Recording, Depends(_opened)]


def attachment(name: str) -> dict[str, str]:
    """The header that has a reply saved as `name` (RFC 6266), whatever that holds."""
    simple = re.sub(r"[^\w .-]", "_", name, flags=re.ASCII)
    encoded = quote(readable(name), safe="")
    return {"content-disposition": f"attachment; filename=\"{simple}\"; filename*=utf-8''{encoded}"}
