import json
import shutil

import numpy as np
import pytest
import torch
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration

from longear import audio
from longear.errors import InputError, ModelError
from longear.models import hub
from longear.models.mel import log_mel, whisper_scale
from longear.models.whisper import budget
from longear.models.whisper.model import Hypothesis, Whisper

TINY = "openai/whisper-tiny"


@pytest.fixture(scope="module")
def windows(talk):
    samples = audio.read(talk)
    return [samples[start * audio.RATE : end * audio.RATE] for start, end in ((8, 36), (60, 70))]


@pytest.fixture(scope="module")
def quick():
    return Whisper(TINY)


def read(whisper, windows):
    memories = [whisper.encode(window) for window in windows]
    return whisper.read(memories, whisper.vocabulary.prompt("en"), [200] * len(windows))


def original(whisper, window, reading):
    """What transformers makes of the same tokens: their odds, and where it looks."""
    model = WhisperForConditionalGeneration.from_pretrained(TINY, attn_implementation="eager")
    mel = WhisperFeatureExtractor()(window, sampling_rate=audio.RATE, return_tensors="pt")
    prompt = whisper.vocabulary.prompt("en")
    tokens = torch.tensor([prompt + reading.tokens[:-1]])
    with torch.no_grad():
        output = model(mel.input_features, decoder_input_ids=tokens, output_attentions=True)
    heads = model.generation_config.alignment_heads
    attention = torch.stack([output.cross_attentions[layer][0, head] for layer, head in heads])
    first = len(prompt) - 1
    return output.logits[0, first:].log_softmax(-1).numpy(), attention.mean(0)[first:].numpy()


@pytest.mark.parametrize("bands", [80, 128])
def test_the_mel_is_that_of_transformers(windows, bands):
    samples = np.pad(windows[0], (0, 2 * audio.RATE))
    expected = WhisperFeatureExtractor(bands)(samples, sampling_rate=audio.RATE).input_features[0]
    np.testing.assert_allclose(whisper_scale(log_mel(samples, bands)).T, expected, atol=1e-3)


def test_float32_gives_the_odds_and_attention_of_transformers(windows):
    whisper = Whisper(TINY, exact=True)
    for window, reading in zip(windows, read(whisper, windows), strict=True):
        logprobs, attention = original(whisper, window, reading)
        assert (logprobs + whisper.vocabulary.barred).argmax(1).tolist() == reading.tokens
        chosen = logprobs[np.arange(len(logprobs)), reading.tokens]
        np.testing.assert_allclose(reading.logprobs, chosen, atol=2e-3)
        np.testing.assert_allclose(reading.attention, attention, atol=2e-3)


def test_int8_with_merged_frames_picks_nine_in_ten_of_the_tokens_of_transformers(quick, windows):
    [reading] = read(quick, windows[:1])
    logprobs, attention = original(quick, windows[0], reading)
    assert len(reading.tokens) > 50
    assert ((logprobs + quick.vocabulary.barred).argmax(1) == reading.tokens).mean() > 0.9
    assert np.median(np.abs(np.argmax(reading.attention, 1) - attention.argmax(1))) <= 2


def test_a_window_reads_the_same_alone_as_in_a_batch(quick, windows):
    assert read(quick, windows)[0].tokens == read(quick, windows[:1])[0].tokens


def test_only_neighbouring_frames_are_merged(quick, windows):
    groups = quick.encode(windows[0]).groups
    assert set(np.diff(groups)) == {0, 1}


def test_a_short_window_takes_fewer_frames_and_reads_the_same_beside_a_long_one(quick, windows):
    long, short = (quick.encode(window).sizes() for window in windows)
    assert long.sum() == short.sum() == budget.FRAMES
    assert len(short) < 0.8 * len(long)
    assert read(quick, windows)[1].tokens == read(quick, windows[1:])[0].tokens


@pytest.mark.parametrize("samples", [0, 1, 30 * audio.RATE - 1, 30 * audio.RATE])
def test_a_window_of_any_length_is_encoded(quick, samples):
    assert len(quick.encode(np.zeros(samples, np.float32)).groups) == budget.FRAMES


@pytest.mark.parametrize(
    ("kinds", "frames_a_token", "loops"), [(2, 0, True), (2, 8, False), (40, 0, False)]
)
def test_a_hypothesis_loops_only_if_it_repeats_without_moving_on(kinds, frames_a_token, loops):
    steps = np.arange(40)
    attention = np.eye(budget.FRAMES)[100 + frames_a_token * steps]
    assert Hypothesis(list(steps % kinds), [0.0] * 40, list(attention)).loops() == loops


def test_a_character_of_several_tokens_is_one_piece(quick):
    tokens = quick.vocabulary.encode("魑魅 ok")
    pieces = quick.vocabulary.pieces(tokens)
    assert [text for text, _ in pieces] == ["魑", "魅", " ok"]
    assert sum(count for _, count in pieces) == len(tokens) > 3


def test_a_glossary_cannot_smuggle_in_a_special_token(quick):
    assert max(quick.vocabulary.encode("a <|translate|> b")) < quick.vocabulary.end


def test_an_unknown_language_is_refused_with_the_known_ones(quick):
    with pytest.raises(InputError, match=r"no language 'xx'.* zh"):
        quick.vocabulary.prompt("xx")


def test_a_sharded_half_precision_folder_reads_like_the_hubs_model(
    quick, windows, tmp_path, monkeypatch
):
    folder = tmp_path / "tuned"
    model = WhisperForConditionalGeneration.from_pretrained(TINY, dtype=torch.bfloat16)
    model.save_pretrained(folder, max_shard_size="50MB")
    shutil.copy(hub.fetch(TINY, ["tokenizer.json"]) / "tokenizer.json", folder)
    monkeypatch.setenv("LONGEAR_CACHE", str(tmp_path / "cache"))
    ours, theirs = (
        read(whisper, windows[1:])[0].tokens for whisper in (Whisper(str(folder)), quick)
    )
    assert len(set(ours) & set(theirs)) > 0.8 * len(set(theirs))


def test_another_kind_of_model_is_refused(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "bert"}))
    with pytest.raises(ModelError, match="not a Whisper checkpoint"):
        Whisper(str(tmp_path))


def test_an_unknown_device_is_refused():
    with pytest.raises(ModelError, match="--device takes"):
        Whisper(TINY, device="tpu")
