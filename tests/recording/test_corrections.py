"""Corrections through the public object: shown everywhere, and never lost."""

import re

import pytest
from processes import call, run, succeeded

import longear
from longear import Span, export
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
    assert "Zanzibar" in recording.ask("Where was the new vendor?").citations[0].text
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


def test_an_undone_correction_is_redone_in_its_place_and_its_number_is_not_used_again(recording):
    first = recording.correct_spelling("supplier", "vendor")
    second = recording.correct_spelling("vendor", "seller")
    both = recording.tracks
    assert [recording.undo(), recording.undo()] == recording.undone == [second, first]
    assert recording.name_speakers({1: "Ada"})[0].id > second.id
    recording.undo()
    recording.redo(second.id)
    recording.redo(first.id)
    assert (recording.tracks, recording.corrections) == (both, [first, second])
    with pytest.raises(InputError, match="no correction 1 to redo"):
        recording.redo(first.id)


def test_a_dry_run_changes_nothing_and_the_command_line_can_redo(recording):
    command = ("correct", "spelling", recording.path, "supplier", "vendor")
    assert "a new vendor" in call(*command, "--dry-run") and recording.corrections == []
    call(*command)
    recording.undo()
    assert call("correct", "redo", recording.path).startswith("redone  1")
    assert "vendor" in said(recording)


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
