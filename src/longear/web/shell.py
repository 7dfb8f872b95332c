"""What every page's app starts from: the static files, and replies and failures as JSON."""

import json
import logging
import mimetypes
import os
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from longear.errors import AudioError, InputError, LongearError
from longear.web.guard import refusal
from longear.web.markup import STATIC

mimetypes.add_type("text/javascript", ".js")  # Windows' registry often says text/plain.


def page_app(page: str, **settings: Any) -> FastAPI:
    """An app that shows the HTML `page` at `/`. Run it with `server.Server`."""
    app = FastAPI(openapi_url=None, **settings)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_api_route("/", lambda: HTMLResponse(page))
    for kind in (HTTPException, RequestValidationError, ClientDisconnect, LongearError, Exception):
        app.add_exception_handler(kind, _failure)
    return app


def reply(value: Any, status: int = 200) -> Response:
    """JSON of plain values. FastAPI's own encoder takes seconds over ten hours of words."""
    return Response(json.dumps(value, separators=(",", ":")), status, media_type="application/json")


def _failure(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            response = refusal(error.status_code, error.detail)
            response.headers.update(error.headers or {})
            return response
        case RequestValidationError():
            first = error.errors()[0]
            return refusal(422, f"{first['loc'][-1]}: {first['msg']}")
        case InputError() | AudioError() | ClientDisconnect():
            return refusal(400, readable(str(error)))
        case LongearError():
            return refusal(503, readable(str(error)))
    logging.getLogger("longear").error("%s failed", request.url.path, exc_info=error)
    return refusal(500, f"unexpected {error!r}; the server's terminal shows where")


def readable(name: str | os.PathLike[str]) -> str:
    """A file's name need not be text."""
    return os.fspath(name).encode(errors="replace").decode()
