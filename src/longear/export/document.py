"""Everything known of a recording, as JSON. `schema.json` beside this file describes it."""

import json
import os
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

from longear.export.view import View
from longear.store.speakers import Speaker
from longear.tracks.labels import TRACKS

SCHEMA_VERSION = 1
DECIMALS = 3  # milliseconds

_TRACKS = ("speech", *TRACKS)


def plain(value: Any) -> Any:
    """Records, and lists and mappings of them, as values that JSON can hold."""
    if isinstance(value, float):
        return round(value, DECIMALS)
    if isinstance(value, Speaker):
        return plain(_speaker(value))
    if names := _members(value.__class__):
        members = {name: plain(getattr(value, name)) for name in names}
        return members | {"traits": dict(members["traits"])} if "traits" in members else members
    if isinstance(value, dict):
        return {key: plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [plain(member) for member in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def dumps(value: Any) -> str:
    return json.dumps(plain(value), ensure_ascii=False, indent=2) + "\n"


def json_text(view: View) -> str:
    recording = view.recording
    return dumps(
        {
            "schema_version": SCHEMA_VERSION,
            "file": recording.path.name,
            "sha256": recording.entry.digest,
            "duration": recording.duration,
            "settings": {track: recording.entry.settings(track) for track in _TRACKS},
            "timeline": recording.timeline(progress=view.progress),
            "captions": recording.captions(quick=True),
            "speakers": recording.speakers,
            "speech": view.speech,
            **{track: getattr(recording, track) for track in TRACKS},
            "hesitations": recording.tracks.hesitations,
            "damage": recording.damage,
        }
    )


@cache
def _members(kind: type) -> list[str]:
    """The fields to write; none for what is not a record."""
    return [f.name for f in fields(kind) if f.name != "trace"] if is_dataclass(kind) else []


def _speaker(speaker: Speaker) -> dict[str, Any]:
    measured = {name: getattr(speaker.voice, name, None) for name in ("pitch", "pace", "loudness")}
    return {"name": speaker.name, "named": speaker.named, "seconds": speaker.seconds, **measured}
