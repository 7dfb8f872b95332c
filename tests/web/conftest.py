"""A real server on a free port, and real Chromium to drive it."""

import os
import shutil
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

import pages
import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright
from starlette.types import ASGIApp

from longear.web.app import create_app
from longear.web.server import Server

PATIENCE = 60_000  # milliseconds; a test waits this long only if it is about to fail
FIREFOX = os.environ.get("TEST_FIREFOX")  # the program's path, to use it in Chromium's place


@pytest.fixture
def serve() -> Iterator[Callable[..., Server]]:
    """`serve(app)` runs it behind the guard until the test ends. The server has a `url`."""
    running = []

    def start(app: ASGIApp, **where) -> Server:
        server = Server(app, **where)
        running.append((server, threading.Thread(target=server.run, daemon=True)))
        running[-1][1].start()
        return server

    yield start
    for server, thread in running:
        server.stop()
        thread.join()


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    """For one module, since Playwright holds an event loop that other tests must not meet."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not (program := FIREFOX or program):
        pytest.skip("there is no chromium on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        if FIREFOX:  # This channel drives a stock build, through WebDriver BiDi.
            prefs = {"media.autoplay.default": 0, "media.cubeb.force_mock_context": True}
            how = {"channel": "moz-firefox", "firefox_user_prefs": prefs}
            yield playwright.firefox.launch(executable_path=program, **how)
        else:
            yield playwright.chromium.launch(executable_path=program, args=pages.CHROMIUM_FLAGS)


@pytest.fixture
def page(browser: Browser, serve: object) -> Iterator[Page]:
    """It closes before the server does. An uncaught error or a breach of the CSP fails the test."""
    permissions = [] if FIREFOX else ["clipboard-read", "clipboard-write"]
    context = browser.new_context(viewport={"width": 1280, "height": 800}, permissions=permissions)
    context.set_default_timeout(PATIENCE)
    context.add_init_script(pages.NOTE_SEEKS)
    page, problems = context.new_page(), []
    page.on("pageerror", lambda error: problems.append(error.stack))
    page.on("console", lambda note: "Security Policy" in note.text and problems.append(note.text))
    yield page
    context.close()
    assert not problems


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    (tmp_path / "interviews").mkdir()
    return tmp_path / "interviews"


@pytest.fixture
def shelved(indexed: Path, folder: Path) -> Path:
    """The example, indexed, in `folder`."""
    return pages.shelve(indexed, folder)


@pytest.fixture
def site(serve: Callable[..., Server], shelved: Path) -> Server:
    """The listening page on that folder."""
    return serve(create_app(shelved.parent))


@pytest.fixture
def http(site: Server):
    """A client that has the token."""
    return pages.client(site)


@pytest.fixture
def url(http) -> str:
    """The example's routes."""
    return f"/api/recordings/{pages.rows(http)['talk.opus']['id']}"


@pytest.fixture
def opened(page: Page, site: Server) -> Page:
    """The example's page, with its sections drawn."""
    page.goto(site.url)
    page.get_by_role("link", name="talk.opus").click()
    page.wait_for_selector(".text h2")
    page.wait_for_selector(".titling:empty", state="attached")
    return page
