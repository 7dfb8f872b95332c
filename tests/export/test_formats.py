"""Each format, read back by a parser other than ours where there is one."""

import json
import re
from dataclasses import replace
from importlib.resources import files
from itertools import pairwise

import jsonschema
import pysubs2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from media import Track, encode, noise
from praatio import textgrid
from pytest import approx

from longear import audio, export
from longear.errors import InputError
from longear.export import cues
from longear.recording.options import Options
from longear.recording.recording import Recording
from longear.span import Span, parse_time
from longear.store import Index
from longear.thinkers.factory import thinker_maker
from longear.tracks.records import Event, Tracks, Utterance, Voice, Word, join_words

LONG = (
    "During a winter test in the north of the country, half of the batteries died in a single "
    "night, so we had to find a new supplier and then repeat every safety test."
)
CHINESE = "我们明天下午讨论预算和部署方案，然后再决定什么时候把新的气象站送到北方的农场去。"


def said(text, start, speaker="A", language="en", pace=0.3):
    parts = text.split() if language == "en" else re.findall(r".[，。]?", text)
    words = [Word(start + pace * n, start + pace * (n + 1), part) for n, part in enumerate(parts)]
    return Utterance.of(words, language, speaker)


TRACKS = Tracks(
    duration=3700,
    speech=(
        said("Hello there.", 1),
        said(LONG, 2, "B"),
        said('She said "stop".', 20, "B"),
        said("Across the hour we go.", 3599.4),
    ),
    sounds=(Event(5, 6, "cough", 0.9), Event(15, 17, "dog", 0.8), Event(16, 18, "knock", 0.7)),
    music=(Event(30, 90, "music", 0.9, (("tempo", 96.0),)),),
    edits=(Event(100, 102, "silence", 1.0),),
    voices=(Voice("A", 110, 150, -20), Voice("B", None, 160, -22)),
    damage=(Span(200, 203), Span(3700, 4000)),
)


@pytest.fixture
def holding(tmp_path):
    """Makes a recording that holds exactly the given tracks."""

    def make(tracks=TRACKS, name="my talk.wav"):
        entry = Index().entry(encode(tmp_path / name, Track(noise(3, seed=len(name)))))
        entry.save_audio(entry.source())
        entry.tracks = lambda: tracks
        return Recording(entry, Options(), thinker_maker(Options()))

    return make


@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_subtitles_are_readable_and_keep_their_hours(holding, format):
    parsed = pysubs2.SSAFile.from_string(export.render(holding(), format), format_=format)
    assert all(a.start < a.end <= b.start for a, b in pairwise(parsed))
    assert (parsed[-1].start, parsed[-1].end) == (3_599_400, 3_600_900)
    for cue in parsed:
        lines = cue.plaintext.splitlines()
        assert len(lines) <= 2 and max(map(len, lines)) <= 42 and cue.duration <= 7000
    assert LONG in " ".join(" ".join(cue.plaintext for cue in parsed).split())


def test_subtitles_name_each_turn_and_show_sounds_only_in_pauses(holding):
    text = export.render(holding(), "srt")
    assert re.findall(r"^(\w): ", text, re.M) == ["A", "B", "A"]
    assert re.findall(r"\[(.*)\]", text) == ["dog", "knock", "music"]
    assert "<v B>She said" in export.render(holding(), "vtt")


def test_a_lone_speaker_is_named_only_if_the_user_named_them(holding):
    for name, line in (("Speaker 1", "Hello."), ("Ada", "Ada: Hello.")):
        text = export.render(holding(Tracks(9, (said("Hello.", 1, name),))), "srt")
        assert text == f"1\n00:00:01,000 --> 00:00:02,000\n{line}\n\n"


def test_cues_break_at_punctuation():
    first, *_ = cues.cut(said(LONG, 0))
    assert first.lines[-1].endswith("country,")


def test_chinese_lines_are_short_unspaced_and_never_start_with_punctuation():
    lines = [line for cue in cues.cut(said(CHINESE, 0, language="zh")) for line in cue.lines]
    assert "".join(lines) == CHINESE
    assert lines[0] == "我们明天下午讨论预算和部署方案，"
    assert all(len(line) <= 16 and line[0] not in "，。" for line in lines)


def test_a_chinese_word_is_not_split_between_lines():
    (cue,) = cues.cut(said("印度科技人才对科技公司的选择也是十分挑剔。", 0, language="zh"))
    assert len(cue.lines) == 2
    assert all(any(word in line for line in cue.lines) for word in ("公司", "选择"))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.text("ab,预", min_size=1, max_size=50), min_size=1), st.floats(0, 9))
def test_cutting_loses_no_word_and_keeps_the_limits(words, pace):
    made = list(cues.cut(said(" ".join(words), 0, pace=pace)))
    assert join_words((line for cue in made for line in cue.lines), "en") == join_words(words, "en")
    for cue in made:
        if " " in " ".join(cue.lines):  # A single word cannot be cut.
            assert cue.duration <= cues.LONGEST
            assert max(map(cues.width, cue.lines)) <= cues.LINE


def test_text_never_becomes_markup_or_structure(holding):
    recording = holding(Tracks(9, (said(r"a<b> --> {\an8} &amp;", 1, "<i>Eve\tX</i>"),)))
    srt, vtt = (export.render(recording, format) for format in ("srt", "vtt"))
    assert srt.count("-->") == vtt.count("-->") == 1
    assert not set("<{") & set(srt)
    assert vtt.count("<") == 1 and "&amp;amp;" in vtt
    assert export.render(recording, "audacity").count("\t") == 2
    assert len(export.render(recording, "rttm").split()) == 10


