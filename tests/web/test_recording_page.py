"""Listening to a recording and searching it, in a browser."""

import re
import threading
from dataclasses import replace

import pages
import pytest
from playwright.sync_api import Page, expect
from processes import PATIENCE, until

import longear
from longear import audio
from longear.store import Index
from longear.tracks.records import Utterance, Word
from longear.web.app import create_app

CONTRAST = """async (pairs) => {
    const {colour} = await import("/static/theme.js");
    const light = (name) => {
        const [r, g, b] = colour(name).match(/[\\d.]+/g).map((part) => part / 255)
            .map((c) => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const ratio = ([a, b]) => Math.max(light(a) / light(b), light(b) / light(a));
    return pairs.filter((pair) => ratio(pair) < 4.5);
}"""
INK = """(canvas, [share, fromFoot]) =>
    canvas.getContext("2d")
        .getImageData(share * canvas.width, canvas.height - fromFoot, 1, 1).data[3]"""


def drag(page: Page, start: float, end: float, duration: float) -> None:
    box = page.locator(".timeline-stage").bounding_box()
    page.mouse.move(box["x"] + box["width"] * start / duration, box["y"] + 70)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * end / duration, box["y"] + 70, steps=3)
    page.mouse.up()


def test_a_click_plays_the_word_and_the_transcript_follows(opened, shelved):
    page, speech = opened, longear.open(shelved).speech
    word = next(word for said in speech for word in said.words if "honey" in word.text)
    page.mouse.click(*pages.word_middle(page, word.text))
    pages.played_from(page, word.start)
    page.keyboard.press("Space")
    assert pages.paused(page)

    pages.submit(page, "0:00")
    expect(page.locator(".words > span").first).to_be_in_viewport()
    below = page.evaluate(
        """() => [...document.querySelectorAll(".words > span")]
            .findIndex((span) => span.getBoundingClientRect().top > innerHeight)"""
    )
    page.locator("audio").evaluate("audio => audio.playbackRate = 12")
    page.keyboard.press("Space")
    until(lambda: pages.position(page) > speech[below].start)
    page.keyboard.press("Space")
    expect(page.locator(".paragraph.current")).to_be_in_viewport()
    assert page.locator(".transcript").evaluate("pane => pane.scrollTop") > 0

    page.locator(".transcript").evaluate("pane => pane.scrollTop = 1e6")
    page.get_by_role("button", name="Back to playback").click()
    expect(page.locator(".paragraph.current")).to_be_in_viewport()


def test_find_draws_its_trace_and_a_match_or_citation_plays_on_a_click(opened, shelved):
    page, recording = opened, longear.open(shelved)
    query = "where she explains why the launch slipped"
    match = recording.find(query)[0]
    pages.submit(page, query)
    expect(page.locator(".timeline-labels .own").first).to_have_text("Section")
    expect(page.locator(".timeline-labels .own").nth(1)).to_contain_text("Crop")
    canvas = page.locator(".timeline-stage canvas")
    until(lambda: canvas.evaluate(INK, [match.middle / recording.duration, 6]) == 255)
    assert canvas.evaluate(INK, [0.99, 6]) == 0
    assert match.text[:30] in pages.highlighted(page, "found")[0]
    page.locator(".match").first.click()
    pages.played_from(page, match.start)

    answer = recording.ask("When does the music first play?")
    pages.submit(page, "When does the music first play?")
    expect(page.locator(".answer")).to_have_text(answer.text)
    expect(page.locator(".match").first).to_contain_text(answer.citations[0].text)
    page.keyboard.press("n")
    pages.played_from(page, answer.citations[0].start)

    pages.submit(page, "a dog barks")
    expect(page.get_by_role("heading", name="Not found")).to_be_visible()
    page.get_by_role("button", name="Show the nearest").click()
    expect(page.locator(".match").first).to_be_visible()


def test_a_match_shows_each_turn_a_near_miss_and_what_cannot_be_detected(opened, shelved):
    page, recording = opened, longear.open(shelved)
    query = '"do they make last year"'
    turns = recording.find(query)[0].turns
    assert len(turns) > 1
    pages.submit(page, query)
    shown = page.locator(".match").first.locator(".match-text")
    expect(shown).to_have_text([f"{turn.speaker} {turn.text}" for turn in turns])

    pages.submit(page, '"the launch slipt because the batteries"')
    expect(page.locator(".match").first).to_contain_text("Near miss")
    pages.submit(page, "the sound of a scream")
    expect(page.locator(".results .note")).to_contain_text("cannot detect")


def test_a_dragged_span_is_described_saved_and_matched(opened, shelved, truth):
    page, recording = opened, longear.open(shelved)
    drag(page, 44, 58, recording.duration)
    page.get_by_role("button", name="Describe").click()
    expect(page.locator(".answer")).to_contain_text("batter")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Save clip").click()
    assert re.match(r"talk_00\.4[34].*\.wav", saved.value.suggested_filename)
    assert audio.Source(saved.value.path()).duration == pytest.approx(14.3, abs=0.4)

    first, second, *_ = (sound for sound in truth["sounds"] if "crow" in sound["label"])
    pages.select(page, first["start"], first["end"])
    page.get_by_role("button", name="More like this").click()
    expect(page.locator(".match").first).to_be_visible()
    found = [
        longear.span.parse_time(text) for text in page.locator(".match time").all_inner_texts()
    ]
    assert any(abs(time - second["start"]) < 1 for time in found)


