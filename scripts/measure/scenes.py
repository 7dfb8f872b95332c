"""The tables of docs/benchmarks.md: the built-in thinker, its ablations and the baselines.

python scripts/measure/scenes.py SCENES RUNS [--into docs/benchmarks.md]
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from longear.bench import commands
from longear.bench.experiment import Experiment
from longear.bench.items import TaskName
from longear.bench.report.tables import Table, chapters, summary
from longear.bench.report.text import markdown_table
from longear.bench.scores import Scores
from longear.bench.scoring import Scorer
from longear.bench.sets import read_release
from longear.bench.similarity import CaptionQuality

GROUNDING: tuple[TaskName, ...] = ("tag", "absent")
# Each with the tasks that it is run on, where those are not all of them.
EXPERIMENTS: tuple[tuple[Experiment, tuple[TaskName, ...]], ...] = (
    (Experiment(), ()),
    (Experiment(timeline=False), ()),
    (Experiment(cropping=False), ()),
    (Experiment({"steps": 2}), GROUNDING),
    (Experiment({"downsample": 4}), GROUNDING),
    (Experiment({"baseline": "bm25"}), ()),
    (Experiment({"baseline": "no-audio"}), ()),
)
SHOWN = {"tag": ("All", "mIoU by kind"), "accuracy": ("accuracy by dimension",)}
# The one depends on the machine, and rows that fail are listed on stderr.
LEFT_OUT = ("seconds", "unanswered")
BEGIN, END = "<!-- tables -->\n", "<!-- /tables -->"


def trimmed(table: Table, title: str) -> Table:
    kept = [i for i, column in enumerate(table.columns) if column not in LEFT_OUT]
    lines = {name: [cells[i] for i in kept] for name, cells in table.lines.items()}
    return Table(title, [table.columns[i] for i in kept], lines)


def tables(runs: Sequence[Scores]) -> str:
    report = chapters(runs)
    details = (
        trimmed(table, f"{chapter.short}: {table.title}".removesuffix(": All"))
        for chapter in report
        for table in chapter.tables
        if table.title in SHOWN.get(chapter.task, ())
    )
    return "\n\n".join(map(markdown_table, (summary(report), *details)))


def put(text: str, page: Path) -> None:
    before, rest = page.read_text("utf-8").split(BEGIN)
    page.write_text(f"{before}{BEGIN}\n{text}\n\n{rest[rest.index(END) :]}", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("runs", type=Path, help="where to put each run's folder")
    parser.add_argument("--into", type=Path, help="a page whose tables to replace")
    arguments, quality, runs = parser.parse_args(), CaptionQuality(), []
    for number, (experiment, tasks) in enumerate(EXPERIMENTS, 1):
        release, out = read_release(arguments.scenes, tasks), arguments.runs / str(number)
        runs.append(commands.run(release, experiment, out, Scorer(quality), fresh=True))
        print(f"{experiment.name}: done", *runs[-1].notes, sep="\n", file=sys.stderr)
    print(text := tables(runs))
    if arguments.into:
        put(text, arguments.into)


if __name__ == "__main__":
    main()