def test_the_transcript_has_a_paragraph_for_each_turn_and_sound(holding):
    assert export.render(holding(), "txt").split("\n\n") == [
        "[00:01] A: Hello there.",
        f"[00:02] B: {LONG}",
        "[00:05] [cough]",
        "[00:15] [dog]",
        "[00:16] [knock]",
        '[00:20] B: She said "stop".',
        "[00:30] [music]",
        "[59:59] A: Across the hour we go.\n",
    ]


def test_sounds_are_named_in_chinese_beside_chinese_speech(holding):
    recording = holding(replace(TRACKS, speech=(said(CHINESE, 40, language="zh"),)))
    assert "[咳嗽" in export.render(recording, "txt")


def test_audacity_labels_hold_every_track(holding):
    rows = [line.split("\t") for line in export.render(holding(), "audacity").splitlines()]
    assert rows[0] == ["1.000000", "1.600000", "A: Hello there."]
    assert ["100.000000", "102.000000", "[edits: silence]"] in rows
    assert ["200.000000", "203.000000", "[damage: lost audio]"] in rows
    assert max(float(row[1]) for row in rows) <= TRACKS.duration


def test_a_textgrid_gives_overlapping_events_tiers_of_their_own(holding, tmp_path):
    export.write(holding(), tmp_path / "a.TextGrid")
    grid = textgrid.openTextgrid(tmp_path / "a.TextGrid", includeEmptyIntervals=False)
    labels = {tier.name: [entry.label for entry in tier.entries] for tier in grid.tiers}
    assert labels["speakers"] == ["A", "B", "B", "A"]
    assert labels["utterances"] == [utterance.text for utterance in TRACKS.speech]
    assert labels["words"][:2] == ["Hello", "there."]
    assert (labels["sounds"], labels["sounds 2"]) == (["cough", "dog"], ["knock"])
    assert grid.maxTimestamp == 3700


def test_rttm_gives_each_turn_a_start_and_a_length(holding):
    lines = export.render(holding(), "rttm").splitlines()
    assert lines[0] == "SPEAKER my_talk 1 1.000 0.600 <NA> <NA> A <NA> <NA>"
    assert [line.split()[7] for line in lines] == ["A", "B", "B", "A"]


def test_a_silent_recording_gives_valid_empty_files(holding, tmp_path):
    recording = holding(Tracks(3))
    for format in ("srt", "txt", "audacity", "rttm"):
        assert export.render(recording, format) == ""
    assert export.render(recording, "vtt") == "WEBVTT\n\n"
    export.write(recording, tmp_path / "a.textgrid")
    assert "words" in textgrid.openTextgrid(tmp_path / "a.textgrid", False).tierNames


def test_json_follows_its_schema(holding, recording):
    schema = json.loads(files("longear.export").joinpath("schema.json").read_text("utf-8"))
    made, real = (json.loads(export.render(r, "json")) for r in (holding(), recording))
    for document in (made, real):
        jsonschema.validate(document, schema)
        assert document.keys() == schema["properties"].keys()
    assert made["music"][0]["traits"] == {"tempo": 96}
    assert real["settings"]["speech"]


def test_json_gives_confidence_and_keeps_hesitations_out_of_the_speech(holding):
    speech = (Utterance.of([Word(1, 1.3, "Hello.", 0.87654)], "en"),)
    tracks = Tracks(9, speech, hesitations=(Word(0.5, 0.8, "Um", 0.5, hesitation=True),))
    document = json.loads(export.render(holding(tracks), "json"))
    assert document["speech"][0]["words"] == [
        {"start": 1, "end": 1.3, "text": "Hello.", "confidence": 0.877, "hesitation": False}
    ]
    assert document["hesitations"] == [
        {"start": 0.5, "end": 0.8, "text": "Um", "confidence": 0.5, "hesitation": True}
    ]


def test_chapters_start_at_zero_and_follow_the_timeline(recording):
    lines = [line.split(" ", 1) for line in export.render(recording, "chapters").splitlines()]
    sections = recording.timeline()
    assert lines[0][0] == "00:00"
    assert [parse_time(time) for time, _ in lines] == approx([s.start for s in sections], abs=1)
    assert [title for _, title in lines] == [section.text for section in sections]


def test_an_export_never_replaces_a_recording(holding, tmp_path):
    recording = holding()
    before = recording.path.read_bytes()
    (tmp_path / "link.srt").symlink_to(recording.path)
    for target in (recording.path, tmp_path / "link.srt", tmp_path / "other.mp3"):
        with pytest.raises(InputError, match="names a recording"):
            export.write(recording, target, "srt")
    assert recording.path.read_bytes() == before


def test_an_unknown_format_or_place_is_refused(holding, tmp_path):
    with pytest.raises(InputError, match="no format 'doc'; give --format with one of json, srt"):
        export.render(holding(), "doc")
    with pytest.raises(InputError, match="cannot write"):
        export.write(holding(), tmp_path / "absent" / "a.srt")


def test_clips_of_recordings_with_one_name_do_not_collide(holding, tmp_path):
    (tmp_path / "other").mkdir()
    recordings = holding(name="a.wav"), holding(name="other/a.wav")
    paths = [export.write_clips(r, [Span(1, 2)], tmp_path / "clips")[0] for r in recordings]
    assert sorted(paths) == sorted((tmp_path / "clips").iterdir())
    assert len(audio.read(paths[0])) / audio.RATE == approx(1.3)
