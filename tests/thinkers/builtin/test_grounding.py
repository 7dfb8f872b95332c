from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from longear.search.document import Document
from longear.span import Span
from longear.thinkers.builtin import BuiltinThinker, prepare
from longear.tracks.records import Event, Tracks
from scripts import heard, read_out, reasoner

CROWS = [Span(35.843, 36.29), Span(102.337, 102.784), Span(173.201, 173.647)]


@pytest.mark.parametrize(
    ("query", "span"),
    [
        ("cold killed the batteries, so a new supplier and new tests cost half a year", (44, 58)),
        ("stranded in the hills with a damaged bike, he is helped by a pensioner", (154, 168)),
        ("where she explains why the launch slipped", (44.2, 58.4)),
        ("A small solar panel keeps it running all year", (32.3, 35.1)),
        ("蜂蜜的收成", (91, 101.6)),
        ("NORWAY", (141.1, 144.6)),
        ("what the man says after the second music", (137.6, 149.7)),
        (
            "一位男性讲述他在山里车链断了，推车走了五个小时，之后一位退休教师帮他修好了车。",
            (154, 168),
        ),
        ("when Speaker 2 speaks last", (184, 186.2)),
        ("a parasite can wipe out the colony", (118, 127)),
        ("去年收了四十罐蜂蜜", (91, 97)),
        ('"good pair of gloves"', (180, 183.4)),
        ("the second time she mentions hives", (87, 90.4)),
        ("what is said at 1:02", (62, 64)),
        ("the second half", (96.7, 193.3)),
        ("the part about beekeeping", (72, 128)),
    ],
)
def test_speech_is_found_with_its_own_edges(podcast, query, span):
    assert podcast.find(query)[0].iou(Span(*span)) > 1 / 3


@pytest.mark.parametrize(
    ("query", "places"),
    [
        ("the second time a crow caws", [1]),
        ("a raven, for the last time", [2]),
        ("the second-to-last caw", [1]),
        ("every time a crow calls", [0, 1, 2]),
        ("all the crows in the second half", [1, 2]),
        ("the crow around 1:50", [1]),
        ("a crow in the first two minutes", [0, 1]),
        ("a crow in the first sixty seconds", [0]),
        ("a crow in the last ninety seconds", [2]),
        ("the first caw after the door slams", [1]),
        ("the crow cawing while it rains", [2]),
        ("a crow between the door and the second piece of music", [1]),
        ("the last crow before he talks about cycling through Norway", [1]),
        ("After she says that the honey tastes of lime flowers, the second crow", [2]),
        ("关门声之后第一次乌鸦叫", [1]),
        ("最後一次烏鴉叫", [2]),
    ],
)
def test_sounds_are_counted_and_ordered(podcast, query, places):
    assert sorted(match.span for match in podcast.find(query)) == [CROWS[i] for i in places]


@pytest.mark.parametrize(
    ("query", "start"),
    [
        ("music between the bees and the bicycle trip", 128.931),
        ("the rainy stretch", 141),
        ("where the volume dips", 112),
        ("the opening tune", 0.5),
    ],
)
def test_backgrounds_and_edits_are_found_by_ordinary_words(podcast, query, start):
    assert podcast.find(query)[0].start == start


@pytest.mark.parametrize(
    ("query", "count"),
    [("every mention of bees", 5), ("all sounds", 4), ("all edits", 1), ("any crow or door", 4)],
)
def test_all_occurrences_are_returned(podcast, query, count):
    assert len(podcast.find(query)) == count


def test_another_voice_than_the_one_described_lowers_the_score(podcast):
    hers, his = (
        podcast.find(f"the {who} talks about a grandmother")[0] for who in ("woman", "man")
    )
    assert hers.score > 0.9 and his.score < 0.7


def test_speech_is_found_by_what_comes_before_it(podcast):
    assert podcast.find("what is said right after the door")[0].text.startswith("Let us talk")


def test_a_voice_picks_between_passages_on_one_subject(podcast):
    for who, speaker in (("man", "Speaker 1"), ("woman", "Speaker 2")):
        match = podcast.find(f"the {who} says something about bees")[0]
        assert next(t for t in match.turns or [match] if "bees" in t.text).speaker == speaker


def test_a_sound_beside_it_picks_between_equal_passages():
    line = "The home side scores a wonderful goal."
    lines = [line, "Tickets go on sale on Monday.", "The car park is closed.", line, "Good night."]
    for start in (1, 19):
        tracks = Tracks(30.0, read_out(lines), sounds=(Event(start, start + 3, "applause", 0.9),))
        query = "Someone excitedly describes a goal, while applause is heard."
        assert reasoner(tracks).find(query)[0].covers(start + 1)


