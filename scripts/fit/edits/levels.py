"""Fit the weights that tell a fader from a voice: python -m scripts.fit.edits.levels CLIPS"""

import argparse
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from longear.tracks.edits import levels
from longear.tracks.edits.gains import Spectra
from longear.tracks.edits.stretches import span
from scripts.fit import voice_clips
from scripts.fit.trials import Trial, edited, lively, readings

IOU = 0.3
RIDGE = 2.0
AGAINST = ("spread", "colour")  # Whatever the trials suggest, these cannot speak for a fader.


def trials(clips: voice_clips.Clips) -> Iterator[Trial]:
    rng = np.random.default_rng(1)
    for reading in readings(clips.voices, clips, rng):
        yield lively(reading, clips, rng)
        yield lively(reading, clips, rng)
        yield edited(reading, "louder", rng)
        yield edited(reading, "quieter", rng)
        yield edited(lively(reading, clips, rng), rng.choice(["louder", "quieter"]), rng)


def examples(trials: Iterable[Trial]) -> Iterator[tuple[dict[str, float], bool]]:
    """The signs of every suspect stretch, and whether it was planted."""
    for trial in trials:
        spectra, left = Spectra(trial.frames(), trial.tracks(), ()), set(trial.edits)
        for change in levels.changes(spectra):
            found = {
                e for e in left if e.kind == change.label and e.iou(span(change.stretch)) >= IOU
            }
            if found:
                spectra.undo(change.stretch, change.gain)
                left -= found
            yield change.signs | {"bias": 1.0}, bool(found)


def fit(examples: Iterable[tuple[dict[str, float], bool]]) -> dict[str, float]:
    """Logistic regression."""
    signs, planted = zip(*examples, strict=True)
    rows = np.array([list(row.values()) for row in signs]) * np.where(planted, 1, -1)[:, None]

    def loss(weights: np.ndarray) -> float:
        return np.logaddexp(0, -rows @ weights).sum() + RIDGE * np.square(weights[:-1]).sum()

    print(f"{len(rows)} suspect stretches, of which {sum(planted)} were planted")
    bounds = [(None, 0) if name in (*AGAINST, "bias") else (0, None) for name in signs[0]]
    weights = minimize(loss, np.zeros(rows.shape[1]), bounds=bounds).x.round(3).tolist()
    return dict(zip(signs[0], weights, strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help="the folder that holds clips.tsv")
    weights = fit(examples(trials(voice_clips.load(parser.parse_args().clips))))
    levels.WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n", "utf-8")
