"""Folders, corrections and forgetting, from the command line."""

import shutil
from pathlib import Path

import pytest
from libraries import add_recording
from media import Track, encode, noise
from pytest import approx

from longear import audio
from longear.store import Index
from longear.tracks.records import Tracks
from scripts import read_out


@pytest.fixture(autouse=True)
def folder(indexed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tapes").mkdir()
    shutil.copy(indexed, "tapes")
    return tmp_path / "tapes"


def test_find_in_a_folder_gives_file_time_speaker_and_words(cli):
    outcome = cli("find", "tapes", "the honey harvest")
    file, span, _, speaker, _, *words = outcome.out.splitlines()[0].split()
    assert (file, span[:3], speaker) == ("tapes/talk.opus", "01:", "Speaker")
    assert "honey" in " ".join(words)


def test_find_in_a_folder_writes_json_clips_and_a_trace(cli):
    found = cli("find", "tapes", "bees", "--json", "--trace", "--clips", "out", "--limit", 2).json
    assert [hit["file"] for hit in found["result"]] == ["tapes/talk.opus"] * 2
    for hit in found["result"]:
        seconds = len(audio.read(hit["clip"])) / audio.RATE
        assert seconds == approx(hit["end"] - hit["start"] + 0.3, abs=0.01)
    assert "talk.opus" in found["trace"][0]["steps"][-1]["thought"]


def test_find_says_what_it_left_out(cli, folder):
    encode(folder / "new.wav", Track(noise(0.5)))
    outcome = cli("find", "tapes", "bees", "--limit", 1)
    assert "not indexed: 1 file (tapes/new.wav)" in outcome.err and "--all" in outcome.err
    assert cli("find", "tapes", "bees", "--limit", 1, "--index", "--all").err == ""


def test_an_empty_folder_is_an_error_and_not_a_miss(cli):
    Path("empty").mkdir()
    assert cli("find", "empty", "bees")[::2] == (
        1,
        "error: empty: holds no audio or video files; check the folder\n",
    )


def test_list_and_forget(cli):
    cli("speakers", "tapes/talk.opus", "--name", "1=Ben")
    assert cli("list", "tapes").out == "indexed  03:13  1 correction  tapes/talk.opus\n"
    assert "Kept 1 correction" in cli("forget", "tapes").err
    assert [(r["state"], r["corrections"]) for r in cli("list", "tapes", "--json").json] == [
        ("new", 1)
    ]
    assert cli("forget", "tapes", "--corrections", "--json").json["corrections_kept"] == 0
    assert cli("list", "--json").json == []


def test_speakers_suggests_a_name_from_another_recording(cli, folder, recording):
    twin = Tracks(10, read_out(["Hello again."], "Speaker 2"), voices=recording.tracks.voices[1:])
    add_recording(folder / "twin.wav", twin, Index().entry(recording.path))
    cli("speakers", "tapes/talk.opus", "--name", "1=Ben", "--name", "2=Ada Byron")
    assert "--name 'Speaker 2=Ada Byron'" in cli("speakers", "tapes/twin.wav").err
    (speaker,) = cli("speakers", "tapes/twin.wav", "--json").json
    assert (speaker["name"], speaker["suggestion"]["name"]) == ("Speaker 2", "Ada Byron")


def test_an_event_is_added_relabelled_moved_and_deleted(cli):
    def change(*arguments):
        return cli("correct", "event", "tapes/talk.opus", *arguments, "--json").json["new"]

    assert change("0:58-0:59", "--add", "cough") == "cough 00:58.0-00:59.0"
    assert change("0:58", "--label", "sneeze") == "sneeze 00:58.0-00:59.0"
    assert change("0:58", "--move", "1:01-1:02") == "sneeze 01:01.0-01:02.0"
    assert change("1:01", "--which", "sneeze", "--delete") == ""
    assert cli("find", "tapes", "a sneeze", "--json").json == []
    assert cli("correct", "undo", "tapes/talk.opus").out.startswith("undone  4")
    assert cli("find", "tapes", "a sneeze", "--json").json[0]["start"] == 61
    assert len(cli("correct", "list", "tapes/talk.opus", "--json").json["corrections"]) == 3


@pytest.mark.parametrize(
    "arguments",
    [
        ("correct", "event", "tapes/talk.opus", "0:58", "--delete", "--label", "dog"),
        ("correct", "event", "tapes/talk.opus", "0:58", "--delete"),
        ("correct", "event", "tapes/talk.opus", "0:58", "--add", "dog"),
        ("correct", "text", "tapes/talk.opus", "9:00", "late"),
        ("correct", "undo", "tapes/talk.opus", 99),
        ("forget", "elsewhere"),
        ("forget", "x" * 5000),
        ("list", "elsewhere"),
        ("find", "tapes", " "),
    ],
)
def test_a_mistake_gives_one_line_and_changes_nothing(cli, arguments):
    before = cli("list", "tapes", "--json").json
    code, out, err = cli(*arguments)
    assert (code, out, err.count("\n")) == (1, "", 1) and "unexpected" not in err
    assert cli("list", "tapes", "--json").json == before
