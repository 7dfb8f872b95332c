"""Taking a recording out of the library, and putting it back. No audio file is ever deleted."""

from contextlib import suppress
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request

from longear.errors import InputError
from longear.web.routing import Listed, Served
from longear.web.served import place_id
from longear.web.shell import readable
from longear.web.uploads import move

REMOVED = ".longear-removed"  # hidden, so that the library does not list what is in it

router = APIRouter()


@router.post("/api/recordings/{id}/remove")
def remove(request: Request, listing: Listed, served: Served) -> dict[str, str]:
    """The file is set aside and its transcript erased. Corrections stay, in case it comes back."""
    path = listing.path
    if not served.owns(path):
        raise HTTPException(403, "only a file in the library's folder can be removed")
    with served.indexer.released(path):
        aside = _moved(path, served.folder / REMOVED / path.relative_to(served.folder))
        with suppress(InputError):  # The index holds nothing of a file that it never read.
            served.library.forget(path)
    request.app.state.removed[place_id(aside)] = (aside, path)
    return {"ticket": place_id(aside), "path": readable(aside)}


@router.post("/api/removed/{ticket}/restore")
def restore(ticket: str, request: Request, served: Served) -> None:
    if not (paths := request.app.state.removed.pop(ticket, None)):
        raise HTTPException(404, f"it cannot be put back from here; move it out of {REMOVED}")
    _moved(*paths)
    served.indexer.wake()


@router.post("/api/recordings/{id}/forget")
def forget(listing: Listed, served: Served) -> None:
    if listing.state != "missing":
        raise HTTPException(409, "the file is there, and would be indexed again; remove it first")
    served.library.forget(listing.path, corrections=True)


def _moved(source: Path, target: Path) -> Path:
    try:
        return move(source, target)
    except OSError as error:
        message = f"cannot move {source.name} ({error.strerror}); check access to its folder"
        raise InputError(message) from error
