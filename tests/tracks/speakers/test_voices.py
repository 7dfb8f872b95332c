import numpy as np
import pytest
from voices import embedder_of, frames_of

from longear.audio import RATE
from longear.tracks import speakers
from longear.tracks.records import Utterance, Word


def hum(hertz):
    """Four seconds of harmonics at -20 dB, the second stronger than the first as in many vowels."""
    phase = 2 * np.pi * hertz * np.arange(4 * RATE) / RATE
    wave = sum(size * np.sin(n * phase) for n, size in enumerate((1, 1.5, 0.7, 0.5, 0.3), 1))
    return (0.1 * wave / wave.std()).astype(np.float32)


def voice_of(samples, texts, language="en"):
    words = [Word(second, second + 1, text) for second, text in enumerate(texts)]
    said = [Utterance.of(words, language)]
    return speakers.assign(frames_of(samples), said, embedder_of(samples))[1][0]


@pytest.mark.parametrize("hertz", [75, 120, 215, 330])
def test_pitch_pace_and_loudness_are_measured(hertz):
    voice = voice_of(hum(hertz), "abcd")
    assert voice.pitch == pytest.approx(hertz, rel=0.03)
    assert voice.pace == 60
    assert voice.loudness == pytest.approx(-20, abs=0.2)


def test_a_whisper_has_no_pitch():
    breath = np.random.default_rng(0).normal(0, 0.02, 4 * RATE).astype(np.float32)
    assert voice_of(breath, "abcd").pitch is None


def test_chinese_pace_counts_characters_and_not_punctuation():
    assert voice_of(hum(200), ["我们", "讨论，", "预算", "问题。"], "zh").pace == 120
