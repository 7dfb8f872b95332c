"""An AudioSet tagger in ONNX, from the hub or a folder, that takes a 16 kHz waveform.

Two shapes are in use. CED's takes (clips, samples) and scores each clip. YAMNet's takes (samples,)
and scores windows of its own, 0.96 s long and 0.48 s apart. Both give probabilities first.
"""

import csv
import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from longear.audio import RATE
from longear.errors import ModelError
from longear.models import hub
from longear.models.onnx_files import graph_in
from longear.models.runtime import Session

SCORE_RATE = 2  # rows of scores a second
# Clip taggers learn from 10 s, and grow unsure below 2 s.
CLIP, CLIP_HOP = 2 * RATE, RATE
YAMNET_HOP = 0.48  # seconds; its window is twice as long


class Tagger:
    """One tagger, loaded. Several threads may use it at once."""

    def __init__(self, name: str) -> None:
        folder = hub.fetch(name, ["*.onnx", "*.data", "*.onnx_data", "config.json", "*.csv"])
        self._name = name
        self._session = Session(graph_in(folder, name))
        self.classes = _class_names(folder, name)
        if [len(shape) for shape in self._session.inputs.values()] not in ([1], [2]):
            raise ModelError(
                f"{name} does not take one waveform; "
                "--sound-model needs an export with its own spectrogram, such as mispeech/ced-tiny"
            )
        self(np.zeros(CLIP, np.float32))  # A model that cannot work should fail before any audio.

    def __call__(self, samples: NDArray[np.float32]) -> NDArray[np.float32]:
        """The probability of each class, as (rows, classes) at `SCORE_RATE`."""
        times = (np.arange(-(-len(samples) * SCORE_RATE // RATE)) + 0.5) / SCORE_RATE
        padded = np.pad(samples, (0, CLIP))
        (shape,) = self._session.inputs.values()
        if len(shape) == 1:
            scores, hop = self._run(padded), YAMNET_HOP
        else:
            starts = range(0, max(1, len(samples) - CLIP_HOP), CLIP_HOP)
            scores = np.concatenate([self._run(padded[None, i : i + CLIP]) for i in starts])
            hop = CLIP_HOP / RATE
        nearest: NDArray[np.intp] = np.rint(times / hop - 1).astype(np.intp)
        return scores.take(nearest, axis=0, mode="clip")

    def _run(self, waveform: NDArray[np.float32]) -> NDArray[np.float32]:
        try:
            scores = self._session(**dict.fromkeys(self._session.inputs, waveform))[0]
        except Exception as error:  # The runtime's errors share no base class.
            cause = " ".join(str(error).split())
            raise ModelError(f"{self._name} cannot score float32 audio: {cause}") from error
        if scores.shape[1:] != (len(self.classes),) or not ((scores >= 0) & (scores <= 1)).all():
            raise ModelError(
                f"{self._name} must give a probability for each of its {len(self.classes)} "
                "class names; check the names, and that the graph ends in a sigmoid"
            )
        return scores.astype(np.float32)


def _class_names(folder: Path, name: str) -> list[str]:
    """From AudioSet's own table of classes, or else the hub's `config.json`."""
    try:
        for path in sorted(folder.rglob("*.csv")):
            with path.open(encoding="utf-8-sig", newline="") as file:
                table = csv.DictReader(file)
                if "display_name" in (table.fieldnames or ()):
                    return [row["display_name"].strip() for row in table]
        names = json.loads((folder / "config.json").read_bytes())["id2label"]
        return [names[str(index)].strip() for index in range(len(names))]
    except (OSError, ValueError, KeyError, TypeError, AttributeError, csv.Error) as error:
        raise ModelError(
            f"cannot read the class names of {name}; it needs a UTF-8 CSV file with a "
            "display_name column, or a config.json with id2label"
        ) from error
