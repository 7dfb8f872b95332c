"""`longear data plant`: write the recordings of a recipe as an ordinary set."""

import hashlib
import os
import random
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from longear import audio, jobs
from longear.data.clip_pool import background_pool, sound_pool
from longear.data.clips import write_table
from longear.data.folder import SetFolder
from longear.data.planted.annotation import annotate, labels_of
from longear.data.planted.scenes import Recipe, compose
from longear.data.records import digest
from longear.data.splits import DEFAULT_SHARES, neediest
from longear.errors import InputError
from longear.jobs import record_io

MOST = 1_000_000  # recordings: their names have six digits

Format = Literal["wav", "flac"]


@dataclass(frozen=True)
class Planted:
    recordings: dict[str, int]
    """How many each split has."""
    new: int
    """How many this run made."""
    labels: list[str]
    notes: list[str]


@dataclass(frozen=True)
class _Settled:
    made_from: str


def plant(
    out: str | os.PathLike[str],
    count: int,
    recipe: Recipe | None = None,
    *,
    sounds: Path | None = None,
    backgrounds: Path | None = None,
    shares: Mapping[str, float] = DEFAULT_SHARES,
    format: Format = "wav",
    workers: int = 1,
    progress: jobs.Progress = jobs.no_progress,
) -> Planted:
    """Make the set at `out` hold `count` recordings. Those that it has are not made again."""
    recipe, notes = recipe or Recipe(), list[str]()
    if not 0 < count <= MOST or workers < 1:
        raise InputError(f"--count runs from 1 to {MOST}, and --workers from 1")
    fore = sound_pool(sounds, recipe.labels, shares, notes)
    back = background_pool(backgrounds, recipe.background_kinds, fore, shares, notes)
    labels = sorted({clip.label for clip in fore.clips})
    if len(labels) < recipe.events[1]:
        raise InputError(f"{len(labels)} labels are too few for {recipe.events[1]}; lower --events")
    folder = SetFolder.create(out)
    _settle(folder, recipe, write_table({**fore.clips, **back.clips}), shares, format)
    splits = _deal(count, shares)
    folder.set_splits(splits)

    def make(name: str) -> bool:
        scene = compose(recipe, fore, back, splits[name], random.Random(digest(recipe.seed, name)))
        with record_io.replacing(folder.path / f"audio/{name}.{format}") as draft:
            if format == "wav":
                draft.write_bytes(audio.wav_bytes(scene.samples))
            else:
                audio.write(scene.samples, draft)
            sha256 = hashlib.sha256(draft.read_bytes()).hexdigest()
        annotation = annotate(name, sha256, scene, recipe)
        folder.save_labels(name, labels_of(annotation))
        folder.save_annotation(annotation)  # Last, since it marks the recording as finished.
        return True

    done = {n: False for n in folder.names() if (folder.path / f"audio/{n}.{format}").is_file()}
    made = jobs.run(((name, name) for name in splits), make, done, workers)
    for number, _ in enumerate(made, 1):
        progress("planting", number, count)
    folder.publish(notes)
    held = Counter(map(folder.splits().__getitem__, folder.names()))
    return Planted(dict(held), sum(done.values()), labels, list(dict.fromkeys(notes)))


def _deal(count: int, shares: Mapping[str, float]) -> dict[str, str]:
    """Each recording's split, which a later run with a higher count leaves as it is."""
    splits, counts = {}, Counter[str]()
    for number in range(count):
        splits[f"planted-{number:06}"] = split = neediest(counts, shares)
        counts[split] += 1
    return splits


def _settle(
    folder: SetFolder, recipe: Recipe, clips: str, shares: Mapping[str, float], format: Format
) -> None:
    """Record what the set is made from, and refuse to mix in anything else."""
    path, made_from = folder.path / "planted.json", digest(recipe, clips, dict(shares), format)
    with folder.lock():
        if not path.exists() and not folder.names():
            record_io.write_text(folder.path / "clips.tsv", clips)
            record_io.save(path, record_io.plain(recipe) | {"made_from": made_from})
        if not path.exists() or record_io.load(path, _Settled).made_from != made_from:
            raise InputError(
                f"{folder.path} was made with other settings or clips; "
                "give the same ones to go on with it, or choose another folder"
            )
