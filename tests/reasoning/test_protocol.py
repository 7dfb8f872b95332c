import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from longear.reasoning import (
    Caption,
    Crop,
    DenseCaptioning,
    Grounding,
    Match,
    Move,
    Question,
    Reply,
    Section,
    Settings,
    Step,
    TargetedCaptioning,
    Trajectory,
    protocol,
)
from longear.span import Span

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)

WHOLE = Span(0, 7200)
FIND = Grounding("a dog barks")
TASKS = [FIND, DenseCaptioning(WHOLE), TargetedCaptioning(WHOLE), Question("Who?", ("Al", "Bo"))]
TIMELINE = "<timeline>\n<00:00>Rain.<00:30>\n<00:30>A dog.<01:00>\n</timeline>\n"
CALL = """<tool_call>
{"name": "crop_audio", "arguments": {"start_sec": 30, "end_sec": 60}}
</tool_call>"""
FIRST = f"{TIMELINE}<think>Look late.</think>\n{CALL}"
LAST = "<think>Heard it.</think>\n<answer>[00:40 - 00:45]</answer>"

TAGS = ["audio", "answer", "think", "timeline", "tool_call", "00:10", "|im_end|"]
pieces = st.sampled_from(
    [f"<{slash}{tag}>" for tag in TAGS for slash in ("", "/")]
    + ["&lt;", "&amp;", "&", '"', "\\", "{", "}", "狗", "[00:01 - 00:02]", CALL, " "]
) | st.text(max_size=4)
soup = st.lists(pieces, max_size=12).map("".join)
words = soup.map(lambda text: " ".join(text.split())).filter(bool)
spans = st.lists(st.integers(0, 7200), min_size=2, max_size=2, unique=True).map(sorted)


@seeded
@given(words, words, spans, st.integers(0, len(TASKS) - 1))
def test_what_is_written_is_read_back_whatever_tags_the_text_holds(text, thought, span, kind):
    task, timeline = TASKS[kind], (Section(*span, text),)
    answer = [
        [Match(*span, 1.0, "")],
        [Caption(*span, text)],
        [Caption(0, 7200, text)],
        Reply("B", 1),
    ][kind]
    moves = [Move(thought, crop=(Span(span[0] + 0.25, span[1]),)), Move(thought, answer=answer)]
    steps = (Step(moves[0], (Crop(moves[0].crop[0], None),)), Step(moves[1]))
    messages = protocol.conversation(Trajectory(task, timeline, steps), WHOLE)
    turns = [message["content"] for message in messages[1::2]]

    assert [message["role"] for message in messages] == ["user", "assistant", "tool", "assistant"]
    assert [protocol.read_turn(turn, task) for turn in turns] == [
        protocol.Turn(timeline, moves[0]),
        protocol.Turn((), moves[1]),
    ]
    assert protocol.well_formed(turns, task)
    assert sum(message["content"].count("<audio>") for message in messages) == 2


@seeded
@given(words)
def test_a_query_opens_no_tag(query):
    content = protocol.opening(Grounding(query), WHOLE)["content"]
    assert content.startswith("<audio>") and content.count("<") == 1
    assert query.rstrip(".") in protocol.unescape(content)


@seeded
@given(soup, st.sampled_from(TASKS))
def test_any_text_is_a_crop_an_answer_or_a_fault(text, task):
    move = protocol.read_turn(text, task).move
    assert bool(move.crop) + (move.answer is not None) + bool(move.fault) == 1
    assert not protocol.well_formed([text, text], task)


def test_the_turns_are_written_as_the_checkpoint_writes_them():
    sections = [Section(0, 30, "Rain."), Section(30, 60, "A dog.")]
    assert protocol.write_turn(sections, Move("Look late.", (Span(30.0, 60.0),)), FIND) == FIRST
    assert protocol.write_turn((), Move("Heard it.", answer=[Match(40, 45, 1, "")]), FIND) == LAST
    assert protocol.TOOL_REPLY == '{"result": "Segment extracted: <audio>"}'


@pytest.mark.parametrize(
    "turns",
    [
        [],
        [FIRST],
        [LAST],
        [FIRST, "<answer>[00:40 - 00:45]</answer>"],
        [FIRST, LAST + " Done."],
        [FIRST, TIMELINE + LAST],
        [FIRST, LAST.replace("[00:40 - 00:45]", "soon")],
        [FIRST, LAST.replace("00:45", "00:35")],
        [FIRST, LAST.replace("00:45", "00:40")],
        [FIRST + CALL, LAST],
        [FIRST.replace("crop_audio", "search"), LAST],
        [FIRST.replace("60}", "20}"), LAST],
        [FIRST.replace("60}}", "60}"), LAST],
        [FIRST.replace("<00:30>A", "<00:20>A"), LAST],
        [FIRST.replace("<01:00>", "<00:10>"), LAST],
        [FIRST.replace("Look late.", " "), LAST],
        [FIRST, *[FIRST.removeprefix(TIMELINE)] * 3, LAST],
    ],
)
def test_any_departure_from_the_schema_is_ill_formed(turns):
    assert protocol.well_formed([FIRST, LAST], FIND)
    assert not protocol.well_formed(turns, FIND)


def test_each_ablation_has_its_own_schema():
    direct, untimed = Settings(timeline=False, cropping=False), Settings(timeline=False)
    assert protocol.well_formed(["<answer>[00:40 - 00:45]</answer>"], FIND, direct)
    assert protocol.well_formed([FIRST.removeprefix(TIMELINE), LAST], FIND, untimed)
    assert not protocol.well_formed([FIRST, LAST], FIND, untimed)
    assert not protocol.well_formed([FIRST.removeprefix(TIMELINE), LAST], FIND, direct)
    assert protocol.well_formed([TIMELINE], None) and not protocol.well_formed([FIRST], None)


def test_a_model_that_uses_other_tags_is_still_understood():
    turn = protocol.read_turn(f"<00:00>Rain.<00:30>\nI will listen.\n{CALL}", FIND)
    assert (turn.timeline, turn.move.crop) == ((Section(0, 30, "Rain."),), (Span(30, 60),))
    assert protocol.read_turn("[00:40 - 00:45]", FIND).move.answer == [Match(40, 45, 1.0, "")]
    assert protocol.read_turn("<think>It is at [00:40 - 00:45]", FIND).move.fault
    assert protocol.read_turn("<00:00>Rain.<00:30>", TASKS[1]).move.answer


@pytest.mark.parametrize("labels", [("", ""), ("A. ", "B. "), ("(A) ", "(B) ")])
def test_an_option_loses_its_label_and_keeps_its_initials(labels):
    options = tuple(map(str.__add__, labels, ("U.S. Army", "E. coli")))
    assert "\nA. U.S. Army\nB. E. coli\n" in protocol.prompt(Question("Which?", options), WHOLE)
