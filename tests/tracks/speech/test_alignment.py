import numpy as np

from longear.models.whisper.budget import FRAMES
from longear.models.whisper.model import Hypothesis
from longear.tracks.speech import checks
from longear.tracks.speech.alignment import place
from longear.tracks.speech.windows import STEP, framed


def planted(*tokens, sounding=None):
    """Place tokens given as text and the frames that they attend to, in a window of 10 s."""
    attention = np.zeros((len(tokens) + 1, FRAMES), np.float32)
    for row, (_, first, last) in zip(attention, tokens, strict=False):
        row[first:last] = 1 / max(1, last - first)
    speech = np.zeros(500, np.float32)
    for first, last in sounding or [token[1:] for token in tokens]:
        speech[first:last] = 1
    noise = np.random.default_rng(0).normal(0, 0.1, (500, STEP)).astype(np.float32)
    window = framed(0, (noise * speech[:, None]).ravel(), speech)
    reading = Hypothesis([0] * len(attention), [-0.1] * len(attention), list(attention))
    return place(reading, [(text, 1) for text, _, _ in tokens], window), window


def test_words_get_the_frames_that_were_attended_and_not_the_pause():
    words, _ = planted((" Hel", 50, 60), ("lo", 60, 75), (",", 0, 0), (" you", 200, 220))
    assert [word.text for word in words] == ["Hello,", "you"]
    edges = [(word.first, word.last) for word in words]
    np.testing.assert_allclose(edges, [(50, 75), (200, 220)], atol=2)


def test_a_price_is_one_timed_word():
    words, _ = planted((" $", 0, 0), ("43", 10, 40), (",", 0, 0), ("000", 40, 80))
    assert [(word.text, word.last - word.first > 60) for word in words] == [("$43,000", True)]


def test_chinese_is_divided_by_characters_and_latin_within_it_is_not():
    tokens = ["我们", "用", "i", "Phone", "拍", "。"]
    words, _ = planted(*((text, 20 * n, 20 * n + 20) for n, text in enumerate(tokens)))
    assert [word.text for word in words] == ["我们", "用", "iPhone", "拍。"]


def test_a_tail_that_attends_to_nothing_is_invented():
    words, _ = planted((" It", 10, 30), (" began", 30, 60), (" with", 0, 0), (" the", 0, 0))
    assert [word.text for word in checks.attended(words)] == ["It", "began"]


def test_speech_between_words_is_found_to_be_skipped():
    sounding = [(10, 30), (100, 300), (400, 420)]
    words, window = planted((" One", 10, 30), (" three", 400, 420), sounding=sounding)
    [gap] = checks.skipped(words, window)
    assert gap.start < 100 < 300 < gap.stop
