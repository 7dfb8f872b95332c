from dataclasses import replace

import pytest

from longear.models.local import WRITER, LocalModel
from longear.reasoning import Reasoner
from longear.thinkers.builtin import BuiltinThinker, Models
from longear.tracks.records import Event, Tracks
from scripts import read_out, reasoner, utterance


def asking(podcast, model):
    return Reasoner(podcast.heard, BuiltinThinker(podcast.heard, models=Models(model)))


@pytest.mark.parametrize(
    ("question", "words", "time"),
    [
        ("Why did the launch slip?", "batteries", 46),
        ("How many hives are on the roof?", "three", 81),
        ("Who repaired the chain?", "teacher", 165),
        ("Did the batteries fail?", "yes", 46),
    ],
)
def test_an_answer_is_read_from_a_crop_and_cites_its_passage(
    podcast, reader, question, words, time
):
    answer = asking(podcast, reader).ask(question)
    assert answer.settled and words in answer.text.lower() and len(answer.text.split()) <= 30
    (citation,) = answer.citations
    assert citation.gap(replace(citation, start=time, end=time)) < 5 and citation.duration < 30
    assert any(crop.span.covers(time) for crop in answer.trace[0].crops)


@pytest.mark.parametrize(
    "question",
    ["What is the price of a jar?", "Did he cycle across Sweden?", "Does she mention her uncle?"],
)
def test_what_is_not_said_is_not_affirmed(podcast, reader, question):
    answer = asking(podcast, reader).ask(question)
    assert not answer.settled or answer.text == "No."


@pytest.mark.parametrize(
    ("claim", "settled"),
    [
        ("a retired teacher", True),
        ("a plumber", False),
        ("teacher Olsen", False),
        ("the mountains", False),
    ],
)
def test_only_an_answer_that_its_passage_supports_is_settled(podcast, claiming, claim, settled):
    answer = asking(podcast, claiming(claim)).ask("Who repaired the chain?")
    assert (answer.settled, claim[1:] in answer.text) == (settled, settled)


def test_an_option_about_content_is_chosen_by_reading(podcast, reader):
    options = ["In a storm", "In a garage", "On a ferry"]
    answer = asking(podcast, reader).ask("Where was the chain mended?", options)
    assert answer.choice == 1 and answer.citations[0].covers(165)


def test_a_reader_that_cannot_be_had_is_reported_and_passages_are_given(podcast, caplog):
    answer = asking(podcast, LocalModel("no such model")).ask("Why did the launch slip?")
    assert not answer.settled and answer.citations[0].covers(46)
    assert "No reading model" in answer.text and "no such model" in caplog.text


def test_a_sound_that_is_also_spoken_of_does_not_answer_for_the_speaker():
    speech = read_out(["Have you had a cough this week?", "No, I have been well."])
    visit = reasoner(Tracks(20.0, speech, sounds=(Event(15, 16, "cough", 0.9),)))
    assert not visit.ask("Does he have a cough?").settled
    assert visit.ask("Can you hear a cough?").text.startswith("Yes, at 00:15")


def test_a_bare_no_is_read_with_the_question_that_it_answers(reader):
    lines = [("Do you have a dog?", "Yes, a spaniel."), ("Do you own a car?", "No.")]
    speech = tuple(
        utterance(4 * i + 2 * turn, 4 * i + 2 * turn + 1.5, text, f"Speaker {turn + 1}")
        for i, exchange in enumerate(lines)
        for turn, text in enumerate(exchange)
    )
    talk = reasoner(Tracks(9.0, speech), Models(reader))
    answer = talk.ask("Does Speaker 2 own a car?")
    assert (answer.text, answer.citations[0].text) == ("No.", "Do you own a car? No.")
    assert talk.ask("Did they talk about a car?").text != "No."


def test_chinese_speech_is_read_by_the_writer_and_only_its_own_words_are_settled(news):
    talk = Reasoner(news.heard, BuiltinThinker(news.heard, models=Models(None, LocalModel(WRITER))))
    answer = talk.ask("上海的房价上涨了多少？")
    assert answer.settled and "百分之十" in answer.text and answer.citations[0].covers(20)
    assert not talk.ask("女排的教练是谁？").settled
