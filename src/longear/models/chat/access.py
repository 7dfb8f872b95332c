"""Where a request may go, and which key may go with it."""

import os
from urllib.parse import urlsplit

from longear.errors import InputError

# A provider's usual variable is sent to that provider alone.
PROVIDER_KEYS = {
    "https://api.openai.com": "OPENAI_API_KEY",
    "https://generativelanguage.googleapis.com": "GEMINI_API_KEY",
    "https://dashscope.aliyuncs.com": "DASHSCOPE_API_KEY",
    "https://dashscope-intl.aliyuncs.com": "DASHSCOPE_API_KEY",
    "https://openrouter.ai": "OPENROUTER_API_KEY",
}


def address(url: str, flag: str) -> str:
    """The API's base URL. It is shown and recorded, so it may hold no secret."""
    try:
        parts = urlsplit(url.strip())
        host = (parts.hostname or "").encode("idna")  # as the socket will, which refuses "a..b"
        usable = parts.scheme in ("http", "https") and host and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isprintable():
        raise InputError(f"{flag} takes a URL such as http://localhost:8000/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(
            f"{flag} takes a URL with no password or query; put the key in {_own_variable(flag)}"
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return f"{parts.scheme}://{parts.netloc.lower()}{path or '/v1'}"


def key_for(url: str, flag: str) -> tuple[str, str]:
    """The variable that holds the key for this server, and the key, which may be empty."""
    parts, name = urlsplit(url), _own_variable(flag)
    if not os.environ.get(name):
        name = PROVIDER_KEYS.get(f"{parts.scheme}://{parts.netloc}", name)
    key = os.environ.get(name, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{name} holds characters that no key has; set it again")
    return name, key


def _own_variable(flag: str) -> str:
    """`--audio-llm` has `LONGEAR_AUDIO_LLM_KEY`, so no server is sent another's key."""
    return f"LONGEAR_{flag.lstrip('-').replace('-', '_').upper()}_KEY"
