"""What segments of speech say about who spoke them, in a form that adds up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from longear.models.arrays import Array, unit
from longear.span import Span
from longear.tracks.frames import Frames
from longear.tracks.speakers.frames import FRAME_RATE, during

# Two people with a microphone each, and 10 dB of spill between them, differ by 0.43 in the cosine
# of their channels. At this weight that alone tells them apart, however alike they sound.
CHANNEL_WEIGHT = 8.0


@dataclass(frozen=True)
class Clusters:
    """One row for each segment, or group of segments. Rows are sums, weighted by seconds."""

    voice: Array
    channels: Array
    seconds: Array
    apart: float
    """The encoder's own unit of distance."""

    @classmethod
    def of(cls, spans: Sequence[Span], voices: Array, frames: Frames, apart: float) -> "Clusters":
        seconds = np.array([span.duration for span in spans], np.float32).clip(1 / FRAME_RATE)
        channels = np.zeros((len(spans), frames["channels"].shape[1]), np.float32)
        for row, inside in enumerate(map(during, spans)):
            amplitude = 10 ** (frames["level"][inside].astype(np.float32) / 20)
            channels[row] = amplitude / amplitude.sum() @ frames["channels"][inside]
        weights = seconds[:, None]
        return cls(unit(voices.astype(np.float32)) * weights, channels * weights, seconds, apart)

    def __len__(self) -> int:
        return len(self.seconds)

    def __getitem__(self, rows: slice | Array) -> "Clusters":
        return Clusters(self.voice[rows], self.channels[rows], self.seconds[rows], self.apart)

    def pooled(self, groups: Array) -> "Clusters":
        """One row for each group; `groups` numbers each row's group from 0."""

        def sums(values: Array) -> Array:
            total = np.zeros((groups.max() + 1, *values.shape[1:]), np.float32)
            np.add.at(total, groups, values)
            return total

        return Clusters(sums(self.voice), sums(self.channels), sums(self.seconds), self.apart)

    def distances(self, other: "Clusters") -> Array:
        """From each row to each of `other`'s: 0 for one voice in one place, over 1 for two."""
        voices = 1 - unit(self.voice) @ unit(other.voice).T
        places = 1 - unit(self.channels) @ unit(other.channels).T
        distances: Array = voices / self.apart + CHANNEL_WEIGHT * places
        return distances
