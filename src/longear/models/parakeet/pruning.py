"""The feed-forward neurons that the default checkpoint can do without in English.

Two thirds of the encoder's work is in its feed-forward layers, where English leaves many neurons
nearly constant. scripts/fit/parakeet_pruning.py finds them. Other languages use them all.
"""

import hashlib
from pathlib import Path

import numpy as np

from longear.models.arrays import Array, Arrays
from longear.models.graph import Checkpoint

FILE = Path(__file__).with_name("pruning.npz")


def pruning_of(weights: Checkpoint) -> Arrays:
    """For each layer, the neurons that are `.kept`, and the `.shift` that stands for the rest.

    Any other checkpoint, even a tuned copy of the default, is left whole.
    """
    with np.load(FILE) as arrays:
        return dict(arrays) if arrays["checkpoint"] == fingerprint(weights) else {}


def fingerprint(weights: Checkpoint) -> Array:
    """From both ends of the encoder, since tuning often leaves one of them as it was."""
    ends = (
        weights[f"{name}.weight"] for name in ("encoder.subsampling.linear", "encoder_projector")
    )
    return np.array(hashlib.sha256(b"".join(end.tobytes() for end in ends)).hexdigest())
