"""A data card in Markdown, which claims only what the set's own files record."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from longear.bench.items import Maker
from longear.bench.report.text import escaped, markdown_rows
from longear.data.folder import SetFolder, is_set
from longear.data.records import Annotation
from longear.data.stats import tables
from longear.data.stats.counts import UNSTATED, Stats
from longear.data.wording import table
from longear.errors import InputError
from longear.jobs import record_io


def write_card(path: str | os.PathLike[str], stats: Stats, card: str | os.PathLike[str]) -> None:
    """Write the card of the set at `path`, and beside it the figure, under the same name."""
    words, card = table("stats/card"), Path(card)
    picture = card.with_name(f"{card.stem}-figure.svg")
    if card.exists() and not (card.is_file() and words["mark"].encode() in card.read_bytes()):
        raise InputError(f"{card} exists, and is not a card to replace; name another with --card")
    makers, indexed = _annotators(SetFolder(path).annotations([]) if is_set(path) else ())
    rows, verified = sum(t.samples for t in stats.tasks.values()), sum(stats.verified.values())
    review = "all" if verified == rows else "some" if verified else "none"
    every = tables.every(stats) | {"annotations": makers}
    splits = [name for name in stats.splits if name != UNSTATED]
    text = words["card"].format(
        mark=words["mark"],
        name=escaped(stats.name),
        recordings=sum(group.recordings for group in stats.languages.values()),
        hours=sum(group.hours for group in stats.languages.values()),
        rows=rows,
        review=words[f"verified_{review}"].format(verified=verified),
        figure=words["figure"].format(file=quote(picture.name)) if stats.languages else "",
        limits="\n".join(f"- {limit}" for limit in _limits(stats, makers, indexed)),
        split=" --split test" * ("test" in splits),
        **{name: markdown_rows(lines) if lines else "" for name, lines in every.items()},
    )
    if stats.languages:
        from longear.data.stats.figure import figure  # It loads Matplotlib.

        record_io.write_text(picture, figure(stats))
    record_io.write_text(card, re.sub(r"\n{3,}", "\n\n", text))


def _annotators(annotations: Iterable[Annotation]) -> tuple[tables.Rows, int]:
    """Who made the annotations, and how many of them are the index's own."""
    parts: dict[str, dict[str, None]] = defaultdict(dict)
    counts, indexed = Counter[str](), 0
    for annotation in annotations:
        makers = {p: str(Maker(m.by, m.name, m.seed)) for p, m in annotation.provenance.items()}
        for part, maker in makers.items():
            parts[maker][part] = None
        counts.update(set(makers.values()))
        indexed += "speakers" in makers and not annotation.from_audio_model
    lines = [[maker, ", ".join(parts[maker]), f"{counts[maker]:,}"] for maker in sorted(parts)]
    return [["annotations made by", "parts", "recordings"], *lines] if lines else [], indexed


def _limits(stats: Stats, annotators: Sequence[Sequence[str]], indexed: int) -> Iterator[str]:
    words = table("stats/card")
    if any("speakers" in parts for _, parts, _ in annotators):  # made by `annotate`
        yield words["own_index"].format(count=indexed) if indexed else words["own_passages"]
        yield words["annotation_errors"]
        if stats.leaks:
            yield words["leaks"].format(count=len(stats.leaks))
        if any(maker.startswith("rule") for maker in stats.makers):
            yield words["rules"]
    yield words["rights"]
