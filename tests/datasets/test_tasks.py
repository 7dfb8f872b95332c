import json
import re
import shutil
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest
from annotations import CHINESE, ENGLISH, busy, scripted, set_of, sound
from reviewing import accept, reject
from servers import Raw, serving

from longear.bench.scoring import position
from longear.data.records import TASKS, Passage, Provenance, Sound
from longear.data.review import Review
from longear.data.tasks import make_tasks
from longear.data.tasks.lookup import AnnotationIndex
from longear.data.tasks.rules import by_rules
from longear.errors import InputError, ServerError
from longear.span import Span

ORDINALS = {"first": 0, "second": 1, "third": 2, "last": -1, "final": -1}


@pytest.fixture(scope="module")
def annotation():
    return busy()


@pytest.fixture(scope="module")
def queries(annotation):
    """Nearly every query that the rules can make of it."""
    made = (by_rules(annotation, 60, seed) for seed in range(8))
    return [label for labels in made for label in labels if label.task == "TAG"]


def test_no_query_rests_on_words_that_are_said_twice(queries):
    assert not [query.text for query in queries if "subscribe" in query.text]
    quoted = [
        (query, words) for query in queries for words in re.findall("“…?(.*?)…?”", query.text)
    ]
    assert len(quoted) > 100
    for query, words in quoted:
        (line,) = (number for number, line in enumerate(ENGLISH) if words in line)
        assert any(place.covers(10 * line + 1) for place in (query, *query.landmarks))


def test_an_ordinal_names_the_right_one_of_a_repeated_sound(queries):
    barks = [query for query in queries if query.kind == "sound" and "dog" in query.text]
    assert {query.start for query in barks} == {16, 71, 146}
    for query in barks:
        assert query.start == (16, 71, 146)[ORDINALS[query.text.split()[1]]]


def test_a_sound_found_by_speech_is_the_nearest_of_its_kind_on_that_side(annotation, queries):
    relative = [q for q in queries if q.kind == "relative" and q.duration < 5]
    assert len({query.span for query in relative}) >= 4
    for query in relative:
        (said,) = query.landmarks
        kind = [s.span for s in annotation.sound if s.description in query.text]
        if re.search("after|once", query.text):
            assert query.span == min(s for s in kind if s.start >= said.end)
        elif re.search("before|ahead", query.text):
            assert query.span == max(s for s in kind if s.end <= said.start)
        else:
            assert [query.span] == [s for s in kind if s.overlap(said)]


def test_an_unsure_sound_is_neither_asked_for_nor_counted_past(queries):
    coughs = [query for query in queries if query.span in (Span(96, 97), Span(126, 127))]
    assert coughs and {(query.start, query.kind) for query in coughs} == {(126, "relative")}


def test_sounds_described_in_other_words_count_as_one_kind():
    dogs = Sound(6, 8, "a small dog yapping", "yapping"), Sound(26, 28, "a dog barks", "dog")
    evidence = AnnotationIndex(
        scripted(sounds=[*dogs, Sound(46, 48, "a kettle whistling", "kettle")])
    )
    assert [evidence.place(s) for s in evidence.annotation.sound] == [None, None, (1, 1)]


def test_queries_are_of_every_kind_and_no_two_spans_share_one(queries):
    kinds = {"speech", "speaker", "sound", "relative", "background", "mixed"}
    plain = [label for label in by_rules(scripted(), 9, 0) if label.task == "TAG"]
    assert {query.kind for query in queries + plain} == kinds
    assert len({query.text for query in queries}) == len({(q.text, q.span) for q in queries})


@pytest.mark.parametrize("task", ["TAG", "TAC"])
def test_targets_are_spread_evenly_though_the_sounds_are_not(task):
    lopsided = scripted(sounds=[sound(n * 10 + 6, n * 10 + 8, "dog") for n in range(5)])
    labels = [label for label in by_rules(lopsided, 3, 0) if label.task == task]
    thirds = Counter(position(label.middle / lopsided.duration) for label in labels)
    assert thirds == {"start": 1, "middle": 1, "end": 1}


def test_dense_captions_are_in_order_and_claim_only_what_was_measured(annotation):
    captions = [label for label in by_rules(annotation, None, 0) if label.task == "DAC"]
    assert all(one.end <= following.start for one, following in pairwise(captions))
    for caption in captions:
        assert ("siren" in caption.text) == caption.covers(37.5)
        assert ("cough" in caption.text) == caption.covers(126.5)
        assert not re.search(r"\b(man|woman|he|she)\b", re.sub("“.*?”", "", caption.text))
    assert any("rain falling" in caption.text for caption in captions)


def with_confidence(annotation, word, confidence):
    def heard(sentence):
        words = [replace(w, confidence=confidence if word in w.text else 1) for w in sentence.words]
        return replace(sentence, words=tuple(words))

    return replace(annotation, speech=tuple(map(heard, annotation.speech)))


