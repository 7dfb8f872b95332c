from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

from longear.bench.report.tables import distinct_names
from longear.bench.scores import Row, Scores, interval
from longear.errors import InputError

HOSTILE = '<script>alert(1)</script> | "$x"'


def scores(name: str, skill: float) -> Scores:
    def row(i: int) -> Row:
        facets = {
            "duration": ("5-10 min", "10-15 min")[i % 2],
            "scenario": (HOSTILE, "S1")[i % 2],
            "position": ("start", "middle", "end")[i % 3],
            "language": ("CN", "EN")[i // 15],
        }
        return Row("tag", str(i), facets, {"mIoU": (skill * (i % 5) / 2, 1)}, [(i / 30, i - 9.0)])

    return Scores(name, [row(i) for i in range(30)], [HOSTILE], {"settings": {"set": HOSTILE}})


def test_runs_stand_side_by_side_in_every_form(bench, tmp_path: Path) -> None:
    for folder, run in {
        "a": scores("ours", 0.5),
        "b": scores(HOSTILE, 0.2),
        "c": scores("ours", 0.1),
    }.items():
        run.save(tmp_path / folder)
    page, markdown = tmp_path / "report.html", tmp_path / "report.md"
    folders = (tmp_path / folder for folder in "abc")
    tables = bench("report", *folders, "--html", page, "--markdown", markdown)["tasks"]["tag"]
    means = {name: line["mIoU"]["value"] for name, line in tables["All"].items()}
    assert means == pytest.approx({"ours": 50, HOSTILE: 20, "ours (2)": 10})
    assert tables["All"]["ours (2)"]["vs first"]["value"] == pytest.approx(-40)
    assert list(tables["mIoU by duration"]["ours"]) == ["5-10 min", "10-15 min"]
    assert "| ours | 50.0 (" in markdown.read_text("utf-8")
    assert r'\<script\>alert(1)\</script\> \| "$x"' in markdown.read_text("utf-8")

    elements = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: elements.append((tag, dict(attributes)))
    parser.feed(page.read_text("utf-8"))
    assert not [tag for tag, attributes in elements if tag == "script" or "src" in attributes]
    assert [attributes["aria-label"] for tag, attributes in elements if tag == "svg"] == [
        *(f"mIoU by {facet}" for facet in ("duration", "scenario", "position", "language")),
        *(f"Signed error against position: {name}" for name in means),
    ]


def test_no_run_hides_a_namesake_on_the_same_task() -> None:
    tasks = (["tag"], ["tag", "dac"], ["dac"])
    runs = [Scores("a", [Row(task, "", {}, {}) for task in own], []) for own in tasks]
    assert distinct_names(runs) == ["a", "a (2)", "a"]


def test_the_interval_agrees_with_the_standard_error() -> None:
    values = np.random.default_rng(1).random(400)
    rows = [Row("tag", "", {}, {"mIoU": (value, 1)}) for value in values]
    reach = 1.96 * values.std() / 20
    assert interval(rows, "mIoU") == pytest.approx(
        (values.mean() - reach, values.mean() + reach), abs=0.004
    )


def test_pairing_shows_a_small_steady_gain() -> None:
    values = np.random.default_rng(1).random(50)
    worse, better = (
        [Row("tag", "", {}, {"mIoU": (v + gain, 1)}) for v in values] for gain in (0, 0.01)
    )
    assert interval(better, "mIoU", less=worse) == pytest.approx((0.01, 0.01))


def test_a_folder_without_scores_says_how_to_make_them(bench, tmp_path: Path) -> None:
    with pytest.raises(InputError, match="bench score --out"):
        bench("report", tmp_path)
