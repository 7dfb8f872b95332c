"""Adding files: whole or not at all, never over another, and only to the library's folder."""

import errno
import os
import shutil
import socket
from pathlib import Path

import media
import pages
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from processes import PATIENCE, until

from longear.errors import InputError
from longear.web.app import create_app
from longear.web.uploads import file_name

MOST = 100_000  # bytes


@pytest.fixture
def wav(tmp_path: Path) -> bytes:
    return media.encode(tmp_path / "noise.wav", media.Track(media.noise(1))).read_bytes()


@pytest.fixture
def server(serve, folder):
    app = create_app(folder, MOST / 1e9)
    app.state.served.indexer.pause(True)
    return serve(app)


def put(server, name: str, content):
    return pages.client(server).put("/api/uploads", params={"name": name}, content=content)


def begin(server, length: int) -> socket.socket:
    connection = socket.create_connection(("127.0.0.1", server.port), PATIENCE)
    head = f"PUT /api/uploads?name=a.wav HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}"
    connection.sendall(f"{head}\r\nAuthorization: Bearer {server.token}\r\n\r\n".encode())
    return connection


def test_an_upload_never_replaces_a_file_or_writes_through_a_link(server, folder, wav):
    (folder / "take.wav").write_bytes(b"mine")
    (folder / "take (2).wav").symlink_to(folder.parent / "elsewhere.wav")
    assert put(server, "../take.wav", wav).json() == {"name": "take (3).wav"}
    assert (folder / "take.wav").read_bytes() == b"mine"
    assert (folder / "take (3).wav").read_bytes() == wav
    assert not (folder.parent / "elsewhere.wav").exists()
    assert len(list(folder.iterdir())) == 3


def test_an_oversized_upload_is_refused_before_any_of_it_is_sent(server, folder):
    with begin(server, 10**12) as connection:
        reply = connection.makefile("rb").read()
    assert reply.startswith(b"HTTP/1.1 413")
    assert b"--max-upload" in reply
    assert not list(folder.iterdir())


def test_an_oversized_upload_in_chunks_is_refused_too(server, folder, wav):
    assert put(server, "a.wav", iter([wav, bytes(MOST)])).status_code == 413
    assert not list(folder.iterdir())


def test_an_upload_that_breaks_off_is_never_listed_and_leaves_nothing(server, folder, wav):
    with begin(server, len(wav)) as connection:
        connection.sendall(wav[:20_000])
        until(lambda: list(folder.rglob("a.wav")))
        assert pages.rows(pages.client(server)) == {}
    until(lambda: not list(folder.iterdir()))


def test_the_part_that_a_killed_server_left_is_removed(serve, folder):
    (left := folder / ".longear-upload-x" / "work").mkdir(parents=True)
    (left / "a.wav").write_bytes(b"half")
    os.utime(left.parent, (1, 1))
    serve(create_app(folder))
    until(lambda: not list(folder.iterdir()))


def test_a_dropped_folders_name_cannot_lead_out_of_the_library(server, folder, wav, tmp_path):
    (folder / "out").symlink_to(tmp_path)
    http = pages.client(server)
    for place, status in (("out", 400), ("../.././x", 201)):
        reply = http.put("/api/uploads", params={"name": "a.wav", "folder": place}, content=wav)
        assert reply.status_code == status
    assert (folder / "x/a.wav").exists()
    assert not (tmp_path / "a.wav").exists()


def test_what_is_no_recording_is_refused(server, folder):
    for name, content, why in (
        ("notes.txt", b"hello", "not named as audio"),
        ("notes.mp3", b"hello", "not audio or video"),
        ("empty.mp3", b"", "empty"),
    ):
        assert why in put(server, name, content).json()["error"]
    assert not list(folder.iterdir())


def test_a_full_disk_is_named_and_leaves_nothing(server, folder, wav, monkeypatch):
    def full(descriptor: int) -> None:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in put(server, "a.wav", wav).json()["error"]
    usage = shutil.disk_usage(folder)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    assert "no room" in put(server, "a.wav", wav).json()["error"]
    assert not list(folder.iterdir())


def test_with_no_folder_uploads_go_beside_the_index_and_with_one_file_nowhere(
    serve, home, wav, tmp_path
):
    everything, single = create_app(), create_app(tmp_path / "noise.wav")
    for app in (everything, single):
        app.state.served.indexer.pause(True)
    server = serve(everything)
    assert put(server, "采访.wav", wav).status_code == 201
    assert (home / "uploads" / "采访.wav").read_bytes() == wav
    assert pages.rows(pages.client(server))["采访.wav"]["state"] == "waiting"
    assert put(serve(single), "a.wav", wav).status_code == 403


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(st.characters() | st.sampled_from("./\\: "), max_size=300), st.booleans())
def test_any_name_becomes_a_plain_visible_one_or_is_refused(text, suffixed):
    try:
        name = file_name(text + ".MP3" * suffixed)
    except InputError:
        assert not suffixed
    else:
        assert not name.startswith(".")
        assert not set(name) & set('/\\:\0\n"')
        assert len(name.encode()) < 240


def test_ordinary_names_are_kept():
    for name in ("第一期 (final) v1.2.mp3", "O'Neill & Søren.WAV", "concert.flac"):
        assert file_name(name) == name
    assert file_name("NUL.wav") == "_NUL.wav"
