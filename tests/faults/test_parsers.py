"""Any text gives a result or a clear error, and no text takes long."""

import json
import math
import signal
from contextlib import contextmanager, suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from longear.bench import commands
from longear.bench.report import page, text
from longear.bench.scoring import Scorer
from longear.bench.sets import read_release
from longear.errors import InputError
from longear.jobs import record_io
from longear.reasoning import Grounding, replies
from longear.reasoning.tasks import MAX_TEXT
from longear.search.parsing import Parser
from longear.search.plan import Clock
from longear.span import parse_span, parse_time

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=300,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
PARSER = Parser(600.0, ["Speaker 1", "Ann (host)"], lambda phrase: None)
CUES = """
    1 0 99999 1.5 ٣ ² 十 二十 两 a half 1:00 3:75 s seconds minute minutes hour 分 秒 小时 第
    倒数 at around from to between and before after during the first last second 3rd number #
    time speaker Ann (host) says " ' “ ” 之前 之后 之间 在 的 , . - İ ſ K
"""


def texts_of(pieces):
    piece = st.sampled_from([*pieces, " ", " ", " "]) | st.characters(codec="utf-8")
    return st.lists(piece, max_size=16).map("".join)


@contextmanager
def promptly():
    """Work that grows as the square of its input takes minutes here; this allows seconds of CPU."""

    def give_up(*_):
        pytest.fail("the work grows faster than its input")

    before = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, 10)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


@seeded
@given(
    texts_of(
        [
            "0",
            "7",
            "59",
            "60",
            "99999999",
            ":",
            ".",
            ",",
            "s",
            "-",
            "to",
            "：",
            "７",
            "٣",
            "²",
            "e",
            "inf",
            "\n",
            "[",
            "]",
        ]
    )
)
def test_a_time_is_finite_or_refused_in_one_line(text):
    for parse, last in ((parse_time, float), (parse_span, lambda span: span.end)):
        try:
            assert 0 <= last(parse(text)) < math.inf
        except InputError as error:
            assert str(error).isprintable()


@seeded
@given(texts_of([*CUES.split(), *(f"{cue} " for cue in CUES.split())]))
def test_any_query_is_read_into_a_plan_with_sound_times(query):
    plan = PARSER.query(query)
    for target in (plan.target, *(relation.anchor.target for relation in plan.relations)):
        if isinstance(target, Clock):
            assert 0 <= target.span.start <= target.span.end < math.inf


@pytest.mark.parametrize(
    "unit", ["1s ", "十一分", "1分1秒", "大约", "'a' ", "之后", "ﷺ", "after a, "]
)
def test_a_query_that_repeats_itself_is_read_or_refused_promptly(unit):
    query = f"at 1 minute {unit * MAX_TEXT}"[:MAX_TEXT]
    with promptly(), suppress(InputError):
        assert PARSER.query(Grounding(query).query).target


@pytest.mark.parametrize("unit", [" ", '{"', '{"a":[', "1:", "<1>a", "answer "])
def test_a_reply_that_loops_is_read_promptly(unit):
    reply = f"1{unit * (200_000 // len(unit))}x"
    with promptly():
        assert replies.choice_in(reply, ["one", "two"]) is None
        assert all(span.duration == 0 for span in replies.spans_in(reply))
        assert all(span.duration == 0 for span, _ in replies.captions_in(reply))
        with pytest.raises(InputError) as refusal:
            parse_span(reply)
    assert len(str(refusal.value)) < 200


TURNS = [{"role": "user", "content": "where?"}, {"role": "assistant", "content": "[0:01 - 0:02]"}]
ASKED = {"qa_id": "S_EN_1_Q1", "audio_path": "a.wav", "question": "?", "correct_option": "A"}
ADS = {"ads_segment": [{"start": 1, "end": 2}], "word_timestamp": [{"end": 9}]}
ANSWER = {"response": "[0:01 - 0:03]", "exact": "1 - 3", "latency": 1, "duration": 9, "guessed": 0}
# For each task, a release's files and then its answers, with one record in each.
SOUND = {
    "tag": {
        "meta/bench-EN-meta.jsonl": {"id": "a", "duration": 9, "scenario": "talk"},
        "task/bench-EN-TAG.jsonl": {"messages": TURNS, "audios": ["a"], "span": [1, 2], "id": "r"},
        "answers": ANSWER | {"id": "r", "labels": "[0:01 - 0:02]", "span": [1, 2]},
    },
    "chain": {
        "metadata/chain/S.jsonl": ASKED | {"options": ["A. x", "B. y"], "step": 1},
        "answers": {"qa_id": "S_EN_1_Q1", "answer": "A"},
    },
    "ads": {
        "advertisement.json": {"audio": "a.wav", "question": "?", "groundtruth": ADS},
        "answers": ANSWER | {"audio": "a.wav"},
    },
}
ODD = [None, True, -1, 0, 1e308, 10**400, math.nan, math.inf, "", "x", "\ud800", [], [[]], {}]


def places(value, path=()):
    inner = value.items() if isinstance(value, dict) else ()
    for key, member in enumerate(value) if isinstance(value, list) else inner:
        yield (*path, key)
        yield from places(member, (*path, key))


@settings(seeded, max_examples=200)
@given(st.sampled_from(list(places(SOUND))), st.sampled_from(ODD), st.booleans())
def test_any_value_in_a_release_or_its_answers_is_scored_or_refused(tmp_path, at, odd, official):
    records = holder = json.loads(json.dumps(SOUND))
    for key in at[:-1]:
        holder = holder[key]
    holder[at[-1] if at[1:] else "nowhere"] = odd
    task, folder = at[0], tmp_path / at[0]
    for name, record in records[task].items():
        record_io.write_text(folder / name, json.dumps(record))
    for with_release in (True, False):
        with suppress(InputError):
            release = read_release(folder, [task]) if with_release else None
            scores = commands.score([folder / "answers"], task, release, Scorer(official=official))
            assert all(math.isfinite(n) for r in scores.rows for t in r.tallies.values() for n in t)
            assert text.markdown([scores]) and page.page([scores])


@seeded
@given(texts_of(['{"a": 1}', "{", "}", "[", "]", '"', ",", "\n", "```", "9" * 5000, "[" * 5000]))
def test_any_file_gives_records_and_notes_or_is_refused(tmp_path, content):
    (tmp_path / "rows").write_text(f'{{"first": 1}}\n{content}', "utf-8")
    notes = []
    rows = [row for _, row in record_io.records(tmp_path / "rows", notes)]
    assert rows[0] == {"first": 1} and len(notes) >= rows.count(None)


def test_files_past_the_limits_are_refused_promptly(tmp_path):
    path = tmp_path / "rows.jsonl"
    for content, cause in (
        ("{broken\n" * 1_000_000, "not valid JSON"),
        (json.dumps({"text": "x" * record_io.MAX_LINE}), "longer than the limit"),
    ):
        path.write_text(content)
        with promptly(), pytest.raises(InputError, match=cause):
            list(record_io.records(path, []))
    with path.open("wb") as file:
        file.truncate(record_io.MAX_FILE + 1)  # which takes no room
    with pytest.raises(InputError, match="over the limit"):
        list(record_io.records(path, []))
