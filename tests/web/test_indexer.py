"""Indexing behind the page, by the real command."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2 as httpx
import media
import pages
import pytest
from processes import PATIENCE, QUICK, refused, run, start, until

import longear
from longear.web.indexer import Indexer, Work
from longear.web.served import ServedLibrary


@contextmanager
def served(folder: Path) -> Iterator[tuple[subprocess.Popen, httpx.Client]]:
    with start("serve", folder, "--port", 0, "--json", *QUICK) as server:
        try:
            url = json.loads("".join(server.stdout.readline() for _ in range(3)))["url"]
            http = httpx.Client(base_url=url.partition("?")[0], timeout=PATIENCE, trust_env=False)
            http.get(url)  # which leaves the token in a cookie
            yield server, http
        finally:
            server.kill()


def settled(path: Path) -> Path:
    os.utime(path, (1, 1))
    return path


def test_indexing_outlives_a_killed_server_and_a_bad_file_stops_nothing(folder):
    (folder / "a.mp3").write_bytes(b"not audio")
    settled(folder / "a.mp3")
    settled(media.encode(folder / "b.wav", media.Track(media.noise(2))))
    with served(folder) as (server, http):
        until(lambda: pages.rows(http)["b.wav"]["state"] == "indexing")
        server.kill()
        server.communicate(timeout=PATIENCE)  # The worker holds stderr open until it ends.
    with served(folder) as (server, http):
        until(lambda: pages.rows(http)["b.wav"]["summary"])
        assert pages.rows(http)["b.wav"]["duration"] == 2
        assert pages.rows(http)["a.mp3"]["error"].startswith("not audio or video")
        server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate(timeout=PATIENCE)[1]
        assert server.returncode == 0


def test_serving_everything_does_not_index_a_forgotten_recording_again(recording):
    recording.name_speakers({1: "Ada"})
    library = ServedLibrary(None, {})
    assert len(library.listings()) == 1
    assert longear.Library().forget(recording.path).corrections_kept == 1
    assert library.listings() == []


def test_a_path_that_is_not_there_is_refused_in_one_line(folder):
    assert "no such file or folder" in refused(run("serve", folder / "nothing"))


def test_the_worker_yields_and_its_death_is_reported_but_a_pause_is_not(folder):
    path = settled(media.encode(folder / "a.wav", media.Track(media.noise(60))))
    indexer = Indexer(lambda: [path], {"threads": 1})
    indexer.start()
    try:
        child = until(lambda: indexer._child)
        until(lambda: os.getpriority(os.PRIO_PROCESS, child.pid) >= 15)
        indexer.pause(True)
        until(lambda: indexer.work is None)
        assert indexer.error(path) is None

        indexer.prioritise(path)
        until(lambda: indexer._child).kill()
        assert "memory" in until(lambda: indexer.error(path))
        indexer.pause(True)
        path.write_bytes(b"another try")
        assert indexer.error(path) is None
    finally:
        indexer.close()


def test_the_worker_reads_its_requests_from_a_pipe_that_is_not_standard_input():
    script = """if True:
        import os, sys
        from longear.web.worker import _take_pipes
        incoming, channel = _take_pipes()
        print("noise", flush=True)
        os.write(channel, b"%r %r" % (sys.stdin.buffer.read(), os.read(incoming, 9)))
    """
    done = subprocess.run([sys.executable, "-c", script], input=b"order", capture_output=True)
    assert (done.stdout, done.stderr.strip()) == (b"b'' b'order'", b"noise")


def test_an_option_that_is_a_path_reaches_the_worker(folder):
    path = settled(media.encode(folder / "a.wav", media.Track(media.noise(1))))
    indexer = Indexer(lambda: [path], {"glossary": folder / "terms.txt"})
    indexer.start()
    try:
        until(lambda: indexer.error(path) or not indexer._thread.is_alive())
        assert f"cannot read the glossary {folder}" in str(indexer.error(path))
    finally:
        indexer.close()


def test_the_time_left_goes_by_this_runs_pace_and_not_by_what_was_resumed(monkeypatch):
    work, now = Work(Path("a.wav")), [0.0]
    monkeypatch.setattr("longear.web.indexer.monotonic", lambda: now[0])
    work.advance("Listening", 600, 1000)
    now[0] = 10
    work.advance("Listening", 700, 1000)
    assert (work.share, work.left) == pytest.approx((0.7, 30))
    work.advance("Waiting", 0, 0)
    assert (work.share, work.left) == (None, None)
