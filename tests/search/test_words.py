"""What was said is found at every place, and what was not is not."""

from dataclasses import replace

import pytest

from longear.search.results import FOUND
from longear.tracks.records import Tracks
from scripts import read_out


def starts(matches):
    return [match.start for match in matches]


def test_a_word_is_found_at_every_place(search):
    tracks = Tracks(180, read_out(f"The pain was worse on day {day}." for day in range(30)))
    assert starts(search(tracks, "pain")[0]) == list(range(0, 180, 6))
    passages, _ = search(tracks, "the pain")
    assert all(any(m.covers(time + 1) for m in passages) for time in range(0, 180, 6))


def test_the_name_of_a_sound_finds_the_sound_and_the_word(search, call):
    assert starts(search(call, "breathing")[0]) == [5, 30.5]


@pytest.mark.parametrize("query", ['"ale"', '"brake fluid"', '"000"', '"43"', "you know", "erm"])
def test_what_was_not_said_is_not_found(search, call, query):
    assert search(call, query)[0] == []


@pytest.mark.parametrize("query", ['"my sister Filippa"', '"disc"', '"a grinding nose"'])
def test_a_near_miss_is_given_as_one(search, call, query):
    (match,), notes = search(call, query)
    assert match.near_miss and match.score < FOUND and "near miss" in notes


def test_a_quotation_may_run_across_sentences(search, call):
    (match,), notes = search(call, '"ten fifteen. Ring me"')
    assert (match.start, match.end, match.score, match.near_miss, notes) == (38.5, 44, 1, False, "")


@pytest.mark.parametrize(
    ("queries", "start"),
    [
        (["43000", "43,000", "$43,000", "forty-three thousand", "43k", "四万三千", "4.3万"], 11.5),
        (["1250", '"one thousand two hundred and fifty dollars"', "twelve hundred fifty"], 25.5),
        (["555-014", '"555014"'], 41.3),
        (["thousand", '"forty"', "43000 miles"], 11.5),
    ],
)
def test_a_number_matches_however_it_is_written(search, call, queries, start):
    for query in queries:
        best = search(call, query)[0][0]
        assert best.covers(start + 1) and best.score >= 0.95, query


@pytest.mark.parametrize("query", ["43000", "4万3千", "forty-three thousand", "10%", "百分之十"])
def test_a_number_said_in_chinese_matches_too(search, query):
    tracks = Tracks(
        18, read_out(["今天天气很好。", "这辆车涨了百分之十，卖四万三千元。", "他有四千三百本书。"])
    )
    assert starts(search(tracks, query)[0]) == [6]


def test_a_question_that_has_the_word_comes_with_its_answer_under_each_name(search, call):
    (match,), _ = search(call, "insured")
    assert [(turn.speaker, turn.start) for turn in match.turns] == [("Agent", 18), ("Caller", 21.5)]
    assert " ".join(turn.text for turn in match.turns) == match.text
    assert search(call, "Philippa")[0][0].turns == ()


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("hesitations", [11.1, 38.1]),
        ("um", [11.1]),
        ('"ummm"', [11.1]),
        ("ums and uhs", [11.1, 38.1]),
        ("the last filler word", [38.1]),
        ("hesitations after 0:20", [38.1]),
        ("pauses longer than two seconds", [15]),
        ("超过两秒的停顿", [15]),
        ("all the pauses", [15, 34]),
        ("silences of at least 1 second in the second half", [34]),
        ("pauses longer than four seconds", []),
    ],
)
def test_editors_find_hesitations_and_pauses(search, call, query, expected):
    assert starts(search(call, query)[0]) == expected


def test_a_hesitation_that_is_in_the_text_is_found_too(search, call):
    tracks = replace(call, speech=read_out(["Well.", "It is, um, blue."]), hesitations=())
    assert starts(search(tracks, "um")[0]) == [6]
