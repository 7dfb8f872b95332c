"""The fixed front end: Whisper tiny's convolutions and first layer, whatever the speech model."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from longear.audio import RATE
from longear.models import hub
from longear.models.mel import HOP, log_mel
from longear.models.runtime import Session

SOURCE = "openai/whisper-tiny"
GRAPH = "front.onnx"
BANDS = 80
WIDTH = 384
FEATURE_RATE = RATE // HOP // 2  # frames a second
WINDOW_FRAMES = 5 * FEATURE_RATE  # Attention reaches this far: a sixth of its usual cost.
STEP = RATE // 10  # samples in one frame of the sound head; audio is padded to whole steps

# The loud frames of each stretch are brought to one level, so that the recording's gain changes
# nothing. All three are log10 of mel power.
_LOUD = 0.5
_MOST_GAIN = 4.5  # Beyond this, hiss would be raised to the level of speech.
_FLOOR = -8.0  # Far enough down to keep a voice 40 dB below its neighbour.


@dataclass(frozen=True, slots=True)
class Features:
    """What the front end makes of a stretch of audio. Time runs along axis 0."""

    mel: NDArray[np.float32]
    """log10 mel power at the recording's own level: 100 frames a second, `BANDS` wide."""
    scaled: NDArray[np.float32]
    """The same at a standard level, in Whisper's range of about -1 to 1."""
    convolved: NDArray[np.float32]
    """After the convolutions: `FEATURE_RATE` frames a second, `WIDTH` wide."""
    layer: NDArray[np.float32]
    """After the first layer, less the position embedding. Shaped like `convolved`."""


class FrontEnd:
    """The front end, loaded. Several threads may use it at once."""

    def __init__(self) -> None:
        self._session = _session()

    def features(self, samples: NDArray[np.float32]) -> Features:
        """Features of 16 kHz audio, best given about 30 s at a time."""
        steps = max(1, -(-len(samples) // STEP))
        mel = log_mel(np.pad(samples, (0, steps * STEP - len(samples))), BANDS)
        gain = min(_LOUD - float(np.percentile(mel.max(1), 95)), _MOST_GAIN)
        scaled = (np.maximum(mel + gain, _FLOOR) + 4) / 4
        # Repeating the audio fills the last window without changing what attention averages over.
        padded = np.pad(scaled, ((0, -len(mel) % (2 * WINDOW_FRAMES)), (0, 0)), mode="symmetric")
        convolved, layer = (x[: len(mel) // 2] for x in self._session(mel=padded))
        return Features(mel, scaled, convolved, layer)


@cache
def _session() -> Session:
    return Session(hub.converted(SOURCE, "sound-front-1", ["model.safetensors"], _convert) / GRAPH)


def _convert(source: Path, target: Path) -> None:
    from longear.models.sound_events.convert import convert

    convert(source, target)
