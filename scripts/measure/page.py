"""How quickly the page opens, scrolls, plays and answers.

    python scripts/measure/page.py RECORDING [--lengths 30 1800 10800] [--json]

RECORDING is a long Ogg or MP3 file that is already indexed; ten hours is good. Shorter recordings
are cut from its beginning, with their share of its tracks, so nothing is transcribed. All of it
happens in a copy of the index, with the real command and the Chromium on PATH.
"""

import argparse
import json
import math
import os
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx2 as httpx
import numpy as np
import psutil
from playwright.sync_api import Browser, sync_playwright

import longear
from longear.audio import BLOCK_SECONDS
from longear.library.summary import summarise
from longear.store import Index, home

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from pages import CHROMIUM_FLAGS

TRACKS = ("transcript", "speech", "sounds", "music", "ambience", "edits", "damage")
QUERIES = ["someone talks about money", "the second time music plays", "a description of a forest"]
# Resolves with the page's own clock, which starts at the navigation, once the element is painted.
PAINTED = """(selector) => new Promise(function look(done) {
    const there = document.querySelector(selector);
    requestAnimationFrame(() => there ? setTimeout(() => done(performance.now())) : look(done));
})"""
FETCHED = """() => performance.getEntriesByType("resource")
    .find(({name}) => name.endsWith("/waveform"))?.responseEnd"""
FRAMES = """async (kind) => {
    const pane = document.querySelector(".transcript");
    const stage = document.querySelector(".timeline-stage");
    const wheel = (deltaY) => new WheelEvent("wheel", {deltaY, clientX: 700, cancelable: true});
    const times = [];
    pane.scrollTop = pane.scrollHeight / 2;
    for (let frame = 0; frame < 130; frame++) {
        if (kind === "scroll") pane.scrollTop += 60;
        else stage.dispatchEvent(wheel(frame < 65 ? -20 : 20));
        times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(10).map((time, n) => time - times[n + 9]);
}"""
SOUND = """() => new Promise((done) => {
    const [audio, began] = [document.querySelector("audio"), performance.now()];
    audio.addEventListener("playing", () => done(performance.now() - began));
    const starts = document.querySelectorAll(".when");
    starts[Math.floor(starts.length * 0.7)].click();
})"""


def cut(whole: longear.Recording, seconds: float, path: Path) -> None:
    """The first `seconds` of the file, indexed by copying."""
    (marks,) = whole.source.marks.values()
    size = marks[min(np.searchsorted(marks[:, 1], seconds + 10), len(marks) - 1), 2]
    with whole.path.open("rb") as file:
        path.write_bytes(file.read(int(size)))
    entry, model = Index().entry(path), whole.entry
    tracks = {name: [e for e in model.load(name) if e.end <= seconds] for name in TRACKS}
    heard = {utterance.speaker for utterance in tracks["speech"]}
    tracks["voices"] = [voice for voice in model.load("voices") if voice.speaker in heard]
    entry.save({name: model.settings(name) for name in tracks}, tracks)
    copy = """INSERT INTO results SELECT ?, ledger, settings, key, result FROM results
        WHERE recording = ?
        AND (ledger IN ('audio', 'notes') OR ledger = 'frames' AND key + 0 < ?)"""
    with entry.writing() as connection:
        connection.execute(copy, (entry.digest, model.digest, math.ceil(seconds / BLOCK_SECONDS)))
        query = "UPDATE recordings SET duration = ? WHERE recording = ?"
        connection.execute(query, (seconds, entry.digest))


def stock(original: Path, lengths: list[float], folder: Path) -> list[str]:
    """Fill the library as indexing would leave it, and give its files' names."""
    if longear.Library(original).recordings()[0].state != "indexed":
        sys.exit(f"{original} is not indexed by this version; run longear index on it")
    whole = longear.open(shutil.copy(original, folder / f"whole{original.suffix}"))
    names = [f"{seconds:g}{original.suffix}" for seconds in lengths]
    for seconds, name in zip(lengths, names, strict=True):
        cut(whole, seconds, folder / name)
    for recording in (*(longear.open(folder / name) for name in names), whole):
        recording.prepare()
        summarise(recording)
        recording.entry.arrays("waveform", {}).clear()
    return [*names, whole.path.name]


