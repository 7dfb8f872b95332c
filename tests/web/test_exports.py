"""Exports and clips, as the page saves them."""

import os
from io import BytesIO
from urllib.parse import unquote
from zipfile import ZipFile

import pages
import pytest
from exporting import film, frame_numbers, said
from playwright.sync_api import expect

import longear
from longear import export
from longear.web.app import create_app
from longear.web.routing import attachment


def test_every_export_is_the_librarys_own_file_as_an_attachment(http, url, shelved):
    for format in export.FORMATS:
        reply = http.get(f"{url}/export", params={"format": format})
        served, own = reply.content, export.encode(longear.open(shelved), format)
        if format == "docx":  # It holds the time at which it was made.
            served, own = (
                ZipFile(BytesIO(file)).read("word/document.xml") for file in (served, own)
            )
        assert served == own
        assert reply.headers["content-disposition"].startswith('attachment; filename="talk.')


def test_any_name_stays_text_in_a_header():
    name = 'a"; b=c\r\nSet-Cookie: 采访\\%.txt'
    simple, encoded = attachment(name)["content-disposition"].split("; filename*=utf-8''")
    assert simple == 'attachment; filename="a__ b_c__Set-Cookie_ ____.txt"'
    assert unquote(encoded) == name
    assert not set(encoded) & set('"; \r\n\\')


def test_a_name_that_is_not_text_is_still_listed_and_exported(serve, indexed, folder):
    try:
        pages.shelve(indexed, folder, os.fsdecode(b"caf\xe9.opus"))
    except OSError:
        pytest.skip("this file system takes only text for names")
    http = pages.client(serve(create_app(folder)))
    url = f"/api/recordings/{pages.rows(http)['caf?.opus']['id']}"
    for part in ("/export?format=json", "/clip?start=1&end=2"):
        assert "caf_" in http.get(url + part).headers["content-disposition"]


def test_a_bad_span_or_format_is_refused(http, url):
    for part in ("clip?start=0&end=9999", "clip?start=nan&end=1", "clip?start=900&end=901"):
        assert http.get(f"{url}/{part}").status_code == 400
    assert "no format" in http.get(f"{url}/export?format=exe").json()["error"]


def test_the_dialog_offers_every_format_and_its_choices_reach_the_file(opened, shelved):
    def saved(name):
        with opened.expect_download() as download:
            opened.get_by_role("dialog").get_by_role("button", name=name).click()
        return download.value

    opened.get_by_role("button", name="Export", exact=True).click()
    expect(opened.locator(".formats button")).to_have_count(len(export.FORMATS))
    opened.get_by_label("Speakers' names").uncheck()
    own = export.encode(longear.open(shelved), "srt", speakers=False)
    assert saved("SRT subtitles").path().read_bytes() == own and b"Speaker" not in own

    opened.get_by_role("button", name="Export", exact=True).click()
    word = saved("Word document")
    assert word.suggested_filename == "talk.docx"
    assert b"honey" in ZipFile(word.path()).read("word/document.xml")


def test_matches_come_back_as_markers_and_hits_as_a_table(http, url):
    matches = http.post(f"{url}/find", json={"query": "the honey harvest"}).json()["matches"]
    reply = http.post(f"{url}/export?format=resolve", json={"matches": matches})
    assert 'filename="talk matches.edl"' in reply.headers["content-disposition"]
    assert reply.text.count("|M:") == len(matches) > 0
    reply = http.post("/api/export", json={"matches": [matches[0] | {"name": "=a.mp3"}]})
    assert reply.text.splitlines()[1].startswith("'=a.mp3,")


def test_a_video_clip_comes_with_its_subtitles_and_short_chapters_with_a_warning(
    serve, shelved, folder
):
    pages.index_like(film(folder / "film.mp4"), shelved, [said("But all of this.", 4.5)])
    http = pages.client(serve(create_app(folder)))
    url, sound = (f"/api/recordings/{pages.rows(http)[n]['id']}" for n in ("film.mp4", "talk.opus"))
    assert [http.get(f"{each}/picture").json() for each in (url, sound)] == [True, False]
    both = ZipFile(BytesIO(http.get(f"{url}/clip?start=4.5&end=6&video=1&subtitles=srt").content))
    video, subtitles = both.namelist()
    assert frame_numbers(both.extract(video, folder.parent)) == list(range(108, 154))
    assert b"But all of this." in both.read(subtitles)
    assert "only 8 s" in unquote(http.get(f"{url}/export?format=chapters").headers["x-warning"])
