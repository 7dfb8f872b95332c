"""Verdicts that version 1 wrote. The files are never made again: every later version reads them."""

import shutil
from pathlib import Path

from longear.data.review import Review

STORED = Path(__file__).parents[2] / "data/reviewed-v1"


def test_the_first_versions_verdicts_still_decide_the_same_labels(tmp_path):
    review = Review(shutil.copytree(STORED, tmp_path / "set"))
    found = {
        (claim.kind, claim.content.text): outcome
        for claim, outcome in zip(review.claims.values(), review.outcomes().values(), strict=True)
    }
    assert {key: o.state for key, o in found.items() if o.state != "unjudged"} == {
        ("TAG", "the ferry's departure"): "verified",
        ("TAG", "a dog barking"): "disputed",
        ("TAC", "A speaker describes a bakery."): "verified",
        ("question", "What leaves?"): "verified",
        ("speech", "Bakers knead sourdough."): "verified",
        ("sound", "a siren wailing"): "rejected",
    }
    ferry, bakery = (
        found["TAG", "the ferry's departure"],
        found["TAC", "A speaker describes a bakery."],
    )
    assert (ferry.content.start, ferry.by) == (1.5, ("reviewer-a", "reviewer-b"))
    assert (bakery.content.text, bakery.by) == ("有人在描述面包房。", ("reviewer-b", "reviewer-c"))
    assert found["question", "What leaves?"].content.detail == "B"
    assert (review.status().orphans, review.agreement().overall.labels) == (0, 3)
    assert [verdict.note for verdict in review.store.history() if verdict.note] == ["A car alarm."]
