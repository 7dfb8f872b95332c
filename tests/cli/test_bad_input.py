"""Bad input gives one line with the cause and the fix, a non-zero exit, and an unharmed index."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from media import Track, blank, encode, noise


def stored(home):
    with closing(sqlite3.connect(home / "index.sqlite")) as connection:
        tables = ("recordings", "tracks")
        rows = [connection.execute(f"SELECT * FROM {table}").fetchall() for table in tables]
    return rows, [path.read_bytes() for path in home.glob("corrections/*")]


@pytest.fixture
def folder(tmp_path, indexed, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(indexed, "talk.opus")
    Path("empty.wav").touch()
    Path("notes.mp3").write_text("not a recording\n" * 100)
    Path("bare").mkdir()
    encode(tmp_path / "nothing.wav", Track(noise(0)))
    return tmp_path


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["index", "absent.mp3"], "absent.mp3: no such file"),
        (["timeline", "empty.wav"], "empty.wav: the file is empty"),
        (["caption", "nothing.wav"], "nothing.wav: holds no audio"),
        (["find", "notes.mp3", "bees"], "notes.mp3: not audio or video"),
        (["index", "bare"], "holds no audio or video files"),
        (["caption", "talk.opus", "--at", "50:00-51:00"], "goes past the recording"),
        (["caption", "talk.opus", "--at", "noon"], "is not a span"),
        (["find", "talk.opus", " "], "the query is empty"),
        (["ask", "talk.opus", ""], "the question is empty"),
        (["find", "talk.opus", "--like", "9:00-9:03"], "holds no audio"),
        (["find", "talk.opus", "--like", "0:00-1:00"], "over 30 s long"),
        (["find", "talk.opus", "--like", "absent.wav"], "absent.wav: no such file"),
        (["find", "talk.opus", "bees", "--clips", "notes.mp3"], "cannot make the folder"),
        (["export", "talk.opus", "-f", "doc"], "no format 'doc'"),
        (["export", "talk.opus", "-f", "srt", "-o", "talk.opus"], "names a recording"),
        (["speakers", "talk.opus", "--name", "1=Ann", "--name", "9=Ben"], "no speaker '9'"),
        (["index", "talk.opus", "--audio-tracks", "2"], "no audio track 2"),
        (["index", "talk.opus", "--glossary", "absent.txt"], "cannot read the glossary"),
        (["index", "talk.opus", "--language", "elvish"], "elvish"),
        (["index", "talk.opus", "--speech-model", "bare"], "bare"),
    ],
)
def test_bad_input_gives_one_line_and_harms_nothing(cli, folder, home, arguments, cause):
    before = stored(home)
    code, out, err = cli(*arguments)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert err.startswith("error: ") and cause in err and "; " in err and "unexpected" not in err
    assert stored(home) == before


def test_an_unreadable_file_says_so(cli, folder, monkeypatch):
    def refuse(path, *_):  # File modes do not stop the superuser, as whom containers run tests.
        raise PermissionError(13, "Permission denied", str(path))

    assert cli("index", "talk.opus").code == 0
    monkeypatch.setattr(Path, "open", refuse)
    code, _, err = cli("index", "talk.opus")
    assert (code, err) == (
        1,
        "error: talk.opus: cannot be read (Permission denied); check access to it\n",
    )


def test_a_batch_goes_on_past_bad_files_and_then_fails(cli, folder):
    code, out, err = cli("index", ".")
    assert code == 1
    assert out == "", "a folder's finished files are only counted"
    assert [line.split(": ")[1] for line in err.splitlines()[:-1]] == [
        "empty.wav",
        "notes.mp3",
        "nothing.wav",
    ]
    assert err.endswith("0 new, 1 already done, 3 failed; 0.05 hours, 0.00 new\n")
    reports = json.loads(cli("index", "empty.wav", "talk.opus", "--json").out)
    assert ["error" in report for report in reports] == [True, False]


def test_damage_is_reported_when_indexing_and_ever_after(cli, tmp_path):
    path = blank(encode(tmp_path / "hole.flac", Track(noise(20, level=1e-4), "flac")), 0.5, 0.7)
    for command in ("index", "timeline"):
        code, _, err = cli(command, path)
        assert code == 0
        assert "is damaged: audio lost in 00:" in err


def test_the_choice_of_audio_tracks_is_shown_and_remembered(cli, tmp_path):
    quiet = noise(1, level=1e-4)
    path = encode(tmp_path / "a.mka", Track(quiet, language="eng"), Track(quiet, language="deu"))
    assert "2 (deu, pcm_s16le, mono); hearing 1;" in cli("index", path).err
    cli("index", path, "--audio-tracks", "2")
    assert "hearing 2;" in cli("timeline", path).err


def test_a_file_name_cannot_send_escapes_to_the_terminal(cli):
    _, _, err = cli("index", "\x1b]0;title\x07\x9b2J\n.wav")
    assert err[:-1].isprintable()


def test_the_traceback_is_there_when_asked_for(cli):
    assert "Traceback" in cli("--traceback", "timeline", "absent.mp3").err
