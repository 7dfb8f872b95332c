import json
from pathlib import Path

import pytest
from servers import Raw, Request, script, serving

from longear.bench import answers, runner
from longear.errors import AudioError, InputError, LongearError, ServerError


def rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line]


def test_lat_bench_runs_from_its_messages_alone(
    indexed, lat: Path, bench, figures, tmp_path: Path
) -> None:
    out = tmp_path / "run"
    printed = bench("run", lat, "--out", out)
    assert printed["notes"] == []
    assert figures(printed, "tag", "EN")["mIoU"] > 20
    assert figures(printed, "tag")["outside"] == 0
    assert figures(printed, "tac")["similarity"] > 30
    assert figures(printed, "dac")["unanswered"] == 0
    assert figures(printed, "absent")["refused"] == 100
    assert bench("report", out) == printed
    scoring = ("score", out / "answers/tag.jsonl", "--task", "tag", "--name", "built-in")
    rescored = bench(*scoring, "--set", lat)
    assert rescored["tasks"]["tag"] == printed["tasks"]["tag"]
    official = bench(*scoring, "--official")
    assert figures(official, "tag")["mIoU"] == pytest.approx(figures(printed, "tag")["mIoU"], abs=6)
    assert all(
        row["latency"] > 0 and row["trace"][0]["steps"] for row in rows(out / "results.jsonl")
    )
    assert "onnxruntime" in rows(out / "run.json")[0]["versions"]


def test_a_run_resumes_after_a_kill_and_only_with_its_own_settings(
    lat: Path, bench, tmp_path: Path, monkeypatch
) -> None:
    arguments = ("run", lat, "--task", "tag", "--out", tmp_path / "run", "--baseline", "no-audio")
    first = bench(*arguments)
    results = tmp_path / "run/results.jsonl"
    results.write_text(results.read_text("utf-8")[:-20], "utf-8")
    asked, answer = [], answers.answer
    monkeypatch.setattr(answers, "answer", lambda *given: asked.append(given) or answer(*given))
    for _ in range(2):
        assert (
            bench(*arguments)["tasks"]["tag"]["mIoU by language"]
            == first["tasks"]["tag"]["mIoU by language"]
        )
    assert len(asked) == 1
    with pytest.raises(InputError, match=r"whose cropping was True.*--fresh"):
        bench(*arguments, "--no-cropping")
    bench(*arguments, "--no-cropping", "--fresh")
    assert len(asked) == 4
    monkeypatch.setattr("longear.bench.run_folder.version", lambda package: "99")
    with pytest.raises(InputError, match=r"whose longear was.*--fresh"):
        bench(*arguments, "--no-cropping")


def test_starting_again_leaves_none_of_the_earlier_run_s_answers(
    lat: Path, bench, tmp_path: Path
) -> None:
    arguments = ("run", lat, "--out", tmp_path / "run", "--baseline", "no-audio")
    bench(*arguments, "--task", "tag,absent", "--runs", 2)
    bench(*arguments, "--task", "tag", "--fresh")
    assert [path.name for path in (tmp_path / "run/answers").iterdir()] == ["tag.jsonl"]


def test_a_bad_row_is_reported_and_the_rest_are_answered(
    lat: Path, save, bench, figures, tmp_path: Path
) -> None:
    (good,) = rows(lat / "task/bench-EN-TAC.jsonl")
    late = json.loads(json.dumps(good).replace("01:33 - 01:42", "09:00 - 09:30"))
    (lat / "audio/Broken.mp3").write_bytes(b"not audio")
    lost, broken = (good | {"audios": [name]} for name in ("Lost", "Broken"))
    save("lat/task/bench-EN-TAC.jsonl", late, lost, broken, {"audios": []}, good)
    printed = bench(
        "run", lat, "--task", "tac", "--out", tmp_path / "run", "--baseline", "no-audio"
    )
    for line, cause in (
        (1, "past the recording"),
        (2, "--audio"),
        (3, "Broken.mp3"),
        (4, "messages"),
    ):
        assert any(f"TAC.jsonl:{line}:" in note and cause in note for note in printed["notes"])
    assert figures(printed, "tac")["unanswered"] == 75
    save("lat/task/bench-EN-TAC.jsonl", late, broken)
    with pytest.raises(LongearError, match="no row could be answered"):
        bench("run", lat, "--task", "tac", "--out", tmp_path / "run", "--baseline", "no-audio")


def test_audiospan_runs_in_every_mode_and_says_what_to_unpack(
    indexed, audiospan: Path, bench, figures, tmp_path: Path
) -> None:
    def judge(request: Request) -> str:
        answer, criterion = request.text.lower().split("<graded>")[1].split("criterion: mentions ")
        return "yes" if criterion.split()[0] in answer else "no"

    out = tmp_path / "run"
    with serving(judge) as server:
        printed = bench("run", audiospan, "--out", out, "--judge", server.url)
    assert figures(printed, "accuracy")["accuracy"] == 100
    assert figures(printed, "rubric")["score"] == 75
    assert "python prepare/prepare_anchor.py" in printed["notes"][0]
    assert (
        rows(out / "answers/accuracy.jsonl")[0].items()
        >= {"qa_id": "S_EN_001_P", "answer": "B"}.items()
    )
    with pytest.raises(AudioError, match="--buckets native,events"):
        bench("run", audiospan, "--task", "chain", "--out", out)
    (audiospan / "audio/anchor").mkdir()
    (audiospan / "audio/anchor/S_EN_001.flac").write_bytes(indexed.read_bytes())
    assert (
        figures(bench("run", audiospan, "--task", "chain", "--out", out), "chain")["score"] == 100
    )


