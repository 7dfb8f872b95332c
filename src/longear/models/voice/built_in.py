"""The speaker encoder that ships in the wheel. docs/speakers-and-edits.md is its card."""

from functools import cache
from pathlib import Path

from longear.audio import Samples
from longear.models.arrays import Array
from longear.models.mel import log_mel
from longear.models.runtime import Session
from longear.models.voice import BUILT_IN_IDENTITY
from longear.models.voice.levelling import levelled

WEIGHTS = Path(__file__).with_name("encoder.onnx")


class BuiltInEncoder:
    identity = BUILT_IN_IDENTITY
    apart = 0.235

    def __init__(self, path: Path = WEIGHTS) -> None:
        self._session = Session(path)

    def embed(self, samples: Samples) -> Array:
        vectors, weights = self._session(mel=levelled(log_mel(samples))[None])
        embedding: Array = (vectors * weights)[0].sum(1)
        return embedding


load = cache(BuiltInEncoder)
