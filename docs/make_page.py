"""Takes the README's screenshot, `page.png`: python docs/make_page.py

It needs the `dev` extra and a Chromium on PATH. The example is indexed in a temporary home.
"""

import io
import os
import shutil
import sys
import tempfile
import threading
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import longear
from longear.web.app import create_app
from longear.web.server import Server

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from pages import CHROMIUM_FLAGS, submit  # noqa: E402

QUERY = "where she explains why the launch slipped"


def photograph(url: str) -> bytes:
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        size = {"width": 1240, "height": 760}
        page = browser.new_page(viewport=size, device_scale_factor=2, reduced_motion="reduce")
        page.set_default_timeout(120_000)
        page.goto(url)
        page.wait_for_selector(".text h2")
        page.wait_for_selector(".titling:empty", state="attached")
        submit(page, QUERY)
        page.locator(".match").first.click()
        page.wait_for_function("() => document.querySelector('audio').currentTime > 48")
        page.keyboard.press("Space")
        page.keyboard.press("Escape")  # which clears the selection, and leaves the results
        question = page.locator(".paragraph", has_text="What happened")
        question.evaluate("paragraph => paragraph.scrollIntoView()")
        page.mouse.move(0, 0)
        return page.screenshot()


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["LONGEAR_HOME"] = home
        (folder := Path(home, "examples")).mkdir()
        talk = shutil.copy(ROOT / "examples" / "talk.opus", folder)
        longear.open(talk).name_speakers({1: "Host", 2: "Guest"})
        list(longear.Library(folder).index())
        longear.open(talk).timeline()  # so that the written titles are there at once
        server = Server(create_app(folder))
        serving = threading.Thread(target=server.run)
        serving.start()
        try:
            picture = photograph(f"{server.url}#/r/{longear.open(talk).entry.digest[:16]}")
        finally:
            server.stop()
            serving.join()
    small = Image.open(io.BytesIO(picture)).convert("RGB").quantize(256)
    small.save(Path(__file__).with_name("page.png"), optimize=True)


if __name__ == "__main__":
    main()
