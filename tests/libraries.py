"""Recordings put straight into the index from a script, beside a file that holds only noise."""

from pathlib import Path

from media import Track, encode, noise

from longear.store import Entry, Index
from longear.tracks.records import Tracks

MADE = ("transcript", "speech", "voices", "sounds", "music", "ambience", "edits")


def add_recording(path: Path, tracks: Tracks, like: Entry) -> Path:
    """Write a file and its entry, which counts as made with the settings of `like`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    seed = int.from_bytes(path.name.encode())
    encode(path, Track(noise(1 + seed % 97 / 100, seed=seed)))
    entry = Index().entry(path)
    records = {name: getattr(tracks, name, tracks.speech) for name in MADE}
    entry.save({name: like.settings(name) for name in MADE}, records)
    with entry.writing() as connection:
        query = "UPDATE recordings SET duration = ? WHERE recording = ?"
        connection.execute(query, (tracks.duration, entry.digest))
    return path
