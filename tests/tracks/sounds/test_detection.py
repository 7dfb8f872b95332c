"""From planted probabilities to events."""

import numpy as np
import pytest

from longear.span import Span
from longear.tracks import sounds
from longear.tracks.records import Event
from longear.tracks.sounds import backgrounds, events, prominence
from longear.tracks.sounds.frames import FRAME_RATE, classes, during, to_bytes
from longear.tracks.sounds.traits import tempo


def planted(*heard, seconds=200):
    """Frames in which each (class, start, end, probability) is heard, and nothing else."""
    logits = np.full((round(seconds * FRAME_RATE), len(classes())), -9.0)
    for name, start, end, chance in heard:
        logits[during(Span(start, end)), classes().index(name)] = np.log(chance / (1 - chance))
    return {"sound_logits": to_bytes(logits)}


def told(found):
    return [(event.label, event.start, event.end) for event in sorted(found)]


def test_barks_close_together_are_one_event_and_far_apart_are_two():
    times = [(5, 5.5), (6, 6.5), (20, 20.5)]
    frames = planted(*((name, *span, 0.95) for span in times for name in ("event", "dog")))
    assert told(events.detect(frames)) == [("dog", 5, 6.5), ("dog", 20, 20.5)]


def test_two_sure_sounds_may_overlap():
    frames = planted(("event", 5, 10, 0.99), ("applause", 5, 10, 0.95), ("cough", 7, 8, 0.95))
    assert told(events.detect(frames)) == [("applause", 5, 10), ("cough", 7, 8)]


def test_one_sound_with_two_likely_names_gets_the_likelier():
    frames = planted(("event", 5, 6, 0.99), ("cough", 5, 6, 0.6), ("sneeze", 5, 6, 0.4))
    assert told(events.detect(frames)) == [("cough", 5, 6)]


def test_a_sound_that_cannot_be_named_is_not_reported():
    doubts = [(name, 5, 6, 0.1) for name in classes()[1:9]]
    assert events.detect(planted(("event", 5, 6, 0.99), *doubts)) == []


def test_exactly_the_detectable_labels_can_be_reported():
    reported = set()
    for name in classes():
        frames = planted(("event", 5, 8, 0.99), (name, 5, 40, 0.99), seconds=45)
        for detect in (events.detect, backgrounds.music, backgrounds.ambience):
            reported |= {event.label for event in detect(frames)}
    assert reported == sounds.detectable()
    assert "scream" not in reported


def test_music_survives_a_brief_lapse_and_a_blip_is_no_music():
    frames = planted(("music", 10, 40, 0.95), ("music", 41.5, 70, 0.95), ("music", 99, 100, 0.95))
    assert told(backgrounds.music(frames)) == [("music", 10, 70)]


def test_an_ambience_keeps_one_name_through_a_spell_of_doubt():
    rain = [("rain", 10, 60, 0.9), ("rain", 70, 120, 0.9)]
    frames = planted(*rain, ("running water", 60, 70, 0.45), ("waves", 60, 70, 0.45))
    assert told(backgrounds.ambience(frames)) == [("rain", 10, 120)]


def test_ambiences_may_follow_and_overlap_one_another():
    frames = planted(("rain", 0, 90, 0.95), ("wind", 90, 200, 0.95), ("birds", 20, 60, 0.9))
    assert told(backgrounds.ambience(frames)) == [
        ("rain", 0, 90),
        ("birds", 20, 60),
        ("wind", 90, 200),
    ]


def test_a_single_frame_holds_nothing():
    frames = planted(seconds=0.1)
    assert events.detect(frames) == backgrounds.music(frames) == backgrounds.ambience(frames) == []


@pytest.mark.parametrize("beats", [84, 100, 128, 150])
def test_the_tempo_of_a_drum_is_measured_from_its_audio(hear, beats):
    times = np.arange(20 * 16000) / 16000
    drum = np.random.default_rng(0).normal(0, 0.2, len(times)) * np.exp(
        -30 * (times % (60 / beats))
    )
    onsets = hear(drum)["onsets"].astype(np.float32)
    assert tempo(onsets.ravel(), FRAME_RATE * onsets.shape[1]) == pytest.approx(beats, abs=2)


def test_onsets_at_random_have_no_tempo():
    assert tempo(np.random.default_rng(0).exponential(1, 1500), 50) is None


def test_a_brief_event_whose_best_name_is_music_is_music():
    frames = planted(("event", 10, 17, 0.9), ("music", 10, 17, 0.25), ("applause", 10, 17, 0.15))
    assert told(backgrounds.music(frames)) == [("music", 10, 17)]


def test_a_sound_far_below_the_talk_is_no_event_unless_nobody_talks():
    spectrum = np.full((200, 40), 80, np.uint8)
    rest = spectrum - 30
    rest[20:30] += 25
    frames = {"spectrum": spectrum, "rest_spectrum": rest, "speech": np.ones(200)}
    frames["rest_level"] = np.full(200, -30.0)
    near, far = Event(2, 3, "knock", 0.9), Event(10, 11, "knock", 0.9)
    assert prominence.sounds([near, far], frames) == [near]
    assert prominence.sounds([near, far], frames | {"speech": np.zeros(200)}) == [near, far]


@pytest.mark.parametrize(("level", "kept"), [(-45, False), (-20, True)])
def test_a_rumble_is_thunder_only_if_it_is_loud(level, kept):
    rest = np.full((50, 40), 50, np.uint8)
    rest[:, :2] = 80
    frames = {"rest_spectrum": rest, "rest_level": np.full(50, level), "speech": np.zeros(50)}
    assert bool(prominence.sounds([Event(1, 4, "thunder", 0.6)], frames)) == kept
