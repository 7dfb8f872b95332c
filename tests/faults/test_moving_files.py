"""Files that are moved, changed or deleted while they are indexed, or afterwards."""

import os
import shutil

import pytest
from media import noise

import longear
from longear import audio
from longear.errors import AudioError
from longear.library.indexing import index
from longear.span import Span

TINY = {"speech_model": "openai/whisper-tiny"}


def states(*paths, **more):
    reports = index(paths, TINY | {"threads": 1}, **more)  # one file after another
    return {report.path.name: report.state for report in reports}


def overwrite(path):
    with path.open("r+b") as file:
        file.seek(1000)
        file.write(bytes(path.stat().st_size - 1000))


@pytest.mark.parametrize(
    ("disturb", "cause"),
    [
        (overwrite, "changed while"),
        (lambda path: os.truncate(path, 2_000_000), "changed while"),
        (lambda path: path.rename(path.with_name("elsewhere.wav")), "no such file any more"),
        (lambda path: path.unlink(), "no such file any more"),
    ],
)
def test_a_file_disturbed_midway_fails_and_its_audio_is_later_heard_whole(tmp_path, disturb, cause):
    original, path = tmp_path / "original.wav", tmp_path / "working.wav"
    audio.write(noise(130, level=1e-3), original)
    shutil.copy(original, path)
    once = [disturb]
    (report,) = index([path], TINY | {"threads": 1}, lambda *_: once and once.pop()(path))
    assert report.state == "failed" and cause in str(report.error)
    recording = longear.open(original, **TINY)
    assert (recording.duration, recording.edits, recording.damage) == (130, [], [])


def test_a_folder_s_other_files_are_indexed_when_one_vanishes(tapes):
    found = states(tapes, progress=lambda *_: (tapes / "52.wav").unlink(missing_ok=True))
    assert found == {"44.wav": "new", "52.wav": "failed", "93.wav": "new"}
    (tapes / "44.wav").rename(tapes / "moved.wav")
    shutil.copy(tapes / "93.wav", tapes / "copy.wav")
    overwrite(tapes / "93.wav")
    assert states(tapes) == {"93.wav": "new", "copy.wav": "done", "moved.wav": "done"}
    assert longear.open(tapes / "93.wav").speech == [] != longear.open(tapes / "copy.wav").speech


def test_an_open_recording_never_plays_other_audio(indexed, tmp_path):
    path = shutil.copy(indexed, tmp_path / "talk.opus")
    recording = longear.open(path)
    before = recording.source.crop(Span(44, 45))
    os.utime(path, (0, 0))
    assert (recording.source.crop(Span(44, 45)) == before).all()
    overwrite(path)
    with pytest.raises(AudioError, match="changed since it was opened"):
        recording.source.crop(Span(44, 45))
    path.unlink()
    with pytest.raises(AudioError, match="no such file"):
        recording.source.crop(Span(44, 45))
    assert recording.find("the honey harvest")