def test_blab_runs_and_its_labels_never_reach_the_model(
    indexed, blab: Path, bench, figures, tmp_path: Path
) -> None:
    out = tmp_path / "run"
    with serving(script("[00:10 - 00:20], [00:50 - 01:00]")) as server:
        printed = bench("run", blab, "--out", out, "--llm", server.url)
    assert not any("LABEL" in request.text for request in server.requests)
    assert figures(printed, "ads")["mIoU"] > 80
    short, long = json.loads((out / "answers/ads.json").read_text())
    assert json.loads(short["prediction"])[0].keys() == {"advertisement", "start", "end"}
    assert long["prediction"] is None


def test_a_baseline_s_invented_times_are_counted_over_sampled_runs(
    lat: Path, bench, figures, tmp_path: Path, monkeypatch
) -> None:
    monkeypatch.setenv("LONGEAR_AUDIO_LLM_KEY", "sk-0123456789")
    replies = iter(["[01:33 - 01:42]", "[20:00 - 21:00]"])
    arguments = (
        "run",
        lat,
        "--task",
        "tag",
        "--only",
        "CN",
        "--out",
        tmp_path / "run",
        "--runs",
        2,
    )
    with serving(lambda _: next(replies)) as server:
        line = figures(bench(*arguments, "--baseline", "whole", "--audio-llm", server.url), "tag")
    assert (line["mIoU"], line["outside"], line["rows"]) == (50, 50, 1)
    assert not any("01:33" in request.text for request in server.requests)
    assert not any(b"sk-0123" in path.read_bytes() for path in tmp_path.rglob("*.json*"))


def test_a_server_that_keeps_failing_stops_the_run_and_loses_nothing(
    lat: Path, bench, figures, tmp_path: Path, monkeypatch
) -> None:
    monkeypatch.setattr("longear.models.chat.server.ATTEMPTS", 1)
    monkeypatch.setattr(runner, "PATIENCE", 2)
    with serving(lambda r: "[01:33 - 01:42]" if "蜂蜜" in r.text else Raw(500)) as server:
        arguments = ("run", lat, "--task", "tag", "--out", tmp_path / "run", "--llm", server.url)
        with pytest.raises(ServerError, match="again to resume"):
            bench(*arguments, "--baseline", "no-audio")
        server.model = script("[02:34 - 02:48]")
        assert figures(bench(*arguments, "--baseline", "no-audio"), "tag")["mIoU"] == 66.7


def test_rows_on_which_the_server_always_fails_do_not_keep_a_run_from_ending(
    lat: Path, bench, figures, tmp_path: Path, monkeypatch
) -> None:
    monkeypatch.setattr("longear.models.chat.server.ATTEMPTS", 1)
    monkeypatch.setattr(runner, "PATIENCE", 2)
    with serving(lambda r: "[02:34 - 02:48]" if "bicycle" in r.text else Raw(500)) as server:
        arguments = ("run", lat, "--task", "tag", "--out", tmp_path / "run", "--llm", server.url)
        with pytest.raises(ServerError, match="again to resume"):
            bench(*arguments, "--baseline", "no-audio")
        assert figures(bench(*arguments, "--baseline", "no-audio"), "tag")["mIoU"] == 33.3


def test_results_that_no_run_wrote_are_not_written_over(lat: Path, save, bench) -> None:
    theirs = save("theirs/results.jsonl", {"response": "[00:10 - 00:20]"})
    with pytest.raises(InputError, match="another --out"):
        bench("run", lat, "--task", "tag", "--out", theirs.parent, "--baseline", "no-audio")
    assert rows(theirs) == [{"response": "[00:10 - 00:20]"}]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--task", "tga"), "choose from"),
        (("--task", "chain"), "it holds tag"),
        (("--runs", 0), "1 or more"),
    ],
)
def test_a_run_that_cannot_work_is_refused(arguments, message: str, lat: Path, bench) -> None:
    with pytest.raises(InputError, match=message):
        bench("run", lat, *arguments)


def test_labels_that_came_from_the_system_under_test_are_warned_of(
    indexed, lat, save, bench, tmp_path
):
    def notes(maker, *flags):
        meta = {"id": "Bench_EN_1", "duration": 190, "provenance": [{"name": maker}]}
        save("lat/meta/bench-EN-meta.jsonl", meta)
        run = ("run", lat, "--task", "tag", "--out", tmp_path / "run", "--fresh", "--baseline")
        return " ".join(bench(*run, *flags)["notes"])

    with serving(script("[00:01 - 00:02]")) as server:
        assert "3 of 3 rows were labelled" in notes("mock", "no-audio", "--llm", server.url)
        assert not notes("longear 0.1.0", "no-audio", "--llm", server.url)
    assert "own mistakes count as right" in notes("longear 0.1.0", "bm25")
    bench("report", tmp_path / "run", "--markdown", tmp_path / "report.md")
    assert (tmp_path / "report.md").read_text("utf-8").startswith("Warning: 3 of 3 rows")
