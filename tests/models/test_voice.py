import logging

import numpy as np
import pytest
from encoders import export
from transformers import audio_utils

from longear import Span, audio
from longear.errors import ModelError
from longear.models import hub, voice
from longear.models.graph import Graph
from longear.models.voice import pretrained


@pytest.fixture(scope="module")
def speech(talk):
    return audio.Source(talk).crop(Span(10, 12))


def kaldi(samples, window):
    """Transformers' stand-in for `torchaudio.compliance.kaldi.fbank`."""
    filters = audio_utils.mel_filter_bank(
        257, 80, 20, 8000, 16000, mel_scale="kaldi", triangularize_in_mel_space=True
    )
    return audio_utils.spectrogram(
        samples,
        audio_utils.window_function(400, window, periodic=False),
        400,
        160,
        512,
        power=2.0,
        center=False,
        preemphasis=0.97,
        mel_filters=filters,
        log_mel="log",
        mel_floor=2**-23,
        remove_dc_offset=True,
    ).T


@pytest.mark.parametrize(
    ("name", "scale", "window"),
    [("feats", 2**15, "hamming"), ("feature", 1, "povey"), ("x", 1, "povey")],
    ids=["WeSpeaker", "3D-Speaker", "sherpa-onnx"],
)
def test_an_export_gets_the_features_that_its_publisher_computes(
    speech, tmp_path, name, scale, window
):
    features = kaldi(speech * scale, window)
    embedding = voice.speaker_encoder(export(tmp_path, name)).embed(speech)
    assert embedding == pytest.approx((features - features.mean(0)).max(0), abs=0.01)


def test_a_folder_that_holds_no_speaker_encoder_is_refused_with_the_cause(tmp_path):
    with pytest.raises(ModelError, match=r"has no \.onnx file"):
        voice.speaker_encoder(str(tmp_path))
    graph = Graph(int8=False)
    graph.save(tmp_path / "m.onnx", {"y": graph.input("wave", np.float32, [1, "samples"])})
    with pytest.raises(ModelError, match="does not take one filterbank"):
        voice.speaker_encoder(str(tmp_path))


def test_a_refusal_is_said_once_and_asked_again_only_later(monkeypatch, tmp_path, caplog):
    asked, served = [], []

    def download(name, revision, patterns, staging):
        asked.append((name, patterns))
        if not served:
            raise ModelError("refused")
        return tmp_path / "served"

    monkeypatch.setenv("LONGEAR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("longear.models.download.download", download)
    monkeypatch.setattr(voice, "_next_try", 0.0)
    pretrained._load.cache_clear()
    with caplog.at_level(logging.WARNING):
        assert {voice.speaker_encoder().identity for _ in range(3)} == {voice.BUILT_IN_IDENTITY}
    assert asked == [(voice.DEFAULT_MODEL, [pretrained.DEFAULT_FILE])]
    assert len(caplog.messages) == 1
    with pytest.raises(ModelError):  # What was asked for by name is never replaced.
        voice.speaker_encoder(voice.DEFAULT_MODEL)

    served.append(export(tmp_path / "served"))
    monkeypatch.setattr(voice, "_next_try", 0.0)
    assert voice.speaker_encoder().identity == hub.identity(voice.DEFAULT_MODEL)
    pretrained._load.cache_clear()
