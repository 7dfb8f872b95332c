"""The clips that the voice and edit models learn from, and the speakers kept back to test them."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from longear import audio
from longear.audio import Samples

SOUNDS_USED = 4  # one in this many: they are only there to be ignored


@dataclass
class Clips:
    voices: dict[str, list[Samples]]
    held_out: dict[str, list[Samples]]
    """Every third speaker who has several clips."""
    wild: dict[str, list[Samples]]
    """A sentence or a few from each of many people, on their own microphones."""
    music: list[Samples]
    ambience: list[Samples]
    sounds: list[Samples]


def load(folder: Path) -> Clips:
    """Decode what `clips.tsv` marks as fit for commercial use."""
    with (folder / "clips.tsv").open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["commercial"] == "yes"]

    def decoded(kind: str, step: int = 1) -> list[Samples]:
        return [audio.read(folder / r["path"]) for r in rows[::step] if r["kind"] == kind]

    voices = defaultdict(list)
    groups = [row["group"] for row in rows if row["kind"] == "voice"]
    for group, samples in zip(groups, decoded("voice"), strict=True):
        voices[group].append(samples)
    several = sorted(speaker for speaker, clips in voices.items() if len(clips) > 1)
    held_out = {speaker: voices.pop(speaker) for speaker in several[::3]}
    sounds = decoded("sound", SOUNDS_USED)
    wild = wild_voices(folder)
    return Clips(dict(voices), held_out, wild, decoded("music"), decoded("ambience"), sounds)


def wild_voices(folder: Path) -> dict[str, list[Samples]]:
    voices = defaultdict(list)
    with (folder / "voices-wild/clips.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            voices[row["speaker"]].append(audio.read(folder / "voices-wild" / row["file"]))
    return dict(voices)


def excerpt(pool: list[np.ndarray], length: int, rng: np.random.Generator) -> np.ndarray:
    """A random stretch of a random member, which starts again if it is too short."""
    whole = pool[rng.integers(len(pool))]
    start = rng.integers(max(1, len(whole) - length))
    return np.resize(whole[start : start + length], (length, *whole.shape[1:]))
