"""A model's download, from a hub on loopback that may stop sending halfway."""

import hashlib
import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from processes import finish, refused, run, start, succeeded, until

from longear.models import hub

COMMIT = "0" * 40
WEIGHTS = "model.safetensors"
NEEDED = ("*config.json", "tokenizer.json", WEIGHTS)


class Hub(BaseHTTPRequestHandler):
    """The routes that `huggingface_hub.snapshot_download` uses."""

    def do_HEAD(self):
        self.begin(self.file.name, self.file.stat().st_size)

    def do_GET(self):
        if self.path.startswith("/api/"):
            tree = [
                {"type": "file", "path": name, "size": path.stat().st_size, "oid": tag(name)}
                for name, path in self.server.files.items()
            ]
            body = json.dumps(tree if "/tree/" in self.path else {"id": "a/b", "sha": COMMIT})
            self.begin("", len(body))
            self.wfile.write(body.encode())
            return
        self.server.sent.append(self.file.name)
        data = self.file.read_bytes()
        first = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")[0])
        self.begin(self.file.name, len(data) - first, 206 if first else 200)
        faulty = self.file.name == WEIGHTS and not self.server.mended.is_set()
        with suppress(ConnectionError):
            self.wfile.write(data[first : len(data) // 8 if faulty else None])
        if faulty and self.server.stalls:
            self.server.stalled.set()
            self.server.mended.wait()

    @property
    def file(self):
        return self.server.files[self.path.rpartition("/")[2]]

    def begin(self, name, length, status=200):
        self.send_response(status)
        for header in {
            "ETag": tag(name),
            "X-Repo-Commit": COMMIT,
            "Content-Length": length,
        }.items():
            self.send_header(*header)
        self.end_headers()

    def log_message(self, *arguments):
        pass


def tag(name):
    return hashlib.sha1(name.encode()).hexdigest()


class HubBehindSocks(Hub):
    """Answers a SOCKS 5 handshake, and then plays the host that was asked for."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])  # the ways to authenticate
        self.wfile.write(b"\5\0")
        assert self.rfile.read(10)[:4] == b"\5\1\0\1"  # Connect to an IPv4 address and port.
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        super().handle()


@pytest.fixture
def mock_hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.stalls, server.stalled, server.mended = False, threading.Event(), threading.Event()
        server.sent = []
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.mended.set()
        server.shutdown()


def test_a_download_that_is_cut_or_killed_is_never_taken_for_a_model(
    mock_hub, tapes, talk_home, tmp_path
):
    tiny = hub.fetch("openai/whisper-tiny", NEEDED)
    mock_hub.files = {path.name: path for pattern in NEEDED for path in tiny.glob(pattern)}
    # Only the weights come from an empty cache. Indexing the example converted the other models.
    (tmp_path / "cache").mkdir()
    for converted in hub.cache_folder().glob("[!.]*"):
        (tmp_path / "cache" / converted.name).symlink_to(converted)
    env = dict.fromkeys(("HF_HOME", "HF_HUB_CACHE"), str(tmp_path / "hub"))
    env |= {"LONGEAR_CACHE": str(tmp_path / "cache"), "NO_PROXY": "*", "no_proxy": "*"}
    env |= {"HF_ENDPOINT": f"http://127.0.0.1:{mock_hub.server_port}", "HF_HUB_VERBOSITY": "error"}
    env |= {"HF_HUB_DISABLE_PROGRESS_BARS": "1"}
    command = ("export", tapes / "44.wav", "-f", "txt", "--speech-model", "mock/whisper")

    assert "cannot download mock/whisper" in refused(run(*command, env=env))

    mock_hub.stalls = True
    with start(*command, env=env) as stalled:
        until(mock_hub.stalled.is_set, stalled)
        stalled.kill()
    assert "mock/whisper" in refused(run(*command, env=env | {"HF_HUB_OFFLINE": "1"}))

    # Brief files are indexed on threads, which Ctrl-C does not reach.
    mock_hub.stalled.clear()
    with start("index", tapes, *command[-2:], env=env) as stalled:
        until(mock_hub.stalled.is_set, stalled)
        stalled.send_signal(signal.SIGINT)
        assert finish(stalled).returncode == 130

    mock_hub.mended.set()
    assert "batteries failed" in succeeded(run(*command, env=env))


@pytest.fixture
def python(mock_hub, tmp_path):
    """Runs code in a process with empty caches, whose hub has one small model. Gives its stderr."""
    (tmp_path / WEIGHTS).write_bytes(bytes(3_000_000))
    mock_hub.files = {WEIGHTS: tmp_path / WEIGHTS}
    mock_hub.mended.set()
    env = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    env |= dict.fromkeys(("HF_HOME", "HF_HUB_CACHE"), str(tmp_path / "hub"))
    env |= {"LONGEAR_CACHE": str(tmp_path / "cache"), "LONGEAR_KEEP_DOWNLOADS": ""}
    env |= {"HF_ENDPOINT": f"http://127.0.0.1:{mock_hub.server_port}"}
    env |= {"HF_HUB_DISABLE_PROGRESS_BARS": "0"}

    def python(code, **more):
        command = [sys.executable, "-c", f"from longear.models import hub; {code}"]
        return subprocess.run(command, env=env | more, capture_output=True, text=True).stderr

    return python


CONVERT = "hub.converted('mock/a', 'plain', ['*'], lambda source, target: {})"


def test_weights_are_announced_downloaded_once_and_deleted_once_converted(
    python, mock_hub, tmp_path
):
    failed = python(CONVERT.format("1 / 0"), TTY_COMPATIBLE="1", NO_COLOR="1")
    assert "Downloading mock/a (3.0 MB)" in failed and "3.0/3.0 MB" in failed
    assert python(CONVERT.format(f"(source / {WEIGHTS!r}).stat()")) == ""
    assert mock_hub.sent == [WEIGHTS]
    assert not list(tmp_path.glob(f"*/**/{WEIGHTS}"))


def test_weights_in_the_hugging_face_cache_are_used_and_left_there(python, mock_hub, tmp_path):
    python("hub.fetch('mock/a', ['*'])")
    assert python(CONVERT.format(f"(source / {WEIGHTS!r}).stat()"), HF_HUB_OFFLINE="1") == ""
    assert python(CONVERT.format("None").replace("plain", "other")) == ""
    assert mock_hub.sent == [WEIGHTS]
    assert len(list(tmp_path.glob(f"hub/**/{WEIGHTS}"))) == 1


@pytest.mark.parametrize("scheme", ["socks5", "socks"])
def test_a_model_downloads_through_a_socks_proxy(python, mock_hub, scheme):
    mock_hub.RequestHandlerClass = HubBehindSocks
    proxy = f"{scheme}://127.0.0.1:{mock_hub.server_port}"
    assert python(CONVERT.format("None"), ALL_PROXY=proxy) == "Downloading mock/a (3.0 MB)\n"
    assert mock_hub.sent == [WEIGHTS]
