"""Identity by content, tracks with their settings, ledgers and the file's safety."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from media import Track, blank, encode, noise

from longear import jobs
from longear.errors import StoreError
from longear.span import Span
from longear.store import SCHEMA_VERSION, Index
from longear.store.corrections import Correction, Transcript
from longear.tracks.records import Event, Tracks, Utterance, Voice, Word

SPEECH = (Utterance.of([Word(0.1, 0.5, "预算"), Word(0.5, 0.9, "'); --\"")], "zh", "S1"),)
MUSIC = (Event(0, 1, "music", 0.5, (("layer", "background"), ("tempo", 96.0))),)
VOICES = (Voice("S1", None, 150.0, -20.0, (0.25, -1.0)),)


@pytest.fixture
def path(tmp_path):
    return encode(tmp_path / "a.wav", Track(noise(1)))


def filled(path):
    entry = Index().entry(path)
    entry.save_audio(entry.source())
    records = {"speech": SPEECH, "music": MUSIC, "voices": VOICES}
    entry.save(dict.fromkeys(records, {"model": "tiny", "terms": ("a",)}), records)  # noqa: RUF024
    return entry


def test_tracks_come_back_as_they_were_saved(path):
    filled(path)
    assert Index().entry(path).tracks() == Tracks(1.0, speech=SPEECH, music=MUSIC, voices=VOICES)


def test_a_track_is_current_only_for_its_own_settings(path):
    entry = filled(path)
    assert entry.is_current("speech", {"terms": ["a"], "model": "tiny"})
    assert not entry.is_current("speech", {"terms": ["a"], "model": "base"})
    assert not entry.is_current("sounds", {})


def test_a_moved_file_keeps_its_entry(path, tmp_path):
    filled(path)
    assert Index().entry(path.rename(tmp_path / "b.wav")).load("speech") == SPEECH


def test_an_equal_name_in_another_folder_is_another_recording(path, tmp_path):
    filled(path)
    (tmp_path / "other").mkdir()
    other = encode(tmp_path / "other" / path.name, Track(noise(1, seed=1)))
    assert Index().entry(other).duration is None


def test_an_entry_keeps_its_file_when_the_working_directory_changes(path, home, monkeypatch):
    monkeypatch.chdir(path.parent)
    entry = Index().entry(path.name)
    opened_before = entry.source()
    monkeypatch.chdir(home)
    assert opened_before.duration == entry.source().duration == 1


def test_a_changed_file_is_noticed_even_with_its_size_and_date_kept(path):
    filled(path)
    state = path.stat()
    while path.stat().st_ctime_ns == state.st_ctime_ns:  # The file system's clock is coarse.
        os.utime(blank(path, 0.5, 0.6), ns=(state.st_atime_ns, state.st_mtime_ns))
    assert Index().entry(path).duration is None


def test_an_unchanged_file_is_not_hashed_again(path, monkeypatch):
    digest = filled(path).digest
    monkeypatch.delattr("hashlib.file_digest")
    assert Index().entry(path).digest == digest


def test_damage_and_seek_marks_are_stored(tmp_path):
    path = blank(encode(tmp_path / "hole.flac", Track(noise(30), "flac")), 0.3, 0.4)
    entry = Index().entry(path)
    source = entry.source()
    entry.save_audio(source)
    later = Index().entry(path)
    assert later.tracks().damage == source.damage
    assert source.damage[0].iou(Span(9, 12)) > 0.7
    np.testing.assert_array_equal(later.source().marks["1"], source.marks["1"])


def test_a_run_resumes_from_its_ledger(path):
    def run(numbers, work):
        ledger = Index().entry(path).arrays("blocks", {"version": 1})
        return [result for _, result in jobs.run(((str(n), n) for n in numbers), work, ledger)]

    def work(number):
        worked.append(number)
        return {"half": np.full((2, 3), number, np.float16), "none": np.empty(0, bool)}

    worked = []
    run(range(3), work)
    results = run(range(5), work)
    assert worked == [0, 1, 2, 3, 4]
    assert [result["half"][1, 2] for result in results] == [0, 1, 2, 3, 4]
    assert (results[0]["half"].dtype, results[0]["none"].shape) == (np.float16, (0,))


def test_results_made_with_other_settings_are_never_mixed_in(path):
    old = Index().entry(path).values("speech", {"model": "tiny"})
    new = Index().entry(path).values("speech", {"model": "base"})
    old["0"] = ["late"]
    assert new.get("0") is None
    assert old.get("0") == ["late"]
    new["1"] = []
    assert old.get("0") is None


def test_arrays_of_any_layout_come_back_equal_and_writable(path):
    arrays = {
        "odd": np.arange(3, dtype=np.uint8),
        "transposed": np.arange(6.0).reshape(2, 3).T,
        "empty": np.zeros((0, 4), np.float16),
        "scalar": np.array(7),
        "rows": np.ones(2, [("start", "f8"), ("norms", "f4", 3)]),
    }
    ledger = Index().entry(path).arrays("blocks", {})
    ledger["0"] = arrays
    for name, array in ledger.get("0").items():
        np.testing.assert_array_equal(array, arrays.pop(name), strict=True)
        assert array.flags.writeable and array.flags.aligned
    assert not arrays


def test_a_ledger_stores_no_python_objects(path):
    with pytest.raises(ValueError, match="allow_pickle"):
        Index().entry(path).arrays("blocks", {})["0"] = {"a": np.array([print])}


def test_a_save_that_fails_changes_nothing(path):
    entry = filled(path)
    with pytest.raises(KeyError):
        entry.save({"speech": {}}, {"speech": (), "music": ()})
    assert entry.load("speech") == SPEECH


WRITER = """
import sys
from longear.store import Index
print(flush=True), sys.stdin.read()
ledger = Index().entry(sys.argv[1]).values("shared", {})
for number in range(100):
    ledger[f"{sys.argv[2]}{number}"] = number