def test_no_label_quotes_a_doubtful_word_and_review_flags_one_that_does(tmp_path, annotation):
    def quoting(confidence):
        labels = by_rules(with_confidence(annotation, "cellar", confidence), 60, 0)
        return [label for label in labels if "cellar" in label.text]

    assert quoting(0.95) and not quoting(0.3)
    folder = set_of(tmp_path, with_confidence(annotation, "cellar", 0.3))
    folder.save_labels("talk", quoting(0.95)[:1])
    flagged = {
        (claim.kind in TASKS, flag.check)
        for claim, flags in Review(tmp_path).queue(listen=False)
        for flag in flags
    }
    assert flagged == {
        (True, "doubtful-words"),
        (False, "doubtful-words"),
        (False, "doubtful-sound"),
    }


def test_a_question_that_its_own_speaker_seems_to_answer_is_not_quoted_with_the_answer():
    two = scripted(ENGLISH[3:5])
    one = replace(two, speech=tuple(replace(said, speaker="Speaker 1") for said in two.speech))
    for annotation, quoted in ((two, True), (one, False)):
        texts = [label.text for label in by_rules(annotation, 9, 0)]
        assert any("rise?" in text and "cellar" in text for text in texts) == quoted


def test_a_stumbling_sentence_is_not_quoted():
    lines = ("The the baker kneads fresh dough for bread.", *ENGLISH[1:])
    assert not [label for label in by_rules(scripted(lines), 60, 0) if "kneads" in label.text]


def test_a_subject_is_asked_for_only_if_one_passage_is_about_it(annotation):
    passages = (
        Passage(0, 50, "sourdough and yeast", "The baker kneads dough, which must rise all night."),
        Passage(50, 80, "the weekly newsletter"),  # which is not spoken of here
        Passage(80, 110, "subscribing to a newsletter"),  # which is spoken of in three
        Passage(110, 180),
    )
    labels = by_rules(replace(annotation, passages=passages), 60, 0)
    (query,) = (q for q in labels if q.task == "TAG" and "“" not in q.text and q.duration > 42)
    assert query.span == Span(0, 45) and "sourdough and yeast" in query.text
    assert "sourdough and yeast. The baker kneads dough, which" in labels[0].text
    assert not [q for q in labels if q.task == "TAG" and "newsletter" in q.text]


def test_a_chinese_recording_is_labelled_in_chinese():
    chinese = scripted(CHINESE, sounds=[sound(n, n + 2, "dog", language="CN") for n in (16, 66)])
    labels = [label for seed in range(4) for label in by_rules(chinese, 12, seed)]
    assert {label.task for label in labels} == {"DAC", "TAG", "TAC"}
    assert not [label.text for label in labels if re.search("[A-Za-z]", label.text)]
    queries = [label for label in labels if label.task == "TAG"]
    assert not [query for query in queries if "订阅" in query.text]
    assert {q.start for q in queries if q.kind == "sound" and "第一" in q.text} == {16}


def test_a_run_is_seeded_and_is_not_done_twice(tmp_path, annotation):
    folder = set_of(tmp_path, annotation)

    def run(seed):
        return [outcome.state for outcome in make_tasks(tmp_path, seed=seed)], folder.labels()

    (first, labels), again, other, back = run(0), run(0), run(1), run(0)
    assert (first, again, back) == (["made"], (["unchanged"], labels), (["made"], labels))
    assert other[1] != labels and {label.provenance.seed for label in other[1]} == {1}


@pytest.mark.parametrize("part", ["annotations", "labels"])
def test_a_damaged_file_fails_alone(tmp_path, annotation, part):
    set_of(tmp_path, annotation, replace(annotation, name="bad"))
    list(make_tasks(tmp_path))
    (tmp_path / part / "bad.json").write_text('{"labels": [')
    bad, good = make_tasks(tmp_path)
    assert (bad.state, good.state) == ("failed", "unchanged") and "bad.json" in bad.summary
    assert "bad" not in (tmp_path / "meta/bench-EN-meta.jsonl").read_text()


def test_a_label_that_cannot_be_published_costs_only_its_recording(tmp_path, annotation):
    folder = set_of(tmp_path, annotation, replace(annotation, name="bad"))
    list(make_tasks(tmp_path))
    folder.keep(replace(folder.labels("bad", "TAG")[0], text="word " * 1000))
    *_, failed = make_tasks(tmp_path)
    assert failed.state == "failed" and "a label of bad" in failed.summary
    rows = (tmp_path / "meta/bench-EN-meta.jsonl").read_text().splitlines()
    assert [json.loads(row)["id"] for row in rows] == ["talk"]


