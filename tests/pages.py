"""What the tests of the listening page share: a library to serve, and ways to look at the page."""

import math
import shutil
from pathlib import Path
from typing import Any

import httpx2 as httpx
import pytest
from playwright.sync_api import Page
from processes import PATIENCE

import longear
from longear.audio import BLOCK_SECONDS
from longear.library.summary import summarise
from longear.store import Index
from longear.tracks.records import Utterance
from longear.web.server import Server

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
NOTE_SEEKS = """addEventListener(
    "seeking", ({target}) => target.sought = target.currentTime, {capture: true})"""
_WORD_BOX = """(element, word) => {
    const range = new Range(), text = element.firstChild, at = text.data.indexOf(word);
    range.setStart(text, at);
    range.setEnd(text, at + word.length);
    return range.getClientRects()[0].toJSON();
}"""


def shelve(indexed: Path, folder: Path, name: str = "talk.opus") -> Path:
    """A copy of an indexed file, for which a server will find nothing left to do."""
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(indexed, path)
    summarise(longear.open(path))
    return path


def index_like(path: Path, model: Path, speech: list[Utterance] | None = None) -> None:
    """Put `path` in the index unheard, with the tracks of `model`, or other `speech`."""
    entry, like = Index().entry(path), Index().entry(model)
    entry.save_audio(entry.source())
    tracks = {name: like.load(name) for name in ("transcript", "speech", "voices", "sounds")}
    tracks |= {"transcript": speech, "speech": speech} if speech else {}
    entry.save({name: like.settings(name) for name in tracks}, tracks)
    copy = """INSERT INTO results SELECT ?, ledger, settings, ?, result FROM results
        WHERE recording = ? AND ledger = 'frames' AND key = '1'"""
    blocks = range(math.ceil(entry.duration / BLOCK_SECONDS))
    with entry.writing() as connection:
        connection.executemany(copy, [(entry.digest, str(n), like.digest) for n in blocks])
    summarise(longear.open(path))


def client(server: Server) -> httpx.Client:
    return httpx.Client(
        base_url=f"http://127.0.0.1:{server.port}",
        headers={"authorization": f"Bearer {server.token}"},
        timeout=PATIENCE,
        trust_env=False,
    )


def rows(http: httpx.Client) -> dict[str, dict[str, Any]]:
    return {row["name"]: row for row in http.get("/api/library").json()["recordings"]}


def word_middle(page: Page, word: str) -> tuple[float, float]:
    """Where the first `word` of the transcript is, once it has been scrolled to."""
    sentence = page.locator(".words > span", has_text=word).first
    sentence.evaluate("element => element.scrollIntoView({block: 'center'})")
    sentence.hover()  # which waits until it has stopped moving
    box = sentence.evaluate(_WORD_BOX, word)
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def highlighted(page: Page, name: str) -> list[str]:
    return page.evaluate("name => [...CSS.highlights.get(name) ?? []].map(String)", name)


def position(page: Page) -> float:
    return page.locator("audio").evaluate("audio => audio.currentTime")


def paused(page: Page) -> bool:
    return page.locator("audio").evaluate("audio => audio.paused")


def played_from(page: Page, start: float) -> None:
    """Waits until the audio element has been sent to `start`, and has played on from there."""
    script = """start => [...document.querySelectorAll("audio")].some(({sought, currentTime}) =>
        Math.abs(sought - start) < 0.011 && currentTime > sought)"""
    page.wait_for_function(script, arg=start)


def submit(page: Page, text: str) -> None:
    page.get_by_role("searchbox").fill(text)
    page.keyboard.press("Enter")


def select(page: Page, start: float, end: float) -> None:
    """Follows a link to that span of the open recording."""
    page.evaluate(
        "span => location.hash = location.hash.split('?')[0] + span", f"?t={start}&end={end}"
    )


def come_back(page: Page) -> None:
    """As when the user returns to the tab, which then asks the server what has changed."""
    page.evaluate("dispatchEvent(new Event('focus'))")


def _devtools(page: Page):
    if page.context.browser.browser_type.name != "chromium":
        pytest.skip("only Chromium's protocol can compose text or drop a folder")
    return page.context.new_cdp_session(page).send


def drop(page: Page, path: Path) -> None:
    send, data = _devtools(page), {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        send("Input.dispatchDragEvent", {"type": kind, "x": 200, "y": 200, "data": data})


class InputMethod:
    """Types as a Chinese input method does, with real composition events."""

    def __init__(self, page: Page) -> None:
        self._send = _devtools(page)

    def compose(self, letters: str) -> None:
        """While it is composing, Enter, Escape and every letter are the input method's own."""
        caret = dict.fromkeys(("selectionStart", "selectionEnd"), len(letters))
        self._send("Input.imeSetComposition", {"text": letters, **caret})
        for key in ("r", "Enter", "Escape"):
            self._send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key})

    def commit(self, text: str) -> None:
        self._send("Input.insertText", {"text": text})
