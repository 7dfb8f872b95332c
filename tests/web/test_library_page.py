"""The library's page, in a browser."""

import media
import pages
from playwright.sync_api import expect
from processes import PATIENCE

import longear
from longear.tracks.records import Event
from longear.web.app import create_app

DROP = """([name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    for (const kind of ["dragover", "drop"]) {
        document.body.dispatchEvent(new DragEvent(kind, {dataTransfer, bubbles: true}));
    }
}"""


def test_a_dropped_file_is_indexed_in_sight_and_then_opens(page, serve, folder, tmp_path):
    page.goto(serve(create_app(folder, max_upload=1e-4, threads=1)).url)
    expect(page.get_by_role("heading", name="Drop recordings here")).to_be_visible()
    wav = media.encode(tmp_path / "noise.wav", media.Track(media.noise(2))).read_bytes()
    for name, content in (("big.wav", wav * 2), ("notes.mp3", b"notes"), ("rain.wav", wav)):
        page.evaluate(DROP, [name, list(content)])
    expect(page.get_by_role("alert").filter(has_text="over the limit")).to_be_visible()
    expect(page.get_by_role("alert").filter(has_text="Not audio or video")).to_be_visible()
    expect(page.get_by_role("progressbar", name="Indexing")).to_be_visible()
    assert [path.name for path in folder.iterdir()] == ["rain.wav"]

    page.get_by_role("link", name="rain.wav").click()
    silent = page.get_by_role("heading", name="Nobody speaks in this recording")
    expect(silent).to_be_visible(timeout=1000 * PATIENCE)


def test_a_search_of_the_library_plays_in_place_and_opens_at_the_match(page, site, folder):
    page.goto(site.url)
    pages.submit(page, "the honey harvest")
    first = page.get_by_role("region", name="Results").get_by_role("listitem").first
    expect(first).to_contain_text("honey")
    expect(first).to_contain_text("talk.opus")
    start = longear.Library(folder).find("the honey harvest")[0].start
    first.get_by_role("button", name="Play here").click()
    pages.played_from(page, start)

    first.get_by_role("link").click()
    expect(page.get_by_role("group", name="Selection")).to_be_visible()
    assert "honey" in pages.highlighted(page, "picked")[0]
    pages.played_from(page, start)
    page.go_back()
    expect(first).to_contain_text("honey")


def test_markup_in_names_and_words_stays_text(page, serve, indexed, folder):
    markup = "<img src=x onerror=alert(1)>"
    recording = longear.open(pages.shelve(indexed, folder, f"{markup}/{markup}.opus"))
    recording.name_speakers({1: markup})
    recording.correct_text(recording.speech[0], f"Zebras {markup}")
    recording.correct_event("sounds", None, Event(3, 5, markup, 1))
    page.goto(serve(create_app(folder)).url)
    page.get_by_role("link", name=f"{markup}.opus").click()
    page.wait_for_selector(".text h2")
    pages.submit(page, "zebras")
    for place in ("h1", ".who", ".words", ".match", "#events"):
        expect(page.locator(place).first).to_contain_text(markup)
    assert page.title().startswith(markup)
    assert page.locator("img[src=x]").count() == 0


def test_an_unknown_link_and_a_stopped_server_are_explained(page, site):
    page.goto(f"{site.url}#/r/0123")
    expect(page.get_by_role("heading", name="This recording is not in the library")).to_be_visible()
    page.get_by_role("link", name="Go to the library").click()
    expect(page.get_by_role("link", name="talk.opus")).to_be_visible()
    site.stop()
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.get_by_role("alert")).to_contain_text("not answering")


def test_a_recording_that_cannot_be_brought_up_to_date_says_why(page, serve, shelved):
    page.goto(serve(create_app(shelved.parent, audio_tracks=2)).url)
    expect(page.get_by_role("listitem")).to_contain_text("no audio track 2")


def test_a_recording_whose_file_is_gone_is_forgotten_only_when_confirmed(page, site, shelved, talk):
    longear.open(shelved).name_speakers({1: "Ben"})
    longear.Library().forget(talk)  # the other copy, which it would be taken to have moved to
    shelved.unlink()
    page.goto(site.url)
    page.get_by_role("button", name="Forget").click()
    page.get_by_role("button", name="Keep it").click()
    assert longear.Library(shelved.parent).recordings()[0].corrections == 1
    page.get_by_role("button", name="Forget", exact=True).click()
    page.get_by_role("button", name="Forget it").click()
    expect(page.get_by_role("heading", name="Drop recordings here")).to_be_visible()
