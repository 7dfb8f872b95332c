"""The queries that search is fitted to and measured on."""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from longear.span import Span

WRITTEN = Path(__file__).with_name("queries.tsv")  # model-written, with model-labelled spans


@dataclass(frozen=True)
class Example:
    source: str
    """The set, and after a colon the kind of query."""
    audio: Path
    query: str
    span: Span | None
    """None where the right answer is "not found"."""


def talk_examples(folder: Path) -> Iterator[Example]:
    def truth(row: dict[str, str]) -> dict:
        return json.loads((folder / f"truth/{row['recording']}.json").read_bytes())

    for row in _table(folder / "queries.tsv"):
        known = truth(row)
        first, last = (known["turns"][int(row[name])] for name in ("first", "last"))
        span = Span(first["start"], last["end"])
        yield Example("talk: its own", folder / known["audio"], row["query"], span)
    for row in _table(WRITTEN):
        span = Span(float(row["start"]), float(row["end"])) if row["start"] else None
        yield Example("talk: written here", folder / truth(row)["audio"], row["query"], span)


def scene_examples(folder: Path) -> Iterator[Example]:
    for path in [*sorted(folder.glob("task/bench-*-TAG.jsonl")), folder / "absent.jsonl"]:
        for row in map(json.loads, path.read_text("utf-8").splitlines()):
            audio = folder / f"audio/{row.get('audio') or row['audios'][0]}.opus"
            span = Span(*row["span"]) if "span" in row else None
            yield Example(
                f"scenes: {row['kind']}{', Chinese' * ('CN' in audio.stem)}",
                audio,
                row["query"],
                span,
            )


def _table(path: Path) -> list[dict[str, str]]:
    lines = path.read_text("utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