def test_selected_words_are_quoted_with_a_link_that_leads_back_to_them(opened):
    page = opened
    page.locator(".words > span", has_text="honey").first.select_text()
    page.get_by_role("button", name="Copy quote").click()
    expect(page.get_by_text("Quote copied.")).to_be_visible()
    said, source, link = page.evaluate("navigator.clipboard.readText()").splitlines()
    assert re.fullmatch(r"Speaker \d: “.*honey.*”", said)
    assert source.startswith("talk.opus, 0")
    page.goto("about:blank")
    page.goto(link)
    page.wait_for_selector(".text h2")
    assert f"“{pages.highlighted(page, 'picked')[0]}”" in said
    expect(page.locator(".words > span", has_text="honey").first).to_be_in_viewport()


def test_slow_writing_shows_its_progress_and_holds_nothing_up(page, site, shelved, monkeypatch):
    released = threading.Event()

    def held_back(write):
        def slowly(recording, progress):
            progress("Writing", 1, 4)
            released.wait(PATIENCE)
            return [replace(each, text=f"Written: {each.text}") for each in write(recording)]

        return slowly

    for name in ("timeline", "summary"):
        monkeypatch.setattr(longear.Recording, name, held_back(getattr(longear.Recording, name)))
    try:
        page.goto(site.url)
        page.get_by_role("link", name="talk.opus").click()
        page.wait_for_selector(".text h2")
        expect(page.get_by_role("tabpanel", name="Sections")).to_contain_text("Writing 25%")
        pages.submit(page, "the honey harvest")
        expect(page.locator(".match").first).to_contain_text("honey")
        page.keyboard.press("u")
        expect(page.get_by_role("tabpanel", name="Results")).to_contain_text("Writing 25%")
    finally:
        released.set()
    expect(page.locator(".text h2").first).to_contain_text("Written: ")
    page.locator(".match", has_text="Written: ").first.click()
    expect(page.get_by_role("group", name="Selection")).to_be_visible()


def test_the_notice_that_the_audio_stopped_goes_when_it_resumes(opened):
    page = opened
    page.route("**/audio?*", lambda route: route.abort())
    page.keyboard.press("Space")
    expect(page.get_by_text("The audio stopped")).to_be_visible()
    page.unroute("**/audio?*")
    page.keyboard.press("Space")
    expect(page.get_by_text("The audio stopped")).to_have_count(0)


def test_doubtful_words_are_marked_and_hesitations_shown_on_request(page, serve, shelved):
    words = [Word(1, 2, "We", 1.0), Word(3, 4, "keep", 1.0), Word(4, 5, "beads.", 0.01)]
    tracks = {"speech": [Utterance.of(words, "en", "Speaker 1")]}
    tracks["hesitations"] = [Word(2, 3, "um", hesitation=True)]
    (entry := Index().entry(shelved)).save(
        {"speech": entry.settings("speech"), "hesitations": {}}, tracks
    )
    app = create_app(shelved)
    app.state.served.indexer.pause(True)
    page.goto(serve(app).url)
    expect(page.locator(".words")).to_have_text("We keep beads.")
    until(lambda: pages.highlighted(page, "doubtful") == ["beads."])
    page.get_by_label("Hesitations").check()
    until(lambda: pages.highlighted(page, "hesitation") == ["um,"])
    page.mouse.dblclick(*pages.word_middle(page, "beads"))
    page.keyboard.type("bees\n")
    expect(page.locator(".words")).to_have_text("We um, keep bees.")
    until(lambda: pages.highlighted(page, "hesitation"))
    assert pages.highlighted(page, "doubtful") == []
    assert longear.open(shelved).speech[0].text == "We keep bees."


def test_the_keys_move_zoom_select_and_are_listed(opened):
    page = opened
    for key in ("Shift+ArrowRight", "i", "ArrowRight", "o", "]", "z"):
        page.keyboard.press(key)
    expect(page.get_by_role("timer")).to_have_text("00:35")
    expect(page.get_by_role("group", name="Selection")).to_contain_text("00:30.0–00:35.0")
    expect(page.get_by_label("Speed")).to_have_value("1.25")
    expect(page.locator(".overview-window")).to_be_visible()
    assert page.locator(".selection").bounding_box()["width"] > 700
    expect(page).to_have_url(re.compile(r"\?t=00:35$"))

    page.keyboard.press("/")
    page.keyboard.type("i o?")  # Typing is not a command.
    expect(page.get_by_role("searchbox")).to_have_value("i o?")
    page.keyboard.press("Escape")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Play or pause")


def test_both_themes_are_legible_and_a_phone_needs_no_sideways_scroll(opened):
    page = opened
    inks = ["ink", "muted", "accent", "bad", "focus", *(f"voice-{n}" for n in range(8))]
    pairs = [[ink, ground] for ink in inks for ground in ("paper", "surface", "raised")]
    for theme in ("light", "dark"):
        expect(page.locator("html")).to_have_attribute("data-theme", theme)
        assert page.evaluate(CONTRAST, [*pairs, ["on-accent", "accent"]]) == []
        page.keyboard.press("t")
    unnamed = page.locator("button:not([aria-label]), a:not([aria-label])").all_text_contents()
    assert all(unnamed)

    page.set_viewport_size({"width": 340, "height": 700})
    for tab in ("Results", "Sections", "Speakers", "Events", "Transcript"):
        page.get_by_role("tab", name=tab).click()
        expect(page.get_by_role("tabpanel")).to_have_id(tab.lower())
        assert page.evaluate("document.documentElement.scrollWidth") == 340
