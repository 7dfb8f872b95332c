"""What the real default models write on the kinds of audio that mislead them."""

import re
from itertools import pairwise
from pathlib import Path

import jiwer
import numpy as np
import pytest
from scipy.signal import resample_poly

import longear
from longear import audio
from longear.audio import RATE
from longear.errors import InputError
from longear.models.parakeet.model import Parakeet
from longear.models.parakeet.words import continued, words_of
from longear.span import Span
from longear.tracks.records import DOUBTFUL
from longear.tracks.speech import BASE_MODEL, PARAKEET

MANDARIN = Path(__file__).parents[2] / "data" / "mandarin.opus"


def error(reference, speech):
    texts = (reference, " ".join(utterance.text for utterance in speech))
    return jiwer.wer(*(re.sub(r"[^\w ]", "", text.lower()) for text in texts))


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


@pytest.fixture(scope="module")
def part(talk):
    samples = audio.read(talk)
    return lambda entry: samples[round(entry["start"] * RATE) : round(entry["end"] * RATE)]


@pytest.fixture
def first(part, truth):
    return part(truth["sentences"][1]), truth["sentences"][1]["text"]


@pytest.fixture
def second(part, truth):
    return part(truth["sentences"][5]), truth["sentences"][5]["text"]


@pytest.fixture
def music(part, truth):
    return np.tile(part(truth["music"][0]), 5)


@pytest.fixture
def hear(tmp_path, monkeypatch):
    monkeypatch.delenv("LONGEAR_SPEECH_MODEL")

    def hear(*parts, **options):
        audio.write(np.concatenate(parts), tmp_path / "made.wav")
        return longear.open(tmp_path / "made.wav", **options).speech

    return hear


def test_the_example_is_transcribed_with_its_sentence_times(recording, truth):
    assert error(" ".join(s["text"] for s in truth["sentences"]), recording.speech) < 0.06
    starts = np.array([utterance.start for utterance in recording.speech])
    assert np.median([abs(starts - s["start"]).min() for s in truth["sentences"]]) < 0.1
    words = [word for utterance in recording.speech for word in utterance.words]
    assert all(a.start < a.end <= b.start for a, b in pairwise(words))
    assert {utterance.language for utterance in recording.speech} == {"en"}


def test_silence_music_and_a_blip_have_no_words(hear, music, first):
    assert hear(silence(40)) == hear(music) == hear(first[0][RATE : RATE + 800]) == []


def test_true_repeats_are_all_kept_and_do_not_drift(hear, first):
    samples, text = first
    speech = hear(*[samples, silence(7)[len(samples) :]] * 9)
    np.testing.assert_allclose([said.start for said in speech], np.arange(9) * 7, atol=0.2)
    assert error(" ".join([text] * 9), speech) < 0.1


def test_nothing_spans_a_long_pause(hear, first, second):
    speech = hear(first[0], silence(40), second[0])
    pause = Span(0.2, 39.8).shift(len(first[0]) / RATE)
    assert [said.overlap(pause) for said in speech] == [0, 0]


def test_a_faint_voice_beside_a_loud_one_is_transcribed(hear, first, second):
    assert error(f"{first[1]} {second[1]}", hear(first[0], second[0] * 10 ** (-35 / 20))) < 0.15


def test_speech_over_music_is_transcribed(hear, first, music):
    samples, text = first
    assert error(text, hear(samples + 0.5 * music[RATE:][: len(samples)])) < 0.2


def test_telephone_speech_is_transcribed(hear, first):
    narrow = resample_poly(resample_poly(first[0], 1, 2), 2, 1).astype(np.float32)
    assert error(first[1], hear(narrow)) < 0.15


def test_the_language_is_taken_from_the_speech_and_not_the_intro(hear, music):
    speech = hear(music, audio.read(MANDARIN))
    assert {said.language for said in speech} == {"zh"}
    assert "天气" in "".join(said.text for said in speech)


