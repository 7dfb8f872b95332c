import shutil
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from pages import CHROMIUM_FLAGS
from playwright.sync_api import sync_playwright

from longear.bench.report import plots
from longear.bench.report.page import page
from longear.bench.report.tables import chapters, distinct_names
from longear.bench.scores import Row, Scores, interval
from longear.bench.scoring import DURATIONS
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
    html, markdown = tmp_path / "report.html", tmp_path / "report.md"
    folders = (tmp_path / folder for folder in "abc")
    tables = bench("report", *folders, "--html", html, "--markdown", markdown)["tasks"]["tag"]
    means = {name: line["mIoU"]["value"] for name, line in tables["All"].items()}
    assert means == pytest.approx({"ours": 50, HOSTILE: 20, "ours (2)": 10})
    assert tables["All"]["ours (2)"]["vs first"]["value"] == pytest.approx(-40)
    assert list(tables["mIoU by duration"]["ours"]) == ["5-10 min", "10-15 min"]
    assert tables["mIoU by position"]["ours"]["start"]["rows"] == 10
    assert "(n=10)" in markdown.read_text("utf-8")
    assert "| ours | 50.0 (" in markdown.read_text("utf-8")
    assert r'\<script\>alert(1)\</script\> \| "$x"' in markdown.read_text("utf-8")

    elements = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: elements.append((tag, dict(attributes)))
    parser.feed(html.read_text("utf-8"))
    assert not [tag for tag, attributes in elements if tag == "script" or "src" in attributes]
    assert [attributes["aria-label"] for tag, attributes in elements if tag == "svg"] == [
        *(f"mIoU by {facet}" for facet in ("duration", "scenario", "position", "language")),
        *(f"Signed error against position: {name}" for name in means),
    ]


def test_the_drift_plot_joins_the_medians_of_its_table() -> None:
    run = scores("ours", 0.5)
    (chapter,) = chapters([run])
    medians, axes = chapter.tables[-1].lines["ours"], Figure().subplots()
    plots.drift(run.rows, medians, "red", axes)
    assert list(axes.lines[-1].get_ydata()) == [cell.value for cell in medians] == [-4.5, 5.5, 15.5]


def test_no_table_is_cut_off_on_a_laptop_s_screen() -> None:
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    runs = [
        scores(f"a-model-with-a-long-name-30B-Instruct propose, {n} steps", 0.5) for n in (1, 2)
    ]
    others = ("R@0.3", "R@0.5", "R@0.7", "kept", "outside", "unanswered", "well formed", "seconds")
    for row in (row for run in runs for row in run.rows):
        row.tallies |= dict.fromkeys(others, (1, 1))
        row.facets = {"duration": DURATIONS[int(row.id) % len(DURATIONS)]}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        tab = browser.new_page(viewport={"width": 1280, "height": 800})
        tab.set_content(page(runs).replace("<details>", "<details open>"))
        hidden = tab.locator(".scroll").evaluate_all(
            "s => s.map(e => e.scrollWidth - e.clientWidth)"
        )
    assert hidden == [0] * 4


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
