"""The linear models of passage search. `scripts/fit/search/fit.py` writes every weight."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from longear.models.arrays import Arrays, Floats

FILE = Path(__file__).with_name("weights.json")

Weights = Mapping[str, Mapping[str, float]]
"""By model, then by feature."""


@cache
def fitted() -> Weights:
    weights: Weights = json.loads(FILE.read_text("utf-8"))
    return weights


def log_odds(weights: Mapping[str, float], features: Arrays) -> Floats:
    odds: Floats = np.sum([weight * features[name] for name, weight in weights.items()], 0)
    return odds


def chance(odds: float) -> float:
    return float(np.exp(-np.logaddexp(0, -odds)))
