"""Questions in AudioSpan's layout: read as claims, and written out once verified."""

import math
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from longear.bench.sets.audiospan import TASKS
from longear.data.anchors import layout
from longear.data.anchors.manifest import within
from longear.data.review.claims import Claim, Content, Media
from longear.jobs import record_io
from longear.jobs.record_io import Record, read
from longear.reasoning.replies import unlabelled


def read_questions(root: Path, media: Mapping[str, Media], notes: list[str]) -> Iterator[Claim]:
    """Those about `media`. A question's span is its evidence."""

    def claim(row: Record, where: str) -> Claim | None:
        if not (about := media.get(row["media_id"])):
            return None
        start, end = row.get("span") or (0, about.duration)
        if not math.isfinite(start + end):
            raise ValueError("its span is not two numbers")
        answer = row[_answer_field(row)]
        content = Content(start, end, str(row["question"]), str(answer)).rounded()
        options = [unlabelled(str(option)) for option in row.get("options", ())]
        options += [f"{c['criterion']} (weight {c['weight']})" for c in row.get("rubric", ())]
        made_by = ", ".join(f"{maker['by']} {maker['name']}" for maker in row.get("provenance", ()))
        return Claim("question", about, content, row, made_by, tuple(options))

    for path in layout.files_of(root, TASKS):
        yield from filter(None, read(path, claim, notes))


def answered(row: Record, content: Content) -> Record:
    """The row with this wording, right answer and evidence."""
    span = {"span": [content.start, content.end]} if "span" in row else {}
    return row | {"question": content.text, _answer_field(row): content.detail} | span


def write_questions(source: Path, target: Path, claims: Sequence[Claim]) -> None:
    """The rows, and for each anchor recording its audio and what rebuilds that."""
    asked = (claim.record for claim in claims if isinstance(claim.record, dict))
    rows = [(layout.file_of(target, row), row) for row in asked]
    for anchor in dict.fromkeys(filter(None, (claim.media.anchor for claim in claims))):
        rows.append((target / layout.MANIFEST, record_io.plain(anchor)))
        for name, part in ((anchor.audio_path, "anchor"), (anchor.overlay, "events")):
            if name and within(source, name, part).is_file():
                with record_io.replacing(target / name) as draft:
                    shutil.copyfile(source / name, draft)
    record_io.write_records(rows)


def _answer_field(row: Record) -> str:
    return "reference_answer" if "rubric" in row else "correct_option"
