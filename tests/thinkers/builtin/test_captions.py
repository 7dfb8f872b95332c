import re
from dataclasses import replace
from itertools import pairwise

import pytest

import longear
from longear.errors import StoreError
from longear.reasoning import Reasoner
from longear.span import Span
from longear.thinkers.builtin import BuiltinThinker
from longear.thinkers.builtin.keywords import Context
from longear.tracks.records import Event, Tracks
from scripts import read_out, reasoner

CALM, LIVELY = (("energy", "low"),), (("energy", "high"), ("tempo", 128.0))


def test_the_timeline_follows_the_subjects_and_names_them(podcast):
    sections = podcast.timeline()
    assert 2 <= len(sections) <= 5
    assert (sections[0].start, sections[-1].end) == (0, podcast.heard.whole.end)
    titles = {t: s.text.lower() for s in sections for t in (25, 85, 160) if s.covers(t)}
    assert "weather station" in titles[25] and "bees" in titles[85] and "bicycle" in titles[160]


def test_captions_are_brief_and_cover_the_recording_without_overlap(podcast):
    captions = podcast.captions()
    assert all(a.end == b.start for a, b in pairwise(captions))
    assert max(len(caption.text.split()) for caption in captions) <= 60


def test_captions_quote_only_what_is_said_in_their_span(podcast, podcast_tracks):
    quotations = 0
    for caption in podcast.captions():
        said = " ".join(u.text for u in podcast_tracks.within(caption).speech).lower()
        for quotation in re.findall("“(.*?)”", caption.text):
            quotations += 1
            assert all(part.strip().lower() in said for part in quotation.split("…"))
    assert quotations > 5


def test_captions_name_each_sound_and_background(podcast, podcast_tracks):
    captions = podcast.captions()
    for event in (*podcast_tracks.sounds, *podcast_tracks.music, *podcast_tracks.ambience):
        (caption,) = (caption for caption in captions if caption.covers(event.middle))
        assert event.label in caption.text.lower()


def test_a_span_is_described_turn_by_turn(podcast):
    (caption,) = podcast.describe(Span(91, 97))
    assert caption.text == (
        "Speaker 1 asks: “How much honey do they make?” "
        "Speaker 2 answers: “Last year we collected forty jars of honey.”"
    )


def test_a_caption_names_what_its_section_dwells_on(podcast):
    assert podcast.describe(Span(110, 128))[0].text.startswith("Speaker 2 talks about the bees")


@pytest.mark.parametrize("name", ["Ada", "Speaker Hoyle"])
def test_a_named_speaker_is_called_by_name(name):
    tracks = Tracks(6.0, read_out(["Good morning to you all."], speaker=name))
    assert reasoner(tracks).captions()[0].text == f"{name} says: “Good morning to you all.”"


def test_captions_are_written_once_and_follow_a_correction(recording, monkeypatch):
    first = recording.captions()
    with monkeypatch.context() as patch:
        patch.delattr(Context, "__init__")  # without which no caption can be written
        assert longear.open(recording.path).captions() == first
    recording.name_speakers({2: "Ada"})
    assert any("Ada " in caption.text for caption in recording.captions())


def test_notes_that_cannot_be_stored_do_not_cost_the_captions(podcast):
    class Full(dict):
        def __setitem__(self, key, note):
            raise StoreError("the disk is full")

    podcast.timeline()
    meanings = {key: note for key, note in podcast.heard.notes.items() if "meaning" in key}
    heard = replace(podcast.heard, notes=Full(meanings))
    assert Reasoner(heard, BuiltinThinker(heard)).captions() == podcast.captions()


def test_chinese_speech_gets_chinese_titles_and_captions(news):
    assert not any(re.search("[a-z]", entry.text) for entry in news.timeline() + news.captions())
    assert "咳嗽声" in news.captions()[0].text


def test_a_field_recording_is_told_by_its_scenes():
    tracks = Tracks(
        300.0,
        sounds=(Event(200, 202, "dog", 0.9), Event(206, 207, "dog", 0.9)),
        ambience=(Event(0, 120, "rain", 0.9), Event(120, 300, "birds", 0.9)),
    )
    field = reasoner(tracks)
    timeline = [(section.start, section.text) for section in field.timeline()]
    assert timeline == [(0, "Rain falling"), (120, "Birds singing")]
    assert "Birds singing, with a dog barking (2 times)." in [c.text for c in field.captions()]


def test_music_is_told_by_what_was_measured_of_it():
    music = (Event(0, 90, "music", 0.9, CALM), Event(90, 200, "music", 0.9, LIVELY))
    assert [(s.start, s.text) for s in reasoner(Tracks(200.0, music=music)).timeline()] == [
        (0, "Calm music"),
        (90, "Energetic music at about 128 beats a minute"),
    ]


@pytest.mark.parametrize("duration", [0.2, 5.0, 100.0])
@pytest.mark.parametrize("lines", [[], ["Hello."], ["..."]])
def test_almost_nothing_heard_still_gives_valid_results(duration, lines):
    speech = tuple(replace(u, end=min(u.end, duration)) for u in read_out(lines))
    empty = reasoner(Tracks(duration, speech))
    results = [*empty.timeline(), *empty.captions(), *empty.find("a storm at sea", guess=True)]
    assert all(0 <= result.start < result.end <= duration for result in results)
    assert empty.find("a dog barking") == []
    assert empty.ask("What is the reason?", ["one", "another"]).choice in (0, 1)
    assert not empty.ask("What is the reason?").settled


def test_nobody_is_called_a_man_or_a_woman_from_pitch(podcast):
    assert not any(re.search(r"\b(wo)?man\b", caption.text) for caption in podcast.captions())


def test_a_noise_that_people_always_make_is_left_out_beside_speech():
    sounds = (Event(1, 2, "breathing", 0.9), Event(3, 4, "dog", 0.9))
    (caption,) = reasoner(Tracks(6.0, read_out(["Good morning to you all."]), sounds)).captions()
    assert "dog" in caption.text and "breath" not in caption.text
