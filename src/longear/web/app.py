"""The listening page's app, and the routes that concern the whole library."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, FastAPI, HTTPException, Request, Response

from longear.audio.discovery import MEDIA_SUFFIXES
from longear.export.document import plain
from longear.web import corrections, exports, queries, recordings, removal, uploads
from longear.web.guard import UPLOADS
from longear.web.markup import LISTENING
from longear.web.routing import Listed, Served
from longear.web.served import ServedLibrary
from longear.web.shell import page_app, reply

router = APIRouter()


def create_app(
    path: str | os.PathLike[str] | None = None, max_upload: float = 20, **options: Any
) -> FastAPI:
    """The page for a folder, a file, or all that is indexed. Run it with `server.Server`.

    `max_upload` is in gigabytes, and `options` are those of `longear.open`.
    """
    served = ServedLibrary(None if path is None else Path(path), options)

    @asynccontextmanager
    async def indexing(app: FastAPI) -> AsyncIterator[None]:
        served.indexer.start()
        yield
        served.indexer.close()

    app = page_app(LISTENING, lifespan=indexing)
    app.state.served, app.state.max_upload = served, round(max_upload * uploads.GIGABYTE)
    app.state.removed = {}
    app.include_router(router)
    for routes in (recordings, queries, corrections, exports, removal):
        app.include_router(routes.router)
    return app


@router.get("/api/library")
def library(request: Request, served: Served) -> Response:
    most = request.app.state.max_upload
    rules = {"most": most, "too_large": uploads.too_large(most), "suffixes": sorted(MEDIA_SUFFIXES)}
    rows = [served.row(listing) for listing in served.listings()]
    about = {"name": served.name, "single": served.single, "paused": served.indexer.paused}
    return reply(about | {"uploads": rules, "recordings": plain(rows)})


@router.put(UPLOADS)
async def upload(name: str, request: Request, served: Served, folder: str = "") -> Response:
    if served.single:
        raise HTTPException(403, "this server shows one file; serve a folder to add more")
    served.require_folder()
    target = uploads.subfolder(served.folder, folder) / uploads.file_name(name)
    most = request.app.state.max_upload
    try:
        path = await uploads.receive(request, served.folder, target, most, served.copy_of)
    except uploads.Duplicate as duplicate:
        return reply({"duplicate": served.label(duplicate.path)})
    served.indexer.wake()
    return reply({"name": path.name}, 201)


@router.post("/api/indexing")
def pause(paused: Annotated[bool, Body(embed=True)], served: Served) -> None:
    served.indexer.pause(paused)


@router.post("/api/recordings/{id}/retry")
def retry(listing: Listed, served: Served) -> None:
    served.indexer.prioritise(listing.path)
