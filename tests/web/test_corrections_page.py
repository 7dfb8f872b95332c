"""Correcting a recording, in a browser."""

import pages
from playwright.sync_api import expect

import longear


def test_a_corrected_word_is_found_exported_and_undone(opened, shelved):
    page = opened
    page.mouse.dblclick(*pages.word_middle(page, "honey"))
    expect(page.get_by_label("What is said")).to_be_focused()
    page.keyboard.type("marmalade")  # over the word that was clicked
    page.mouse.dblclick(*pages.word_middle(page, "bicycle"))  # which must not lose the typing
    expect(page.get_by_text("Save or cancel this correction first.")).to_be_visible()
    page.get_by_label("Who says it").fill("Paddington")
    page.keyboard.press("Enter")
    expect(page.locator(".paragraph", has_text="marmalade")).to_contain_text("Paddington")

    pages.submit(page, "marmalade")
    expect(page.locator(".match").first).to_contain_text("marmalade")
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as saved:
        page.get_by_role("button", name="SRT subtitles").click()
    assert saved.value.suggested_filename == "talk.srt"
    assert "marmalade" in saved.value.path().read_text("utf-8")

    expect(page.get_by_role("dialog")).to_have_count(0)
    page.keyboard.press("Control+z")
    expect(page.locator(".transcript")).not_to_contain_text("marmalade")
    assert longear.open(shelved).corrections == []


def test_what_is_being_typed_outlasts_another_correction(opened, shelved):
    page = opened
    page.keyboard.press("e")
    page.get_by_label("What is said").fill("Half a thought")
    page.locator(".who").first.click()
    page.keyboard.type("Ben")
    page.keyboard.press("Enter")
    expect(page.locator(".who").first).to_have_text("Ben")
    assert page.locator(".editor textarea").count() == 1
    page.get_by_label("What is said").press("Enter")
    expect(page.locator(".editor")).to_have_count(0)
    first = longear.open(shelved).speech[0]
    assert (first.text, first.speaker) == ("Half a thought", "Ben")


def test_chinese_is_typed_through_an_input_method(opened, shelved):
    page, browser = opened, opened.context.new_cdp_session(opened)
    page.keyboard.press("e")
    text = page.get_by_label("What is said")
    text.fill("")
    browser.send(
        "Input.imeSetComposition", {"text": "mifeng", "selectionStart": 6, "selectionEnd": 6}
    )
    for key in ("Enter", "Escape"):  # While composing, these are the input method's.
        browser.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key})
    browser.send("Input.insertText", {"text": "蜜蜂很忙。"})
    expect(text).to_have_value("蜜蜂很忙。")
    assert longear.open(shelved).corrections == []
    page.keyboard.press("Enter")
    expect(page.locator(".words > span").first).to_have_text("蜜蜂很忙。")

    word = next(word for word in longear.open(shelved).speech[0].words if "忙" in word.text)
    page.mouse.click(*pages.word_middle(page, "忙"))
    pages.played_from(page, word.start)


def test_a_speaker_is_renamed_and_suggested_in_another_recording(opened, shelved, site):
    page = opened
    page.locator(".who").first.click()
    page.keyboard.type("本 Ben")
    page.keyboard.press("Enter")
    expect(page.locator(".who").first).to_have_text("本 Ben")

    other = shelved.with_name("again.opus")
    other.write_bytes(shelved.read_bytes() + b"\0")
    pages.index_like(other, shelved)
    page.goto(site.url)
    page.get_by_role("link", name="again.opus").click()
    page.get_by_role("tab", name="Speakers").click()
    expect(page.locator(".suggestion")).to_contain_text("Sounds like 本 Ben in talk.opus")
    expect(page.locator(".who").first).to_have_text("Speaker 1")
    page.get_by_role("button", name="Name them 本 Ben").click()
    expect(page.locator(".who").first).to_have_text("本 Ben")


def test_an_event_is_added_corrected_and_removed(opened, shelved):
    page = opened
    page.goto(f"{page.url}?t=35.8&end=36.4")
    page.get_by_role("button", name="Add event").click()
    page.get_by_label("What is heard").fill("raven")
    page.keyboard.press("Enter")
    page.get_by_role("tab", name="Events").click()
    page.get_by_role("button", name="Correct raven").click()
    page.get_by_label("End", exact=True).fill("0:30")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("later end")
    page.get_by_label("End", exact=True).fill("0:37")
    page.get_by_label("What is heard").fill("jackdaw")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Correct jackdaw").click()
    sounds = [(sound.start, sound.end, sound.label) for sound in longear.open(shelved).sounds]
    assert (35.8, 37, "jackdaw") in sounds
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_role("tabpanel", name="Events")).not_to_contain_text("jackdaw")


def test_a_span_is_reassigned_a_word_replaced_and_either_undone_from_the_list(opened, shelved):
    page = opened
    page.goto(f"{page.url}?t=44&end=58")
    page.get_by_role("button", name="Speaker", exact=True).click()
    page.get_by_label("Someone else").fill("Cy")
    page.keyboard.press("Enter")
    expect(page.locator(".who", has_text="Cy").first).to_be_attached()

    page.get_by_role("button", name="Corrections").click()
    page.get_by_label("Replace", exact=True).fill("honey")
    page.get_by_label("With", exact=True).fill("jam")
    page.keyboard.press("Enter")
    listed = page.get_by_role("dialog").get_by_role("listitem")
    expect(listed).to_have_count(2)
    listed.filter(has_text="Cy").get_by_role("button", name="Undo").click()
    expect(listed).to_have_count(1)
    assert [each.new for each in longear.open(shelved).corrections] == ["jam"]
    expect(page.locator(".transcript")).not_to_contain_text("honey")