def test_each_utterance_keeps_its_own_language(hear, first, second):
    mandarin = audio.read(MANDARIN)[: round(6.3 * RATE)]  # Its last phrase is too brief to place.
    speech = hear(first[0], silence(0.4), mandarin, silence(0.3), second[0])
    assert [said.language for said in speech[:2] + speech[-2:]] == ["en", "zh", "zh", "en"]
    assert re.fullmatch(r"[\u4e00-\u9fff，。！]+", speech[-2].text)
    assert error(f"{first[1]} {second[1]}", [speech[0], speech[-1]]) < 0.15


@pytest.mark.parametrize("model", [None, BASE_MODEL])
def test_a_glossary_decides_the_spelling(hear, part, truth, model):
    samples = part(truth["sentences"][0])
    assert "WorkShop" not in hear(samples, speech_model=model)[0].text
    glossary = ["WorkShop Podcast", "WorkShop"]
    assert "WorkShop" in hear(samples, speech_model=model, glossary=glossary)[0].text


def test_a_glossary_that_whisper_cannot_heed_is_refused(hear, first):
    with pytest.raises(InputError, match="glossary takes"):
        hear(first[0], speech_model=BASE_MODEL, glossary=[f"term{n}" for n in range(200)])


def test_a_glossary_term_is_not_put_where_it_was_not_said(hear, first, second):
    plain = hear(first[0], second[0])
    words = [word.text.strip(".,") for said in plain for word in said.words]
    near = [f"{word[:-2].title()}ovich" for word in words if len(word) > 4]
    assert hear(first[0], second[0], glossary=[*near, "Kubernetes"]) == plain


def test_a_term_of_several_words_takes_no_neighbour_with_it(hear, first):
    words = [word.text for word in hear(first[0])[0].words]
    words[2:4] = term = [word.title() for word in words[2:4]]
    (said,) = hear(first[0], glossary=[" ".join(term).strip(",.")])
    assert [word.text for word in said.words] == words


def test_speech_that_the_model_skips_is_decoded_again(hear, first, second, monkeypatch):
    decode = Parakeet.decode

    def skipping(model, states):
        """It stops after five seconds, as it may where the voice changes."""
        return [[token for token in tokens if token.frame < 62] for tokens in decode(model, states)]

    monkeypatch.setattr(Parakeet, "decode", skipping)
    assert len(first[0]) + len(second[0]) > 7 * RATE
    assert error(f"{first[1]} {second[1]}", hear(first[0], second[0])) < 0.15


def test_words_in_noise_are_less_sure(hear, first):
    noise = np.random.default_rng(0).normal(0, 2 * first[0].std(), len(first[0])).astype("f4")
    clean, noisy = ([w.confidence for u in hear(first[0] + n) for w in u.words] for n in (0, noise))
    assert min(noisy) < DOUBTFUL < np.percentile(clean, 20) <= 1


def test_parakeet_refuses_a_language_that_it_lacks(hear, first):
    with pytest.raises(InputError, match="no language 'zh'"):
        hear(first[0], speech_model=PARAKEET, language="zh")


@pytest.mark.parametrize(("place", "written"), [(0, "The"), (3, "because")])
def test_a_segment_opens_with_a_capital_only_where_a_sentence_does(part, truth, place, written):
    """The second sentence's words from `place` on are taken as a segment, in either case."""
    at = next(n for n, said in enumerate(truth["sentences"]) if "launch slipped" in said["text"])
    model = Parakeet(PARAKEET)
    states = [model.encode(model.features(part(s))) for s in truth["sentences"][at - 1 : at + 1]]
    earlier, tokens = model.decode(states)
    words = words_of(model, tokens)
    before = [*earlier, *(token for word in words[:place] for token in word.tokens)]
    for text in (written.lower(), written.title()):
        given = [words[place]._replace(text=text), *words[place + 1 :]]
        assert continued(model, states[1], given, before)[0].text == written
