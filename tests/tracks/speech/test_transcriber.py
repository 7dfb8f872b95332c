"""What the transcriber spends on sounds that pass for speech."""

import numpy as np
import pytest

from longear import audio
from longear.audio import RATE
from longear.models.whisper.model import Whisper
from longear.tracks.speech import BASE_MODEL, PARAKEET, SpeechSettings, recognisers, transcriber
from longear.tracks.speech.windows import framed


@pytest.fixture
def music(talk, truth):
    start, end = (round(truth["music"][0][edge] * RATE) for edge in ("start", "end"))
    return np.resize(audio.read(talk)[start:end], 28 * RATE)


def test_music_that_passes_for_speech_is_given_up_after_one_halving(music, monkeypatch):
    lengths, encode = [], Whisper.encode

    def counted(model, samples):
        lengths.append(len(samples))
        return encode(model, samples)

    monkeypatch.setattr(Whisper, "encode", counted)
    window = framed(0, music, np.array([0.8]))
    assert transcriber.Transcriber(SpeechSettings(language="en")).transcribe([window]) == []
    assert sum(lengths) == 2 * len(music)


def test_scraps_of_music_do_not_bring_in_the_larger_model(music, monkeypatch):
    def in_shona(model, memory, parts):
        odds = [3.0 * (name == "sn") for name in model.vocabulary.languages]
        return np.tile(odds, (len(parts), 1))

    monkeypatch.delenv("LONGEAR_SPEECH_MODEL")
    loaded, load = [], recognisers.load
    monkeypatch.setattr(Whisper, "identify", in_shona)
    monkeypatch.setattr(recognisers, "load", lambda *a: loaded.append(a[0]) or load(*a))
    window = framed(0, music, np.array([0.9, *[0.3] * 19]))
    assert window.has_speech()
    transcriber.Transcriber(SpeechSettings()).transcribe([window])
    assert set(loaded) == {BASE_MODEL, PARAKEET}
