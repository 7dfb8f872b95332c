"""Correcting a recording, in a browser."""

import re

import media
import pages
from playwright.sync_api import expect
from processes import until

import longear
from longear.web.app import create_app


def stay_behind(page):
    """Keeps the page from hearing of other tabs' work, as when it has only just been done."""
    page.route("**/revision", lambda route: route.abort())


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
    page.get_by_role("button", name="Export", exact=True).click()
    with page.expect_download() as saved:
        page.get_by_role("button", name="SRT subtitles").click()
    assert saved.value.suggested_filename == "talk.srt"
    assert "marmalade" in saved.value.path().read_text("utf-8")

    expect(page.get_by_role("dialog")).to_have_count(0)
    page.keyboard.press("Control+z")
    expect(page.locator(".transcript")).not_to_contain_text("marmalade")
    assert longear.open(shelved).corrections == []


def test_typing_is_undisturbed_by_the_save_before_it(opened, shelved):
    page = opened
    page.get_by_role("tab", name="Speakers").click()
    page.get_by_label("Name of Speaker 1").fill("Ben")
    page.get_by_label("Name of Speaker 2").click()
    page.keyboard.press("Control+a")
    page.keyboard.type("Ir")
    expect(page.locator(".who").first).to_have_text("Ben")
    page.keyboard.type("ene\n")
    expect(page.locator(".who", has_text="Irene").first).to_be_attached()
    assert [each.kind for each in longear.open(shelved).corrections] == ["name", "name"]

    page.keyboard.press("e")
    page.get_by_label("What is said").fill("Half a")
    longear.open(shelved).name_speakers({"Ben": "Benjamin"})
    pages.come_back(page)
    expect(page.get_by_label("Who says it")).to_have_value("Benjamin")
    page.keyboard.type(" thought\n")
    expect(page.locator(".editor")).to_have_count(0)
    first = longear.open(shelved).speech[0]
    assert (first.text, first.speaker) == ("Half a thought", "Benjamin")


def test_an_older_tab_is_warned_before_it_changes_what_it_has_not_seen(opened, shelved):
    page, elsewhere = opened, longear.open(shelved)
    stay_behind(page)
    page.keyboard.press("e")
    page.keyboard.type("!")
    elsewhere.correct_text(elsewhere.speech[0], "Good morning.")
    page.keyboard.press("Enter")
    expect(page.locator(".editor .problem")).to_contain_text(
        "changed meanwhile, to “Good morning.”"
    )
    assert elsewhere.speech[0].text == "Good morning."

    page.get_by_label("What is said").fill("Good morning!")
    page.get_by_label("Who says it").fill("Speaker 2")
    elsewhere.name_speakers({2: "Ada"})
    page.keyboard.press("Enter")
    expect(page.locator(".editor .problem")).to_contain_text("Nobody is called Speaker 2")
    page.get_by_label("Who says it").fill("Ada")
    page.keyboard.press("Enter")
    expect(page.locator(".who").first).to_have_text("Ada")
    assert (elsewhere.speech[0].text, len(elsewhere.speakers)) == ("Good morning!", 2)


def test_undo_passes_over_what_was_undone_elsewhere_and_has_a_redo(opened, shelved):
    page, elsewhere = opened, longear.open(shelved)
    stay_behind(page)
    first = page.locator(".words > span").first
    for text in ("One.", "Two.", "Three."):
        page.keyboard.press("e")
        page.get_by_label("What is said").fill(text)
        page.keyboard.press("Enter")
        expect(page.locator(".editor")).to_have_count(0)
    elsewhere.undo()
    page.keyboard.press("Control+z")
    expect(first).to_have_text("One.")
    page.keyboard.press("Control+Shift+z")
    expect(first).to_have_text("Two.")

    page.keyboard.press("h")
    listed = page.get_by_label("Corrections made")
    listed.get_by_role("button", name="Undo").first.dblclick()
    expect(listed.get_by_role("button", name="Redo")).to_have_count(2)
    page.keyboard.press("Enter")  # on the same button, which has kept the focus
    expect(first).to_have_text("Two.")
    assert [each.new for each in elsewhere.corrections] == ["One.", "Two."]


