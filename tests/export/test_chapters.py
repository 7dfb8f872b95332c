"""Chapters that YouTube accepts."""

from itertools import pairwise

import pytest
from exporting import LONG, said
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from longear import export
from longear.reasoning import Section
from longear.span import parse_time
from longear.tracks.records import Tracks


def chapters(recording, **options):
    lines = export.render(recording, "chapters", **options).splitlines()
    return {parse_time(time): title for time, title in (line.split(" ", 1) for line in lines)}


def sections(*edges):
    return [Section(start, end, f"From {start}") for start, end in pairwise(edges)]


def test_a_timeline_that_is_good_enough_is_kept(holding):
    recording = holding(Tracks(4000), sections=sections(0.4, 30.9, 3700, 4000))
    assert chapters(recording) == {0: "From 0.4", 30: "From 30.9", 3700: "From 3700"}


def test_the_longest_section_is_divided_at_a_pause_between_sentences(holding):
    speech = tuple(said(LONG, start) for start in (20, 31, 42, 56, 67, 78, 89))
    recording = holding(Tracks(100, speech), sections=sections(0, 20, 100))
    assert chapters(recording) == {0: "From 0", 20: "Part 00:20-00:56", 56: "Part 00:56-01:40"}


@settings(deadline=None, derandomize=True, suppress_health_check=list(HealthCheck), max_examples=40)
@given(st.floats(30, 70), st.sets(st.floats(0.01, 0.99), max_size=5))
def test_any_timeline_of_thirty_seconds_gives_chapters_that_are_accepted(holding, length, cuts):
    edges = [length * share for share in sorted({0, *cuts, 1})]
    starts = list(chapters(holding(Tracks(length), sections=sections(*edges))))
    assert len(starts) >= 3 and starts[0] == 0
    assert all(end - start >= 10 for start, end in pairwise([*starts, length]))


def test_a_recording_that_is_too_short_says_so(holding):
    with pytest.warns(UserWarning, match="needs 3 of 10 s each, and the recording lasts only 29 s"):
        assert chapters(holding(Tracks(29.9), sections=sections(0, 29.9))) == {0: "From 0"}


def test_the_example_gets_three_or_more_with_titles_of_their_own(recording):
    titles = list(chapters(recording).values())
    assert len(set(titles)) == len(titles) >= 3
