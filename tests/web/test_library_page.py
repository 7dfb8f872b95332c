"""The library's page, in a browser."""

import io
import os
import re
import shutil
from pathlib import Path

import av
import media
import pages
from playwright.sync_api import expect
from processes import PATIENCE

import longear
from longear.tracks.records import Event
from longear.web.app import create_app
from scripts import utterance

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


def test_a_question_to_the_library_is_answered_with_who_said_it_and_where(page, site, folder):
    question = "How many jars of honey were collected?"
    answer = longear.Library(folder).ask(question)
    page.goto(site.url)
    pages.submit(page, question)
    expect(page.locator(".answer")).to_have_text(answer.text)
    cited = page.locator(".match").first
    for part in ("talk.opus", "jars of honey", answer.citations[0].speaker, "01:3"):
        expect(cited).to_contain_text(part)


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


def paused(serve, folder):
    app = create_app(folder)
    app.state.served.indexer.pause(True)
    return serve(app)


def noise(path, seconds=1, codec="pcm_s16le"):
    path.parent.mkdir(exist_ok=True)
    os.utime(media.encode(path, media.Track(media.noise(seconds), codec)), (1, 1))
    return path


def retag(path):
    with av.open(io.BytesIO(path.read_bytes())) as old, av.open(path, "w") as new:
        new.metadata["title"] = "Bees"
        stream = new.add_stream_from_template(old.streams[0])
        for packet in filter(lambda packet: packet.size, old.demux()):
            packet.stream = stream
            new.mux(packet)
    os.utime(path, (1, 1))


def test_a_wrong_file_is_set_aside_and_can_be_put_back(page, serve, shelved, folder):
    (wrong := folder / "notes.mp3").write_bytes(b"notes")
    copy = Path(shutil.copy(shelved, folder / "z copy.opus"))
    page.goto(paused(serve, folder).url)
    for path in (copy, wrong):
        page.get_by_role("button", name=f"Remove {path.name}").click()
        page.get_by_role("button", name="Remove it").click()
        expect(page.get_by_role("link", name=path.name)).to_have_count(0)
    expect(page.get_by_role("link", name="talk.opus")).to_be_focused()
    assert (folder / ".longear-removed/z copy.opus").read_bytes() == shelved.read_bytes()
    assert [each.state for each in longear.Library(folder).recordings()] == ["indexed"]
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("link", name="notes.mp3")).to_be_visible()
    assert wrong.read_bytes() == b"notes"


def test_a_bookmark_made_before_indexing_outlasts_a_new_name(page, serve, folder):
    path = noise(folder / "a.wav")
    page.goto(paused(serve, folder).url)
    page.get_by_role("link", name="a.wav").click()
    expect(page.get_by_role("heading", name="Waiting to be indexed")).to_be_visible()
    bookmark = page.url.partition("#")[2]
    path.rename(folder / "b.wav")
    page.goto(f"{paused(serve, folder).url}#{bookmark}")
    expect(page.get_by_role("heading", name="b.wav")).to_be_visible()


def test_a_link_outlasts_new_tags_and_a_lost_file_is_listed_once(page, serve, shelved):
    link = f"#/r/{longear.open(shelved).entry.digest[:16]}?t=1:30"
    longear.open(shelved).name_speakers({1: "Ben"})
    retag(shelved)
    page.goto(f"{serve(create_app(shelved.parent)).url}{link}")
    expect(page.get_by_role("timer")).to_have_text("01:30", timeout=1000 * PATIENCE)
    expect(page.locator(".who").first).to_have_text("Ben")

    page.get_by_role("link", name="Library").click()
    for name in ("renamed.opus", "again.opus"):
        shelved = shelved.rename(shelved.with_name(name))
        pages.come_back(page)
        expect(page.locator(".row.indexed")).to_contain_text(name)
    shelved.unlink()
    pages.come_back(page)
    expect(page.locator(".row-detail")).to_have_text([re.compile("The file is gone")])

    page.get_by_role("button", name="Forget").click()
    page.get_by_role("button", name="Keep it").click()
    assert longear.Library(shelved.parent).recordings()[0].corrections == 1
    page.get_by_role("button", name="Forget", exact=True).click()
    page.get_by_role("button", name="Forget it").click()
    expect(page.get_by_role("heading", name="Drop recordings here")).to_be_visible()


def test_a_folder_that_was_renamed_is_explained(page, site, folder):
    page.goto(site.url)
    expect(page.get_by_role("link", name="talk.opus")).to_be_visible()
    folder.rename(folder.with_name("other"))
    pages.come_back(page)
    expect(page.get_by_role("alert")).to_contain_text("has been moved or renamed")
    assert pages.client(site).put("/api/uploads?name=a.wav", content=b"x").status_code == 400
    assert not folder.exists()


def test_a_search_names_what_it_left_out_and_finds_it_once_that_is_ready(
    page, serve, indexed, folder
):
    pages.shelve(indexed, folder, "A/audio.opus")
    (late := folder / "B/audio.opus").parent.mkdir()
    late.write_bytes(indexed.read_bytes() + b"\0")
    page.goto(f"{paused(serve, folder).url}#/?q=honey")
    results = page.get_by_role("region", name="Results")
    expect(results).to_contain_text("Not searched: B/audio.opus (not indexed yet).")
    (first := results.get_by_role("link", name="A/audio.opus").first).focus()
    pages.index_like(late, indexed)
    pages.come_back(page)
    expect(results.get_by_role("link", name="B/audio.opus").first).to_be_visible()
    expect(results.locator(".note").first).to_be_hidden()
    expect(first).to_be_focused()


def test_a_cut_off_file_says_what_is_missing_and_fits_a_phone(page, serve, indexed, folder):
    whole = noise(folder.parent / "whole.mp3", 40, "libmp3lame").read_bytes()
    (cut := folder / f"{'A very long name for a recording, ' * 2}part 2.mp3").write_bytes(
        whole[: len(whole) // 2]
    )
    pages.index_like(cut, indexed, [utterance(1, 2, "Hello there.")])
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(paused(serve, folder).url)
    missing = "cut off at 00:20: the last 20 s of 00:40 are missing"
    expect(page.get_by_role("listitem")).to_contain_text(missing)
    for button in page.get_by_role("button").all():
        assert min(button.bounding_box()[side] for side in ("width", "height")) >= 44
    page.get_by_role("link", name="part 2.mp3").click()
    expect(page.locator(".banner")).to_contain_text(missing)
    expect(page.locator("h1 span").last).to_be_in_viewport(ratio=1)
    expect(page.locator("h1 span").last).to_contain_text("part 2.mp3")


def test_a_dropped_folder_keeps_its_shape_and_a_duplicate_is_named(page, serve, folder, tmp_path):
    (dropped := tmp_path / "season").mkdir()
    first, _ = noise(dropped / "A/audio.wav"), noise(dropped / "B/audio.wav", 2)
    shutil.copy(first, tmp_path / "again.wav")
    page.goto(paused(serve, folder).url)
    expect(page.get_by_role("heading", name="Drop recordings here")).to_be_visible()
    pages.drop(page, dropped)
    expect(page.locator(".row-folder")).to_have_text(["season/A", "season/B"])
    pages.drop(page, tmp_path / "again.wav")
    expect(page.get_by_role("alert")).to_contain_text("already in the library, as season/A/audio")
    assert len(list(folder.rglob("*.wav"))) == 2