"""


def test_processes_can_create_and_write_one_index_at_once(path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, path, n], **pipes) for n in "abc"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
        writer.stdout.close()
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    ledger = Index().entry(path).values("shared", {})
    assert all(ledger.get(f"{name}{number}") == number for name in "abc" for number in range(100))


def test_a_newer_index_is_refused_unharmed(path, home):
    filled(path).close()
    with closing(sqlite3.connect(home / "index.sqlite")) as connection:
        connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION + 1}")
    before = (home / "index.sqlite").read_bytes()
    with pytest.raises(StoreError, match="upgrade longear"):
        Index()
    assert (home / "index.sqlite").read_bytes() == before


def test_a_file_that_is_no_index_is_refused_unharmed(home):
    (home / "index.sqlite").write_text("my notes " * 100)
    with pytest.raises(StoreError, match="move it away"):
        Index()
    assert (home / "index.sqlite").read_text() == "my notes " * 100


def test_a_home_that_cannot_be_made_names_the_fix(path):
    with pytest.raises(StoreError, match="set LONGEAR_HOME"):
        Index(path / "home")


def test_a_full_disk_gives_a_clear_error_and_loses_nothing(path):
    entry = filled(path)
    entry._database.rows("PRAGMA max_page_count = 30")
    with pytest.raises(StoreError, match="free some disk space"):
        entry.arrays("blocks", {})["0"] = {"a": np.zeros(100_000)}
    assert Index().entry(path).load("speech") == SPEECH


def others_may_use(path):
    return bool(path.stat().st_mode & 0o077)


def test_a_new_data_folder_is_private(path, home):
    entry = Index(home / "new").entry(path)
    entry.save_audio(entry.source())
    entry.correct([(Correction(0, 1, "transcript", "", ""), [Transcript(SPEECH)])])
    kept = list(home.rglob("*"))
    assert len(kept) == 7 and not any(map(others_may_use, kept))


@pytest.mark.parametrize("shared", [False, True])
def test_an_existing_data_folder_is_made_private_unless_it_holds_other_things(path, home, shared):
    filled(path).close()
    for name in ("replies", "uploads", *["holiday"] * shared):
        (home / name).mkdir()
    for each in (home, *home.iterdir()):
        each.chmod(0o755)
    Index()
    still = [each for each in (home, *home.iterdir()) if others_may_use(each)]
    assert still == [home, home / "holiday"] * shared
