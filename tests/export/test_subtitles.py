"""Subtitles, read back by FFmpeg and by webvtt-py, since pysubs2 writes them."""

import io
import re
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import av
import pytest
import webvtt
from exporting import CHINESE, HEBREW, LONG, TRACKS, said
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from longear import export
from longear.export import cues
from longear.export.segmentation import segment
from longear.export.timing import schedule
from longear.tracks.records import Event, Tracks, Word


class Shown(NamedTuple):
    start: float
    end: float
    lines: list[str]

    @property
    def speed(self):
        return sum(map(len, self.lines)) / (self.end - self.start)


def read(recording, format="srt", **options):
    with av.open(io.BytesIO(export.encode(recording, format, **options))) as file:
        packets = [packet for packet in file.demux() if packet.size]
        return [
            Shown(p.pts / 1000, (p.pts + p.duration) / 1000, bytes(p).decode().splitlines())
            for p in packets
        ]


def lines_of(*speech):
    return [line.text for cue in segment(speech, labelled=False) for line in cue.lines]


@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_subtitles_keep_the_limits_and_their_hours(holding, format):
    shown = read(holding(), format, speakers=False)
    assert all(a.end + 0.083 < b.start for a, b in pairwise(shown))
    assert shown[-1][:2] == (3599.4, 3601.4)
    for cue in shown:
        assert len(cue.lines) <= 2 and max(map(len, cue.lines)) <= 42
        assert 5 / 6 <= cue.end - cue.start <= 7 and cue.speed <= 20
    assert LONG in " ".join(line for cue in shown for line in cue.lines)


def test_each_turn_is_named_and_sounds_show_only_in_pauses(holding):
    text = export.render(holding(), "srt")
    assert re.findall(r"^(\w): ", text, re.M) == ["A", "B", "A"]
    assert re.findall(r"\[(.*)\]", text) == ["dog", "knock", "music"]
    voiced = webvtt.from_string(export.render(holding(), "vtt")).captions
    assert [cue.voice for cue in voiced if "She said" in cue.text] == ["B"]


@pytest.mark.parametrize("format", ["srt", "vtt", "txt"])
def test_names_and_sounds_can_be_left_out(holding, format):
    assert not re.search(r"\b[AB]\b", export.render(holding(), format, speakers=False))
    assert "[dog]" in export.render(holding(), format, speakers=False)
    assert "[dog]" not in export.render(holding(), format, sounds=False)


def test_a_lone_speaker_is_named_only_if_the_user_named_them(holding):
    for name, line in (("Speaker 1", "Hello."), ("Ada", "Ada: Hello.")):
        text = export.render(holding(Tracks(9, (said("Hello.", 1, name),))), "srt")
        assert text == f"1\n00:00:01,000 --> 00:00:01,841\n{line}\n\n"


@pytest.mark.parametrize("format", ["srt", "vtt", "txt", "audacity", "textgrid"])
def test_hesitations_show_only_when_verbatim(holding, format):
    um = Word(0.5, 0.9, "Um", hesitation=True)
    recording = holding(replace(TRACKS, hesitations=(um,)))
    assert "Um" not in export.render(recording, format)
    assert "Um… Hello there." in export.render(recording, format, verbatim=True)


def test_fast_speech_uses_the_pause_after_it_and_else_the_one_before(holding):
    fast = "Nobody expected anything remotely similar."
    (cue,) = read(holding(Tracks(20, (said(fast, 5),))), speakers=False)
    assert cue.start == 5 and cue.speed <= 20
    speech = said(fast, 5, pace=0.36), said(LONG, 6.8, "B", pace=0.4)
    cue, following, *_ = read(holding(Tracks(30, speech)), speakers=False)
    assert 4.5 <= cue.start < 5 and cue.speed <= 20 and following.start == 6.8


def test_a_short_sentence_joins_its_neighbour_and_does_not_flash_by():
    speech = said("We could not get there.", 1), said("No.", 2.5), said(LONG, 2.8)
    assert lines_of(*speech)[0] == "We could not get there. No."


def test_a_quick_reply_shares_a_cue_with_a_line_for_each_speaker(holding):
    speech = said("Is it safe?", 1), said("Yes.", 1.9, "B"), said(LONG, 2.2)
    recording = holding(Tracks(30, speech))
    assert read(recording)[0].lines == ["A: Is it safe?", "B: Yes."]
    assert read(recording, speakers=False)[0].lines == ["-Is it safe?", "-Yes."]
    assert read(recording, "vtt")[0].lines == ["<v A>-Is it safe?</v>", "<v B>-Yes.</v>"]


def test_no_cue_spans_a_long_pause(holding):
    shown = read(holding(Tracks(30, (said("We went to the", 1), said("market.", 9)))))
    assert [(cue.start, cue.end) for cue in shown] == [(1, 2.7), (9, 9.841)]


