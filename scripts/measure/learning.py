"""The tables of docs/training.md: a small model trained from random weights, and its ablations.

python scripts/measure/learning.py CLIPS WORK [--arms NAME...] [--seed N] [--threads N]

All the work is done by `longear data`, `longear train` and `longear bench`, and each command is
printed. Stop it at any time, and run it again to go on.
"""

import argparse
import csv
import json
import os
import resource
import shlex
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from longear.bench.items import Item
from longear.bench.report.text import markdown_rows
from longear.bench.scores import Row, Scores, figure, interval, pooled
from longear.bench.sets import read_release
from longear.jobs import record_io
from longear.reasoning import protocol
from longear.span import Span

LABELS = ("applause", "birds", "chainsaw", "church bells", "dog", "siren")
SPEAKERS = 100
SETS = {
    "short": "--count 1400 --seconds 15-25 --events 1-2 --length 4-7 --seed 1",
    "medium": "--count 1050 --seconds 35-50 --events 2-4 --length 4-8 --seed 2",
    "dense": "--count 1400 --seconds 24-30 --events 3-5 --length 2-4 --seed 5",
    "long": "--count 1260 --seconds 60-120 --events 3-5 --length 4-10 --seed 3",
    # Its test split gives every figure.
    "last": "--count 700 --seconds 60-120 --events 3-5 --length 4-10 --seed 4",
}
FIRST = ("short", "medium", "long")
SECOND = ("dense", "last")


@dataclass(frozen=True)
class Arm:
    """A model: the stage that makes it, from which other arm, on which sets' rows."""

    title: str
    stage: str
    start: str
    sets: tuple[str, ...]
    variant: str = "full"
    changes: tuple[str, ...] = ()


ARMS = {
    "stage-1": Arm("stage 1", "timeline", "untrained", FIRST, "timeline"),
    "stages-1-2": Arm("stages 1+2", "trajectory", "stage-1", SECOND),
    "longer": Arm(
        "stages 1+2, longer",
        "trajectory",
        "stages-1-2",
        ("long",),
        "full",
        ("epochs=2", "cooldown=0.9"),
    ),
    "stages-1-2-3": Arm("stages 1+2+3", "grpo", "longer", ("last",)),
    "selected": Arm(
        "stages 1+2+3, mixed groups only",
        "grpo",
        "longer",
        ("last",),
        "full",
        ("learning_rate=2e-4", "selection=during"),
    ),
    "stage-2": Arm("stage 2 alone", "trajectory", "untrained", SECOND),
    "direct": Arm("direct answers", "trajectory", "untrained", SECOND, "direct"),
}
SCORED = ("untrained", "direct", "stage-2", "stages-1-2", "longer", "selected", "stages-1-2-3")
BEST = SCORED[-1]
TITLES = {
    "constant": "best constant guess",
    "untrained": "untrained",
    **{name: ARMS[name].title for name in SCORED[1:]},
    "swapped": "control: another recording",
    "other-query": "control: another query",
}


@dataclass(frozen=True)
class Work:
    folder: Path
    seed: int = 0
    threads: int = 1

    def rows(self, name: str, variant: str) -> Path:
        return self.folder / name / "trajectories" / "train" / f"{variant}.jsonl"

    def model(self, name: str) -> Path:
        return self.folder / "models" / name

    def run(self, name: str) -> Path:
        return self.folder / "runs" / name

    def longear(self, name: str, *arguments: object) -> None:
        """Run a command unless it has ended well before, and note what it cost."""
        if (note := self.folder / "done" / f"{name}.json").exists():
            return
        words = list(map(str, arguments))
        print(f"$ longear {shlex.join(words)}", file=sys.stderr, flush=True)
        wall, cpu = time.monotonic(), spent()
        subprocess.run([sys.executable, "-m", "longear", *words], check=True, stdout=sys.stderr)
        note.parent.mkdir(exist_ok=True)
        note.write_text(json.dumps({"wall": time.monotonic() - wall, "cpu": spent() - cpu}))


def spent() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def choose_clips(clips: Path, table: Path) -> None:
    """A table of the six sounds' clips, and of one clip each of some speakers, to go beneath."""
    with (clips / "clips.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, dialect="excel-tab"))
    sounds = [row for row in rows if row["kind"] == "sound" and row["label"] in LABELS]
    voices = {row["label"]: row for row in rows if row["kind"] == "voice"}
    with table.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), dialect="excel-tab")
        writer.writeheader()
        for row in sounds + list(voices.values())[:SPEAKERS]:
            writer.writerow(row | {"path": os.path.relpath(clips / row["path"], table.parent)})


def plant(work: Work, clips: Path) -> None:
    choose_clips(clips, table := work.folder / "clips.tsv")
    for name, shape in SETS.items():
        sources = ("--sounds", table, "--backgrounds", table, "--splits", "train=6,test=1")
        options = (*shape.split(), *sources, "--section-per-sound", "--workers", work.threads)
        work.longear(f"plant-{name}", "data", "plant", work.folder / name, *options)
        style = ("--short", "--crops", 1, "--tasks", "TAG", "--variants", "timeline,full,direct")
        work.longear(f"rows-{name}", "data", "trajectories", work.folder / name, *style)


