from dataclasses import replace

import pytest

from longear.search import embedding, models, retrieval
from longear.search.document import Document
from longear.search.engine import Engine
from longear.tracks.records import Tracks
from scripts import read_out, utterance

SUBJECTS = {
    "the glacier is melting": "The ice on the mountain retreats further every summer.",
    "他学会了拉小提琴": "After years of lessons he could finally play the violin.",
    "what Zbigniew ordered": "Zbigniew asked for soup and a glass of water.",
}


@pytest.mark.parametrize(("query", "line"), SUBJECTS.items())
def test_retrieval_leads_to_the_sentence_in_a_long_recording(call, monkeypatch, query, line):
    monkeypatch.setattr(retrieval, "READ", 2)
    lines = ["We counted the boxes again.", *SUBJECTS.values(), "Then it was time for bed."]
    long = Tracks(
        3000, tuple(utterance(600 * n + 100, 600 * n + 105, t) for n, t in enumerate(lines))
    )
    (best,) = Engine([Document(call, {}), Document(long, {})]).passages(query, 1)
    assert (best.document, best.match.text) == (1, line)
    assert [long.speech[row].text for row in best.sentences] == [line]


def test_passages_are_apart_and_as_many_as_were_asked_for(call):
    results = Engine([Document(call, {})]).passages("the rules of chess", 2)
    assert len(results) == 2 and not set(results[0].sentences) & set(results[1].sentences)


def test_a_recording_without_speech_has_no_passages():
    assert Engine([Document(Tracks(10), {})]).passages("anything") == []


@pytest.mark.parametrize("encoder", [models.embedder, models.retriever])
def test_another_encoder_does_not_reuse_stored_vectors(call, monkeypatch, encoder):
    notes = {}
    first = Document(call, notes).transcript.keys
    assert Document(replace(call, sounds=()), notes).transcript.keys == first
    monkeypatch.setattr(encoder(), "identity", "another")
    assert set(Document(call, notes).transcript.keys).isdisjoint(first)


def test_chinese_needs_no_english_model(search, monkeypatch):
    for name in ("search.embedding.retriever", "search.query.retriever", "search.query.reranker"):
        monkeypatch.setattr(f"longear.{name}", pytest.fail)
    tracks = Tracks(12, read_out(["果园里的苹果熟了。", "火车晚点了两个小时。"]))
    assert search(tracks, "the train is late")[0][0].covers(8)


def test_windows_overlap_and_leave_no_sentence_out(call):
    windows = embedding.embed(call.speech)["windows"]
    assert windows[0, 0] == 0 and windows[-1, 1] == len(call.speech)
    assert (windows[1:, 0] < windows[:-1, 1]).all() and len(windows) > 2
