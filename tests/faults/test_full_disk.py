"""A write that fails gives one line, spoils nothing that was there, and succeeds once it can."""

import resource
import shutil
from functools import partial
from pathlib import Path

from processes import QUICK, call, refused, run, succeeded
from tapes import index_in, run_in, set_in

import longear

ROOM = 33_000  # bytes: enough for SQLite's shared memory, so the index can still be read


def run_short_of_room(*arguments, room=ROOM, **more):
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
    return run(*arguments, preexec_fn=limit, **more)


def test_the_index_keeps_its_recordings_and_corrections(indexed, tapes, home):
    call("speakers", indexed, "--name", "1=Ada")
    tracks = index_in(home)[2]
    assert "cannot use the index" in refused(run_short_of_room("index", tapes, *QUICK))
    assert index_in(home)[2] == tracks
    assert call("index", tapes / "44.wav", *QUICK).startswith("tapes/44.wav: 00:07, en")
    assert longear.open(indexed).speakers[0].name == "Ada"


def test_what_is_indexed_is_searched_and_exported_with_no_room_at_all(recording, tmp_path):
    recording.correct_spelling("supplier", "wholesaler")  # which outdates what searches keep
    recording.entry.close()
    copy = shutil.copy(recording.path, tmp_path)  # at a place that cannot be noted
    for command in (("find", tmp_path, "the wholesaler"), ("export", copy, "-f", "txt")):
        assert "wholesaler" in succeeded(run_short_of_room(*command, room=0))
    assert "free some disk space" in refused(run_short_of_room("correct", "undo", copy, room=0))


def test_the_model_cache_is_left_without_half_a_model(tapes, tmp_path):
    cache = {"LONGEAR_CACHE": str(tmp_path / "cache"), "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
    outcome = run_short_of_room("index", tapes, *QUICK, env=cache, room=5_000_000)
    assert "LONGEAR_CACHE" in refused(outcome)
    assert not [*(tmp_path / "cache").rglob("*.onnx*"), *(tmp_path / "cache").glob(".*/")]


def test_an_export_leaves_the_earlier_file(indexed, tmp_path):
    (tmp_path / "talk.json").write_text("earlier")
    assert "make room" in refused(
        run_short_of_room("export", indexed, "-o", tmp_path / "talk.json")
    )
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_no_half_of_a_clip_is_left(indexed, tmp_path):
    outcome = run_short_of_room("find", indexed, "the honey harvest", "--clips", tmp_path)
    assert "make room" in refused(outcome)
    assert list(tmp_path.iterdir()) == []


def test_a_bench_run_resumes(release):
    command = ("bench", "run", release, "--baseline", "no-audio", "--out")
    call(*command, "calm")
    room = Path("calm/results.jsonl").stat().st_size * 7 // 12  # the middle of the fourth row
    assert "make room" in refused(run_short_of_room(*command, "full", room=room))
    finished = Path("full/results.jsonl").read_text().rpartition("\n")[0]
    call(*command, "full")
    assert finished and Path("full/results.jsonl").read_text().startswith(finished)
    assert run_in(Path("full")) == run_in(Path("calm"))


def test_a_set_resumes(tapes):
    quiet = ("--speaker-model", "built-in")  # No line about the hub comes before the error.
    command = ("data", "annotate", tapes / "44.wav", *QUICK, *quiet, "--shortest", 1, "--out")
    call(*command, "calm")
    assert "make room" in refused(run_short_of_room(*command, "full"))
    assert not list(Path("full").glob("audio/*"))
    call(*command, "full")
    assert set_in(Path("full")) == set_in(Path("calm"))