def train(work: Work, name: str) -> None:
    """Make a model, and first those that it starts from."""
    out = ("--out", work.model(name), "--recipe", "small")
    if name == "untrained":
        rows = (work.rows("long", variant) for variant in ("timeline", "full", "direct"))
        work.longear(name, "train", "init", *rows, *out, "--seed", work.seed)
        return
    arm = ARMS[name]
    train(work, arm.start)
    rows = (work.rows(source, arm.variant) for source in arm.sets)
    changes = (f"--set={change}" for change in (*arm.changes, f"seed={work.seed}"))
    options = (*changes, "--threads", work.threads)
    work.longear(
        name, "train", arm.stage, *rows, "--checkpoint", work.model(arm.start), *out, *options
    )


def bench(work: Work, name: str, model: str, *options: object) -> None:
    if model == "direct":
        options += ("--no-timeline", "--no-cropping")
    options += ("--checkpoint", work.model(model), "--unconstrained", "--threads", work.threads)
    test = (work.folder / "last", "--split", "test", "--task", "tag")
    work.longear(f"bench-{name}", "bench", "run", *test, *options, "--out", work.run(name))


def score(work: Work, name: str, answers: dict[str, str]) -> None:
    path = work.folder / f"{name}.jsonl"
    record_io.write_records((path, {"id": k, "response": v}) for k, v in answers.items())
    test = ("--set", work.folder / "last", "--split", "test", "--task", "tag")
    work.longear(f"score-{name}", "bench", "score", path, *test, "--out", work.run(name))


def constant(work: Work, items: list[Item]) -> None:
    """The one span of whole seconds that does best on the test labels themselves."""
    targets = [item.span for item in items if item.span]
    edges = range(round(max(target.end for target in targets)) + 1)
    spans = (Span(*pair) for pair in combinations(edges, 2))
    best = max(spans, key=lambda span: sum(map(span.iou, targets)))
    score(work, "constant", dict.fromkeys((item.id for item in items), protocol.write_span(best)))


def controls(work: Work, items: list[Item]) -> None:
    """A model that needs both the audio and the query fails when either is another's."""
    names = sorted({(item.duration, item.recording) for item in items})
    (swapped := work.folder / "swapped").mkdir(exist_ok=True)
    for (_, name), (_, other) in zip(names, names[1:] + names[:1], strict=True):
        if not (link := swapped / f"{name}.wav").exists():  # The next in length.
            link.hardlink_to(work.folder / "last" / "audio" / f"{other}.wav")
    bench(work, "swapped", BEST, "--audio", swapped)
    # Decoding is greedy, so asking a recording's next query would give that query's answer.
    records = record_io.read(work.run(BEST) / "answers" / "tag.jsonl", lambda record, _: record, [])
    said = {record["id"]: record["response"] for record in records}
    asked = defaultdict(list)
    for item in items:
        asked[item.recording].append(item.id)
    pairs = (pair for ids in asked.values() for pair in zip(ids, ids[1:] + ids[:1], strict=True))
    score(work, "other-query", {own: said[other] for own, other in pairs})


def by_recording(run: Path, items: list[Item]) -> list[Row]:
    """A recording's queries fail together, so the bootstrap draws recordings."""
    homes = {item.id: item.recording for item in items}
    rows = (replace(row, id=homes[row.id]) for row in Scores.load(run).rows)
    return sorted(pooled(rows), key=lambda row: row.id)


def cell(rows: list[Row], measure: str, less: list[Row] | None = None) -> str:
    if (value := figure(rows, measure)) is None:
        return ""
    low, high = interval(rows, measure, less or ()) or (value, value)
    value -= figure(less or (), measure) or 0
    return f"{100 * value:.1f} ({100 * low:.1f} to {100 * high:.1f})"


def report(work: Work, items: list[Item]) -> None:
    scored = [name for name in TITLES if (work.run(name) / "scores.json").exists()]
    runs = {name: by_recording(work.run(name), items) for name in scored}
    floor = figure(runs["constant"], "mIoU") or 0
    lines = [["", "mIoU", "x constant", "R@0.5", "well formed"]]
    for name, rows in runs.items():
        miou, recall, formed = (cell(rows, one) for one in ("mIoU", "R@0.5", "well formed"))
        times = f"{(figure(rows, 'mIoU') or 0) / floor:.1f}"
        lines.append([TITLES[name], miou, times, recall, formed])
    print(f"{len(items)} queries on {len(runs['constant'])} recordings\n\n{markdown_rows(lines)}\n")
    if {BEST, "longer"} <= runs.keys():
        print(f"Stage 3 adds {cell(runs[BEST], 'mIoU', runs['longer'])} to mIoU.\n")
    costs = [["command", "CPU minutes", "wall minutes"]]
    for note in sorted(work.folder.glob("done/*.json"), key=lambda note: note.stat().st_mtime):
        cost = json.loads(note.read_bytes())
        costs.append([note.stem, f"{cost['cpu'] / 60:.1f}", f"{cost['wall'] / 60:.1f}"])
    print(markdown_rows(costs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help="a folder of labelled clips, with clips.tsv")
    parser.add_argument("work", type=Path, help="for the sets (9 GB), the models and the runs")
    parser.add_argument("--arms", nargs="*", choices=SCORED, default=SCORED[::-1])
    parser.add_argument("--seed", type=int, default=0, help="of the weights and the batches")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    work = Work(arguments.work.resolve(), arguments.seed, arguments.threads)
    work.folder.mkdir(parents=True, exist_ok=True)
    plant(work, arguments.clips.resolve())
    items = list(read_release(work.folder / "last", ["tag"], split="test").items)
    constant(work, items)
    for name in arguments.arms:
        train(work, name)
        bench(work, name, name)
        if name == BEST:
            controls(work, items)
    report(work, items)


if __name__ == "__main__":
    main()