@contextmanager
def served(folder: Path) -> Iterator[httpx.Client]:
    command = [sys.executable, "-m", "longear", "serve", folder, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            url = server.stdout.readline().decode().strip()
            http = httpx.Client(base_url=url.partition("?")[0], timeout=300, trust_env=False)
            http.get(url)  # which leaves the token in a cookie
            yield http
        finally:
            server.terminate()


def rows(http: httpx.Client) -> dict[str, dict]:
    return {row["name"]: row for row in http.get("/api/library").json()["recordings"]}


def processor_time() -> float:
    """Of the server and the browser together. A busy machine changes it less than the clock."""
    seconds = 0.0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if "longear.web.worker" not in child.cmdline():
                seconds += sum(child.cpu_times()[:4])  # with its ended children's
    return 1000 * seconds


def in_browser(browser: Browser, http: httpx.Client, id: str) -> dict[str, float]:
    """With an empty cache, from a server that has not opened the recording."""
    with closing(browser.new_context(viewport={"width": 1280, "height": 800})) as context:
        page = context.new_page()
        before = -math.inf
        while processor_time() - before > 20:  # A new window is busy with itself for a while.
            before = processor_time()
            page.wait_for_timeout(500)
        before = processor_time()
        (token,) = http.cookies.values()
        page.goto(f"{http.base_url}?token={token}#/r/{id}", wait_until="commit")
        figures = {"page: transcript shown": page.evaluate(PAINTED, ".words")}
        figures["page: CPU until then"] = processor_time() - before
        figures["page: sections shown"] = page.evaluate(PAINTED, ".text h2")
        figures["page: waveform fetched"] = page.wait_for_function(FETCHED).json_value()
        for kind in ("scroll", "zoom"):
            before = processor_time()
            frames = page.evaluate(FRAMES, kind)
            figures[f"page: {kind} frame, CPU"] = (processor_time() - before) / len(frames)
            figures[f"page: {kind} frame, median"] = statistics.median(frames)
            figures[f"page: {kind} frame, 95%"] = float(np.quantile(frames, 0.95))
        return figures | {"page: click to sound": page.evaluate(SOUND)}


def timed(call: Callable[[], httpx.Response]) -> float:
    began = time.perf_counter()
    call().raise_for_status()
    return 1000 * (time.perf_counter() - began)


def over_http(http: httpx.Client, row: dict) -> dict[str, float]:
    url, middle = f"/api/recordings/{row['id']}", row["duration"] / 2
    span = {"start": middle, "end": middle + 10}

    def post(verb: str, **body: object) -> float:
        return timed(lambda: http.post(f"{url}/{verb}", json=body))

    first_byte = int(middle) * 16_000
    some_audio = {"range": f"bytes={first_byte}-{first_byte + 99_999}"}
    return {
        "tracks": timed(lambda: http.get(url)),
        "audio": timed(lambda: http.get(f"{url}/audio", headers=some_audio)),
        "find, first": post("find", query="a journey by sea"),
        "find, median": statistics.median(post("find", query=query) for query in QUERIES),
        "ask": post("ask", query="What is said about the weather?"),
        "describe": post("describe", **span),
        "more like this": post("like", start=middle, end=middle + 2),
        "clip": timed(lambda: http.get(f"{url}/clip", params=span)),
        "export SRT": timed(lambda: http.get(f"{url}/export?format=srt")),
        "correct": post("speech", **span, text=f"Corrected at {time.time()}."),
        "sections after that": timed(lambda: http.get(f"{url}/sections?task=measure")),
    }


def measure(browser: Browser, folder: Path, names: list[str], busy: str) -> dict[str, dict]:
    """Each recording on one server; then `busy` again on a new one, while it indexes."""
    figures = {}
    with served(folder) as http:
        for name in names:
            row = rows(http)[name]
            figures[name] = in_browser(browser, http, row["id"]) | over_http(http, row)
            figures[name]["library"] = timed(lambda: http.get("/api/library"))
    unheard = folder / f"unheard{Path(busy).suffix}"
    unheard.write_bytes((folder / busy).read_bytes()[:-999])
    with served(folder) as http:
        while not rows(http)[unheard.name].get("progress", {}).get("share"):
            time.sleep(0.2)
        row = rows(http)[busy]
        during = in_browser(browser, http, row["id"]) | over_http(http, row)
        during["library"] = timed(lambda: http.get("/api/library"))
        assert rows(http)[unheard.name]["state"] == "indexing"
    return figures | {f"{busy}, indexing": during}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("recording", type=Path)
    parser.add_argument("--lengths", type=float, nargs="+", default=[30, 1800, 10800])
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        with (
            closing(sqlite3.connect(home() / "index.sqlite")) as index,
            closing(sqlite3.connect(Path(scratch, "index.sqlite"))) as copy,
        ):
            index.backup(copy)
        os.environ["LONGEAR_HOME"] = scratch
        (folder := Path(scratch, "library")).mkdir()
        names = stock(arguments.recording, arguments.lengths, folder)
        chromium = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        figures = measure(browser, folder, names, busy=names[-2])
    if arguments.json:
        print(json.dumps(figures, indent=2))
        return
    print("| milliseconds |", " | ".join(figures), "|\n|" + "---|" * (len(figures) + 1))
    for what in figures[names[0]]:
        print(f"| {what} |", " | ".join(f"{each[what]:,.0f}" for each in figures.values()), "|")


if __name__ == "__main__":
    main()
