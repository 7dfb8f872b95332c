import json
import re
from collections import Counter

import processes
import pytest
import talks
from hypothesis import given, settings
from hypothesis import strategies as st
from reviewing import accept
from servers import serving
from talks import rows_in

from longear.bench.sets import read_release
from longear.data.anchors import write_questions
from longear.data.anchors.drafts import Choice, Open, read_draft
from longear.data.folder import SetFolder
from longear.data.outcomes import BadReply
from longear.data.review import Review
from longear.errors import InputError
from longear.span import Span
from longear.thinkers.served.lines import tokens

CHOICE = {"right": "the blue one", "wrong": ["the pink one", "the grey one", "the teal one"]}
OPEN = {
    "answer": "It is blue.",
    "criteria": [
        {"criterion": "Names the colour", "weight": 2},
        {"criterion": "Is sure", "weight": 1},
    ],
}


@pytest.fixture
def folder(tmp_path):
    made = SetFolder.create(tmp_path)
    talks.add(made, talks.talk("talk", 200), "test")
    return made


def examiner(drafts=None, known=(), mistaken=()):
    """A model that knows the answer when it is shown the material, and on `known` dimensions.

    `drafts` changes what it writes, by dimension.
    """

    def model(request):
        text = request.text
        if asked := re.search(r"within that (\w+):", text):
            start, end = re.search(r"^([\d:]+)-([\d:]+) ", text, re.MULTILINE).groups()
            draft = {"question": f"Which, by {asked[1]}?", "start": start, "end": end}
            return json.dumps(
                draft | (OPEN if "criteria" in text else CHOICE) | (drafts or {}).get(asked[1], {})
            )
        if graded := re.search(r"<graded>(.*)</graded>", text, re.DOTALL):
            return "yes" if "blue" in graded[1] else "no"
        informed = "cannot hear" not in text and not any(name in text for name in mistaken)
        if informed or any(name in text for name in known):
            letter = re.search(r"(\w)\. the blue one", text)
            return letter[1] if letter else "Blue: blue."
        pink = re.search(r"(\w)\. the pink one", text)
        return pink[1] if pink and "cannot hear" not in text else "A"

    return model


def test_each_level_and_dimension_gets_questions_that_the_bench_reads(folder):
    with serving(examiner()) as server:
        command = ("data", "questions", folder.path, "--llm", server.url, "--json")
        assert json.loads(processes.run(*command).stdout)["notes"] == []
        asked = len(server.requests)
        write_questions(folder.path, llm=server.url)
    assert len(server.requests) == asked
    release = read_release(folder.path, ["accuracy", "rubric"], "EN", split="test")
    assert not release.notes and len({item.facets["dimension"] for item in release.items}) == 9
    assert set(Counter((i.task, i.facets["level"]) for i in release.items).values()) == {3}
    chosen, graded = release.items[:9], release.items[9:]
    assert {item.options[item.label] for item in chosen} == {"the blue one"}
    assert len({item.label for item in chosen}) > 2
    assert {item.label.weights for item in graded} == {(2, 1)}
    assert release.audio_of(chosen[0]) == folder.audio("talk")
    assert rows_in(folder.path / "metadata/rubric/S.jsonl")[0]["provenance"][0]["name"] == "mock"


def test_the_model_reads_the_transcript_as_review_has_left_it(folder):
    misheard = folder.annotation("talk").speech[3].transcription
    accept(Review(folder.path), "tester", misheard, text="These are the true words.")
    with serving(examiner()) as server:
        write_questions(folder.path, ["accuracy"], llm=server.url)
    shown = " ".join(request.text for request in server.requests)
    assert "These are the true words." in shown and misheard not in shown


def test_a_model_of_the_same_name_on_another_server_is_asked_afresh(folder):
    with serving(examiner()) as one, serving(examiner()) as another:
        for server in (one, another):
            write_questions(folder.path, ["accuracy"], llm=server.url)
    assert len(another.requests) == len(one.requests) > 0


def test_a_judged_question_is_replaced_only_by_force(folder):
    with serving(examiner()) as server:
        write_questions(folder.path, ["accuracy"], llm=server.url)
        review = Review(folder.path, ["question"])
        for claim in review.claims.values():
            review.desk("tester").accept(claim)
        write_questions(folder.path, ["rubric"], seed=1, llm=server.url)
        with pytest.raises(InputError, match="--force"):
            write_questions(folder.path, seed=1, llm=server.url)
        assert len(Review(folder.path).judged()) == 9
        write_questions(folder.path, seed=1, force=True, llm=server.url)
    assert len(Review(folder.path).judged()) < 9


def test_questions_that_need_no_recording_or_are_unsound_are_dropped(folder):
    drafts = {
        "counting": {"end": "09:00"},
        "tracking": {"right": "the blue one, which is the one that she chose", "answer": "Red."},
        "logical": {"wrong": ["The blue one.", "b", "c"], "criteria": []},
        "relational": {"question": "Which, by localization?"},
    }
    with serving(examiner(drafts, known=["causal"], mistaken=["recognition"])) as server:
        notes = write_questions(folder.path, llm=server.url).notes
    causes = {tuple(re.match(r"talk: no (\w+) question on (\w+)", n).groups()): n for n in notes}
    for mode in ("accuracy", "rubric"):
        assert "without the recording" in causes[mode, "causal"]
        assert "with the material" in causes[mode, "recognition"]
        assert "times within" in causes[mode, "counting"]
        assert "repeats" in causes[mode, "relational"]
        assert len(rows_in(folder.path / f"metadata/{mode}/S.jsonl")) == 3
    assert "length" in causes["accuracy", "tracking"] and "own" in causes["rubric", "tracking"]
    assert "differ" in causes["accuracy", "logical"] and "criteria" in causes["rubric", "logical"]


def test_a_question_on_part_of_a_long_recording_says_which_part(folder):
    with serving(examiner()) as server:
        write_questions(folder.path, ["accuracy"], llm=server.url, context=1200)
    assert max(tokens(request.text) for request in server.requests) < 1200 * 7 / 8
    rows = rows_in(folder.path / "metadata/accuracy/S.jsonl")
    assert len({re.match(r"Between [\d:]+ and [\d:]+: Which", r["question"])[0] for r in rows}) > 4


@pytest.mark.parametrize("letters", [[""] * 4, ["C. ", "A. ", "B. ", "D. "]])
def test_an_option_loses_a_models_letter_and_keeps_its_own_initial(letters):
    options = ["E. coli", "U.S. beef", "Raw milk", "Old eggs"]
    right, *wrong = map(str.__add__, letters, options)
    assert Choice("Which?", 5, 30, right, wrong).options == options


def test_a_model_is_required(folder):
    with pytest.raises(InputError, match="--llm"):
        write_questions(folder.path)


values = st.recursive(
    st.none() | st.floats() | st.integers() | st.sampled_from(["", "00:10", "00:20", "A. x", "y"]),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["criterion", "weight"]), inner)
    ),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.sampled_from([Choice, Open]), st.sampled_from([*CHOICE, *OPEN, "start", "end"]), values)
def test_any_reply_is_a_draft_within_the_material_or_a_bad_reply(kind, field, value):
    reply = CHOICE | OPEN | {"question": "Which?", "start": 5, "end": 30, field: value}
    try:
        draft = read_draft(kind, Span(0, 60), json.dumps(reply))
    except BadReply:
        return
    assert 0 < draft.evidence(Span(0, 60)).duration <= 60
