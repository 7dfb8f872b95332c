"""What only a real process shows: start-up, being killed, and the network."""

import os
import socket
import subprocess
import sys

import jiwer
import pytest

import longear
from longear import audio
from longear.tracks.speech.transcriber import Transcriber

LONGEAR = [sys.executable, "-m", "longear"]


def run(*arguments, **environment):
    direct = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    return subprocess.run(
        [*LONGEAR, *arguments], env=direct | environment, capture_output=True, encoding="utf-8"
    )


@pytest.fixture
def excerpt(talk, tmp_path):
    path = tmp_path / "采访 take:1.wav"
    audio.Source(talk).write_clip(longear.Span(44, 52), path)
    return path


def test_help_loads_nothing_heavy():
    outcome = run("--help", PYTHONPROFILEIMPORTTIME="1")
    loaded = {line.split("|")[-1].strip() for line in outcome.stderr.splitlines()}
    assert "timeline" in outcome.stdout and "typer" in loaded
    assert not loaded & {"numpy", "av", "rich", "onnxruntime", "sqlite3"}


def test_cached_models_need_no_network(talk_home, excerpt):
    with socket.create_server(("127.0.0.1", 0)) as hub:
        address = f"http://127.0.0.1:{hub.getsockname()[1]}"
        command = ("find", excerpt, "failing batteries", "--guess", "--speaker-model", "built-in")
        outcome = run(*command, HF_ENDPOINT=address)
        assert "batteries" in outcome.stdout, outcome.stderr
        hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            hub.accept()


def test_an_unreachable_hub_gives_one_line(excerpt, tmp_path):
    with socket.socket() as hub:
        hub.bind(("127.0.0.1", 0))  # It never listens, so connections are refused.
        caches = dict.fromkeys(
            ("LONGEAR_CACHE", "HF_HOME", "HF_HUB_CACHE"), str(tmp_path / "cache")
        )
        address = f"http://127.0.0.1:{hub.getsockname()[1]}"
        outcome = run("index", excerpt, HF_ENDPOINT=address, **caches)
    assert (outcome.returncode, outcome.stderr.count("\n")) == (1, 1), outcome.stderr
    assert "cannot download" in outcome.stderr and "check the connection" in outcome.stderr


def test_names_print_whatever_the_locale(indexed):
    outcome = run("speakers", indexed, "--name", "1=李雷", PYTHONIOENCODING="ascii")
    assert "李雷" in outcome.stdout


# The command, killed outright as soon as it has stored its first batch of words.
KILLED = """
import os
from longear.cli import main
from longear.store.ledger import StoredLedger

def store(ledger, key, result, store=StoredLedger.__setitem__):
    store(ledger, key, result)
    if ledger.name == "words":
        os.kill(os.getpid(), 9)

StoredLedger.__setitem__ = store
main()
"""


def test_indexing_resumes_after_a_kill(talk, truth, monkeypatch):
    model = "openai/whisper-tiny"
    arguments = ["index", talk, "--speech-model", model, "--threads", "2"]  # so, two batches
    assert abs(subprocess.run([sys.executable, "-c", KILLED, *arguments]).returncode) == 9

    starts, transcribe = [], Transcriber.transcribe

    def watched(transcriber, windows):
        windows = list(windows)
        starts.extend(window.clock[0] for window in windows)
        return transcribe(transcriber, windows)

    monkeypatch.setattr(Transcriber, "transcribe", watched)
    recording = longear.open(talk, speech_model=model, threads=2)
    assert min(starts) > 1000, "the first batch, which was stored, was transcribed again"
    heard = " ".join(utterance.text for utterance in recording.speech)
    spoken = " ".join(sentence["text"] for sentence in truth["sentences"])
    assert jiwer.cer(spoken.lower(), heard.lower()) < 0.1
