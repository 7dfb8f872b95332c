"""The shipped model on real audio, none of which it was trained on."""

import numpy as np
import pytest
from media import beeping, noise, padded
from scipy import signal
from taggers import like_yamnet, tone

from longear.audio import RATE
from longear.span import Span
from longear.tracks import sounds
from longear.tracks.sounds.frames import during

TALK = (10, 34)  # seconds of the example that hold only speech


def spans(entries):
    return [Span(entry["start"], entry["end"]) for entry in entries]


def test_speech_is_heard_in_every_sentence_and_not_in_music(frames, truth):
    assert min(frames["speech"][during(s)].mean() for s in spans(truth["sentences"])) > 0.7
    assert max(frames["speech"][during(s)].mean() for s in spans(truth["music"])) < 0.25


def test_speech_far_below_its_neighbour_is_heard(hear, piece):
    talk = piece(*TALK)
    talk[12 * RATE :] *= 10 ** (-35 / 20)
    assert (hear(talk)["speech"][120:] > 0.5).mean() > 0.7


def test_speech_as_loud_as_the_music_over_it_is_heard(hear, piece):
    talk, music = piece(*TALK), np.resize(piece(1, 8), 24 * RATE)
    assert (hear(talk + music * talk.std() / music.std())["speech"] > 0.5).mean() > 0.7


@pytest.mark.parametrize("quiet", [np.zeros(12 * RATE), noise(12), beeping(12, 5)])
def test_silence_hiss_and_a_beep_are_neither_speech_nor_music_nor_ambience(hear, quiet):
    frames = hear(quiet)
    assert frames["speech"].max() < 0.2
    assert sounds.detect(frames)[1:] == ((), ())


def test_the_examples_music_is_found_in_the_foreground(frames, truth):
    _, music, ambience = sounds.detect(frames)
    assert [e.iou(s) > 0.7 for e, s in zip(music, spans(truth["music"]), strict=True)] == [True] * 2
    assert {dict(event.traits)["layer"] for event in music} == {"foreground"}
    assert not ambience


def test_music_is_heard_under_speech(hear, piece):
    talk, music = piece(*TALK), np.resize(piece(1, 8), 24 * RATE)
    (found,) = sounds.detect(hear(talk + 0.2 * music * talk.std() / music.std()))[1]
    assert found.duration > 20
    assert dict(found.traits)["layer"] == "background"


def test_no_sound_is_reported_where_none_was_placed(frames, truth):
    placed = spans(truth["sounds"])
    assert [e for e in sounds.detect(frames)[0] if not any(map(e.overlap, placed))] == []


def test_a_loud_room_behind_the_talk_is_not_weather(hear, piece):
    rng, talk = np.random.default_rng(0), piece(*TALK)
    tail = rng.standard_normal(RATE) * np.exp(-7 * np.arange(RATE) / RATE)
    echo = signal.fftconvolve(talk, tail / np.linalg.norm(tail))[: len(talk)]
    hum = signal.lfilter([1], [1, -0.95], rng.standard_normal(len(talk)))
    assert sounds.detect(hear(talk + echo / 2 + hum * talk.std() / hum.std() / 7)) == ((), (), ())


def test_an_alarm_is_named_and_timed_under_speech(hear, piece):
    times = np.arange(3 * RATE) / RATE
    alarm = np.sin(2 * np.pi * 2048 * times) * (times * 8 % 1 < 0.5) * (times % 1 < 0.55)
    talk = piece(*TALK)
    (found,) = sounds.detect(hear(talk + padded([(8, alarm * talk.std())], 24)))[0]
    assert found.label == "alarm"
    assert found.iou(Span(8, 10.6)) > 0.7


def test_a_span_finds_the_other_times_that_its_sound_occurs(frames, truth):
    crows = spans(sound for sound in truth["sounds"] if sound["label"] == "crow")
    found = sorted(
        span for span, _ in sounds.similar(frames, sounds.cut(frames, crows[0].pad(0.1)))
    )
    assert [span.iou(crow) > 0.5 for span, crow in zip(found, crows, strict=True)] == [True] * 3


def test_a_quiet_padded_clip_is_found_under_speech(hear, piece):
    crow, talk = piece(35.8, 36.35), piece(*TALK)
    recording = hear(talk + padded([(13.03, crow * talk.std() / crow.std())], 24))
    ((span, _),) = sounds.similar(recording, hear(padded([(2, crow / 10)], 5)))
    assert span.covers(13.3)
    assert span.duration < 1


def test_an_example_that_is_absent_is_found_only_by_guessing(hear, frames):
    example = hear(tone("Finger snapping", 1))
    assert sounds.similar(frames, example) == []
    assert sounds.similar(frames, example, guess=True)


@pytest.mark.parametrize("span", [Span(0, 0.01), Span(0.99, 1), Span(0, 1)])
def test_a_tiny_example_in_a_silent_recording_finds_nothing(hear, span):
    silence = hear(np.zeros(RATE))
    assert sounds.similar(silence, sounds.cut(silence, span)) == []


def test_an_example_longer_than_the_recording_is_cut_to_fit(hear, piece):
    ((span, _),) = sounds.similar(hear(piece(1, 3)), hear(piece(1, 8)))
    assert span == Span(0, 2)


def test_a_tagger_adds_its_classes_under_built_in_names_where_there_are_any(hear, tmp_path):
    parts = [(2, "Speech", 3), (8, "Bark", 2), (33, "Finger snapping", 2), (40, "Waves, surf", 20)]
    tagger = like_yamnet(tmp_path)
    frames = hear(padded([(at, tone(name, length)) for at, name, length in parts], 62), tagger)
    heard, _, ambience = sounds.detect(frames, tagger)
    added = [event for event in heard if event not in sounds.detect(frames)[0]]
    assert [(e.label, round(e.middle)) for e in added] == [("dog", 9), ("finger snapping", 34)]
    assert [(event.label, event.iou(Span(40, 60)) > 0.85) for event in ambience] == [
        ("waves", True)
    ]
