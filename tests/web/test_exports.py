"""Exports and clips, as the page saves them."""

import os
from urllib.parse import unquote

import pages
import pytest

import longear
from longear import export
from longear.web.app import create_app
from longear.web.routing import attachment


def test_every_export_is_the_librarys_own_text_as_an_attachment(http, url, shelved):
    for format in export.FORMATS:
        reply = http.get(f"{url}/export", params={"format": format})
        assert reply.text == export.render(longear.open(shelved), format)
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
