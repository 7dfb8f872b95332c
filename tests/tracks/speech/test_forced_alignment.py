import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from longear import audio
from longear.models.whisper.model import FRAME_RATE, Whisper
from longear.recording.aligning import align
from longear.span import Span
from longear.tracks.records import Utterance
from longear.tracks.speech import BASE_MODEL, forced_alignment
from longear.tracks.speech.matching import letters_of, pinned, spread
from longear.tracks.speech.windows import framed
from scripts import utterance


def sentences(truth, count):
    return [
        Utterance(s["start"], s["end"], s["text"], "en", ()) for s in truth["sentences"][:count]
    ]


def jittered(given, drift=0.0):
    rng = random.Random(0)
    edges = (sorted(t + drift + rng.uniform(-1.4, 1.4) for t in (s.start, s.end)) for s in given)
    return [replace(s, start=start, end=end) for s, (start, end) in zip(given, edges, strict=True)]


def error(found, true):
    return np.abs([(a.start - b.start, a.end - b.end) for a, b in zip(found, true, strict=True)])


def test_the_audio_alone_pulls_jittered_sentences_back(recording, truth):
    true = sentences(truth, 8)
    assert error(jittered(true), true).mean() > 0.45
    assert error(align(recording, jittered(true), heard=()), true).mean() < 0.15


def test_text_may_drift_differ_skip_speech_and_invent_some(recording, truth):
    true = sentences(truth, 8)
    del true[4]
    given = jittered(true, drift=8)
    given[1] = replace(given[1], text="Our " + given[1].text[3:].replace("farmers", "pharmas"))
    invented = replace(
        given[5], start=given[5].end, end=given[5].end + 3, text="Zebras sign a pact."
    )
    *before, absent, last = align(recording, [*given[:6], invented, given[6]])
    errors = error([*before, last], true)
    assert absent is None and errors.mean() < 0.1 and errors.max() < 0.5
    assert [word.text for word in before[1].words] == given[1].text.split()


def test_chinese_is_aligned_character_by_character():
    samples = np.pad(audio.read(Path(__file__).parents[2] / "data/mandarin.opus"), (32_000, 0))
    whole, step = Span(0, len(samples) / audio.RATE), audio.RATE // FRAME_RATE

    def listen(span):
        first, stop = int(span.start * FRAME_RATE), int(span.end * FRAME_RATE)
        return framed(first, samples[first * step : stop * step], np.ones(2, np.float32))

    text = "你好。我们明天下午开会。今天的天气很好。谢谢大家。"
    given = Utterance(0.8, whole.end - 1, text, "zh", ())
    (found,) = forced_alignment.align([given], (), listen, Whisper(BASE_MODEL), whole)
    loud = np.flatnonzero(abs(samples) > 0.02)[[0, -1]] / audio.RATE
    assert (found.start, found.end) == pytest.approx(tuple(loud), abs=0.3)
    assert len(found.words) == 21


def test_each_repeat_of_a_sentence_is_pinned_to_its_own_place_in_either_script():
    heard = [utterance(start, start + 3, "我们明天开会。") for start in (0, 5, 10)]
    given = [w for said in heard for w in spread("我們明天開會", said.shift(1))]
    parts = [slice(first, first + 6) for first in (0, 6, 12)]
    times = pinned(given, parts, [word for said in heard for word in said.words])
    assert [times[first].start for first in (0, 6, 12)] == [0, 5, 10]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text() | st.text("ab 中文,.'“”_1"))
def test_dividing_a_text_into_words_loses_no_letter(text):
    words = spread(text, Span(1, 2))
    assert "".join(letters_of(word.text) for word in words) == letters_of(text)
    assert all(1 <= word.start < word.end <= 2 for word in words)
