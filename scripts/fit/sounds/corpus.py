"""The recordings that mixtures are made from, split by origin into training and validation."""

import csv
import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from longear.audio import RATE, Samples, Source

DEBIAN = Path(__file__).with_name("debian.tsv")
WILD = "wild speech"  # on people's own microphones, with whatever is behind it
MOST_BLOCKS = {"music": 2}  # Many pieces teach more than long ones.
# Too little of these may be used commercially to learn them.
LEFT_OUT = {"air conditioner", "children playing", "drilling", "jackhammer", "street music"}
HELD_SHARE = 0.12
FEWEST_HELD = 2
# An origin with more of a label's audio than either of these is too precious to hold out.
BIGGEST_HELD = 0.3
LONGEST_HELD = 30 * 60 * RATE


@dataclass(frozen=True)
class Clip:
    label: str
    group: str
    """The original recording or speaker."""
    samples: Samples
    held: bool
    """Kept out of training."""


def load(clips: Path, packages: Path) -> list[Clip]:
    """Every clip. `packages` holds each Debian package unpacked in a folder of its name."""
    by_label = defaultdict(list)
    for path, label, group, commercial in (*_listed(clips), *_wild(clips), *_packaged(packages)):
        blocks = islice(Source(path).blocks(), MOST_BLOCKS.get(label, 4))
        samples = np.concatenate([block.samples for block in blocks])
        if len(samples) > RATE // 10 and samples.any():
            by_label[label].append(Clip(label, group, samples, not commercial))
    return [clip for same in by_label.values() for clip in _split(same)]


def _listed(clips: Path) -> Iterator[tuple[Path, str, str, bool]]:
    for row in _rows(clips / "clips.tsv"):
        if row["label"] not in LEFT_OUT:
            label = "speech" if row["kind"] == "voice" else row["label"]
            yield clips / row["path"], label, row["group"], row["commercial"] == "yes"


def _wild(clips: Path) -> Iterator[tuple[Path, str, str, bool]]:
    folder = clips / "voices-wild"
    for row in _rows(folder / "clips.tsv"):
        yield folder / row["file"], WILD, row["speaker"], True


def _packaged(packages: Path) -> Iterator[tuple[Path, str, str, bool]]:
    for row in _rows(DEBIAN):
        for pattern in row["files"].split():
            paths = sorted((packages / row["package"]).rglob(pattern))
            if not paths:
                raise SystemExit(f"no {pattern} in {packages / row['package']}")
            for path in paths:
                part = pattern if row["label"] == "speech" else path.parent.name + path.stem
                yield path, row["label"], f"{row['package']}:{part}", True


def _split(clips: list[Clip]) -> list[Clip]:
    """Hold out whole groups, counting those that may not be trained on anyway.

    A label that has a single origin gives up a few clips of it, which flatters its score.
    """
    usable = {clip.group for clip in clips if not clip.held}
    clips = [clip for clip in clips if not (clip.held and clip.group in usable)]
    sizes = Counter()
    for clip in clips:
        sizes[clip.group] += 0 if clip.held else len(clip.samples)
    if len(sizes) == 1:
        return [replace(clip, held=clip.held or i % 6 == 5) for i, clip in enumerate(clips)]
    held = {clip.group for clip in clips if clip.held}
    wanted = max(FEWEST_HELD if len(sizes) > 8 else 1, round(HELD_SHARE * len(sizes)))
    for group in sorted(sizes, key=lambda name: hashlib.sha256(name.encode()).digest()):
        if len(held) < wanted and sizes[group] <= min(BIGGEST_HELD * sizes.total(), LONGEST_HELD):
            held.add(group)
    return [replace(clip, held=clip.group in held) for clip in clips]


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
