import re
import shlex
from pathlib import Path

import pages
import pytest
from playwright.sync_api import expect
from processes import finish, start
from reviewing import LABELS, NAME, accept, add_questions, claim, label, make_set, reject, rewrite

from longear.data.folder import SetFolder
from longear.data.review import Review
from longear.errors import InputError
from longear.web import review as routes

FERRY, DOG, BAKERY = "the ferry's departure", "a dog barking", "A speaker describes a bakery."
A, B = "reviewer-a", "reviewer-b"


@pytest.fixture
def path(tmp_path: Path) -> Path:
    return make_set(tmp_path / "set")


@pytest.fixture
def reviewing(serve, path):
    """`reviewing()` serves the set to a reviewer."""

    def start(name=A, settling=False, kinds=()):
        review = Review(path, kinds)
        return serve(routes.review_app(review, review.desk(name, settling)))

    return start


def saved(path, name=A):
    return [(v.decision, v.content) for v in Review(path).desk(name).history()]


def words(page):
    return page.locator("textarea.text")


def visit(page, server, text=FERRY):
    page.goto(server.url)
    expect(words(page)).to_have_value(text)


def played_into(page, start, end):
    """Playback stops a frame or so after `end`."""
    script = """([start, end]) => [...document.querySelectorAll("audio")].some(
        ({currentTime}) => currentTime > start && currentTime < end + 0.4)"""
    page.wait_for_function(script, arg=[start, end])


def hear_and_accept(page):
    page.keyboard.press("p")
    page.wait_for_selector(".accept:not(.unheard)")
    page.keyboard.press("a")


def all_saved(page):
    expect(page.locator(".saving")).to_have_text("All saved")


def test_labels_are_heard_judged_undone_and_exported_from_the_keyboard(page, reviewing, path):
    visit(page, reviewing(kinds=["TAG"]))
    page.keyboard.press("a")  # which plays a label that has not been heard, and accepts nothing
    played_into(page, 1, 5)
    page.wait_for_selector(".accept:not(.unheard)")
    assert saved(path) == []
    for key in ("ArrowRight", "ArrowRight", "d"):
        page.keyboard.press(key)
    for key in ("Shift+ArrowRight", "e"):
        page.keyboard.press(key)
    page.keyboard.type(" at dawn\n")
    page.keyboard.press("a")
    expect(words(page)).to_have_value(DOG)
    played_into(page, 15, 18)
    page.keyboard.press("r")
    expect(page.get_by_text("Every label is judged")).to_be_visible()
    page.keyboard.press("z")
    expect(words(page)).to_have_value(DOG)
    all_saved(page)
    ((decision, content),) = saved(path)
    assert (decision, content.start, content.end) == ("accept", 1.2, 6)
    assert content.text == f"{FERRY} at dawn"

    page.keyboard.press("x")
    page.get_by_role("button", name="Export 1 label").click()
    expect(page.get_by_text("Exported 1 label from 1 recording")).to_be_visible()
    (exported,) = SetFolder(path.with_name("set-verified")).labels()
    assert (exported.end, exported.verified_by) == (6, (A,))


def test_a_held_key_or_a_double_click_judges_one_label(page, reviewing, path):
    visit(page, reviewing())
    for _ in range(5):
        page.keyboard.down("r")
    page.keyboard.up("r")
    page.get_by_role("button", name="Reject").dblclick()
    all_saved(page)
    assert [content.text for _, content in saved(path)] == [FERRY, DOG]


def rewrite_as(page, text):
    words(page).fill(text)
    page.keyboard.press("Enter")


def test_edits_outlast_a_reload_and_a_mistaken_rejection(page, reviewing, path):
    visit(page, reviewing())
    rewrite_as(page, "the boat goes")
    expect(page.locator(".saving")).to_have_text("1 edit not accepted yet")
    page.reload()
    expect(words(page)).to_have_value("the boat goes")
    page.keyboard.press("r")
    all_saved(page)
    page.reload()
    expect(words(page)).to_have_value(DOG)
    page.keyboard.press("z")
    expect(words(page)).to_have_value("the boat goes")

    hear_and_accept(page)
    page.keyboard.press("k")
    rewrite_as(page, "the ship sails")  # An accepted label needs no second A.
    page.get_by_label("End", exact=True).fill("5:5")
    page.keyboard.press("Enter")
    expect(page.locator(".mistyped")).to_contain_text("“5:5” is not a time")
    all_saved(page)
    assert [(d, c.text, c.end) for d, c in saved(path)][-1] == ("accept", "the ship sails", 5)
    page.get_by_label("Show", exact=True).select_option("Everything")
    page.get_by_label("Filter by words").fill("ship")
    expect(page.locator(".queue-text")).to_have_text(["the ship sails"])


