"""One query over many recordings."""

import shutil

import pytest
from libraries import add_recording
from media import Track, encode, noise

import longear
from longear import Span, audio
from longear.errors import InputError
from longear.search import embedding
from longear.store import Index
from longear.tracks.records import Tracks
from scripts import read_out


def places(hits):
    return [(hit.file.stem, round(hit.start)) for hit in hits]


@pytest.mark.parametrize(
    ("query", "name", "words"),
    [
        ("where she explains why the launch slipped", "talk", "batteries"),
        ("inspectors discover damage to the supports of the bridge", "council", "cracks"),
        ("a dog steals bread from the table", "kitchen", "loaf"),
        ("heavy snow in Beijing tomorrow", "新闻", "大雪"),
        ("骑自行车去挪威旅行", "talk", "Norway"),
        ("預算", "新闻", "预算"),
    ],
)
def test_a_passage_is_found_in_its_own_recording_in_either_language(library, query, name, words):
    best = library.find(query)[0]
    assert best.file.stem == name and best.file.is_file()
    assert words in best.text and best.speaker


def test_what_no_recording_has_is_not_found_unless_a_guess_is_wanted(library):
    for query in ("the rules of chess openings", "glass breaking", '"Quixote"'):
        assert library.find(query) == []
        (guess,) = library.find(query, guess=True)
        assert guess.score < 0.5


@pytest.mark.parametrize("query", ["Okonkwo", '"okonkwo"', "every mention of Okonkwo"])
def test_a_name_gives_every_mention(library, query):
    assert places(library.find(query)) == [("council", 18), ("council", 30), ("kitchen", 700)]


def test_words_that_stand_together_come_before_those_that_are_apart(library):
    assert library.find("public library")[0].score == 1
    assert 0.9 < library.find("library hours")[0].score < 1


def test_a_limit_cuts_the_list_and_says_so(library):
    assert (len(two := library.find("Okonkwo", limit=2)), two.more) == (2, True)
    assert (len(every := library.find("Okonkwo", limit=None)), every.more) == (3, False)
    with pytest.raises(InputError, match="1 or more"):
        library.find("Okonkwo", limit=0)


def test_a_subject_is_followed_past_the_first_excerpts(folder, library, indexed, monkeypatch):
    monkeypatch.setattr("longear.search.retrieval.READ", 4)
    for number in range(12):
        lines = ["The volcano erupted at dawn and buried the village in ash.", f"Part {number}."]
        add_recording(folder / f"{number}.wav", Tracks(20, read_out(lines)), Index().entry(indexed))
    query = "an eruption covers a small town with volcanic ash in the morning"
    assert library.find(query, limit=10).more
    assert len({hit.file for hit in library.find(query, limit=None)}) == 12


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("a cough", [("kitchen", 698), ("council", 40), ("council", 50)]),
        ("the second time someone coughs", [("council", 50)]),
        ("the second time Okonkwo is mentioned", [("council", 30)]),
        ("the cough after the dog barks", [("kitchen", 698)]),
        ("the first cough after the part about the cracks in the bridge", [("council", 40)]),
        ("what is said after the cough", [("kitchen", 700)]),
        ("a cough in the last 15 seconds", [("council", 50)]),
        ("dog", [("kitchen", 20), ("kitchen", 706)]),
    ],
)
def test_sounds_counts_and_times_are_read_within_each_recording(library, query, expected):
    assert places(library.find(query)) == expected


def test_a_name_keeps_the_search_to_that_speaker(library):
    library.open("season/kitchen.wav").name_speakers({2: "Ada"})
    assert places(library.find("Ada mentions Okonkwo")) == [("kitchen", 700)]
    assert [hit.speaker for hit in library.find("Ada")] == ["Ada"]


def test_mentions_of_a_speaker_are_not_what_that_speaker_says(library):
    council = library.open("council.wav")
    council.name_speakers({1: "Okonkwo"})
    assert sorted(round(m.start) for m in council.find("every mention of Okonkwo")) == [18, 30]
    assert places(library.find("the second time Okonkwo is mentioned")) == [("council", 30)]


def test_a_correction_is_found_at_once_and_embeds_only_its_own_minutes(library, monkeypatch):
    assert len(library.find("Okonkwo")) == 3
    embedded, embed = [], embedding.embed
    monkeypatch.setattr(embedding, "embed", lambda speech: embedded.extend(speech) or embed(speech))
    elsewhere = longear.open(library.path / "season/kitchen.wav")
    elsewhere.correct_text((13, 16), "Ask Zebedee. He knows.")
    assert places(library.find("Zebedee")) == [("kitchen", 13)]
    assert len(embedded) == 4 and not any("loaf" in sentence.text for sentence in embedded)
    elsewhere.undo()
    assert library.find('"Zebedee"') == []


def test_the_trace_says_how_the_query_was_read_and_where_it_was_found(library):
    (trajectory,) = library.find("inspectors discover damage to the bridge's supports").trace
    thoughts = [step.move.thought for step in trajectory.steps]
    assert "speech about" in thoughts[0] and "council.wav" in thoughts[-1]


def test_another_thinker_is_asked_about_the_likeliest_recordings(folder):
    hits = longear.Library(folder, baseline="bm25").find("cracks in the pillars of the bridge")
    assert hits[0].file.stem == "council" and len(hits.trace) > 1


def test_an_example_file_finds_its_like_in_a_folder(indexed, truth, tmp_path):
    crows = [Span(s["start"], s["end"]) for s in truth["sounds"] if s["label"] == "crow"]
    audio.Source(indexed).write_clip(crows[0], tmp_path / "crow.wav")
    library = longear.Library(indexed.parent)
    assert any(hit.iou(crows[1]) > 0.3 for hit in library.find(like=tmp_path / "crow.wav"))
    with pytest.raises(InputError, match="short audio file"):
        library.find(like="0:35-0:36")


def test_a_guess_by_example_is_made_only_where_no_recording_has_a_match(indexed, truth, tmp_path):
    crow = next(Span(s["start"], s["end"]) for s in truth["sounds"] if s["label"] == "crow")
    audio.Source(indexed).write_clip(crow, tmp_path / "crow.wav")
    (tmp_path / "library").mkdir()
    shutil.copy(indexed, tmp_path / "library")
    longear.open(encode(tmp_path / "library/hiss.wav", Track(noise(3))))
    hits = longear.Library(tmp_path / "library").find(like=tmp_path / "crow.wav", guess=True)
    assert {hit.file.stem for hit in hits} == {"talk"}


def test_a_name_is_suggested_for_a_like_voice_and_never_applied(library):
    kitchen = library.open("season/kitchen.wav")
    assert library.suggest_names(kitchen) == []
    library.open("council.wav").name_speakers({1: "Ada"})
    (found,) = library.suggest_names(kitchen)
    assert (found.speaker, found.name, found.file.name) == ("Speaker 2", "Ada", "council.wav")
    assert not any(speaker.named for speaker in kitchen.speakers)
    kitchen.name_speakers({2: "Ann"})
    assert library.suggest_names(kitchen) == []
