"""The token that a server asks of every visitor."""

import hmac
import os
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from longear.errors import InputError
from longear.store import home

VARIABLE = "LONGEAR_TOKEN"
_KEY_BYTES = 32
_LENGTH = 40  # hexadecimal digits


def chosen_token() -> str | None:
    token = os.environ.get(VARIABLE)
    if token and not re.fullmatch(r"[\w.~-]{16,256}", token, re.ASCII):
        raise InputError(
            f"{VARIABLE} must be 16 to 256 letters, digits or dashes; change or unset it"
        )
    return token or None


def random_token() -> str:
    return secrets.token_hex(_LENGTH // 2)


def lasting_token(port: int) -> str:
    """The same after a restart, so that bookmarks work, and of no use on another port."""
    with suppress(OSError):  # A set can be reviewed with a home that cannot be written to.
        return hmac.new(_key(home() / "page.key"), b"%d" % port, "sha256").hexdigest()[:_LENGTH]
    return random_token()


def _key(path: Path) -> bytes:
    with suppress(FileNotFoundError):
        if len(key := path.read_bytes()) == _KEY_BYTES:
            return key
    key = secrets.token_bytes(_KEY_BYTES)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Only its owner can read a temporary file, from the moment that it is made.
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".key-", delete=False) as draft:
        draft.write(key)
    Path(draft.name).replace(path)
    return key
