"""Measure `ask` and `summary` on real talk.

    python scripts/measure/answers.py TALK [QUESTIONS.tsv ...]

TALK holds `audio/`, `questions.tsv` and `summaries.tsv`. With other tables of questions, only
those are asked. Each row that is not right is printed.
"""

import csv
import re
import sys
import time
from collections import Counter
from pathlib import Path

import longear
from longear.reasoning import Reply

ANSWER_WORDS, SUMMARY_WORDS = 30, 200


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def opened(talk: Path, name: str) -> longear.Recording:
    return longear.open(next((talk / "audio").glob(f"{name}.*")))


def verdict(row: dict[str, str], reply: Reply) -> str:
    if not reply.settled:
        return "right" if row["kind"] == "absent" else "unsettled"
    denial = r"^(no\b|不是|没有)"
    accept = {"yes": r"^(yes\b|是|有)", "no": denial, "absent": denial}.get(
        row["kind"], row["accept"]
    )
    right = re.search(accept, reply.text, re.IGNORECASE) and len(reply.text.split()) <= ANSWER_WORDS
    return "right" if right else "wrong"


def measure_answers(talk: Path, table: Path) -> None:
    counts: Counter[tuple[bool, str]] = Counter()
    started = time.process_time()
    for row in rows(table):
        reply = opened(talk, row["recording"]).ask(row["question"])
        counts[row["kind"] != "absent", outcome := verdict(row, reply)] += 1
        if outcome != "right":
            print(f"{outcome:9} {row['recording']}: {row['question']} -> {reply.text}")
    answerable = sum(count for (kind, _), count in counts.items() if kind)
    wrong, total = counts[True, "wrong"] + counts[False, "wrong"], counts.total()
    print(
        f"{table.name}: right {counts[True, 'right']} of {answerable} answerable; "
        f"wrong and settled {wrong} of {total}; "
        f"{(time.process_time() - started) / total:.1f} CPU-s a question"
    )


def measure_summaries(talk: Path) -> None:
    points, found = rows(talk / "summaries.tsv"), 0
    for row in points:
        words = " ".join(point.text for point in opened(talk, row["recording"]).summary()).split()
        if re.search(row["point"], " ".join(words[:SUMMARY_WORDS]), re.IGNORECASE):
            found += 1
        else:
            print(f"missed    {row['recording']}: {row['point']}")
    print(f"summaries: {found} of {len(points)} points")


if __name__ == "__main__":
    folder, *tables = map(Path, sys.argv[1:])
    for questions in tables or [folder / "questions.tsv"]:
        measure_answers(folder, questions)
    if not tables:
        measure_summaries(folder)
