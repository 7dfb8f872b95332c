from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import WhisperModel

import longear
from longear import audio
from longear.models.sound_events import FrontEnd, head
from longear.tracks.sounds.frames import classes


@pytest.fixture(scope="module")
def speech(talk):
    return audio.Source(talk).crop(longear.Span(10, 15))


def test_the_front_end_is_whisper_tinys_first_layer(speech):
    features = FrontEnd().features(speech)
    encoder = WhisperModel.from_pretrained("openai/whisper-tiny").encoder
    with torch.no_grad():
        x = torch.nn.functional.gelu(encoder.conv1(torch.from_numpy(features.scaled.T)))
        convolved = torch.nn.functional.gelu(encoder.conv2(x)).T
        positions = encoder.embed_positions.weight[: len(convolved)]
        layer = encoder.layers[0]((convolved + positions)[None], None)[0] - positions
    for ours, theirs in (features.convolved, convolved), (features.layer, layer):
        assert np.std(ours - theirs.numpy()) < 0.1 * np.std(ours)  # 8-bit arithmetic


def test_a_recordings_gain_changes_nothing(speech):
    loud, quiet = (FrontEnd().features(speech * np.float32(gain)) for gain in (1, 1 / 16))
    assert np.median(np.abs(loud.scaled - quiet.scaled)) < 1e-4
    assert np.std(loud.layer - quiet.layer) < 0.05 * np.std(loud.layer)


@pytest.mark.parametrize(("count", "frames"), [(0, 1), (1, 1), (1601, 2), (80_001, 51)])
def test_any_length_gives_whole_frames(count, frames):
    logits, share = head.listen(FrontEnd().features(np.zeros(count, np.float32)))
    assert logits.shape == (frames, len(classes()))
    assert np.isfinite(logits).all()
    assert (share <= 0).all()


def test_the_shipped_weights_stay_under_ten_megabytes():
    models = Path(longear.__file__).parent / "models"
    weights = [path for kind in ("onnx", "npz", "npy") for path in models.rglob(f"*.{kind}")]
    assert head.HEAD in weights
    assert sum(path.stat().st_size for path in weights) < 10e6
