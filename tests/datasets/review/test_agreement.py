import pytest
from reviewing import accept, add_questions, claim, reject

from longear.data.review import Review

FERRY, DOG, BAKERY = "the ferry's departure", "a dog barking", "A speaker describes a bakery."
A, B, C = "reviewer-a", "reviewer-b", "reviewer-c"


def outcome(review, text=FERRY, quorum=1):
    return review.outcomes(quorum)[claim(review, text).key]


def test_pairwise_iou_is_the_mean_over_labels_of_the_mean_over_pairs(review):
    accept(review, A, FERRY)  # 1-5
    accept(review, B, FERRY, start=2)  # with A, 3/4
    accept(review, C, FERRY, start=3, end=6)  # with A, 2/5; with B, 2/4
    accept(review, A, DOG)
    accept(review, B, DOG)  # 1
    reject(review, C, DOG)  # which gives no span
    found = review.agreement()
    assert found.kinds["TAG"].iou == pytest.approx((0.55 + 1) / 2)
    assert (found.kinds["TAG"].moved, found.kinds["TAG"].moved_iou) == (1, pytest.approx(0.55))
    assert {pair.reviewers: pair.figures.iou for pair in found.pairs} == pytest.approx(
        {(A, B): 0.875, (A, C): 0.4, (B, C): 0.5}
    )


@pytest.mark.parametrize(
    ("texts", "rate"),
    [
        ((BAKERY, BAKERY, f" {BAKERY} "), 1),
        ((None, None, None), 1),
        ((BAKERY, BAKERY, None), 1 / 3),
        ((BAKERY, "Bread.", "Bread."), 1 / 3),
        ((BAKERY, "Bread.", None), 0),
    ],
)
def test_the_rate_is_the_share_of_pairs_that_judge_a_caption_alike(review, texts, rate):
    for name, text in zip((A, B, C), texts, strict=True):
        accept(review, name, BAKERY, text=text) if text else reject(review, name, BAKERY)
    assert review.agreement().kinds["TAC"].rate == pytest.approx(rate)


def test_one_persons_verdicts_and_a_ruling_make_no_pair(review):
    accept(review, A, FERRY)
    accept(review, A, FERRY, start=2)
    accept(review, B, FERRY, settling=True)
    found = review.agreement()
    assert (found.overall.labels, found.overall.iou, found.reviewers) == (0, None, {A: 1})


def test_a_question_has_a_rate_and_no_iou(path):
    add_questions(path)
    review = Review(path)
    accept(review, A, "What leaves?")
    accept(review, B, "What leaves?", detail="B")
    figures = review.agreement().kinds["question"]
    assert (figures.rate, figures.iou) == (0, None)


def test_close_spans_are_verified_at_the_median_of_the_moved_edges(review):
    for name, start, end in ((A, 1, 5), (B, 1.2, 5.5), (C, 1.3, 5.1)):
        accept(review, name, FERRY, start=start, end=end)
    found = outcome(review, quorum=3)
    assert (found.content.start, found.content.end, found.by) == (1.2, 5.1, (A, B, C))
    assert outcome(review, quorum=4).state == "waiting"


@pytest.mark.parametrize("untouched", [(B,), (B, C)])
def test_a_small_move_stands_against_those_who_left_the_edge_alone(review, untouched):
    accept(review, A, FERRY, start=1.4)
    for name in untouched:
        accept(review, name, FERRY)
    assert outcome(review).content.start == 1.4


def test_a_large_move_is_a_dispute_however_long_the_span(review):
    accept(review, A, "Bread is baked.", end=48)  # an IoU of 0.71 with the proposed 20-40
    accept(review, B, "Bread is baked.")
    accept(review, C, "Bread is baked.")
    assert outcome(review, "Bread is baked.").state == "disputed"


@pytest.mark.parametrize("edit", [{"start": 2.3}, {"text": "the ferry's arrival"}, None])
def test_two_do_not_outvote_one(review, edit):
    accept(review, A, FERRY)
    accept(review, B, FERRY)
    accept(review, C, FERRY, **edit) if edit else reject(review, C, FERRY)
    assert outcome(review).state == "disputed"


def test_the_last_ruling_settles_a_dispute_and_names_those_who_concur(review):
    accept(review, A, FERRY)
    accept(review, B, FERRY, text="the ferry leaves")
    reject(review, C, FERRY, settling=True)
    assert outcome(review).state == "rejected"
    accept(review, "reviewer-d", FERRY, settling=True, text="the ferry leaves", end=5.2)
    found = outcome(review)
    assert (found.content.text, found.content.end) == ("the ferry leaves", 5.2)
    assert found.by == (B, "reviewer-d")


def test_ruling_on_ones_own_verdict_does_not_make_a_quorum(review):
    accept(review, A, FERRY)
    accept(review, A, FERRY, settling=True)
    assert outcome(review, quorum=2).state == "waiting"
