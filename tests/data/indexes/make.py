"""Write this version's stored index, and what it must give: python tests/data/indexes/make.py

Run it once for each new schema version. An index that is there is never written again.
"""

import json
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import longear
from longear.export.document import dumps
from longear.store import SCHEMA_VERSION
from longear.tracks.records import Event

HERE = Path(__file__).parent


def correct(recording: longear.Recording) -> None:
    """One correction of every kind, and one that is undone."""
    recording.name_speakers({1: "Ben"})
    recording.correct_speaker("0:07.5-0:08.6", 1)
    recording.correct_speaker("0:11.2-0:13", "李明")
    recording.correct_speaker("0:00.4-0:01.2", 2)
    recording.correct_text("0:06.2", "What went wrong?")
    recording.correct_spelling("batteries", "power cells")
    recording.correct_text("0:05.7-0:06.2", "你好。")
    recording.correct_event("sounds", None, Event(1, 2, "dog", 1))
    recording.correct_event("sounds", recording.sounds[0], Event(1.5, 2.5, "fox", 1))
    recording.correct_event("ambience", None, Event(3, 9, "rain", 1))
    recording.correct_spelling("March", "May")
    recording.undo()


def keep(recording: longear.Recording, target: Path) -> None:
    """Without the file's path, which means nothing on another machine."""
    with closing(sqlite3.connect(Path(os.environ["LONGEAR_HOME"], "index.sqlite"))) as connection:
        connection.execute("DELETE FROM files")
        connection.commit()
        connection.execute("VACUUM INTO ?", (str(target),))
    with closing(sqlite3.connect(target)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
    corrections = target.with_suffix("")
    corrections.mkdir()
    for path in recording.entry.log.path.parent.iterdir():
        place = json.dumps(str(recording.entry.real_path)).encode()
        (corrections / path.name).write_bytes(path.read_bytes().replace(place, b'""'))
    tracks = {name: getattr(recording, name) for name in ("speech", "sounds", "ambience")}
    expected = tracks | {"corrections": [(c.kind, c.new) for c in recording.corrections]}
    target.with_suffix(".json").write_text(dumps(expected), "utf-8")


if __name__ == "__main__":
    target = HERE / f"v{SCHEMA_VERSION}.sqlite"
    if target.exists():
        raise SystemExit(f"{target} is there already")
    os.environ["LONGEAR_HOME"] = home = tempfile.mkdtemp()
    recording = longear.open(HERE / "excerpt.opus", speakers=2)
    correct(recording)
    recording.prepare()
    keep(recording, target)
    shutil.rmtree(home)
