"""Some servers drop audio, or the start of a long prompt, and still answer 200.

Both show in `prompt_tokens`: a variant of the request, asked for one token, costs just the same.
"""

import re
import threading
from collections.abc import Callable, Sequence

from longear.models.chat.messages import Message, texts_of, without_audio

# Common tokenizers split text at least this finely: words, up to three digits, runs of marks, and
# a few characters of an unspaced script.
_TOKEN = re.compile(r"[A-Za-z][A-Za-z']*|\d{1,3}|[^\w\s]+|[^\W\dA-Za-z]{1,3}")
ALWAYS_FITS = 900  # tokens by that count: no server has a smaller context
FEWEST_REPORTED = 100  # tokens: a count under this, for a long prompt, is a placeholder
# A prompt that is cut is cut to the context or to half of it, give or take a few tokens.
ROUND_SIZE, NEAR = 1024, 4
PADDING = "Read this carefully. " * 4

Count = Callable[[Sequence[Message]], int | None]
"""Gives the `prompt_tokens` of some messages, or None if the server refuses them."""


class Probes:
    """One server's. `reported` is the `prompt_tokens` that it gave for `messages`."""

    def __init__(self) -> None:
        self._audio_unchecked = threading.Semaphore()
        self._known_to_fit = ALWAYS_FITS

    def ignores_audio(self, messages: Sequence[Message], reported: int, count: Count) -> bool:
        """Only the first request with audio is checked."""
        silent = [without_audio(message) for message in messages]
        first = silent != list(messages) and self._audio_unchecked.acquire(False)
        return first and count(silent) == reported

    def was_truncated(self, messages: Sequence[Message], reported: int, count: Count) -> bool:
        """A count that is too low or too round is checked by adding words to the prompt's start."""
        fewest = sum(len(_TOKEN.findall(text)) for text in texts_of(messages))
        suspect = reported < fewest or (reported + NEAR) % ROUND_SIZE <= 2 * NEAR
        if not suspect or fewest <= self._known_to_fit or reported < FEWEST_REPORTED:
            return False
        content = messages[0]["content"]
        padding = PADDING if isinstance(content, str) else [{"type": "text", "text": PADDING}]
        longer = count([messages[0] | {"content": padding + content}, *messages[1:]])
        if longer is not None and longer <= reported:
            return True
        self._known_to_fit = max(self._known_to_fit, fewest)
        return False
