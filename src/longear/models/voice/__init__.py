"""Speaker encoders, which turn a few seconds of speech into a vector that says whose voice it is.

Importing this package loads no model.
"""

import logging
import threading
import time
from typing import TYPE_CHECKING, Protocol

from longear.errors import ModelError
from longear.models.arrays import Array

if TYPE_CHECKING:
    from longear.audio import Samples

DEFAULT_MODEL = "csukuangfj/speaker-embedding-models"
BUILT_IN = "built-in"
"""The name of the encoder that ships in the wheel."""
BUILT_IN_IDENTITY = f"{BUILT_IN}-3"  # The number rises whenever it is trained again.

_RETRY_AFTER = 900.0  # seconds: not for each file of a folder, but within a server's lifetime
_LOG = logging.getLogger(__name__)
_LOCK = threading.Lock()
_next_try = -float("inf")


class SpeakerEncoder(Protocol):
    """Several threads may use one at once."""

    identity: str
    """Vectors are comparable only between encoders of the same identity."""
    apart: float
    """The cosine distance from which ten seconds of speech are by someone else than ten others."""

    def embed(self, samples: "Samples") -> Array:
        """The embedding of 0.2 s or more of 16 kHz audio. Only its direction counts."""
        ...


def speaker_encoder(name: str | None = None) -> SpeakerEncoder:
    """The encoder called `name`. With none, the default, or the built-in one if the hub refuses."""
    with _LOCK:  # so that one thread asks the hub, and one says that it refused
        return _load(name)


def _load(name: str | None) -> SpeakerEncoder:
    global _next_try
    from longear.models.voice import built_in, pretrained

    if name and name != BUILT_IN:
        return pretrained.load(name)
    if not name and time.monotonic() >= _next_try:
        try:
            return pretrained.load(DEFAULT_MODEL)
        except ModelError:
            _next_try = time.monotonic() + _RETRY_AFTER
            _LOG.warning(
                "Cannot download the speaker model %s, so using the built-in one; "
                "`longear index` will try again.",
                DEFAULT_MODEL,
            )
    return built_in.load()
