"""The listening page's app, and the routes that concern the whole library."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, FastAPI, HTTPException, Request, Response

from longear.audio.discovery import MEDIA_SUFFIXES
from longear.export.document import plain
from longear.web import corrections, recordings, uploads
from longear.web.desk import Desk, short
from longear.web.guard import UPLOADS
from longear.web.routing import Listed, TheDesk
from longear.web.shell import page_app, readable, reply

router = APIRouter()


def create_app(
    path: str | os.PathLike[str] | None = None, max_upload: float = 20, **options: Any
) -> FastAPI:
    """The page for a folder, a file, or all that is indexed. Run it with `server.Server`.

    `max_upload` is in gigabytes, and `options` are those of `longear.open`.
    """
    desk = Desk(None if path is None else Path(path), options)

    @asynccontextmanager
    async def indexing(app: FastAPI) -> AsyncIterator[None]:
        desk.indexer.start()
        yield
        desk.indexer.close()

    app = page_app("index.html", lifespan=indexing)
    app.state.desk, app.state.max_upload = desk, round(max_upload * uploads.GIGABYTE)
    for routes in (router, recordings.router, corrections.router):
        app.include_router(routes)
    return app


@router.get("/api/library")
def library(request: Request, desk: TheDesk) -> Response:
    most = request.app.state.max_upload
    rules = {"most": most, "too_large": uploads.too_large(most), "suffixes": sorted(MEDIA_SUFFIXES)}
    rows = [desk.row(listing) for listing in desk.listings()]
    about = {"name": desk.name, "single": desk.single, "paused": desk.indexer.paused}
    return reply(about | {"uploads": rules, "recordings": plain(rows)})


@router.post("/api/find")
def find(query: Annotated[str, Body(embed=True)], desk: TheDesk) -> Response:
    hits = desk.library.find(query, index=False)
    shown = ("start", "end", "score", "text", "speaker")
    rows = [
        {"id": short(hit.id), "name": readable(hit.file.name)}
        | {name: getattr(hit, name) for name in shown}
        for hit in hits
    ]
    return reply({"matches": rows, "more": hits.more})


@router.put(UPLOADS)
async def upload(name: str, request: Request, desk: TheDesk) -> Response:
    if desk.single:
        raise HTTPException(403, "this server shows one file; serve a folder to add more")
    path = await uploads.receive(request, desk.folder, name, request.app.state.max_upload)
    desk.indexer.wake()
    return reply({"name": path.name}, 201)


@router.post("/api/indexing")
def pause(paused: Annotated[bool, Body(embed=True)], desk: TheDesk) -> None:
    desk.indexer.pause(paused)


@router.post("/api/recordings/{id}/retry")
def retry(listing: Listed, desk: TheDesk) -> None:
    desk.indexer.hurry(listing.path)


@router.post("/api/recordings/{id}/forget")
def forget(listing: Listed, desk: TheDesk) -> None:
    if listing.state != "missing":
        raise HTTPException(409, "the file is there, and would be indexed again; move it out first")
    desk.library.forget(listing.path, corrections=True)
