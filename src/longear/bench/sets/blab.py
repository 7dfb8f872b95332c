"""BLAB's advertisement localization: one JSON list."""

from collections.abc import Iterator
from pathlib import Path

from longear.bench.items import Item, recording_name
from longear.jobs import record_io
from longear.jobs.record_io import Record
from longear.span import Span, parse_time

# One task's name is spelt both "advertisement" and "advertisment" in BLAB's code.
PATTERNS = ("advert*.json", "*/advert*.json")


def read(folder: Path, notes: list[str]) -> Iterator[Item]:
    for path in sorted(path for pattern in PATTERNS for path in folder.glob(pattern)):
        yield from record_io.read(path, _episode, notes)


def _episode(record: Record, where: str) -> Item:
    """`word_timestamp` marks the advertisements, so only its last time is read: the duration."""
    truth, audio = record["groundtruth"], str(record["audio"])
    ads = [Span(_time(ad["start"]), _time(ad["end"])) for ad in truth["ads_segment"]]
    ends = [_time(word["end"]) for word in truth.get("word_timestamp", ()) if "end" in word]
    name, prompt = recording_name(audio), str(record["question"])
    return Item("ads", name, where, audio, prompt, label=ads, duration=max(ends, default=None))


def _time(value: object) -> float:
    return record_io.seconds(value) if isinstance(value, int | float) else parse_time(str(value))
