import pytest
from hypothesis import given
from hypothesis import strategies as st

from longear.search.time_phrases import take_times
from longear.text import numbers


@pytest.mark.parametrize(
    ("query", "start", "end"),
    [
        ("dog in the first twenty-five minutes", 0, 1500),
        ("dog in the first forty five seconds", 0, 45),
        ("dog in the first seventy minutes", 0, 4200),
        ("dog in the first two hundred and ten seconds", 0, 210),
        ("dog in the last half hour", 8200, 10_000),
        ("dog in the first two and a half minutes", 0, 150),
        ("dog after an hour and a half", 5400, 5400),
        ("dog around one hour twenty minutes", 4800, 4800),
        ("dog about half an hour in", 1800, 1800),
        ("dog from twenty-one to twenty-three minutes", 1260, 1380),
        ("dog after an hour and a quarter", 4500, 4500),
        ("dog between one hundred and two hundred seconds", 100, 200),
        ("第一个半小时的dog", 0, 1800),
        ("前半小时的dog", 0, 1800),
        ("一个半小时之后的dog", 5400, 5400),
        ("前一百二十秒的dog", 0, 120),
        ("两分半之后的dog", 150, 150),
    ],
)
def test_a_spelled_time_is_read_whole(query, start, end):
    text, (relation,) = take_times(query, 10_000)
    span = relation.anchor.target.span
    assert (text, span.start, span.end) == ("dog", start, end)


@pytest.mark.parametrize(
    "query",
    [
        "he waits for twenty-five minutes",
        "applause after a minute of silence",
        "the twenty-second cough",
    ],
)
def test_a_query_that_points_at_no_time_stays_as_typed(query):
    assert take_times(query, 10_000) == (query, ())


@pytest.mark.parametrize(
    "content", ['he says "wait a minute"', "speaker 1 on a hundred years of war", "一百万的预算"]
)
def test_amounts_beside_a_time_stay_as_typed(content):
    assert take_times(f"{content} after twenty-five minutes", 10_000)[0] == content


@pytest.mark.parametrize(
    ("option", "count"),
    [
        ("Twenty-five times", 25),
        ("a hundred", 100),
        ("一百零五次", 105),
        ("十二次", 12),
        ("never", 0),
    ],
)
def test_a_spelled_count_is_read_whole(option, count):
    assert numbers.number(option) == count


PIECES = "after |the first |from |to |a |An |and |half |hour |minutes |Twenty-|five |hundred |1.5 |"
PIECES += "3:20 |of |前|之后|第|一|两|十|百|零|个|半|小时|分|秒"


@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=10).map("".join))
def test_any_jumble_of_amounts_gives_times_in_order_or_is_left_alone(query):
    text, relations = take_times(query, 10_000)
    assert relations or text == query
    assert all(0 <= r.anchor.target.span.start <= r.anchor.target.span.end for r in relations)
    assert all(time >= 0 for time in numbers.times(query))
