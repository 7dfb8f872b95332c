"""A WeSpeaker or 3D-Speaker encoder in ONNX, from the hub or a folder.

Both take Kaldi's filterbank less its mean, as (batch, frames, bands), and give one embedding.
"""

import shutil
from functools import lru_cache
from pathlib import Path

import numpy as np

from longear.audio import RATE, Samples
from longear.errors import ModelError
from longear.models import hub
from longear.models.arrays import Array
from longear.models.onnx_files import graph_in
from longear.models.runtime import Session
from longear.models.voice import DEFAULT_MODEL
from longear.models.voice.filterbank import BANDS, HAMMING, POVEY, filterbank

# CAM++, which 3D-Speaker trained on Chinese and English (Apache-2.0), as sherpa-onnx exports it.
# Its repository holds many other models.
DEFAULT_FILE = "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
_WESPEAKER_INPUT = "feats"
_WANTED = "--speaker-model needs a WeSpeaker or 3D-Speaker export in ONNX"


class PretrainedEncoder:
    # Set with CAM++. These families are all trained with an angular margin, to much the same scale.
    apart = 0.28

    def __init__(self, name: str, identity: str) -> None:
        self.identity, self._name = identity, name
        self._session = Session(_graph(name))
        shapes = list(self._session.inputs.values())
        if len(shapes) != 1 or shapes[0][2:] != [BANDS]:
            raise ModelError(f"{name} does not take one filterbank of {BANDS} bands; {_WANTED}")
        self.embed(np.zeros(RATE // 5, np.float32))  # It should fail before any audio is read.

    def embed(self, samples: Samples) -> Array:
        (name,) = self._session.inputs
        if name == _WESPEAKER_INPUT:
            features = filterbank(samples * 2**15, HAMMING)
        else:
            features = filterbank(samples, POVEY)
        try:
            embeddings = self._session(**{name: (features - features.mean(0))[None]})[0]
        except Exception as error:  # The runtime's errors share no base class.
            cause = " ".join(str(error).split())
            raise ModelError(f"{self._name} cannot embed speech ({cause}); {_WANTED}") from error
        if embeddings.ndim != 2:
            raise ModelError(f"{self._name} does not give one embedding; {_WANTED}")
        embedding: Array = np.nan_to_num(embeddings[0])  # Digital silence has no variance to pool.
        return embedding


def load(name: str) -> PretrainedEncoder:
    return _load(name, hub.identity(name))


_load = lru_cache(maxsize=2)(PretrainedEncoder)


def _graph(name: str) -> Path:
    if Path(name).expanduser().is_dir():
        return graph_in(Path(name).expanduser(), name)
    pattern = DEFAULT_FILE if name == DEFAULT_MODEL else "*.onnx"

    def keep(source: Path, target: Path) -> None:
        shutil.copyfile(graph_in(source, name), target / "model.onnx")

    return hub.converted(name, "speaker-1", [pattern], keep) / "model.onnx"
