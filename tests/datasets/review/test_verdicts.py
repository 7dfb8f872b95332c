import json
import resource
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from reviewing import LABELS, NAME, accept, claim, label, make_set, reject, rewrite

from longear.data.folder import SetFolder
from longear.data.review import Review
from longear.data.review.verdicts import VerdictStore
from longear.errors import InputError, StoreError

FERRY, DOG = "the ferry's departure", "a dog barking"
seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
ENDLESS = """
import sys
from longear.data.review import Review
review = Review(sys.argv[1])
desk = review.desk("reviewer-a")
while True:
    for claim in review.claims.values():
        print(desk.accept(claim).id, flush=True)
"""


def state(path, text=FERRY):
    review = Review(path)
    return review.outcomes()[claim(review, text).key].state


def only_file(path):
    (file,) = path.glob("review/*.jsonl")
    return file


@contextmanager
def room_for(size):
    """No file can grow past `size`, and a write that would is cut short, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_nothing_is_verified_until_someone_judges_it(path):
    rewrite(path, FERRY, verified_by=["someone"])
    review = Review(path)
    review.queue()
    assert {outcome.state for outcome in review.outcomes().values()} == {"unjudged"}


def test_undo_goes_back_through_earlier_verdicts_after_a_restart(review, path):
    accept(review, "reviewer-a", FERRY)
    reject(review, "reviewer-a", FERRY)
    states = [state(path)]
    for _ in range(2):
        Review(path).desk("reviewer-a").undo()
        states.append(state(path))
    assert states == ["rejected", "verified", "unjudged"]
    with pytest.raises(InputError, match="no such verdict"):
        review.desk("reviewer-a").undo()


def test_a_reviewer_neither_sees_nor_undoes_anothers_verdict(review):
    theirs = accept(review, "reviewer-a", FERRY)
    assert review.desk("reviewer-b").history() == []
    with pytest.raises(InputError):
        review.desk("reviewer-b").undo(theirs.id)


def test_one_name_in_two_spellings_is_one_reviewer(path):
    first, second = Review(path), Review(path)
    accept(first, "Reviewer-A", FERRY)
    accept(second, " reviewer-a ", FERRY)
    assert Review(path).outcomes(quorum=2)[claim(first, FERRY).key].state == "waiting"


@pytest.mark.parametrize("name", ["", "  ", "a" * 65, "a\x1b[0m"])
def test_a_name_that_is_none_is_refused(review, name):
    with pytest.raises(InputError, match="needs a name"):
        review.desk(name)


def test_a_name_is_not_a_path(review, path):
    accept(review, "../../审核员", FERRY)
    assert only_file(path).name.startswith("审核员-")


def test_a_verdict_sent_twice_is_recorded_once(review, path):
    for opened in (review, review, None):
        (opened or Review(path)).desk("reviewer-a").accept(claim(review, FERRY), id="1" * 32)
    assert len(only_file(path).read_text().splitlines()) == 1


@pytest.mark.parametrize("change", [{"start": 1.001}, {"text": f"{FERRY}."}, {"task": "TAC"}])
def test_a_changed_label_does_not_inherit_a_verdict(review, path, change):
    accept(review, "reviewer-a", FERRY)
    shutil.rmtree(path / "labels/kept")
    rewrite(path, FERRY, **change)
    status = Review(path).status()
    assert (sum(counts["verified"] for counts in status.kinds.values()), status.orphans) == (
        0,
        1,
    )


def test_the_same_words_on_other_audio_do_not_inherit_a_verdict(review, path):
    accept(review, "reviewer-a", FERRY)
    make_set(path, sha256="0" * 64)
    assert state(path) == "unjudged"


def test_judged_labels_and_their_whole_dense_row_outlive_new_labels(review, path):
    accept(review, "reviewer-a", FERRY)
    accept(review, "reviewer-a", "A harbour wakes.")
    SetFolder(path).save_labels(NAME, [label("DAC", 0, 50, "All at once.")])
    assert {c.content.text for c in Review(path, ["TAG", "DAC"]).claims.values()} == {
        FERRY,
        *(dense.text for dense in LABELS if dense.task == "DAC"),
    }


def test_rejecting_one_of_two_answers_leaves_the_other_to_judge(tmp_path):
    path = make_set(tmp_path, [label("TAG", 1, 5, FERRY), label("TAG", 6, 9, FERRY)])
    reject(Review(path), "reviewer-a", FERRY)
    assert [o.state for o in Review(path, ["TAG"]).outcomes().values()] == ["rejected", "unjudged"]


@pytest.mark.parametrize(
    "edit", [{"start": 6}, {"end": 1}, {"end": 61}, {"start": -1}, {"text": " "}, {"end": 1e999}]
)
def test_an_impossible_label_cannot_be_accepted(review, path, edit):
    with pytest.raises(InputError):
        accept(review, "reviewer-a", FERRY, **edit)
    assert state(path) == "unjudged"


def test_every_verdict_reported_before_a_kill_is_there_after_it(path):
    process = subprocess.Popen([sys.executable, "-c", ENDLESS, path], stdout=subprocess.PIPE)
    reported = [process.stdout.readline() for _ in range(40)]
    process.send_signal(signal.SIGKILL)
    reported += process.communicate()[0].split()
    kept = {verdict.id for verdict in Review(path).store.history()}
    assert {line.decode().strip() for line in reported} <= kept


def test_a_file_cut_at_any_byte_gives_its_whole_lines(review, path):
    given = [accept(review, "reviewer-a", FERRY, text="渡轮"), reject(review, "reviewer-a", DOG)]
    file = only_file(path)
    written = file.read_bytes()
    for size in range(len(written) + 1):
        file.write_bytes(written[:size])
        whole = written[: size + 1].count(b"\n")
        assert VerdictStore(file.parent).history() == given[:whole]


def test_a_full_disk_is_reported_and_the_next_try_is_saved(review, path):
    first = accept(review, "reviewer-a", FERRY)
    desk, ferry = review.desk("reviewer-a"), claim(review, FERRY)
    for room in (only_file(path).stat().st_size + 40, 0):
        with room_for(room), pytest.raises(StoreError, match="free some space"):
            desk.reject(ferry, id="2" * 32)
        assert Review(path).store.history() == desk.history() == [first]
    desk.reject(ferry, id="2" * 32)
    assert state(path) == "rejected"


def test_reviewers_at_the_same_time_lose_nothing(path):
    def work(name):
        review = Review(path)
        return [review.desk(name).accept(c).id for c in review.claims.values() for _ in range(3)]

    with ThreadPoolExecutor(4) as pool:
        done = list(pool.map(work, ["reviewer-a", "reviewer-a", "reviewer-b", "reviewer-c"]))
    review = Review(path)
    assert {verdict.id for verdict in review.store.history()} == set().union(*done)
    assert {outcome.state for outcome in review.outcomes(quorum=3).values()} == {"verified"}


def test_a_second_thought_wins_on_a_machine_whose_clock_is_behind(review, path):
    first = accept(review, "reviewer-a", FERRY)
    review.store.add(replace(first, id="ahead", time=first.time + timedelta(days=1)))
    reject(Review(path), "reviewer-a", FERRY)
    assert state(path) == "rejected"


def test_copies_of_a_set_merge_in_either_direction_and_only_once(review, path, tmp_path):
    other = Review(shutil.copytree(path, tmp_path / "laptop"))
    accept(review, "reviewer-a", FERRY)
    accept(other, "reviewer-b", FERRY)
    reject(other, "reviewer-b", DOG)
    other.desk("reviewer-b").undo()
    assert [review.merge(other.path).added, review.merge(other.path).added] == [3, 0]
    assert other.merge(path / "review").added == 1
    assert Review(path).outcomes(2) == Review(other.path).outcomes(2)
    assert Review(path).outcomes(2)[claim(review, FERRY).key].by == ("reviewer-a", "reviewer-b")
    assert state(path, DOG) == "unjudged"


def test_merged_verdicts_keep_their_labels_whatever_kinds_are_chosen(path, tmp_path):
    other = Review(shutil.copytree(path, tmp_path / "laptop"))
    accept(other, "reviewer-b", FERRY)
    assert Review(path, ["TAC"]).merge(other.path).unmatched == 0
    make_set(path, [])
    assert state(path, FERRY) == "verified"


def test_merging_says_when_there_is_nothing_or_it_fits_no_label(review, tmp_path):
    other = make_set(tmp_path / "other", [label("TAG", 2, 3, "something else")])
    with pytest.raises(InputError, match="holds no verdicts"):
        review.merge(other)
    accept(Review(other), "reviewer-b", "something else")
    assert review.merge(only_file(other)).unmatched == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [({"version": 2, "decision": "new"}, "upgrade longear"), ({"decision": "?"}, "jsonl:1: not a")],
)
def test_a_newer_or_damaged_file_is_refused_unharmed(review, path, change, message):
    reject(review, "reviewer-a", FERRY)
    file = only_file(path)
    file.write_text(written := json.dumps(json.loads(file.read_text()) | change) + "\n")
    with pytest.raises(StoreError, match=message):
        Review(path)
    assert file.read_text() == written


@seeded
@given(st.text(st.characters(), min_size=1).filter(str.strip), st.text())
def test_any_text_is_read_back_as_it_was_written(review, text, note):
    ferry = claim(review, FERRY)
    verdict = review.desk("reviewer-a").accept(ferry, replace(ferry.content, text=text), note)
    assert VerdictStore(review.store.folder).get(verdict.id) == verdict


@seeded
@given(st.data())
def test_a_garbled_line_is_a_verdict_or_a_clear_error(review, tmp_path, data):
    accept(review, "reviewer-a", FERRY)
    record = json.loads(only_file(review.path).read_text().splitlines()[0])
    values = st.none() | st.integers() | st.floats() | st.text() | st.lists(st.integers())
    part = data.draw(st.sampled_from([record, record["content"]]))
    part[data.draw(st.sampled_from(sorted(part)))] = data.draw(values)
    (folder := tmp_path / "garbled").mkdir(exist_ok=True)
    (folder / "a.jsonl").write_text(json.dumps(record) + "\n")
    try:
        for verdict in VerdictStore(folder).history():
            assert verdict.content.span.duration >= 0
    except StoreError as error:
        assert "a.jsonl:1" in str(error)