def test_undoing_a_name_leaves_two_speakers(opened, shelved):
    page, recording = opened, longear.open(shelved)
    recording.name_speakers({2: "Ada"})
    recording.correct_speaker(recording.speech[0], "Ada")
    pages.come_back(page)
    page.keyboard.press("h")
    page.get_by_label("Corrections made").get_by_role("button", name="Undo").nth(1).click()
    expect(page.locator(".who").first).to_have_text("Speaker 2")
    expect(page.locator(".person")).to_have_count(2)


def test_an_unsaved_correction_is_not_left_without_a_word(opened):
    page = opened
    page.keyboard.press("e")
    page.get_by_label("Who says it").fill("Speaker 2")
    page.mouse.dblclick(*pages.word_middle(page, "bicycle"))
    expect(page.get_by_text("Save or cancel this correction first.")).to_be_visible()
    asked = []
    page.on("dialog", lambda question: (asked.append(question.type), question.dismiss()))
    with page.expect_event("dialog"):
        page.get_by_role("link", name="Library").click()
    expect(page).to_have_url(re.compile("#/r/"))
    with page.expect_event("dialog"):
        page.evaluate("setTimeout(() => location.reload())")
    expect(page.get_by_label("Who says it")).to_have_value("Speaker 2")
    assert asked == ["confirm", "beforeunload"]


def test_results_follow_a_correction_and_a_shown_time_opens_its_sentence(opened, shelved):
    page, speech = opened, longear.open(shelved).speech
    said = next(each for each in speech if "honey" in each.text and each.start % 1 > 0.1)
    pages.submit(page, '"honey"')
    expect(page.locator(".match").first).to_contain_text("honey")
    pages.submit(page, f"{int(said.start) // 60}:{int(said.start) % 60:02}")
    page.keyboard.press("e")
    expect(page.get_by_label("What is said")).to_have_value(said.text)
    page.get_by_label("What is said").fill("Wombats adore honey.")
    page.keyboard.press("Enter")
    page.locator(".match", has_text="Wombats").click()
    expect(page.get_by_role("button", name="Copy quote")).to_be_visible()
    assert "Wombats" in pages.highlighted(page, "picked")[0]


def test_chinese_is_typed_through_an_input_method(opened, shelved):
    page, method = opened, pages.InputMethod(opened)
    page.keyboard.press("e")
    text = page.get_by_label("What is said")
    text.fill("")
    method.compose("mifeng")
    longear.open(shelved).name_speakers({1: "Ben"})  # The page is redrawn in mid-word.
    pages.come_back(page)
    expect(page.locator(".who").first).to_have_text("Ben")
    method.commit("蜜蜂很忙。")
    expect(text).to_have_value("蜜蜂很忙。")
    assert len(longear.open(shelved).corrections) == 1
    page.keyboard.press("Enter")
    expect(page.locator(".words > span").first).to_have_text("蜜蜂很忙。")

    word = next(word for word in longear.open(shelved).speech[0].words if "忙" in word.text)
    page.mouse.click(*pages.word_middle(page, "忙"))
    pages.played_from(page, word.start)

    for field in (page.get_by_role("searchbox"), page.get_by_label("Name of Ben")):
        page.get_by_role("tab", name="Speakers").click()
        field.fill("")
        method.compose("mifeng")
        method.commit("蜜蜂")
        expect(field).to_be_focused()
        page.keyboard.press("Enter")
    expect(page.locator(".match").first).to_contain_text("蜜蜂很忙")
    expect(page.locator(".who").first).to_have_text("蜜蜂")


def test_a_speaker_is_renamed_and_suggested_in_another_recording(opened, shelved, site):
    page = opened
    page.locator(".who").first.click()
    page.keyboard.type("本 Ben")
    page.keyboard.press("Enter")
    expect(page.locator(".who").first).to_have_text("本 Ben")

    other = media.encode(shelved.with_name("again.wav"), media.Track(media.noise(194)))
    pages.index_like(other, shelved)
    page.goto(site.url)
    page.get_by_role("link", name="again.wav").click()
    page.get_by_role("tab", name="Speakers").click()
    expect(page.locator(".suggestion")).to_contain_text("Sounds like 本 Ben in talk.opus")
    expect(page.locator(".who").first).to_have_text("Speaker 1")
    page.get_by_role("button", name="Name them 本 Ben").click()
    expect(page.locator(".who").first).to_have_text("本 Ben")


