import json

import pytest
from typer.testing import CliRunner

import longear
from longear.cli.app import app


@pytest.fixture(autouse=True)
def reader(monkeypatch):
    monkeypatch.setenv("LONGEAR_READER", "google/flan-t5-base")


def files(answer):
    return [citation.file.name for citation in answer.citations]


def test_an_answer_names_and_cites_the_file_that_has_it(library):
    answer = library.ask("How much will mending the bridge cost?")
    assert answer.settled and "our million" in answer.text and "(council.wav)" in answer.text
    assert files(answer) == ["council.wav"] and answer.citations[0].covers(20)


@pytest.mark.parametrize(
    "question", ["How many times is the name Okonkwo said?", "How many coughs can you hear?"]
)
def test_a_count_is_of_every_recording(library, question):
    answer = library.ask(question)
    assert answer.text.startswith("3 ")
    assert sorted(files(answer)) == ["council.wav", "council.wav", "kitchen.wav"]


def test_which_recording_is_answered_with_its_name(library):
    assert library.ask("Which recording is about kneading dough?").text == "kitchen.wav."


def test_what_no_recording_says_is_not_settled(library):
    assert not library.ask("Who won the tennis final?").settled


def test_a_library_with_nothing_in_it_is_refused(tmp_path):
    with pytest.raises(longear.LongearError, match="no recording"):
        longear.Library(tmp_path).ask("Who speaks?")


def test_the_command_asks_a_folder_and_shows_each_citations_file(folder):
    arguments = ["ask", str(folder), "Is there a dog barking?"]
    assert "kitchen.wav  00:20.0-00:22.0" in CliRunner().invoke(app, arguments).stdout
    answer = json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)
    assert answer["text"] == "Yes, in kitchen.wav." and answer["citations"][0]["file"]


def test_an_assistant_asks_every_recording_and_gets_one_summed_up(folder):
    from longear.mcp.tools import Tools

    tools = Tools(folder)
    assert "season/kitchen.wav  00:20" in tools.ask("Is there a dog barking?", None, (), print)
    assert "bridge" in tools.summary("council.wav", 0, lambda *_: None)


def test_the_command_sums_up_a_recording_within_a_budget(folder):
    arguments = ["summary", str(folder / "council.wav"), "--words", "20", "--json"]
    (point,) = json.loads(CliRunner().invoke(app, arguments).stdout)
    assert (point["start"], point["end"]) == (0, 60) and 5 < len(point["text"].split()) <= 20


def test_files_of_one_name_are_told_apart_by_their_folders(library, folder):
    (folder / "old").mkdir()
    (folder / "council.wav").rename(folder / "old/kitchen.wav")
    assert library.ask("Is there a dog barking?").text == "Yes, in season/kitchen.wav."
