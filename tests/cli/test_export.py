"""The flags of `longear export`, and the files that `longear find` writes."""

import csv
import re
import shutil
from pathlib import Path

import pytest


def test_flags_leave_names_and_sounds_out(cli, indexed):
    whole = cli("export", indexed, "-f", "txt").out
    assert "Speaker 1" in whole and "[music]" in whole
    bare = cli("export", indexed, "-f", "txt", "--no-speakers", "--no-sounds").out
    assert "Speaker" not in bare and "[music]" not in bare and "honey" in bare


def test_find_writes_its_matches_and_clips_with_subtitles(cli, indexed, tmp_path):
    table, clips = tmp_path / "found.csv", ("--clips", tmp_path, "--subtitles", "srt")
    found = cli(
        "find", indexed, "the honey harvest", "-o", table, *clips, "--no-speakers", "--json"
    )
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    texts = [re.sub(r"Speaker \d: ", "", row["text"]) for row in rows]
    assert texts == [match["text"] for match in found.json]
    subtitles = Path(found.json[0]["clip"]).with_suffix(".srt").read_text("utf-8")
    assert "honey" in subtitles and "00:00:00," in subtitles and "Speaker" not in subtitles


def test_a_folder_gives_one_table_and_audio_clips_where_there_is_no_picture(cli, indexed, tmp_path):
    (tapes := tmp_path / "tapes").mkdir()
    shutil.copy(indexed, tapes)
    table, clips = tmp_path / "found.csv", ("--clips", tmp_path / "clips", "--video")
    best = cli("find", tapes, "the honey harvest", "--index", "-o", table, *clips, "--json").json[0]
    assert best["clip"].endswith(".wav") and "talk.opus" in table.read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["absent.mp4", "x", "--video"], "add --clips DIR"),
        (["absent.mp4", "x", "--clips", "c", "--subtitles", "ass"], "srt or vtt"),
        (["absent.mp4", "x", "-f", "csv"], "add --output FILE"),
        (["absent.mp4", "x", "-o", "found.docx"], "docx cannot hold matches"),
        ([".", "x", "-o", "found.edl"], "for a folder, write a CSV file"),
    ],
)
def test_files_that_cannot_be_written_are_refused_before_the_search(
    cli, tmp_path, monkeypatch, arguments, reason
):
    monkeypatch.chdir(tmp_path)
    code, out, err = cli("find", *arguments)
    assert (code, out) == (1, "") and reason in err
