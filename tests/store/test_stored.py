"""Indexes that earlier versions wrote, and one from a later version."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

import longear
from longear import audio
from longear.cli import app
from longear.errors import StoreError
from longear.export.document import plain
from longear.jobs import no_progress
from longear.library import indexing
from longear.recording.reidentification import reidentify
from longear.store import SCHEMA_VERSION, Index, database

STORED = Path(__file__).parents[1] / "data" / "indexes"
AUDIO = STORED / "excerpt.opus"


def install(version, home):
    if version >= 3:
        shutil.copytree(STORED / f"v{version}", home / "corrections")
    return shutil.copy(STORED / f"v{version}.sqlite", home / "index.sqlite")


def expected_of(version):
    """What that version read from its index, with the defaults of the fields added since."""
    expected = json.loads((STORED / f"v{version}.json").read_text("utf-8"))
    for utterance in expected["speech"]:
        added = {"confidence": None, "hesitation": False}
        utterance["words"] = [added | word for word in utterance["words"]]
    return expected


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return list(connection.iterdump()), connection.execute("PRAGMA user_version").fetchall()


@pytest.mark.parametrize("version", range(1, SCHEMA_VERSION + 1))
def test_an_index_of_every_version_opens_whole(version, home):
    install(version, home)
    expected = expected_of(version)
    entry = Index().entry(AUDIO)
    assert [[c.kind, c.new] for c in entry.corrections()] == expected.pop("corrections")
    assert {name: plain(getattr(entry.tracks(), name)) for name in expected} == expected
    # A later version may listen again, and the user's data must outlast that too.
    speakers = {speaker.name for speaker in longear.open(AUDIO).speakers}
    assert speakers == {utterance["speaker"] for utterance in expected["speech"]} - {None}
    assert longear.Library().find("the launch")[0].file == AUDIO.resolve()


@pytest.mark.parametrize("version", range(1, SCHEMA_VERSION + 1))
def test_a_recording_of_every_version_is_known_again_in_other_bytes(version, home, tmp_path):
    install(version, home)
    audio.write(audio.read(AUDIO), converted := tmp_path / "converted.flac")
    reidentify(entry := Index().entry(converted), {}, no_progress)
    assert [[c.kind, c.new] for c in entry.corrections()] == expected_of(version)["corrections"]


def test_a_released_transcript_is_kept_until_index_is_run_and_the_list_says_so(home):
    def is_noted():
        return "earlier version" in CliRunner().invoke(app, ["list"]).stderr

    install(2, home)
    stored = longear.open(AUDIO).speech
    list(indexing.index([AUDIO], upgrade=False))  # as the page and the MCP server do
    assert longear.open(AUDIO).speech == stored and is_noted()
    list(indexing.index([AUDIO]))
    assert longear.open(AUDIO).speech != stored and not is_noted()


def test_the_corrections_in_a_damaged_index_of_version_2_are_rescued(home):
    path = install(2, home)
    path.write_bytes(path.read_bytes()[:-4096])
    with pytest.raises(StoreError, match="your corrections are kept"):
        Index()
    path.unlink()
    assert len(Index().entry(AUDIO).corrections()) == len(expected_of(2)["corrections"])


def test_an_upgrade_that_fails_leaves_the_old_index_as_it_was(home, monkeypatch):
    before, statements = dump(path := install(1, home)), database._statements
    monkeypatch.setattr(database, "_statements", lambda version: [*statements(version), "broken"])
    with pytest.raises(StoreError):
        Index()
    assert dump(path) == before


def test_a_newer_index_is_refused_by_every_way_in_and_not_a_byte_changes(home):
    with closing(sqlite3.connect(path := install(SCHEMA_VERSION, home))) as connection:
        connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION + 1}")
    before = path.read_bytes()
    for way_in in (lambda: longear.open(AUDIO), longear.Library):
        with pytest.raises(StoreError, match="upgrade longear"):
            way_in()
    assert (list(home.glob("index*")), path.read_bytes()) == ([path], before)