def test_an_older_tab_catches_up_and_cannot_overrule_what_it_has_not_seen(page, reviewing, path):
    page.route("**/api/verdicts?*", lambda route: route.abort())  # which keeps this tab behind
    visit(page, reviewing())
    accept(Review(path), A, FERRY, text="the boat goes")
    hear_and_accept(page)
    expect(page.locator(".unsaved")).to_contain_text("in another tab")
    assert [content.text for _, content in saved(path)] == ["the boat goes"]

    accept(Review(path), A, DOG, text="a hound baying")
    page.unroute("**/api/verdicts?*")
    page.get_by_role("button", name="Discard").click()
    pages.come_back(page)
    expect(words(page)).to_have_value("a hound baying")
    expect(page.locator(".queue-progress")).to_contain_text("2 of 12 judged")


def test_a_dispute_shows_when_it_arises_and_when_its_ruling_is_undone(page, reviewing, path):
    review = Review(path)
    for text in (FERRY, DOG):
        accept(review, A, text)
    reject(review, B, FERRY)
    reject(review, "reviewer-d", FERRY, settling=True)
    page.goto(reviewing("reviewer-d", settling=True).url)
    page.get_by_role("button", name="Undo the last").click()
    page.get_by_label("Show", exact=True).select_option("Disputed")
    expect(page.locator(".queue-text")).to_have_text([FERRY])
    page.get_by_role("button", name="Reject").click()
    expect(page.get_by_text("No disputes are left")).to_be_visible()
    reject(review, B, DOG)
    pages.come_back(page)
    expect(page.get_by_role("textbox", name="Query")).to_have_value(DOG)


def test_an_export_suggests_a_quoted_command_only_if_a_model_can_be_scored(page, serve, tmp_path):
    review = Review(make_set(tmp_path / "Ann's set"))
    accept(review, A, "a siren wailing")
    page.goto(f"{serve(routes.review_app(review, review.desk(A))).url}#export")
    page.get_by_role("button", name="Export 1 label").click()
    expect(page.locator(".exported")).to_contain_text("all atomic entries")
    accept(review, A, FERRY)
    page.reload()
    page.get_by_role("button", name="Export 2 labels").click()
    command = shlex.split(page.locator(".exported code").inner_text())
    assert command == ["longear", "bench", "run", str(tmp_path / "Ann's set-verified-2")]


def test_an_edge_is_dragged_and_heard_and_a_reversed_span_is_offered_corrected(
    page, reviewing, path
):
    rewrite(path, BAKERY, start=39, end=30)
    visit(page, reviewing(), BAKERY)
    expect(page.get_by_label("Flags")).to_contain_text("ends before it starts")
    page.wait_for_selector(".stage-waiting", state="detached")
    box = page.locator(".selection").bounding_box()
    page.mouse.move(box["x"] + box["width"] - 1, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 3, box["y"] + 60, steps=3)
    page.mouse.up()
    page.get_by_label("Start", exact=True).fill("0:29.5")
    page.keyboard.press("Enter")
    page.keyboard.press("Shift+S")
    played_into(page, 28, 29.5)
    hear_and_accept(page)
    all_saved(page)
    ((_, content),) = saved(path)
    assert (content.start, content.end) == (29.5, pytest.approx(33, abs=0.1))


def test_an_input_methods_keys_neither_end_the_edit_nor_judge(page, reviewing, path):
    visit(page, reviewing())
    page.keyboard.press("e")
    (method := pages.InputMethod(page)).compose("dulun")
    expect(words(page)).to_be_focused()
    method.commit("渡轮")
    expect(words(page)).to_have_value(f"{FERRY}渡轮")
    page.keyboard.press("Escape")
    expect(words(page)).to_have_value(FERRY)
    assert saved(path) == []


def test_a_failed_save_is_shown_and_outlives_a_reload(page, reviewing, path):
    server = reviewing()
    visit(page, server)
    (path / "review").write_text("in the way")
    page.keyboard.press("r")
    page.keyboard.press("r")
    expect(page.locator(".unsaved")).to_contain_text(re.compile("2 verdicts not saved.*Cannot"))
    page.on("dialog", lambda question: question.accept())
    page.reload()
    expect(words(page)).to_have_value(BAKERY)
    expect(page.locator(".unsaved")).to_contain_text("2 verdicts not saved")
    (path / "review").unlink()
    all_saved(page)
    assert [content.text for _, content in saved(path)] == [FERRY, DOG]


def test_a_verdict_on_a_label_that_has_changed_is_refused_in_sight(page, reviewing, path):
    server = reviewing()
    visit(page, server)
    rewrite(path, FERRY, text="the ferry's return")
    pages.client(server).get("/api/queue")  # as another tab would
    page.keyboard.press("r")
    page.keyboard.press("r")
    expect(page.locator(".unsaved")).to_contain_text(re.compile("1 verdict refused.*has changed"))
    expect(page.locator(".queue-progress")).to_contain_text("1 of 12 judged")
    page.get_by_role("button", name="Discard").click()
    all_saved(page)
    assert [content.text for _, content in saved(path)] == [DOG]


