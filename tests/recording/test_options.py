"""Options as users write them, and what a recording remembers."""

import pytest

from longear.errors import InputError
from longear.recording.options import Options


def test_an_unset_option_is_the_remembered_one_and_auto_undoes_it():
    remembered = Options.of({"language": "zh", "speakers": 3, "threads": 1}).to_remember()
    assert remembered == {"language": "zh", "speakers": 3}
    assert Options.of({"language": None}, remembered) == Options(language="zh", speakers=3)
    assert Options.of({"language": "auto", "speakers": "2"}, remembered) == Options(speakers=2)


def test_a_model_folder_means_the_same_from_anywhere(tmp_path, monkeypatch):
    (tmp_path / "model").mkdir()
    monkeypatch.chdir(tmp_path)
    assert Options.of({"speech_model": "model"}).speech_model == str(tmp_path.resolve() / "model")


@pytest.mark.parametrize("count", [0, -1, 257])
def test_an_impossible_count_of_speakers_is_refused(count):
    with pytest.raises(InputError, match="--speakers takes a number from 1 to 256"):
        Options.of({"speakers": count})


def test_a_glossary_is_a_list_a_text_or_a_file(tmp_path):
    path = tmp_path / "terms.txt"
    path.write_text("Ada  Byron\r\n\r\nAC/DC\r\n预算\r\n", "utf-8-sig", newline="")
    for given in (["Ada Byron", "AC/DC", "预算"], "Ada Byron, AC/DC、预算,AC/DC", path, str(path)):
        assert Options.of({"glossary": given}).glossary == ("Ada Byron", "AC/DC", "预算")


@pytest.mark.parametrize(
    ("data", "cause"),
    [("café".encode("cp1252"), "save it as UTF-8"), (b"term\n" * 30_000, "shorten it")],
    ids=["another encoding", "too long"],
)
def test_a_glossary_file_that_cannot_be_used_is_refused(tmp_path, data, cause):
    (tmp_path / "terms").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        Options.of({"glossary": tmp_path / "terms"})


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"langauge": "en"}, "no option 'langauge'"),
        ({"threads": 0}, "--threads takes a number"),
        ({"speakers": "two"}, "--speakers takes a number"),
        ({"audio_tracks": "1,-2"}, "--audio-tracks takes a number"),
        ({"script": "pinyin"}, "simplified or traditional"),
        ({"speech_model": ""}, "--speech-model is empty"),
    ],
)
def test_a_bad_option_is_named(given, cause):
    with pytest.raises(InputError, match=cause):
        Options.of(given)


@pytest.mark.parametrize("name", ["terms.tsv", "Terms.XLSX", "./terms", "~/terms", r"C:\terms"])
def test_a_glossary_file_that_is_missing_is_not_taken_for_a_term(name):
    with pytest.raises(InputError, match="cannot read the glossary"):
        Options.of({"glossary": name})


@pytest.mark.parametrize("text", ["Node.js", ".NET", "TCP/IP", "pip, README.md"])
def test_a_term_may_hold_dots_and_slashes(text):
    assert Options.of({"glossary": text}).glossary == tuple(text.split(", "))
