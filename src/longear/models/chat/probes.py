"""Some servers drop audio, tools or the start of a long prompt, and still answer 200.

Each shows in `prompt_tokens`: a variant of the request, asked for one token, costs just the same.
"""

import re
import threading
from collections.abc import Callable

from longear.models.chat.dialects import Body
from longear.models.chat.messages import prefixed, texts_of, without_audio

# Common tokenizers split text at least this finely: words, up to three digits, runs of marks, and
# a few characters of an unspaced script.
_TOKEN = re.compile(r"[A-Za-z][A-Za-z']*|\d{1,3}|[^\w\s]+|[^\W\dA-Za-z]{1,3}")
ALWAYS_FITS = 900  # tokens by that count: no server has a smaller context
FEWEST_REPORTED = 100  # tokens: a count under this, for a prompt of ours, is a placeholder
# A prompt that is cut is cut to the context or to half of it, give or take a few tokens.
ROUND_SIZE, NEAR = 1024, 4
PADDING = "Read this carefully. " * 4


class Probes:
    """One server's. `reported` is the `prompt_tokens` that it gave for `body`."""

    def __init__(self, count: Callable[[Body], int | None]) -> None:
        """`count` gives a request's `prompt_tokens`, or None if the server refuses it."""
        self._count, self._known_to_fit = count, ALWAYS_FITS
        self._audio_unchecked = threading.Semaphore()
        self._ignores_tools: bool | None = None

    def ignores_audio(self, body: Body, reported: int) -> bool:
        """Only the first request with audio is checked."""
        silent = [without_audio(message) for message in body["messages"]]
        first = silent != list(body["messages"]) and self._audio_unchecked.acquire(False)
        return first and self._count(body | {"messages": silent}) == reported

    def ignores_tools(self, body: Body, reported: int) -> bool:
        """As llama.cpp does where the model's chat template has no place for them."""
        if "tools" not in body or reported < FEWEST_REPORTED:
            return False
        if self._ignores_tools is None:
            bare = {name: value for name, value in body.items() if name != "tools"}
            self._ignores_tools = self._count(bare) == reported
        return self._ignores_tools

    def was_truncated(self, body: Body, reported: int) -> bool:
        """A count that is too low or too round is checked by adding words to the prompt's start."""
        fewest = sum(len(_TOKEN.findall(text)) for text in texts_of(body["messages"]))
        suspect = reported < fewest or (reported + NEAR) % ROUND_SIZE <= 2 * NEAR
        if not suspect or fewest <= self._known_to_fit or reported < FEWEST_REPORTED:
            return False
        longer = self._count(body | {"messages": prefixed(body["messages"], PADDING)})
        if longer is not None and longer <= reported:
            return True
        self._known_to_fit = max(self._known_to_fit, fewest)
        return False
