"""Running an app on a port, always behind the guard."""

import errno
import socket
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from longear.errors import InputError
from longear.web.guard import Guard
from longear.web.tokens import chosen_token, lasting_token, random_token

LOOPBACK = "127.0.0.1"
# A browser keeps an audio stream open for as long as it likes, so stopping cannot wait for it.
_GRACE = 1  # seconds


class Server:
    """Listens from the moment that it is made; port 0 takes any free one.

    Every visitor needs `token`, which `url` holds. It is `LONGEAR_TOKEN` if that is set. Otherwise
    it outlasts a restart on loopback; on any other address, where it is given to other people,
    it is new each time.
    """

    def __init__(self, app: ASGIApp, host: str = LOOPBACK, port: int = 0) -> None:
        chosen = chosen_token()
        self._socket = _listen(host, port)
        bound, self.port = self._socket.getsockname()[:2]
        address = ip_address(bound)
        self.token = chosen or (lasting_token(self.port) if address.is_loopback else random_token())
        self.local = address.is_loopback
        name = socket.gethostname() if address.is_unspecified else host
        self.origin = (
            f"http://[{name}]:{self.port}" if ":" in name else f"http://{name}:{self.port}"
        )
        self.url = f"{self.origin}/?token={self.token}"
        """Where a user should go."""
        config = uvicorn.Config(
            Guard(app, host, self.port, self.token),
            log_level="critical",  # The app reports its own failures, in one line.
            ws="none",
            lifespan="on",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Serve until interrupted or stopped."""
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        """From another thread, make `run` return."""
        self._server.should_exit = True


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(f"port {port} is in use; choose another with --port") from error
        raise InputError(
            f"cannot listen on {host}:{port} ({error}); check --host and --port"
        ) from error
    # Connections inherit this. Without it, each small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
