"""The grammar that a checkpoint's decoding is held to. It needs no model."""

import random

import pytest

from longear.reasoning import (
    Caption,
    DenseCaptioning,
    Grounding,
    Match,
    Move,
    Question,
    Reply,
    Section,
    Settings,
    TargetedCaptioning,
    protocol,
)
from longear.reasoning.tasks import inside
from longear.span import Span
from longear.thinkers.checkpoint.grammar import TurnGrammar

WHOLE = Span(0, 3725.4)
TIMELINE = (Section(0, 70, "a greeting, “你好”"), Section(70, 3725, "1 < 2"))
ANSWERS = {
    Grounding("a bell"): [Match(3700, 3710, 1, ""), Match(5, 9, 1, "")],
    Grounding("nothing"): [],
    DenseCaptioning(Span(60, 200)): [Caption(60, 90, 'she says "no"'), Caption(95, 200, "a\\b")],
    TargetedCaptioning(Span(3, 9)): [Caption(3, 9, "rain")],
    Question("Why?"): Reply("Because."),
    Question("Which?", ("one", "two")): Reply("two", 1),
}
PIECES = [
    *'<>/[]{}":,.\\- \n0123456789ABxé',
    "think",
    "answer",
    "tool_call",
    "timeline",
    "00:",
    "</",
]


@pytest.mark.parametrize("task", ANSWERS)
def test_every_prefix_of_a_turn_that_training_teaches_is_allowed(task):
    grammar = TurnGrammar(task, WHOLE, may_crop=True)
    for move in (Move("Look.", (Span(12.5, 40),)), Move("Yes.", answer=ANSWERS[task])):
        turn = protocol.write_turn(TIMELINE, move, task)
        assert grammar.ending(turn) == ""
        assert all(grammar.ending(turn[:length]) for length in range(len(turn)))


@pytest.mark.parametrize("task", ANSWERS)
def test_whatever_is_allowed_ends_in_a_turn_that_the_loop_accepts(task):
    rng, whole, kinds = random.Random(0), Span(0, 200.5), set()
    grammar = TurnGrammar(task, whole, may_crop=True)
    for _ in range(12):
        text = ""
        for _ in range(rng.randrange(400)):
            piece = rng.choice([rng.choice(PIECES), grammar.ending(text)[: rng.randint(1, 3)]])
            piece += "<tool_call>" * (text + piece).endswith("</think>") * rng.randrange(2)
            text += piece * (grammar.ending(text + piece) is not None)
        turn = text + grammar.ending(text)
        move = protocol.read_turn(turn, task).move
        kinds.add(bool(move.crop))
        if move.crop:
            assert inside(move.crop[0], whole)
            last = protocol.write_turn((), Move("Yes.", answer=ANSWERS[task]), task)
            assert protocol.well_formed([turn, last], task), turn
        else:
            task.check(move.answer, whole)
            assert protocol.well_formed([turn], task, Settings(1)), turn
    assert kinds == {True, False}


@pytest.mark.parametrize(
    "text",
    [
        "<answer>",
        "<think>a</think><tool_call>",
        "<think> </",
        "<think>a</think><answer>not",
        "<think>a</think><answer>[00:09 - 00:08",
        "<think>a</think><answer>[00:6",
        "<think>a</think><answer>[63",
        "<think>a</think><answer>[00:01 - 00:02]</answer>.",
    ],
)
def test_what_would_be_malformed_or_refused_is_not_allowed(text):
    grammar = TurnGrammar(Grounding("a bell", guess=True), WHOLE, timeline=False)
    assert grammar.ending(text) is None
