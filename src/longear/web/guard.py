"""Who may talk to a local server, and what a browser may do with its replies.

Any site that the user visits can send requests to their machine. So a request must name this
machine (Host), come from our own page (Origin), and carry the token. The token also keeps out
the other users of a shared machine.
"""

import re
import secrets
import socket
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from longear.web.markup import SIGN_IN

MAX_BODY = 1 << 20  # bytes; a correction or a query is a thousandth of this
UPLOADS = "/api/uploads"
_TAKES_A_FILE = re.compile(rf"{UPLOADS}|/api/recordings/\w+/transcript")
"""The paths that take more. Their handlers have limits of their own."""
_COOKIE_LIFE = 400 * 24 * 3600  # seconds: the most that browsers allow
_PUBLIC = re.compile(r"/static/\w+\.(css|svg)")  # what the sign-in page is drawn with

_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "media-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


def refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)


@dataclass(frozen=True)
class Guard:
    """Wraps an app that listens on `host` and `port`."""

    app: ASGIApp
    host: str
    port: int
    token: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        request = Request(scope)
        responder = (
            self._check_host(request) or _check_origin(request) or self._check_token(request)
        )

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if scope["path"] == "/" and not responder:  # Later visits need no token.
                    life = f"Max-Age={_COOKIE_LIFE}; Path=/; HttpOnly; SameSite=Lax"
                    headers.append("set-cookie", f"{self._cookie}={self.token}; {life}")
            await send(message)

        if not _TAKES_A_FILE.fullmatch(scope["path"]):
            receive = limited(request, receive, MAX_BODY, "the request is over 1 MB; send less")
        return await (responder or self.app)(scope, receive, send_with_headers)

    def _check_host(self, request: Request) -> Response | None:
        try:
            name = urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
        except ValueError:
            name = ""
        if name in ("localhost", self.host.lower()) or _is_this_machine(name):
            return None
        return refusal(
            403, f"this server is not {name!r}; open the address it printed, or give that as --host"
        )

    @property
    def _cookie(self) -> str:
        return f"longear-{self.port}"  # Cookies are shared between a host's ports.

    def _check_token(self, request: Request) -> Response | None:
        path = request.scope["path"]
        offered = [
            request.headers.get("authorization", "").removeprefix("Bearer "),
            request.cookies.get(self._cookie, ""),
        ]
        if path == "/":  # The sign-in form takes the whole address too.
            offered.append(request.query_params.get("token", "").rpartition("token=")[2].strip())
        known = any(secrets.compare_digest(each.encode(), self.token.encode()) for each in offered)
        if known or _PUBLIC.fullmatch(path):
            return None
        if path == "/":
            return HTMLResponse(SIGN_IN, 401)
        return refusal(401, "a token is needed; open the whole address that the server printed")


def _is_this_machine(name: str) -> bool:
    """Another site can point its name at us, but it cannot pass for a bare address."""
    try:
        ip_address(name)
    except ValueError:
        own = socket.gethostname().lower()
        return name in (own, f"{own}.local")
    return True


def _check_origin(request: Request) -> Response | None:
    """Another site may link to the page, and nothing more."""
    headers = request.headers
    own = (None, f"http://{headers['host']}", f"https://{headers['host']}")
    foreign = headers.get("sec-fetch-site") not in (None, "none", "same-origin")
    linked = request.scope["path"] == "/" and headers.get("sec-fetch-mode") == "navigate"
    if headers.get("origin") not in own or (foreign and not linked):
        return refusal(403, "requests from other sites are refused; use longear's own page")
    return None


def limited(request: Request, receive: Receive, most: int, message: str) -> Receive:
    """`receive`, refusing a body over `most` bytes: unread, if its length was declared."""
    declared, read = int(request.headers.get("content-length", 0)), 0

    async def receive_within_limit() -> Message:
        nonlocal read
        if declared <= most:
            event = await receive()
            read += len(event.get("body", b""))
            if read <= most:
                return event
        raise HTTPException(413, message, {"connection": "close"})

    return receive_within_limit