def test_labels_follow_the_verdicts_on_the_tracks(tmp_path, annotation):
    folder = set_of(tmp_path, annotation)

    def written():
        list(make_tasks(tmp_path, count=60))
        return " ".join(label.text for label in folder.labels())

    assert all(word in written() for word in ("siren", "rain falling", "baker", "cough"))
    review = Review(tmp_path)
    reject(review, "tester", "rain falling")
    accept(review, "tester", annotation.sound[1].description, text="a kettle whistling")
    accept(review, "tester", ENGLISH[0], text=ENGLISH[0].replace("baker", "cook"))
    (cough,) = (claim for claim in review.claims.values() if claim.record == annotation.sound[4])
    review.desk("tester").accept(cough), review.desk("another").reject(cough)
    text = written()
    assert "a kettle whistling" in text and "cook kneads" in text
    assert not re.search("siren|rain falling|baker|cough", text)
    assert len(Review(tmp_path).judged()) == 4


def test_labels_outlive_a_new_run_though_their_verdicts_were_only_copied_in(tmp_path, annotation):
    folder = set_of(tmp_path / "set", annotation)
    list(make_tasks(folder.path))
    other = Review(shutil.copytree(folder.path, tmp_path / "laptop"), ["TAG"])
    for claim in other.claims.values():
        other.desk("tester").accept(claim)
    shutil.copytree(other.path / "review", folder.path / "review")
    list(make_tasks(folder.path, seed=1))
    assert Review(folder.path).judged() == other.judged()


def test_shares_that_would_move_no_recording_are_refused(tmp_path, annotation):
    set_of(tmp_path, annotation)
    for _ in range(2):
        list(make_tasks(tmp_path, splits={"test": 1}))
    with pytest.raises(InputError, match="dealt only once"):
        list(make_tasks(tmp_path, splits={"train": 1}))


def test_a_count_past_the_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match="--count"):
        list(make_tasks(tmp_path, count=10**6))


def model(query):
    """Words each query by `query(draft)`, and checks one by looking for its last word."""

    def reply(request):
        if draft := re.search("and no other: (.*)", request.text):
            return query(draft[1], request.text)
        if asked := re.search(r"Query: .* (\w+)", request.text):
            parts = re.findall(r"Part (\w),(.*?)\n\n", request.text, re.S)
            own = {letter: re.sub(".*nearby:.*", "", lines) for letter, lines in parts}
            return json.dumps({"fits": [k for k, lines in own.items() if asked[1] in lines]})
        return "Someone talks for a while."

    return reply


def test_a_models_query_is_kept_only_if_it_fits_one_part(tmp_path, annotation):
    def query(draft, request):
        word = "siren" if "siren" in draft else "dog" if "dog" in draft else "nothing"
        return f'"Locate something {len(draft)} like a {word}."'

    folder = set_of(tmp_path, annotation)
    with serving(model(query)) as server:
        (outcome,) = make_tasks(tmp_path, count=30, llm=server.url)
    by_model = [q for q in folder.labels(task="TAG") if q.provenance.by == "model"]
    assert Span(36, 39) in [query.span for query in by_model]
    assert all(
        q.covers(37) and re.fullmatch(r"something \d+ like a siren", q.text) for q in by_model
    )
    barks = [q for q in folder.labels(task="TAG") if q.duration == 2]
    assert barks and {query.provenance.by for query in barks} == {"rule"}
    assert outcome.state == "made" and any("did not fit it alone" in n for n in outcome.notes)
    assert {c.provenance for c in folder.labels(task="DAC")} == {Provenance("model", "mock", 0)}


@pytest.mark.parametrize(
    "bad", ["", "the part at 01:20", "狗叫的地方", "x" * 999, '{"query": 1}', "a woman talks"]
)
def test_a_bad_reply_is_reported_and_only_it_is_asked_for_again(tmp_path, annotation, bad):
    folder = set_of(tmp_path, annotation)
    with serving(model(lambda *_: bad)) as server:
        (outcome,) = make_tasks(tmp_path, llm=server.url)
        assert outcome.state == "failed" and len(outcome.notes) == 3
        assert folder.labels(task="DAC") and not folder.labels(task="TAG")
        server.model, server.requests = model(lambda *_: "a part with a baker"), []
        (outcome,) = make_tasks(tmp_path, llm=server.url)
    assert outcome.state == "made" and len(folder.labels(task="TAG")) == 3
    assert not [request for request in server.requests if "sums up" in request.text]


def test_a_server_that_refuses_all_stops_the_run_and_costs_no_label(tmp_path, annotation):
    folder = set_of(tmp_path, *(replace(annotation, name=name) for name in "abcd"))
    list(make_tasks(tmp_path))
    before = folder.labels()
    with serving(lambda request: Raw(401)) as server, pytest.raises(ServerError, match="401"):
        list(make_tasks(tmp_path, llm=server.url))
    assert folder.labels() == before
