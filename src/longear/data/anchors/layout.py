"""Questions in AudioSpan's layout, which `bench.sets.audiospan` reads."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from string import ascii_uppercase

from longear.data.records import Language, Provenance
from longear.jobs import record_io
from longear.jobs.record_io import Record
from longear.span import Span

TIERS = {"S": 1800.0, "M": 3600.0}  # seconds that each stays under; the rest are L
EDITED = "audio/anchor"
MANIFEST = "metadata/media/anchor/anchor_manifest.jsonl"


def question_row(
    name: str,
    audio_path: str,
    duration: float,
    language: Language,
    question: str,
    evidence: Span,
    maker: Provenance,
) -> Record:
    """What all modes share. `name` sets the question apart from the others on its recording."""
    media = Path(audio_path).stem
    tier = next((tier for tier, longest in TIERS.items() if duration < longest), "L")
    return {
        "qa_id": f"{tier}_{language}_{media}_{name}",
        "media_id": media,
        "audio_path": audio_path,
        "question": question,
        "span": [round(evidence.start, 3), round(evidence.end, 3)],
        "provenance": [record_io.plain(maker)],
    }


def choice_fields(options: Sequence[str], right: int) -> Record:
    lettered = [f"{letter}. {text}" for letter, text in zip(ascii_uppercase, options, strict=False)]
    return {"options": lettered, "correct_option": ascii_uppercase[right]}


def mode_of(row: Record) -> str:
    if str(row.get("audio_path")).startswith(f"{EDITED}/"):
        return "chain"
    return "rubric" if "rubric" in row else "accuracy"


def file_of(root: Path, row: Record) -> Path:
    return root / f"metadata/{mode_of(row)}/{row['qa_id'][0]}.jsonl"


def files_of(root: Path, modes: Iterable[str]) -> list[Path]:
    return [path for mode in modes for path in sorted(root.glob(f"metadata/{mode}/[!.]*.jsonl"))]
