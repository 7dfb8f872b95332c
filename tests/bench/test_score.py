import json
import random
from collections import Counter
from pathlib import Path

import pytest
from servers import Raw, Request, serving

from longear.bench import commands
from longear.bench.scoring import Scorer
from longear.bench.similarity import CaptionQuality
from longear.errors import InputError
from longear.models.embedder import Embedder

ROWS = [
    {"response": "[00:10 - 00:20]", "labels": "[00:10 - 00:20]"},
    {"response": "[01:00 - 01:05]", "labels": "[01:00 - 01:10]"},
    {"response": "I cannot tell.", "labels": "[00:10 - 00:20]"},
]


def test_an_unreadable_answer_scores_zero_unless_scoring_is_official(save, bench, figures) -> None:
    path = save("answers.jsonl", *ROWS)
    strict = figures(bench("score", path, "--task", "tag"), "tag")
    assert strict == {
        "mIoU": 50,
        "R@0.3": 66.7,
        "R@0.5": 66.7,
        "R@0.7": 33.3,
        "unanswered": 33.3,
        "rows": 3,
    }
    official = figures(bench("score", path, "--task", "tag", "--official"), "tag")
    assert (official["mIoU"], official["rows"]) == (75, 2)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", "\n \n"),
        lambda text: text.replace('"[0', '"[0:0').replace(" - ", "-0:"),
        lambda text: text.replace("00:", "00：").replace("01:", "01："),
        lambda text: f"```json\n{text}```",
        lambda text: json.dumps([json.loads(line) for line in text.splitlines()], indent=2),
        lambda text: text.replace("response", "final_prediction").replace("labels", "ground_truth"),
    ],
)
def test_a_file_as_people_save_it_scores_the_same(resave, save, bench) -> None:
    path = save("answers.jsonl", *ROWS)
    clean = bench("score", path, "--task", "tag")
    path.write_bytes(resave(path.read_text()).encode())
    assert bench("score", path, "--task", "tag") == clean


def test_a_broken_line_is_reported_by_file_and_line_and_scores_zero(save, bench, figures) -> None:
    path = save("answers.jsonl", ROWS[0])
    path.write_text('# no row\n{"response": "[00:1\n' + path.read_text())
    printed = bench("score", path, "--task", "tag")
    assert printed["notes"][1].startswith(f"{path}:2: not valid JSON")
    assert figures(printed, "tag")["mIoU"] == 50


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (json.dumps(ROWS[0]).encode("utf-16"), "save it as UTF-8"),
        (b'{"response": "[00:10 - 00:20]"}', "'labels' is missing.*--set"),
        (b'[{"response": "a"},\n{"response" "b"}]', "answers.jsonl:2: not valid JSON"),
        pytest.param(b"a,table\n" * 1001, "answers.jsonl:1001: not a JSON object", id="table"),
    ],
)
def test_an_unusable_file_names_the_cause(content: bytes, message: str, save, bench) -> None:
    (path := save("answers.jsonl")).write_bytes(content)
    with pytest.raises(InputError, match=message):
        bench("score", path, "--task", "tag")


def test_rows_find_their_references_and_strays_are_reported(
    lat: Path, save, bench, figures
) -> None:
    chinese = {"messages": [{"role": "user", "content": "<audio>请定位：蜂蜜的收成"}]}
    path = save(
        "answers.jsonl",
        {"sample_index": 1, "task": "TAG_EN", "final_prediction": "[01:33 - 01:42]"},
        {"id": "TAG_EN-1", "response": "[00:00 - 00:01]"},
        {"id": "TAG_EN-9", "response": "[00:00 - 00:01]"},
        chinese | {"audios": ["/their/disk/Bench_EN_1.mp3"], "response": "[03:00 - 09:00]"},
    )
    printed = bench("score", path, "--task", "tag", "--set", lat)
    notes = "\n".join(printed["notes"])
    assert f"{path}:2: the id TAG_EN-1 is a duplicate" in notes
    assert f"{path}:3: the id TAG_EN-9 is unknown" in notes
    assert "1 of 3 rows have no answer" in notes
    assert figures(printed, "tag", "mIoU by language") == {"CN": 0, "EN": 50}
    assert figures(printed, "tag")["outside"] == 25


