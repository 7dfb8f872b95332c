"""No part of a query is dropped in silence."""

from dataclasses import replace

import pytest

from longear.tracks.records import Event


@pytest.mark.parametrize(
    ("query", "span"),
    [
        ("the mileage of the vehicle", (8.5, 15)),
        ("What will the repair cost?", (25.5, 30)),
        ("我的姐姐是摔跤手", (21.5, 25)),
    ],
)
def test_a_subject_is_found_as_the_exchange_about_it(search, call, query, span):
    best = search(call, query)[0][0]
    assert best.start <= span[0] and span[1] <= best.end and best.duration < 20


@pytest.mark.parametrize("query", ["When do they talk about family?", "she mentions the family"])
def test_a_subject_that_looks_like_an_adverb_is_kept(search, call, query):
    (match,), _ = search(call, query)
    assert match.covers(19) and not match.covers(5)


@pytest.mark.parametrize("time", ["1:00", "10:00"])
def test_a_time_past_the_end_finds_nothing_and_says_why(search, call, time):
    matches, notes = search(call, f"brake after {time}")
    assert matches == [] and "past the end, at 00:45" in notes


def test_a_time_that_is_said_is_found_as_words(search, call):
    assert search(call, "Thursday at 10:15")[0][0].start == 38.5


def test_tone_is_left_out_aloud(search, call):
    matches, notes = search(call, "in a worried voice, someone describes a noise when braking")
    assert matches[0].covers(5) and "Tone" in notes


@pytest.mark.parametrize(
    "query", ["a scream", "a train", "what is said after the scream", "the sound of a harmonica"]
)
def test_a_sound_that_cannot_be_detected_is_not_called_absent(search, call, query):
    matches, notes = search(call, query)
    assert matches == [] and "cannot detect" in notes


def test_a_sound_that_can_be_detected_is_simply_absent(search, call):
    assert search(call, "a dog barking") == ([], "")


def test_a_sound_that_a_user_added_is_no_longer_undetectable(search, call):
    (match,), notes = search(replace(call, sounds=(Event(1, 2, "scream", 1),)), "a scream")
    assert (match.start, notes) == (1, "")


@pytest.mark.parametrize(
    ("query", "starts"),
    [
        ("door slam", [16]),
        ("a door slamming", [16]),
        ("door", [16]),
        ("raven", [32]),
        ("a raven calling", [32]),
        ("a crow", [2]),
        ("a knock", [9]),
    ],
)
def test_a_users_label_is_found_under_its_own_name_only(search, call, query, starts):
    neighbours = (Event(2, 3, "crow", 0.9), Event(9, 10, "knock", 0.9))
    matches, _ = search(replace(call, sounds=(*neighbours, *call.sounds)), query)
    assert [match.start for match in matches] == starts