def test_an_event_is_added_corrected_and_removed(opened, shelved):
    page = opened
    pages.select(page, 35.8, 36.4)
    page.get_by_role("button", name="Add event").click()
    page.get_by_label("What is heard").fill("raven")
    page.get_by_role("button", name="Save", exact=True).dblclick()
    page.get_by_role("tab", name="Events").click()
    page.get_by_role("button", name="Correct raven").click()
    page.get_by_label("End", exact=True).fill("0:30")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("later end")
    page.get_by_label("End", exact=True).fill("0:37")
    page.get_by_label("What is heard").fill("jackdaw")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="jackdaw 1.2 s").click()
    page.keyboard.press("z")
    expect(page.locator(".overview-window")).to_be_visible()
    box = until(lambda: (band := page.locator(".selection").bounding_box())["width"] > 99 and band)
    page.mouse.move(box["x"] + box["width"] - 1, box["y"] + 70)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 70, steps=3)
    page.mouse.up()
    page.get_by_role("button", name="Correct event").click()
    expect(page.get_by_label("End", exact=True)).to_have_value(re.compile(r"00:36\.[34]"))
    sounds = [(sound.start, sound.end, sound.label) for sound in longear.open(shelved).sounds]
    assert (35.8, 37, "jackdaw") in sounds
    assert len(longear.open(shelved).corrections) == 2
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_role("tabpanel", name="Events")).not_to_contain_text("jackdaw")


def test_a_span_is_reassigned_a_word_replaced_and_either_undone_from_the_list(opened, shelved):
    page = opened
    pages.select(page, 44, 58)
    page.get_by_role("button", name="Speaker", exact=True).click()
    page.get_by_label("Someone else").fill("Cy")
    page.keyboard.press("Enter")
    expect(page.locator(".who", has_text="Cy").first).to_be_attached()

    page.get_by_role("button", name="Corrections").click()
    page.get_by_label("Replace", exact=True).fill("honey")
    page.get_by_label("With", exact=True).fill("jam")
    page.keyboard.press("Enter")
    times = sum(len(re.findall(r"\bhoney\b", u.text, re.I)) for u in longear.open(shelved).speech)
    expect(page.locator(".preview ins")).to_have_text(["jam"] * times)
    assert len(longear.open(shelved).corrections) == 1
    page.get_by_role("button", name=f"Replace in {times} place").click()
    listed = page.get_by_label("Corrections made").get_by_role("listitem")
    expect(listed).to_have_count(2)
    listed.filter(has_text="Cy").get_by_role("button", name="Undo").click()
    expect(listed.get_by_role("button", name="Redo")).to_be_visible()
    assert [each.new for each in longear.open(shelved).corrections] == ["jam"]
    expect(page.locator(".transcript")).not_to_contain_text("honey")


def test_ones_own_transcript_replaces_the_machines_and_anothers_is_refused(opened, truth, tmp_path):
    page, said = opened, [sentence["text"] for sentence in truth["sentences"]]
    (own := tmp_path / "mine.txt").write_text(" ".join(said).replace("honey", "HONEY"), "utf-8")
    (other := tmp_path / "other.txt").write_text("Purple tractors hum beneath the glacier. " * 40)
    page.keyboard.press("h")
    for path in (other, own):
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Use my own transcript").click()
        chooser.value.set_files(path)
        expect(page.get_by_role("dialog")).to_contain_text(path.name)
    expect(page.locator(".transcript")).to_contain_text("HONEY")
    page.get_by_label("Corrections made").get_by_role("button", name="Undo").click()
    expect(page.locator(".transcript")).not_to_contain_text("HONEY")


def test_a_videos_subtitles_can_be_chosen_as_the_transcript(page, serve, folder, talk, truth):
    longear.audio.Source(talk).write_clip(longear.Span(0, 20.4), clip := folder.parent / "a.flac")
    text = media.subrip(truth["sentences"][:4]).replace("guest", "GUEST")
    (subtitles := folder.parent / "eng.srt").write_text(text, "utf-8")
    longear.open(media.remuxed(clip, folder / "film.mkv", subtitles=[subtitles]))
    page.goto(serve(create_app(folder)).url)
    page.get_by_role("link", name="film.mkv").click()
    expect(page.locator(".transcript")).to_contain_text("guest")
    page.keyboard.press("h")
    page.get_by_role("button", name="Use subtitle track 1 (eng)").click()
    expect(page.locator(".transcript")).to_contain_text("GUEST")
