"""The converted Parakeet against transformers."""

import shutil

import numpy as np
import pytest
import torch
from transformers import AutoProcessor, ParakeetForTDT, ParakeetTDTConfig

from longear import audio
from longear.models import hub
from longear.models.parakeet.model import Parakeet, Token
from longear.models.parakeet.words import words_of
from longear.tracks.speech import PARAKEET


@pytest.fixture(scope="module")
def source():
    return hub.fetch(PARAKEET, ["*.json", "model.safetensors"])


@pytest.fixture(scope="module")
def samples(talk):
    return audio.read(talk)[9 * audio.RATE : 17 * audio.RATE]


@pytest.fixture(scope="module")
def inputs(source, samples):
    return AutoProcessor.from_pretrained(source)(samples, sampling_rate=audio.RATE)


@pytest.fixture(scope="module")
def small(source, tmp_path_factory):
    """A checkpoint of the same form with random weights, and its conversion to float32."""
    folder, config = tmp_path_factory.mktemp("parakeet"), ParakeetTDTConfig.from_pretrained(source)
    sizes = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2}
    config.encoder_config.update(sizes | {"subsampling_conv_channels": 8})
    config.decoder_hidden_size = 32
    torch.manual_seed(0)
    reference = ParakeetForTDT(config).eval().requires_grad_(False)
    for name, tensor in reference.state_dict().items():
        if tensor.is_floating_point():
            tensor.uniform_(0.5, 1.5) if "running_var" in name else tensor.normal_(0, 0.3)
    reference.save_pretrained(folder)
    shutil.copy(source / "tokenizer.json", folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LONGEAR_CACHE", str(tmp_path_factory.mktemp("cache")))
        return reference, Parakeet(str(folder), exact=True)


def test_float32_states_agree_within_a_thousandth(small, samples, inputs):
    reference, model = small
    states = model.encode(model.features(samples))
    expected = reference.get_audio_features(**inputs).pooler_output[0, : len(states)].numpy()
    assert len(states) == 100
    assert np.linalg.norm(states - expected) < 1e-3 * np.linalg.norm(expected)


def test_the_likelihood_is_the_sum_over_every_alignment(small):
    reference, model = small
    states, tokens, blank = torch.randn(3, 32), [300, 400], reference.config.blank_token_id
    predictions = reference.decoder(torch.tensor([[blank, 500, *tokens]]))[0, 1:]

    def chance(frame, done):
        if frame >= len(states):
            return float(done == len(tokens))
        logits = reference.joint(predictions[done], states[frame]).double()
        emitted, total = logits[: blank + 1].softmax(0), 0.0
        for step, odds in enumerate(logits[blank + 1 :].softmax(0)):
            total += odds * emitted[blank] * chance(frame + max(step, 1), done)
            if done < len(tokens):
                total += odds * emitted[tokens[done]] * chance(frame + step, done + 1)
        return float(total)

    found = model.likelihood(states.numpy(), [500], tokens)
    assert found == pytest.approx(np.log(chance(0, 0)), abs=1e-3)


def test_the_int8_default_writes_what_transformers_writes(source, samples, inputs):
    output = ParakeetForTDT.from_pretrained(source).generate(**inputs, max_new_tokens=200)
    steps = zip(output.sequences[0].tolist(), output.durations[0].tolist(), strict=True)
    model, frame, expected = Parakeet(PARAKEET), 0, []
    for token, duration in steps:
        expected += [(token, frame)] if model.pieces[token] else []
        frame += duration

    states = model.encode(model.features(samples))
    tokens, half = model.decode([states, states[:50]])
    assert [token.id for token in tokens] == [token for token, _ in expected]
    assert np.abs([t.frame - at for t, (_, at) in zip(tokens, expected, strict=True)]).mean() < 0.3
    assert half == model.decode([states[:50]])[0], "a window depends on its batch"
    words = words_of(model, tokens)
    assert " ".join(word.text for word in words) == model.tokenizer.decode([t.id for t in tokens])


def test_a_word_that_is_repeated_within_one_frame_counts_once(small):
    model = small[1]
    spoken = [("six", 2), ("six", 7), ("six", 7), ("six.", 7)]
    tokens = [Token(id, at, 0, 1) for text, at in spoken for id in model.tokenizer.encode(text).ids]
    assert [(w.text, w.first) for w in words_of(model, tokens)] == [("six", 2), ("six.", 7)]
