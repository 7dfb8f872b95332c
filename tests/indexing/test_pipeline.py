import shutil

import pytest

import longear
from longear import audio
from longear.errors import ModelError
from longear.indexing.audio_pass import Listening
from longear.library.indexing import index
from longear.models import hub
from longear.models.sound_events import FrontEnd
from longear.models.whisper.model import Whisper
from longear.tracks import speech


@pytest.fixture
def short(talk, tmp_path):
    audio.write(audio.read(talk)[9 * audio.RATE : 23 * audio.RATE], tmp_path / "short.wav")
    return tmp_path / "short.wav"


@pytest.fixture
def work(monkeypatch):
    """The names of the costly steps that have run."""
    calls = []

    def watch(owner, name):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: calls.append(name) or real(*given))

    watch(Listening, "__init__")
    watch(FrontEnd, "features")
    watch(Whisper, "encode")
    return calls


def test_another_count_of_speakers_or_script_needs_no_listening(indexed, work):
    recording = longear.open(indexed, speakers=1, script="traditional")
    assert {said.speaker for said in recording.speech} == {"Speaker 1"}
    assert work == []


def test_another_speech_model_redoes_the_words_but_not_the_frames(short, work):
    longear.open(short)
    assert "features" in work
    work.clear()
    entry = longear.open(short, speech_model="openai/whisper-tiny").entry
    assert "encode" in work
    assert "features" not in work
    assert entry.settings("transcript")["model"] == "openai/whisper-tiny"


def test_a_track_outlives_the_folder_of_its_model(short, tmp_path, monkeypatch):
    folder = shutil.copytree(
        hub.fetch("openai/whisper-tiny", ["*.json", "model.safetensors"]), tmp_path / "tuned"
    )
    monkeypatch.setenv("LONGEAR_CACHE", str(tmp_path / "cache"))
    longear.open(short, speech_model=folder)
    said = longear.open(short).speech
    shutil.rmtree(folder)
    assert longear.open(short).speech == said != []


def test_a_model_that_fails_to_load_costs_nothing_that_was_indexed(indexed, tmp_path):
    before = longear.open(indexed).find(like=(35.5, 36.5), guess=True)
    with pytest.raises(ModelError):
        longear.open(indexed, sound_model=tmp_path / "missing")
    assert longear.open(indexed).find(like=(35.5, 36.5), guess=True) == before


def test_progress_is_not_complete_before_the_words_are(short, work):
    reports = []
    longear.open(
        short, progress=lambda _, done, total: reports.append((done / total, "encode" in work))
    )
    assert all(share < 0.5 for share, encoded in reports if not encoded)
    assert reports[-1][0] == pytest.approx(1, abs=0.01)


def test_the_number_of_threads_does_not_change_the_result(indexed, tmp_path, monkeypatch):
    shared = longear.open(indexed).tracks
    monkeypatch.setenv("LONGEAR_HOME", str(tmp_path))
    assert longear.open(indexed, threads=5).tracks == shared


def test_an_older_default_model_answers_at_once_until_index_is_run(short, work, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setenv("LONGEAR_SPEECH_MODEL", "openai/whisper-tiny")
        earlier.setattr(speech, "VERSION", 0)
        recording = longear.open(short)
        recording.correct_text(recording.speech[0], "Corrected by the editor.")
    work.clear()
    assert longear.open(short).speech == recording.speech
    assert work == []

    assert [report.state for report in (*index([short]), *index([short]))] == ["new", "done"]
    assert "encode" in work
    assert recording.entry.settings("transcript")["version"] == speech.VERSION
    assert recording.speech[0].text == "Corrected by the editor."
