"""Corrections through the public object: shown everywhere, and never lost."""

import re
import shutil

import numpy as np
import pytest
from media import Track, encode
from processes import run, succeeded

import longear
from longear import Span, audio, export
from longear.errors import InputError
from longear.recording import corrections
from longear.store.corrections import corrected
from longear.tracks.records import Event, Tracks
from scripts import read_out

TINY = {"speech_model": "openai/whisper-tiny"}
SUPPLIER = "We had to find a new vendor in Zanzibar, and then repeat every safety test."


def said(recording):
    return " ".join(utterance.text for utterance in recording.speech)


def test_corrections_show_in_every_answer_and_export(recording):
    recording.find("the supplier")  # so that there is something stale to forget
    recording.correct_text("0:53", SUPPLIER)
    recording.correct_speaker("0:53", "Ada")
    recording.correct_event("sounds", None, Event(58.3, 58.9, "cough", 1))
    best = recording.find("Zanzibar")[0]
    assert (best.speaker, best.covers(54)) == ("Ada", True)
    assert recording.find("a cough")[0].span == Span(58.3, 58.9)
    assert "Zanzibar" in recording.ask("Where was the new vendor?").text
    assert "Zanzibar" in recording.describe(52, 56.5).text
    for format in ("json", "srt", "vtt", "txt", "audacity", "textgrid"):
        text = export.render(recording, format)
        assert all(new in text for new in ("Zanzibar", "Ada", "cough")), format
        assert "supplier" not in text, format
    assert "Ada" in export.render(recording, "rttm")


def test_the_timeline_and_captions_follow_a_spelling(recording):
    assert "bees" in export.render(recording, "chapters").lower()
    recording.correct_spelling("bees", "wombats")
    for entries in (recording.timeline(), recording.captions()):
        text = " ".join(entry.text for entry in entries).lower()
        assert "wombats" in text and "bees" not in text


def test_any_correction_can_be_undone_and_the_others_stay(recording):
    before = recording.tracks
    first = recording.correct_text(53, SUPPLIER)
    recording.name_speakers({2: "Ada"})
    assert [correction.kind for correction in recording.corrections] == ["text", "name"]
    assert recording.undo(first.id) == first
    assert "supplier" in said(recording) and recording.speakers[1].name == "Ada"
    recording.undo()
    assert recording.tracks == before
    with pytest.raises(InputError, match="no correction"):
        recording.undo()


def test_a_correction_by_another_process_shows_in_an_open_recording(recording):
    assert recording.find('"Zanzibar"') == []
    succeeded(run("correct", "text", recording.path, "0:53", SUPPLIER))
    assert recording.find('"Zanzibar"')[0].text == SUPPLIER


def test_corrections_survive_a_model_that_ends_its_sentences_elsewhere(recording):
    sentences = len(recording.speech)
    recording.correct_text("0:52-0:56.6", SUPPLIER)
    recording.correct_spelling("refund", "rebate")
    recording.correct_spelling("jars", "clay pots")
    recording.correct_speaker("0:56.7-0:58.5", "Ada")
    tiny = longear.open(recording.path, **TINY)
    assert len(tiny.entry.load("speech")) != sentences
    text = " ".join(re.findall(r"\w+", said(tiny).lower()))
    assert "night we had to find a new vendor in zanzibar" in text
    assert "every safety test that cost us six months how did" in text
    assert "a rebate and only" in text and "clay pots of honey" in text
    assert [len(u.words) for u in tiny.speech if u.speaker == "Ada"] == [5]


@pytest.fixture(scope="module")
def samples(talk):
    return audio.Source(talk).crop(Span(43.8, 58.6))


@pytest.fixture(scope="module")
def original(samples, tmp_path_factory):
    """A folder with an MP3, and an index in which it has three corrections."""
    folder = tmp_path_factory.mktemp("original")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LONGEAR_HOME", str(folder / "home"))
        recording = longear.open(encode(folder / "a.mp3", Track(samples, "mp3")), **TINY)
        recording.correct_spelling("launch", "lift-off")
        recording.correct_spelling("supplier", "vendor")
        recording.name_speakers({1: "Ada"})
        recording.entry.close()
    return folder