def test_faults_of_the_release_are_reported(lat: Path, save, bench) -> None:
    meta = save("lat/meta/bench-EN-meta.jsonl", *[{"id": "Bench_EN_1", "duration": 120}] * 2)
    with (lat / "task/bench-EN-TAG.jsonl").open("a") as file:
        file.write('{"messages": []}\n')
    path = save("answers.jsonl", {"id": "TAG_EN-1", "response": ""})
    notes = "\n".join(bench("score", path, "--task", "tag", "--set", lat)["notes"])
    assert f"{meta}:2: the id Bench_EN_1 is a duplicate" in notes
    assert "bench-EN-TAG.jsonl:2: the reference runs to 02:48, past the end of Bench_EN_1" in notes
    assert "bench-EN-TAG.jsonl:3: the record cannot be used" in notes


def test_a_broken_row_of_the_release_does_not_renumber_the_rest(
    lat: Path, save, bench, figures
) -> None:
    rows = lat / "task/bench-EN-TAG.jsonl"
    rows.write_text(rows.read_text().replace("{", "{{", 1))
    path = save("answers.jsonl", {"id": "TAG_EN-2", "response": "[02:34 - 02:48]"})
    printed = bench("score", path, "--task", "tag", "--set", lat, "--only", "en")
    assert figures(printed, "tag")["mIoU"] == 100


def test_drift_shows_as_an_error_that_grows_with_position(save, bench, figures) -> None:
    subjects = {10: "A dog barks.", 140: "A woman lectures on tax law.", 270: "Piano music plays."}

    def captions(stretch: float) -> list[dict]:
        return [
            {"start": t * stretch, "end": t * stretch + 9, "caption": c}
            for t, c in subjects.items()
        ]

    path = save("dac.jsonl", {"response": captions(1.2), "labels": captions(1), "duration": 300})
    printed = bench("score", path, "--task", "dac")
    drift = figures(printed, "dac", "Median signed error in seconds, by position")
    assert drift == {"start": 2, "middle": 28, "end": 54}
    assert figures(printed, "dac")["outside"] == 33.3
    assert (
        figures(printed, "dac")["similarity"] == 22.2
    )  # One of three, at two thresholds of three.


def test_an_empty_caption_scores_zero(save, bench, figures) -> None:
    path = save(
        "tac.jsonl", *({"labels": "Rain.", "response": r} for r in ("Rain.", "", None, " "))
    )
    assert figures(bench("score", path, "--task", "tac"), "tac")["similarity"] == 25


def test_each_distinct_caption_is_embedded_once(save) -> None:
    embedded, embedder = Counter(), Embedder(exact=True)

    def embed(texts):
        embedded.update(texts)
        return embedder(texts)

    scorer = Scorer(CaptionQuality(embed=embed))
    pairs = [("A dog barks.", "A dog is barking."), ("A dog barks.", "Stocks fell.")] * 3
    path = save("tac.jsonl", *({"labels": a, "response": b} for a, b in pairs))
    near, far, *_ = (
        row.tallies["similarity"][0] for row in commands.score([path], "tac", None, scorer).rows
    )
    entry = [{"start": 0, "end": 9, "caption": "A dog barks."}]
    commands.score([save("dac.jsonl", {"labels": entry, "response": entry})], "dac", None, scorer)
    assert near > 0.8 > 0.3 > far
    assert set(embedded.values()) == {1}


def test_random_chain_answers_converge_on_chance(save, bench, figures, tmp_path: Path) -> None:
    rng, ids = random.Random(0), [(chain, step) for chain in range(3000) for step in (1, 2, 3)]
    asked = {"question": "?", "options": ["A. w", "B. x", "C. y", "D. z"], "correct_option": "C"}
    save(
        "set/metadata/chain/S.jsonl",
        *(asked | {"qa_id": f"{c}_Q{s}", "audio_path": f"{c}.flac"} for c, s in ids),
    )
    path = save("a.jsonl", *({"qa_id": f"{c}_Q{s}", "answer": rng.choice("ABCD")} for c, s in ids))
    printed = bench("score", path, "--task", "chain", "--set", tmp_path / "set")
    low, high = printed["tasks"]["chain"]["All"]["a"]["score"]["interval"]
    assert low < 10.94 < high < low + 2


