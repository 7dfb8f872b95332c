"""Exports and clips, as the page saves them."""

import csv
import os
import re
from io import BytesIO, StringIO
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


def saved(page, *buttons):
    """The file that pressing those buttons in turn saves."""
    with page.expect_download() as download:
        for name in buttons:
            page.get_by_role("button", name=re.compile(f"^{name}")).last.click()
    return download.value


def test_the_dialog_offers_every_format_and_its_choices_reach_the_file(opened, shelved):
    word = saved(opened, "Export$", "Word document")
    assert word.suggested_filename == "talk.docx"
    assert b"honey" in ZipFile(word.path()).read("word/document.xml")

    opened.get_by_role("button", name="Export", exact=True).click()
    expect(opened.locator(".formats button")).to_have_count(len(export.FORMATS))
    opened.get_by_label("Speakers' names").uncheck()
    own = export.encode(longear.open(shelved), "srt", speakers=False)
    assert saved(opened, "SRT subtitles").path().read_bytes() == own and b"Speaker" not in own


def test_matches_are_saved_as_markers_and_a_librarys_as_a_table(opened, site):
    pages.submit(opened, "the honey harvest")
    markers = saved(opened, "Export matches", "DaVinci Resolve")
    assert markers.suggested_filename == "talk matches.edl"
    assert markers.path().read_text("utf-8").count("|M:") == opened.locator(".match").count() > 0

    opened.goto(f"{site.url}#/?q=honey")
    best = next(
        csv.DictReader(StringIO(saved(opened, "Save as CSV").path().read_text("utf-8-sig")))
    )
    assert best["file"] == "talk.opus" and "honey" in best["text"]


def test_a_video_gives_a_clip_with_subtitles_and_a_short_one_a_warning(
    page, serve, shelved, folder
):
    pages.index_like(film(folder / "film.mp4"), shelved, [said("But all of this.", 4.5)])
    site = serve(create_app(folder))
    page.goto(f"{site.url}#/r/{pages.rows(pages.client(site))['film.mp4']['id']}?t=4.5&end=6")
    both = ZipFile(saved(page, "Export clip", "Video").path())
    video, subtitles = both.namelist()
    assert frame_numbers(both.extract(video, folder.parent)) == list(range(108, 154))
    assert b"But all of this." in both.read(subtitles)

    saved(page, "Export$", "Chapters")
    expect(page.get_by_text("YouTube will ignore these chapters")).to_be_visible()
