"""What `bench run` and `bench score` do, for callers in Python."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from longear import jobs
from longear.bench.items import Item, TaskName
from longear.bench.predictions import Prediction, prediction_of, read_against, read_alone
from longear.bench.scores import Row, Scores, pooled
from longear.bench.scoring import Scorer
from longear.bench.sets import Release
from longear.errors import LongearError
from longear.jobs.record_io import Record

if TYPE_CHECKING:
    from longear.bench.experiment import Experiment


def run(
    release: Release,
    experiment: "Experiment",
    out: Path,
    scorer: Scorer | None = None,
    name: str | None = None,
    fresh: bool = False,
    progress: jobs.Progress = jobs.no_progress,
    ray: str | None = None,
) -> Scores:
    """Answer every row that `out` lacks, write answer files there, and score them.

    `ray` is the address of a cluster to do the answering.
    """
    from longear.bench import answers, run_folder
    from longear.bench.runner import answer_all, by_recording

    scorer, recordings = scorer or Scorer(), by_recording(release)
    settings = {"set": str(release.folder.resolve())} | experiment.settings
    about: Record = {"settings": settings, "versions": run_folder.versions()}
    with run_folder.opened(out, about, fresh) as journal:
        if fresh:
            answers.clear(out / "answers")
        answered = answer_all(recordings, experiment, journal, progress, ray)
        warning = experiment.circularity(release.items)
        notes = [*filter(None, [warning]), *release.notes]
        rows = _write_and_score(answered, out, scorer, notes)
        about |= {"runs": experiment.runs} | ({"warning": warning} if warning else {})
        scores = _scores(name or experiment.name, rows, notes, scorer, about)
        scores.save(out)
    return scores


def _write_and_score(
    answered: Sequence[tuple[Item, int | None, Record]], out: Path, scorer: Scorer, notes: list[str]
) -> list[Row]:
    from longear.bench import answers

    groups: dict[tuple[TaskName, int | None], list[tuple[Item, Record]]] = {}
    failed: dict[str, list[Item]] = {}
    for item, sample, result in answered:
        groups.setdefault((item.task, sample), []).append((item, result))
        if "error" in result:
            failed.setdefault(result["error"], []).append(item)
    failures = [_failure(error, items) for error, items in failed.items()]
    # A checkpoint that writes nothing usable has still been measured.
    if all("error" in result and "well_formed" not in result for _, _, result in answered):
        raise LongearError(f"no row could be answered; {failures[0]}")
    notes += failures
    paths = {
        key: answers.write(out / "answers", results, key[1]) for key, results in groups.items()
    }
    rows = []
    for (task, sample), results in groups.items():
        if task == "rubric" and not scorer.judge:
            notes.append(f"{paths[task, sample]} is not scored; run again with --judge URL")
        else:
            rows += scorer.score([prediction_of(i, {"response": None} | r) for i, r in results])
    return rows


def score(
    paths: Sequence[Path],
    task: TaskName,
    release: Release | None = None,
    scorer: Scorer | None = None,
    name: str | None = None,
) -> Scores:
    """Anyone's answers to one task. Several files are sampled runs, and are averaged."""
    scorer, notes = scorer or Scorer(), list(release.notes if release else ())

    def read(path: Path) -> list[Prediction]:
        if release:
            return read_against(path, [item for item in release.items if item.task == task], notes)
        return read_alone(path, task, notes)

    rows = [row for path in paths for row in scorer.score(read(path))]
    settings = {"answers": ", ".join(map(str, paths))} | (
        {"set": str(release.folder)} if release else {}
    )
    return _scores(
        name or paths[0].stem, rows, notes, scorer, {"settings": settings, "runs": len(paths)}
    )


def _scores(name: str, rows: list[Row], notes: list[str], scorer: Scorer, about: Record) -> Scores:
    judge = {"judge": scorer.judge.server.identity} if scorer.judge else {}
    name = f"{name} (official scoring)" if scorer.official else name
    return Scores(name, pooled(rows), list(dict.fromkeys([*notes, *scorer.notes])), about | judge)


def _failure(error: str, items: Sequence[Item]) -> str:
    more = f" (and {len(items) - 1} more rows)" if items[1:] else ""
    return f"{items[0].origin}{more}: {error}"
