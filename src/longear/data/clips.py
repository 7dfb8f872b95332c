"""Labelled clips to plant, from a table or a folder, and their division into splits."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from longear.audio import RATE, Samples, Source, media_files
from longear.audio.operators import rms
from longear.data.records import digest
from longear.data.splits import neediest
from longear.errors import AudioError, InputError
from longear.jobs.record_io import read_text

TABLE = "clips.tsv"
SOUND = "sound"
"""The kind of a clip that is planted. Any other kind is a background."""
MOST_BLOCKS = 2  # A minute of a clip is variety enough, and bounds the memory.
FRAME = RATE // 50
SILENCE_RATIO = 1e-3  # of power: 30 dB below a clip's loudest frame
KEPT_FRAMES = 5  # each side of a loud one, so that attacks, decays and short rests stay


@dataclass(frozen=True)
class Clip:
    name: str
    """Its path within its collection."""
    kind: str
    label: str
    group: str
    """The original recording or speaker. A group lies in one split only."""
    read: Callable[[], Samples] = field(compare=False, repr=False)
    licence: str = ""
    credit: str = ""

    def audible(self) -> Samples:
        """Its samples at unit level, with the silences taken out."""
        samples = self.read()
        frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
        power = np.square(frames).mean(axis=1)
        if not power.any():
            raise AudioError(f"{self.name}: the clip is silent")
        loud = np.convolve(power > power.max() * SILENCE_RATIO, np.ones(2 * KEPT_FRAMES + 1))
        kept: Samples = frames[loud[KEPT_FRAMES:-KEPT_FRAMES] > 0].ravel()
        return kept / rms(kept)


def read_clips(path: Path, kind: str, notes: list[str]) -> list[Clip]:
    """The clips in a table, in a folder's `clips.tsv`, or else in its subfolders, one a label.

    `kind` is for clips that do not state their own.
    """
    table = path / TABLE if path.is_dir() else path
    if table.is_file() or not path.is_dir():
        return list(_listed(table, kind, notes))
    return [
        Clip(name, kind, file.parent.resolve().name, name, partial(_read, file))
        for file in media_files(path)
        for name in [file.relative_to(path).as_posix()]
    ]


def write_table(clips: Mapping[Clip, str]) -> str:
    """The clips with their splits and credits, as tab-separated text."""
    text = io.StringIO()
    rows = csv.writer(text, "excel-tab", lineterminator="\n")
    rows.writerow(("path", "kind", "label", "group", "split", "licence", "credit"))
    for c, split in clips.items():
        rows.writerow((c.name, c.kind, c.label, c.group, split, c.licence, c.credit))
    return text.getvalue()


def deal_groups(clips: Sequence[Clip], shares: Mapping[str, float]) -> dict[Clip, str]:
    """Each clip's split. It depends on no seed, so that sets of any seeds can be mixed."""
    pools: dict[tuple[str, str], set[str]] = defaultdict(set)
    for clip in clips:
        pools[clip.kind, clip.label if clip.kind == SOUND else ""].add(clip.group)
    homes: dict[str, str] = {}
    for _, groups in sorted(pools.items(), key=lambda pool: (len(pool[1]), pool[0])):
        counts = Counter(homes[group] for group in groups if group in homes)
        for group in sorted(groups - homes.keys(), key=digest):
            homes[group] = neediest(counts, shares)
            counts[homes[group]] += 1
    return {clip: homes[clip.group] for clip in clips}


def _listed(table: Path, kind: str, notes: list[str]) -> Iterable[Clip]:
    rows = csv.reader(io.StringIO(read_text(table)), "excel-tab")
    try:
        header = [name.strip().lower() for name in next(filter(any, rows), [])]
        if not {"path", "label"} <= set(header):
            raise InputError(f"{table} needs a first line of path and label, with tabs between")
        for cells in filter(lambda cells: "".join(cells).strip(), rows):
            row = defaultdict(str, zip(header, map(str.strip, cells), strict=False))
            if not row["path"] or not row["label"]:
                notes.append(f"{table}:{rows.line_num}: no path or no label, so it is passed over")
                continue
            yield Clip(
                row["path"],
                row["kind"].lower() or kind,
                " ".join(row["label"].split()),
                row["group"] or row["path"],
                partial(_read, table.parent / row["path"]),
                row["licence"],
                row["credit"],
            )
    except csv.Error as error:
        raise InputError(f"{table}:{rows.line_num}: {error}; mend this line") from error


def _read(path: Path) -> Samples:
    return np.concatenate([block.samples for block in islice(Source(path).blocks(), MOST_BLOCKS)])