def test_a_chain_is_scored_in_the_order_of_its_steps(audiospan: Path, save, bench, figures) -> None:
    replies = {1: "Answer: b", 2: "A man builds violins", 3: "(B)"}
    path = save("a.jsonl", *({"qa_id": f"S_EN_001_Q{n}", "answer": a} for n, a in replies.items()))
    printed = bench("score", path, "--task", "chain", "--set", audiospan)
    assert figures(printed, "chain") == {"score": 33.3, "Q1": 100, "Q2": 0, "Q3": 100, "rows": 1}


def test_a_judge_is_asked_again_when_unclear_and_its_verdicts_are_cached(
    audiospan: Path, save, bench, figures
) -> None:
    def judge(request: Request) -> str:
        return (
            "Yes." if "Mentions weather" in request.text else ["Hard to say.", "No"][request.turn]
        )

    path = save("a.jsonl", {"qa_id": "S_EN_001_P", "answer": "Weather stations."})
    arguments = ("score", path, "--task", "rubric", "--set", audiospan)
    with serving(judge) as server:
        for _ in range(2):
            assert figures(bench(*arguments, "--judge", server.url), "rubric")["score"] == 75
    assert len(server.requests) == 3
    with serving(lambda _: "Perhaps.") as server:
        assert "no verdict on 2" in bench(*arguments, "--judge", server.url)["notes"][0]
        server.model = lambda _: Raw(400, "too long")
        assert "too long" in bench(*arguments, "--judge", server.url)["notes"][0]
    with pytest.raises(InputError, match="--judge URL"):
        bench(*arguments)


def test_blab_pools_frames_and_keeps_long_episodes_out_of_the_miou(
    blab: Path, bench, figures, tmp_path: Path
) -> None:
    found = '```json\n[{"advertisement": "Buy", "start": 10, "end": 30}]\n```'
    rows = [
        {"audio": "x/short.opus", "prediction": found},
        {"audio": "long.opus", "prediction": None},
    ]
    (path := tmp_path / "a.json").write_text(json.dumps(rows))
    line = figures(bench("score", path, "--task", "ads", "--set", blab), "ads")
    assert (line["precision"], line["recall"], line["frame F1"], line["mIoU"]) == (
        50,
        25,
        33.3,
        33.3,
    )


def test_rows_that_share_their_recording_s_id_all_count(save, bench, figures) -> None:
    path = save("answers.jsonl", *(row | {"id": "Bench_EN_1"} for row in ROWS))
    assert figures(bench("score", path, "--task", "tag"), "tag")["rows"] == 3


def test_several_files_are_averaged(save, bench, figures) -> None:
    paths = [save(f"{n}.jsonl", row | {"id": "same"}) for n, row in enumerate(ROWS[:2])]
    line = figures(bench("score", *paths, "--task", "tag"), "tag")
    assert (line["mIoU"], line["rows"]) == (75, 1)


def test_sampled_runs_with_no_ids_are_paired_by_their_references(save, bench, figures) -> None:
    paths = [save("1.jsonl", *ROWS), save("2.jsonl", ROWS[1], ROWS[0], ROWS[0])]
    line = figures(bench("score", *paths, "--task", "tag"), "tag")
    assert (line["mIoU"], line["rows"]) == (66.7, 3)


def test_another_system_s_own_fields_are_not_taken_for_its_answer(
    audiospan: Path, save, bench, figures
) -> None:
    def accuracy(**fields) -> float:
        path = save("a.jsonl", {"qa_id": "S_EN_001_P", **fields})
        printed = bench("score", path, "--task", "accuracy", "--set", audiospan)
        return figures(printed, "accuracy")["accuracy"]

    assert accuracy(answer="B", prediction="C") == 0
    assert accuracy(answer="B", exact=True) == 100


def test_an_empty_reply_refuses_nothing(lat: Path, save, bench, figures) -> None:
    for reply, refused in (("not found", 100), ("", 0), ("<think>Let me", 0)):
        path = save("a.jsonl", {"id": "absent-1", "response": reply})
        printed = bench("score", path, "--task", "absent", "--set", lat)
        assert figures(printed, "absent")["refused"] == refused