@pytest.mark.parametrize(
    "query",
    [
        "a dog barking",
        "the fourth time a crow caws",
        "the crow after 3:00",
        "how to bake sourdough bread",
        "the election results surprised the markets",
        "an advertisement",
        "🦻",
        "?",
        "all the times",
    ],
)
def test_what_is_absent_is_not_found_unless_a_guess_is_required(podcast, query):
    assert podcast.find(query) == []
    (guess,) = podcast.find(query, guess=True)
    assert guess.score < 0.5 and guess.end <= podcast.heard.whole.end


@pytest.mark.parametrize(
    ("query", "start"),
    [
        ("女子排球隊贏了巴西", 36),
        ("snow grounds flights in Beijing", 0),
        ("讲完房价之后的咳嗽", 35.1),
    ],
)
def test_chinese_is_searched_in_either_script_or_in_english(news, query, start):
    assert news.find(query)[0].start == pytest.approx(start, abs=0.5)


def test_a_sponsor_read_is_found_whole():
    talk = [
        "The Romans built their roads in straight lines.",
        "Their legions could march twenty miles a day.",
        "The empire reached from Britain to Egypt.",
    ]
    read = [
        "This episode is brought to you by Dreamwell mattresses.",
        "A Dreamwell mattress keeps you cool all night.",
        "Use the code HISTORY for twenty percent off your mattress.",
    ]
    tracks = Tracks(54.0, read_out([*talk, *read, *talk]))
    assert [match.span for match in reasoner(tracks).find("all the ads")] == [Span(18, 35)]


def test_the_trace_narrows_from_retrieval_to_the_answer(podcast):
    matches = podcast.find("his bicycle chain snaps in the mountains")
    crop, answer = matches.trace[0].steps
    assert any(c.span.covers(matches[0].middle) for c in crop.crops)
    assert sum(c.span.duration for c in crop.crops) < 0.9 * podcast.heard.whole.duration
    assert matches[0].clock() in answer.move.thought


@pytest.mark.parametrize("limits", [{"timeline": False}, {"cropping": False}, {"max_steps": 1}])
def test_each_ablation_still_answers(podcast_tracks, limits):
    assert reasoner(podcast_tracks, **limits).find("forty jars of honey")[0].covers(95)


def test_candidates_include_passages_when_the_query_reads_as_a_sound(podcast):
    candidates = podcast.thinker.candidates("a crow", 5)
    assert sorted(match.span for match in candidates[:3]) == CROWS
    assert len(candidates) == 5


def test_every_passage_on_a_subject_is_found_without_scoring_all_the_rest(podcast, monkeypatch):
    scored, quote = [], Document.quote
    monkeypatch.setattr(Document, "quote", lambda *given: scored.append(given) or quote(*given))
    found = podcast.find("every time someone talks about a parasite that can wipe out the colony")
    assert found[0].overlap(Span(118, 127))
    assert len(scored) <= len(found) + 2


def test_notes_are_reused_and_follow_a_correction(podcast_tracks):
    before = heard(podcast_tracks)
    prepare(before)
    noted = dict(before.notes)
    prepare(before)
    assert all(before.notes[key] is note for key, note in noted.items())
    speech = (*read_out(["A submarine sank in the harbour."]), *podcast_tracks.speech)
    after = replace(before, tracks=replace(podcast_tracks, speech=speech))
    assert BuiltinThinker(after).candidates("a vessel goes down", 1)[0].start == 0


CUES = (
    'the first second last 0th time every crow music volume up after before during between " ( [ '
    "and or around 1:00 99:99 9999:00:00 0 minutes half she says Speaker 2 { \\ * , ? honey who "
    "what how many long about order ad 第 十 次 之后 之间 和 分 秒 乌鸦叫 说 几 \x00"
)


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.lists(st.sampled_from(CUES.split()), min_size=1, max_size=8).map(" ".join))
def test_any_mix_of_cue_words_gives_spans_within_the_recording(podcast, text):
    spans = [*podcast.find(text, guess=True), *podcast.ask(text).citations]
    spans += podcast.ask(text, ["1:00", "2 at 3:00"]).citations
    assert spans and all(0 <= span.start < span.end <= podcast.heard.whole.end for span in spans)
