"""Results that are kept in the index under a fingerprint of all that they were made from."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from longear.errors import StoreError
from longear.reasoning import Notes
from longear.search import models
from longear.search.document import events
from longear.search.transcript import fingerprint
from longear.tracks.records import Tracks

VERSION = 12  # Raise it when the same tracks and models would give other results.


def noted(notes: Notes, kind: str, made_from: object, make: Callable[[], Any]) -> Any:
    """What `make` gives, or gave before, as JSON holds it."""
    key = f"{kind}-{VERSION}-{fingerprint((made_from, models.identity()))}"
    if (note := notes.get(key)) is None:
        note = {"json": np.frombuffer(json.dumps(make()).encode(), np.uint8)}
        with suppress(StoreError):  # A full disk need not cost the result too.
            notes[key] = note
    return json.loads(note["json"].tobytes())


def tracks_fingerprint(tracks: Tracks) -> str:
    speech = [(u.start, u.end, u.text, u.speaker, u.language) for u in tracks.speech]
    return fingerprint((tracks.duration, speech, events(tracks)))