def test_only_the_one_who_settles_is_sent_others_verdicts(page, reviewing, path):
    review = Review(path)
    accept(review, B, FERRY, text="the boat goes", end=4.5)
    reject(review, "reviewer-c", FERRY)
    blind = pages.client(reviewing())
    for route in ("queue", f"recordings/{NAME}/annotation", "status?quorum=1", "agreement"):
        assert "boat" not in blind.get(f"/api/{route}").text
    assert B not in blind.get("/api/queue").text

    visit(page, reviewing("reviewer-d", settling=True))
    expect(page.get_by_label("Verdicts")).to_contain_text("the boat goes")
    page.keyboard.press("1")
    hear_and_accept(page)
    expect(page.get_by_text("No disputes are left")).to_be_visible()
    all_saved(page)
    outcome = review.outcomes()[claim(review, FERRY).key]
    assert (outcome.content.end, outcome.by) == (4.5, (B, "reviewer-d"))
    page.keyboard.press("g")
    expect(page.locator(".tile", has_text="Agreement rate")).to_contain_text("0.000")


def test_a_questions_answer_is_chosen_by_number(page, reviewing, path):
    add_questions(path)
    visit(page, reviewing(kinds=["question"]), "What leaves?")
    page.keyboard.press("2")
    expect(page.get_by_role("radio", name="A ferry")).to_be_checked()
    hear_and_accept(page)
    all_saved(page)
    assert saved(path)[0][1].detail == "B"


def test_markup_stays_text_and_fits_a_narrow_screen(page, reviewing, path):
    markup = f"<img src=x onerror=alert(1)>{'w' * 200}"
    make_set(path, [label("TAG", 1, 5, markup)], source=markup)
    page.set_viewport_size({"width": 360, "height": 700})
    visit(page, reviewing("<b>a</b>"), markup)
    expect(page.locator(".who")).to_have_text("<b>a</b>")
    expect(page.get_by_role("button", name="Reject")).to_be_in_viewport(ratio=1)
    page.get_by_label("Show or hide the queue").click()
    expect(page.locator(".queue-text").first).to_have_text(markup)
    assert page.locator("img").count() == 1  # the logo
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_long_queue_draws_only_what_is_in_sight_and_filters(page, reviewing, path):
    many = [label("TAG", 1, 5, f"query {number}") for number in range(2000)]
    SetFolder(path).save_labels(NAME, [*many, *LABELS[2:]])
    visit(page, reviewing(), "query 0")
    assert page.locator(".queue-row").count() < 30
    page.keyboard.press("/")
    page.keyboard.type("y 1999\n")
    expect(words(page)).to_have_value("query 1999")
    page.get_by_label("Kind").select_option("DAC")
    page.get_by_role("button", name="Clear the filters").click()
    expect(page.locator(".queue-progress")).to_contain_text("0 of 2,010 judged")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Nudge that edge")


def test_without_its_audio_a_label_cannot_be_accepted(page, reviewing, path):
    (path / f"audio/{NAME}.wav").rename(path / "away.wav")
    visit(page, reviewing())
    expect(page.get_by_text("The audio cannot be played")).to_be_visible()
    expect(page.get_by_role("button", name="1 problem")).to_be_visible()
    page.keyboard.press("a")
    expect(page.locator(".toast")).to_contain_text("without its audio")
    (path / "away.wav").rename(path / f"audio/{NAME}.wav")
    page.get_by_role("button", name="Try again").click()
    played_into(page, 1, 5)
    assert saved(path) == []


def test_an_empty_set_and_a_failed_load_say_what_to_do(page, reviewing, path):
    make_set(path, (), speech=(), sound=())
    server = reviewing()
    (path / "review").mkdir()
    (path / "review/x.jsonl").write_text("{}\n")
    page.goto(server.url)
    expect(page.get_by_role("alert")).to_contain_text("x.jsonl:1: not a verdict")
    (path / "review/x.jsonl").unlink()
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("Nothing to review yet")).to_be_visible()


def test_a_tab_left_open_cannot_judge_in_the_next_reviewers_name(reviewing, path):
    http = pages.client(reviewing(B))
    verdict = {"id": "0" * 32, "ruling": False, "decision": "reject"}
    verdict["subject"] = claim(Review(path), FERRY).key
    assert http.post("/api/verdicts", json=verdict | {"reviewer": A}).status_code == 409
    assert http.get("/api/recordings/other/audio").status_code == 400
    assert not (path / "review").exists()


def test_more_labels_than_the_page_takes_are_refused(reviewing, monkeypatch):
    monkeypatch.setattr(routes, "MAX_LABELS", 5)
    with pytest.raises(InputError, match="--kind or --split"):
        reviewing()


def test_the_command_serves_the_page_for_the_named_reviewer(page, path):
    process = start("data", "review", path, "--reviewer", A, "--port", 0)
    try:
        page.goto(process.stdout.readline())
        expect(words(page)).to_have_value(FERRY)
        page.keyboard.press("r")
        all_saved(page)
    finally:
        process.kill()
        finish(process)
    assert [decision for decision, _ in saved(path)] == ["reject"]