@pytest.fixture
def mp3(original, home, tmp_path):
    """That file, known to the index at this test's own path alone."""
    shutil.copytree(original / "home", home, dirs_exist_ok=True)
    path = shutil.copy(original / "a.mp3", tmp_path / "a.mp3")
    with longear.open(path).entry.writing() as connection:
        connection.execute("DELETE FROM files WHERE path != ?", (bytes(path.resolve()),))
    return path


def tag(path):
    """Put an ID3 tag in front, as a tag editor does, which moves every frame of audio."""
    path.write_bytes(b"ID3\x04\x00\x00\x00\x00\x08\x00" + bytes(1024) + path.read_bytes())
    return path


def is_corrected(recording):
    named = recording.speakers[0].name == "Ada"
    return named and "lift-off" in said(recording) and "vendor" in said(recording)


@pytest.mark.parametrize("name", ["a.mp3", "01 - The launch.mp3"])
def test_new_tags_lose_nothing_and_need_no_transcribing(mp3, name):
    before = longear.open(mp3).source.crop(Span(9, 10))
    tagged = longear.open(tag(mp3).rename(mp3.with_name(name)))
    assert is_corrected(tagged) and not tagged.entry.changed
    assert (len(tagged.corrections), tagged.stranded) == (3, [])
    np.testing.assert_array_equal(tagged.source.crop(Span(9, 10)), before)
    assert [listing.path.name for listing in longear.Library().recordings()] == [name]


def test_saving_again_with_another_codec_and_gain_keeps_the_corrections(mp3, samples):
    resaved = longear.open(encode(mp3, Track(samples / 2, "aac"), format="adts"))
    assert is_corrected(resaved) and resaved.entry.changed
    assert resaved.options.speech_model == TINY["speech_model"]


def test_only_the_correction_in_an_edited_stretch_is_left_behind(mp3, samples):
    muted = samples.copy()
    muted[8 * audio.RATE : 11 * audio.RATE] = 0
    edited = longear.open(encode(mp3, Track(muted, "mp3")))
    assert "lift-off" in said(edited) and "vendor" not in said(edited)
    assert [correction.new for correction in edited.stranded] == ["vendor"]


def test_corrections_to_other_audio_are_kept_and_come_back_with_it(mp3, samples):
    original = mp3.read_bytes()
    encode(mp3, Track(np.roll(samples, audio.RATE), "mp3"))
    (report,) = longear.Library(mp3, **TINY).index()
    other = longear.open(mp3)
    assert (other.corrections, len(other.stranded), report.stranded) == ([], 3, 3)
    assert "supplier" in said(other)
    mp3.write_bytes(original)
    assert is_corrected(longear.open(tag(mp3)))


@pytest.mark.parametrize(
    ("heard", "typed"),
    [
        ("I met the man today.", "José said 张伟 was there, naïvely."),
        ("I met the man today.", "Tokyo (東京) is big."),
        ("今天股市大幅下跌。", "José Ñúñez说it’s OK。"),
        ("今天股市大幅下跌。", "¿Qué tal? Привет мир — 안녕 여러분"),
    ],
)
def test_text_in_mixed_scripts_is_kept_as_it_was_typed(heard, typed):
    tracks = Tracks(10, read_out([heard]))
    _, changes = corrections.text(tracks, 1, typed)
    assert [u.text for u in corrected(tracks, changes).speech] == [typed]


def test_a_chinese_name_in_an_english_sentence_stays_whole():
    tracks = Tracks(10, read_out(["I met John Way today."]))
    _, changes = corrections.spelling(tracks, "John Way", "张伟")
    assert corrected(tracks, changes).speech[0].text == "I met 张伟 today."


def test_a_number_that_two_speakers_answer_to_is_refused(recording):
    recording.correct_speaker(recording.speech[0], 2)
    with pytest.raises(InputError, match="'Speaker 1' or 'Speaker 2'"):
        recording.name_speakers({2: "Ada"})
    recording.name_speakers({"Speaker 2": "Ada"})
    assert recording.speech[0].speaker == "Ada"
