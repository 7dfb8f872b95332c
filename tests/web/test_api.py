"""The routes, without a browser."""

import shutil

import numpy as np
import pages
import pytest

import longear
from longear.web.app import create_app
from longear.web.served import place_id


def test_only_the_librarys_files_can_be_named(serve, indexed, folder, tmp_path):
    outside = pages.shelve(indexed, tmp_path / "private")
    (folder / "link.opus").symlink_to(outside)
    (folder / "linked").symlink_to(outside.parent)
    http = pages.client(serve(create_app(folder)))
    assert pages.rows(http) == {}
    ids = [longear.open(outside).entry.digest[:16], "..%2Fprivate%2Ftalk.opus", "%00"]
    for id in ids + [place_id(path) for path in (outside, folder / "link.opus")]:
        for part in ("", "/audio", "/export?format=txt"):
            assert http.get(f"/api/recordings/{id}{part}").status_code == 404
    assert http.post("/api/find", json={"query": "bees"}).json()["matches"] == []


def test_a_file_swapped_for_a_link_is_no_longer_served(http, url, shelved, tmp_path):
    assert http.get(f"{url}/audio", headers={"range": "bytes=0-99"}).status_code == 206
    shelved.symlink_to(shelved.rename(tmp_path / "moved.opus"))
    assert http.get(f"{url}/audio").status_code in (404, 409)


def test_a_link_outlives_a_move_and_a_changed_file_is_not_played_as_the_old(http, url, shelved):
    http.post("/api/indexing", json={"paused": True})
    moved = shelved.rename(shelved.with_name("renamed.opus"))
    assert http.get(url).json()["name"] == "renamed.opus"
    moved.write_bytes(moved.read_bytes()[:50_000])
    assert http.get(f"{url}/audio").status_code in (404, 409)
    assert pages.rows(http)["renamed.opus"]["state"] == "waiting"


def test_a_recording_indexed_with_other_settings_opens_as_it_is(serve, shelved):
    app = create_app(shelved.parent, speakers=5)
    app.state.served.indexer.pause(True)
    http = pages.client(serve(app))
    url = f"/api/recordings/{pages.rows(http)['talk.opus']['id']}"
    assert len(http.get(url).json()["speakers"]) == 2
    assert any(http.get(f"{url}/waveform").content)
    assert http.get(f"{url}/audio", headers={"range": "bytes=0-99"}).status_code == 206


def test_the_waveform_is_loud_where_there_is_sound(http, url, shelved):
    levels = np.frombuffer(http.get(f"{url}/waveform").content, np.uint8)
    samples = longear.open(shelved).source.crop(longear.Span(0, 190))
    loudness = np.sqrt(np.square(samples.reshape(-1, 640)).mean(1))
    assert len(levels) == pytest.approx(25 * longear.open(shelved).duration, abs=3)
    assert np.corrcoef(levels[: len(loudness)], loudness)[0, 1] > 0.9


def test_bad_input_gets_one_line_that_names_it(http, url):
    for verb, body, why in (
        ("find", {"query": " "}, "empty"),
        ("ask", {"query": "x" * 3000}, "shorten"),
        ("find", {}, "query"),
        ("describe", {"start": 9, "end": 2}, "forwards"),
        ("describe", {"start": 500, "end": 600}, "past the recording"),
        ("like", {"start": 0, "end": 100}, "over 30 s"),
        ("names", {"speaker": "Nobody", "name": "A"}, "no speaker"),
        ("event", {"track": "speech", "new": {"start": 1, "end": 2, "label": "x"}}, "track"),
        ("undo", {"corrections": [7]}, "no correction"),
    ):
        reply = http.post(f"{url}/{verb}", json=body)
        assert reply.status_code in (400, 422)
        assert why in reply.json()["error"]


def test_a_refused_text_takes_its_change_of_speaker_with_it(http, url, shelved):
    first = longear.open(shelved).speech[0]
    body = {"start": first.start, "end": first.end, "speaker": "Ada", "text": "bell\x07"}
    assert http.post(f"{url}/speech", json=body).status_code == 400
    assert longear.open(shelved).corrections == []


def test_corrections_made_elsewhere_show_at_once(http, url, shelved):
    assert http.get(url).json()["speakers"][0]["name"] == "Speaker 1"
    longear.open(shelved).name_speakers({1: "Ben"})
    assert http.get(url).json()["speakers"][0]["name"] == "Ben"


def test_only_a_recording_whose_file_is_gone_can_be_forgotten(http, url, shelved, tmp_path):
    longear.open(shelved).name_speakers({1: "Ben"})
    assert http.post(f"{url}/forget").status_code == 409
    assert longear.open(shutil.copy(shelved, tmp_path)).speakers[0].name == "Ben"
