"""`longear bench`: run a thinker on a benchmark, score answers, compare runs."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from longear.cli.data_options import show_notes
from longear.cli.options import HEARING, THINKING, AsJson, Flags, Ray, with_options
from longear.cli.output import note, print_json, print_rows
from longear.cli.progress import progress_bars

if TYPE_CHECKING:
    from longear.bench.scores import Scores
    from longear.bench.scoring import Scorer

app = typer.Typer(
    help="Run, score and compare on LAT-Bench, AudioSpan and BLAB.", no_args_is_help=True
)

TASKS = "tag, dac, tac, absent, ads, accuracy, chain or rubric"

BASELINES: Flags = {
    "baseline": (str, "NAME", "Answer with a baseline: bm25, no-audio, window or whole."),
}
PACE: Flags = {name: THINKING[name] for name in ("requests", "timeout")}

Only = Annotated[str | None, Option(metavar="LANGUAGE", help="Only the rows in EN, or in CN.")]
Split = Annotated[str | None, Option(metavar="NAME", help="Only the rows of this split.")]
Name = Annotated[str | None, Option("--name", metavar="TEXT", help="What reports call this run.")]
Official = Annotated[
    bool, Option("--official", help="Score as LAT-Bench's scripts do, quirks included.")
]
Fluency = Annotated[
    Path | None, Option(metavar="FILE", help="FENSE's fluency checker, to report FENSE.")
]
JudgeUrl = Annotated[
    str | None, Option(metavar="URL", help="An OpenAI-compatible server to judge rubrics.")
]
JudgeModel = Annotated[str | None, Option(metavar="NAME", help="Which of its models judges.")]


@app.command()
@with_options(BASELINES, THINKING, HEARING)
def run(
    folder: Annotated[Path, Argument(metavar="SET", help="A benchmark's release folder.")],
    options: dict[str, Any],
    task: Annotated[
        list[str] | None, Option("--task", metavar="NAME", help=f"Repeatable: {TASKS}.")
    ] = None,
    only: Only = None,
    split: Split = None,
    audio: Annotated[
        Path | None, Option(metavar="DIR", help="Where the audio is, if not in SET.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder; runs/NAME by default.")
    ] = None,
    name: Name = None,
    fresh: Annotated[bool, Option("--fresh", help="Start again instead of resuming.")] = False,
    runs: Annotated[int, Option(metavar="N", help="Average N sampled runs.")] = 1,
    no_timeline: Annotated[bool, Option("--no-timeline", help="Ablation: no timeline.")] = False,
    no_cropping: Annotated[bool, Option("--no-cropping", help="Ablation: no cropping.")] = False,
    unconstrained: Annotated[
        bool, Option("--unconstrained", help="Ablation: a checkpoint may write malformed turns.")
    ] = False,
    official: Official = False,
    fluency: Fluency = None,
    judge: JudgeUrl = None,
    judge_model: JudgeModel = None,
    ray: Ray = None,
    as_json: AsJson = False,
) -> None:
    """Answer a benchmark with any thinker and score it. An unfinished run resumes."""
    from longear.bench import commands
    from longear.bench.experiment import Experiment
    from longear.bench.items import task_named
    from longear.bench.sets import read_release

    tasks = [task_named(word) for words in task or () for word in words.split(",")]
    release = read_release(folder, tasks, only, audio, split)
    experiment = Experiment(options, not no_timeline, not no_cropping, runs, not unconstrained)
    scorer = _scorer(official, fluency, judge, judge_model, options)
    out = out or Path("runs", re.sub(r"\W+", "-", name or experiment.name).strip("-"))
    with progress_bars() as progress:
        scores = commands.run(release, experiment, out, scorer, name, fresh, progress, ray)
    _show([scores], as_json)
    note(f"Answers, traces and scores are in {out}", None)


@app.command()
@with_options(PACE)
def score(
    paths: Annotated[
        list[Path], Argument(metavar="FILE...", help="Answers; several are averaged.")
    ],
    task: Annotated[str, Option("--task", metavar="NAME", help=f"One of {TASKS}.")],
    options: dict[str, Any],
    folder: Annotated[
        Path | None, Option("--set", metavar="DIR", help="The release folder.")
    ] = None,
    only: Only = None,
    split: Split = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Keep the scores for a report.")] = None,
    name: Name = None,
    official: Official = False,
    fluency: Fluency = None,
    judge: JudgeUrl = None,
    judge_model: JudgeModel = None,
    as_json: AsJson = False,
) -> None:
    """Score any system's answers to one task."""
    from longear.bench import commands
    from longear.bench.items import task_named
    from longear.bench.sets import read_release

    if (only or split) and not folder:
        raise typer.BadParameter("--only and --split need --set")
    chosen = task_named(task)
    release = read_release(folder, [chosen], only, split=split) if folder else None
    scorer = _scorer(official, fluency, judge, judge_model, options)
    scores = commands.score(paths, chosen, release, scorer, name)
    if out:
        scores.save(out)
    _show([scores], as_json)


@app.command()
def report(
    folders: Annotated[list[Path], Argument(metavar="RUN...", help="Folders of runs or scores.")],
    markdown: Annotated[Path | None, Option(metavar="FILE", help="Also write Markdown.")] = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a page with plots.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Set runs side by side, with bootstrap intervals."""
    from longear.bench.report import text
    from longear.bench.scores import Scores
    from longear.jobs import record_io

    runs = [Scores.load(folder) for folder in folders]
    if markdown:
        record_io.write_text(markdown, text.markdown(runs), follow=True)
    if html:
        from longear.bench.report.page import page  # It loads Matplotlib.

        record_io.write_text(html, page(runs), follow=True)
    _show(runs, as_json)


def _scorer(
    official: bool,
    fluency: Path | None,
    url: str | None,
    model: str | None,
    options: dict[str, Any],
) -> "Scorer":
    from longear.bench.judge import Judge
    from longear.bench.scoring import Scorer
    from longear.bench.similarity import CaptionQuality

    judge = Judge.at(url, model, **{k: options[k] for k in PACE if k in options}) if url else None
    return Scorer(CaptionQuality(fluency), judge, official)


def _show(runs: Sequence["Scores"], as_json: bool) -> None:
    from longear.bench.report import tables, text

    notes = list(dict.fromkeys(line for scores in runs for line in scores.notes))
    chapters = tables.chapters(runs)
    if as_json:
        print_json({"tasks": tables.as_json(chapters), "notes": notes})
    for chapter in () if as_json else chapters:
        typer.secho(chapter.title, bold=True)
        for table in chapter.tables:
            print_rows(text.rows_of(table))
            print()
    show_notes(notes)
