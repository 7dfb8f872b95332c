import os

import pytest

from longear import jobs


def test_a_replaced_file_keeps_its_mode_and_a_failed_draft_changes_nothing(tmp_path):
    path = tmp_path / "private.txt"
    path.touch(0o600)
    with jobs.replacing(path) as draft:
        draft.write_text("whole")
    with pytest.raises(ZeroDivisionError), jobs.replacing(path) as draft:
        draft.write_text("ha")
        draft.write_text(str(1 / 0))
    assert [(p.read_text(), p.stat().st_mode & 0o777) for p in tmp_path.iterdir()] == [
        ("whole", 0o600)
    ]


@pytest.mark.parametrize(("follow", "expected"), [(False, "original"), (True, "new")])
def test_a_link_is_followed_only_when_asked(tmp_path, follow, expected):
    (tmp_path / "original").write_text("original")
    (tmp_path / "link").symlink_to("original")
    with jobs.replacing(tmp_path / "link", follow) as draft:
        draft.write_text("new")
    assert (tmp_path / "link").read_text() == "new"
    assert (tmp_path / "original").read_text() == expected


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with jobs.replacing(tmp_path / "pipe") as draft:
        assert draft.is_fifo()


def test_scratch_folders_of_killed_runs_are_swept_and_those_in_use_are_not(tmp_path):
    (tmp_path / "job-killed").mkdir()
    with jobs.scratch(tmp_path, "job-") as in_use:
        for folder in tmp_path.iterdir():
            os.utime(folder, (0, 0))
        with jobs.scratch(tmp_path, "job-"):
            assert in_use.is_dir() and not (tmp_path / "job-killed").exists()
    assert list(tmp_path.iterdir()) == []
