"""Fingerprints know the same sound again, and say where it was edited."""

import numpy as np
import pytest
from media import Track, encode, noise

from longear import Span, audio
from longear.store.fingerprint import Fingerprint, bands_of


def fingerprint(samples):
    return Fingerprint.of(bands_of(samples.astype(np.float32)))


def tone(seconds, hertz):
    return 0.1 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * audio.RATE)) / audio.RATE)


@pytest.fixture(scope="module")
def speech(talk):
    return audio.Source(talk).crop(Span(44, 56))


@pytest.mark.parametrize("steady", [False, True])
def test_a_codec_with_a_delay_and_another_gain_changes_nothing(speech, steady, tmp_path):
    samples = noise(12) if steady else speech
    coded = audio.read(encode(tmp_path / "a.aac", Track(samples / 4, "aac"), format="adts"))
    original, copy = fingerprint(samples), fingerprint(coded)
    assert (original.compare(copy).unchanged, original.compare(copy).changed) == (1, [])
    assert set(original.keys()) & set(copy.keys(delayed=True))


@pytest.mark.parametrize("fill", [np.zeros(3200), tone(0.2, 1000), noise(0.2, level=0.05)])
def test_a_fifth_of_a_second_that_is_muted_or_covered_is_found(speech, fill):
    edited = speech.copy()
    edited[2 * audio.RATE :][: len(fill)] = fill
    (changed,) = fingerprint(speech).compare(fingerprint(edited)).changed
    assert changed.covers(2.1) and changed.duration < 1


def test_an_end_that_was_cut_off_counts_as_changed(speech):
    comparison = fingerprint(speech).compare(fingerprint(speech[: 8 * audio.RATE]))
    assert comparison.unchanged > 0.9 and comparison.changed[-1].iou(Span(8, 12)) > 0.9


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (noise(10, seed=1), noise(10, seed=2)),
        (np.zeros(160_000), np.zeros(160_000)),
        (tone(10, 500), tone(10, 1000)),
        (noise(0.01), noise(0.01)),
        (noise(10), noise(0.01)),
    ],
)
def test_steady_sounds_silence_and_mere_moments_are_no_match(one, other):
    assert fingerprint(one).compare(fingerprint(other)).unchanged == 0