def test_a_gap_too_short_to_rest_the_eye_is_closed(holding):
    first, second = read(holding(Tracks(30, (said(LONG[:49], 1), said(LONG[:49], 4.9, "B")))))
    assert second.start - first.end == approx(2 / 24, abs=0.001)


def test_lines_break_at_clauses_and_not_after_articles():
    lines = lines_of(said(LONG, 0, pace=0.35))
    assert [line.split()[0] for line in lines] == ["During", "in", "half", "in", "so", "and"]


@pytest.mark.parametrize(
    ("language", "name"), [("en", "Mr. Jones"), ("en", "J. Smith"), ("de", "Frau Keller")]
)
def test_a_title_stays_with_its_name_wherever_it_falls(language, name):
    title, rest = name.split()
    for before in range(1, 18):  # The recogniser may even end an utterance at the title.
        first = said("word " * before + title, 0, language=language)
        second = said(rest + " word" * 7, first.end + 0.3, language=language)
        assert any(name in line for line in lines_of(first, second)), before


def test_a_first_name_stays_with_the_last():
    lines = lines_of(
        said("Our next question tonight is by Amelia Brandt, Reading, Ohio, teacher.", 0)
    )
    assert any("Amelia Brandt" in line for line in lines)


def test_chinese_lines_are_short_unspaced_and_never_start_with_punctuation():
    lines = lines_of(said(CHINESE, 0, language="zh"))
    assert "".join(lines) == CHINESE
    assert lines[0] == "我们明天下午讨论预算和部署方案，"
    assert all(len(line) <= 16 and line[0] not in "，。的" for line in lines)


def test_a_chinese_word_is_not_split_between_lines():
    lines = lines_of(said("印度科技人才对科技公司的选择也是十分挑剔。", 0, language="zh"))
    assert len(lines) == 2
    assert all(any(word in line for line in lines) for word in ("公司", "选择"))


@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_only_right_to_left_lines_are_given_a_direction(holding, format):
    speech = said(HEBREW, 1, language="he"), said("In English.", 9)
    shown = read(holding(Tracks(20, speech)), format, speakers=False)
    assert [cue.lines for cue in shown] == [[f"\u202b{HEBREW}\u202c"], ["In English."]]


def test_text_never_becomes_markup_or_structure(holding):
    text, name = r"a<b> --> {\p1} &amp; C:\New", "<i>Eve\n\nX</i>"
    recording = holding(Tracks(9, (said(text, 1, name),)))
    (cue,) = read(recording)
    assert " ".join(cue.lines).replace("\u2060", "") == (
        r"＜i＞Eve X＜/i＞: a＜b＞ --＞ ｛\p1｝ &amp; C:\New"
    )
    assert "\\N" not in "".join(cue.lines)
    (cue,) = webvtt.from_string(export.render(recording, "vtt")).captions
    assert cue.text.replace("\u2060", "") == text
    assert cue.voice == "<i>Eve X</i>"


def test_a_sound_with_no_room_to_be_read_is_left_out(holding):
    speech = said(LONG, 1), said(LONG, 11.9)
    tracks = Tracks(30, speech, sounds=(Event(11.3, 11.7, "cough", 1), Event(25, 25.2, "dog", 1)))
    *_, last = shown = read(holding(tracks))
    assert last.lines == ["[dog]"] and last.end - last.start >= 5 / 6
    assert ["[cough]"] not in [cue.lines for cue in shown]


def test_a_sound_in_a_short_pause_goes_under_the_words_before_it(holding):
    speech = said("That was all of it.", 1), said(LONG, 3.2, "B")
    shown = read(holding(Tracks(30, speech, sounds=(Event(2.5, 3, "cough", 1),))))
    assert shown[0].lines == ["A: That was all of it.", "[cough]"]


UTTERANCES = st.tuples(
    st.lists(st.text("ab,.A预", min_size=1, max_size=45), min_size=1, max_size=25),
    st.sampled_from(["A", "B", None]),
    st.floats(0, 2),  # seconds a word
    st.floats(-1, 3),  # the pause before it, or the overlap
)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(st.lists(UTTERANCES, min_size=1, max_size=5), st.booleans())
def test_any_speech_keeps_every_word_and_the_hard_limits(utterances, labelled):
    speech, time = [], 1.0
    for words, speaker, pace, pause in utterances:
        speech.append(said(" ".join(words), max(time + pause, 0), speaker, pace=pace))
        time = speech[-1].end
    made = schedule(segment(speech, labelled), [], max(u.end for u in speech) + 1)
    lines = [re.sub(r"^-|^[AB]:", "", line.text) for cue in made for line in cue.lines]
    assert "".join("".join(lines).split()) == "".join(w.text for u in speech for w in u.words)
    assert all(a.end <= b.start for a, b in pairwise(made))
    for cue in made:
        assert 0 < cue.duration < cues.LONGEST + 0.002 and len(cue.lines) <= 2
        for line in cue.lines:  # A single word cannot be cut.
            assert cues.width(line.text) <= cues.LINE or " " not in line.text
