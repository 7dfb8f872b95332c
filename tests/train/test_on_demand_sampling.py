"""Section 5.4: how many tokens audio takes, and what they hold, against transformers' own path."""

from types import SimpleNamespace

import numpy as np
import pupils
import pytest
import torch
import transformers
from media import noise

from longear.audio import RATE
from longear.models.omni.chat import AUDIO, AUDIO_END, AUDIO_START
from longear.models.omni.loading import load
from longear.models.omni.sampling import downsample, token_count
from longear.reasoning import protocol
from longear.reasoning.protocol import tools

MESSAGES = protocol.conversation(pupils.lesson(pupils.CROPS[0], pupils.RIGHT), pupils.WHOLE)


class AudioProcessor(transformers.Qwen3OmniMoeProcessor):
    """The stock processor, excused from having picture processors, which need torchvision."""

    def check_argument_for_proper_class(self, name, argument):
        return type(argument)


@pytest.fixture(scope="module")
def omni():
    return load(pupils.untaught()).requires_grad_(False)


@pytest.mark.parametrize("factor", [1, 2, 4, 8])
def test_the_recording_takes_fewer_tokens_and_a_crop_all_of_its_own(omni, factor):
    # 9,015 frames // 4 is 2,253: 22 whole seconds of 13 tokens, and 53 frames that make 7.
    expected = {1: 90 * 13 + 2, 2: 45 * 13 + 1, 4: 22 * 13 + 7, 8: 11 * 13 + 4}[factor]
    audios = [omni.chat.features(noise(90.15)), omni.chat.features(noise(4), crop=True)]
    text = omni.chat.text(omni.chat.encode(MESSAGES, audios, tools(), factor).ids)
    assert [part.count(AUDIO) for part in text.split(AUDIO_END)] == [expected, 4 * 13, 0]
    assert len(omni.listen([(audios[0], factor)])[0]) == expected


def test_token_counts_are_the_encoders_own(omni):
    frames = [1, 2, 8, 9, 96, 97, 99, 100, 101, 199, 200, 801]
    encoder = omni.thinker.get_encoder("audio")
    for count in frames:
        output = encoder(torch.zeros(pupils.SIZES.mel_bins, count), torch.tensor([count]))
        assert token_count(count) == len(output.last_hidden_state)


@pytest.mark.parametrize("factor", [1, 2, 4, 8])
def test_downsampling_interpolates_between_the_centres_of_tokens(factor):
    frames = 2345
    encoded = torch.randn(token_count(frames), 3, generator=torch.Generator().manual_seed(0))
    count = token_count(frames // factor)
    centres = (np.arange(count) + 0.5) * len(encoded) / count - 0.5
    expected = [np.interp(centres, np.arange(len(encoded)), column) for column in encoded.T]
    np.testing.assert_allclose(downsample(encoded, frames, factor).T, expected, atol=2e-4)


@pytest.mark.parametrize("crop", [0.0125, 0.4321, 3.0, 3.2109])
def test_at_factor_one_it_is_the_stock_processor_and_model(omni, crop):
    """The recording is past the 30 s at which the feature extractor would cut it."""
    chat, recording = omni.chat, noise(41.237, level=0.1)
    audios = [recording, recording[RATE : RATE + round(crop * RATE)]]
    text = chat.tokenizer.apply_chat_template(MESSAGES, tools=tools(), tokenize=False)
    text = text.replace("<audio>", AUDIO_START + AUDIO + AUDIO_END).removesuffix("\n")
    pictures = SimpleNamespace(merge_size=2)
    processor = AudioProcessor(pictures, pictures, chat.extractor, chat.tokenizer)
    stock = processor(text=text, audio=audios, return_tensors="pt")

    features = [chat.features(audios[0]), chat.features(audios[1], crop=True)]
    example = chat.encode(MESSAGES, features, tools(), 1)
    assert list(example.ids) == stock.input_ids[0].tolist()
    chances = omni.thinker(**stock).logits[0, :-1].log_softmax(-1)
    expected = chances.gather(1, stock.input_ids.T[1:])[torch.tensor(example.own[1:]), 0]
    torch.testing.assert_close(omni([example]), expected, atol=2e-5, rtol=0)


def test_a_short_crop_is_heard_the_same_alone_and_in_a_batch():
    omni = load(pupils.taught())  # Its convolutions have biases, which tell padding from an edge.
    short, long = (omni.chat.features(noise(seconds), crop=True) for seconds in (0.33, 2))
    torch.testing.assert_close(
        *(omni.listen(b)[0] for b in ([(short, 1)], [(short, 1), (long, 1)]))
    )


def test_sharing_a_recording_changes_neither_the_chances_nor_the_gradients():
    omni = load(pupils.untaught())
    first, other = (omni.chat.features(noise(5, seed=seed)) for seed in (0, 1))
    crops = [omni.chat.features(noise(seconds), crop=True) for seconds in (1, 2, 0.5, 1)]
    recordings = [first, other, first.clone(), first]
    examples = [
        omni.chat.encode(MESSAGES, pair, tools(), factor)
        for *pair, factor in zip(recordings, crops, (2, 2, 2, 4), strict=True)
    ]
    trained = [weight for weight in omni.parameters() if weight.requires_grad]
    together, apart = omni(examples), torch.cat([omni([example]) for example in examples])
    torch.testing.assert_close(together, apart)
    gradients = (torch.autograd.grad(chances.mean(), trained) for chances in (together, apart))
    torch.testing.assert_close(*gradients)
