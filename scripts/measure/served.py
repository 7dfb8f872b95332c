"""Score `--llm` on questions about real talk, and count the model's tool calls.

    python scripts/measure/served.py TALK URL [--sample N] [--context TOKENS]

TALK holds `audio/` and `questions.tsv`, with the columns `recording`, `kind`, `question` and
`accept`. Questions come in a seeded order, and the totals are printed after each.
"""

import argparse
import csv
import json
import random
import re
from collections import Counter
from pathlib import Path

import longear
from longear.reasoning import NoAnswer, Reasoner, Settings
from longear.reasoning.replies import yes_or_no
from longear.thinkers.factory import thinker_maker
from longear.thinkers.options import ThinkerOptions
from longear.thinkers.served.dialogue import Turn

MOST_WORDS = 30
DENIAL = re.compile(r"\b(no|not|never)\b|n't", re.IGNORECASE)


def is_right(row: dict[str, str], text: str, settled: bool) -> bool:
    if row["kind"] in ("yes", "no"):
        return yes_or_no(text) is (row["kind"] == "yes")
    if row["kind"] == "absent":
        return not settled or bool(DENIAL.search(text))
    return len(text.split()) <= MOST_WORDS and bool(re.search(row["accept"], text, re.IGNORECASE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("talk", type=Path)
    parser.add_argument("url")
    parser.add_argument("--sample", type=int, help="how many questions; all by default")
    parser.add_argument("--context", type=int, default=ThinkerOptions.context)
    given = parser.parse_args()
    with (given.talk / "questions.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, dialect="excel-tab"))
    make = thinker_maker(ThinkerOptions(llm=given.url, context=given.context, timeout=3600))
    totals = Counter[str]()
    for row in random.Random(0).sample(rows, len(rows))[: given.sample]:
        (path,) = given.talk.glob(f"audio/{row['recording']}.*")
        heard = longear.open(path).heard
        try:
            # The timeline would cost a request for each section.
            answer = Reasoner(heard, make(heard), Settings(timeline=False)).ask(row["question"])
            text, settled, (trajectory,) = answer.text, answer.settled, answer.trace
        except NoAnswer as error:
            text, settled, trajectory = "", False, error.trajectory
        turns = [step.move.memo for step in trajectory.steps if isinstance(step.move.memo, Turn)]
        right = is_right(row, text, settled)
        totals.update(
            {
                "questions": 1,
                "right": right,
                "settled": settled,
                "wrong and settled": settled and not right,
                "unanswered": not text,
                "tool calls": sum(len(turn.calls) for turn in turns),
            }
        )
        replies = [turn.message["content"] for turn in turns]
        print(json.dumps(row | {"answer": text, "right": right, "replies": replies}))
        print(dict(totals), flush=True)


if __name__ == "__main__":
    main()
