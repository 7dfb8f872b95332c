"""Many ranges of consecutive sentences, measured at once."""

from dataclasses import dataclass

import numpy as np

from longear.models.arrays import Array, Floats
from longear.search.transcript import Indices, Mask, Transcript


@dataclass(frozen=True)
class Ranges:
    """Every method gives one entry, or one row, for each range."""

    transcript: Transcript
    first: Indices
    last: Indices

    @classmethod
    def windows(cls, transcript: Transcript) -> "Ranges":
        return cls(transcript, transcript.windows[:, 0], transcript.windows[:, 1] - 1)

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, chosen: Mask | Indices) -> "Ranges":
        return Ranges(self.transcript, self.first[chosen], self.last[chosen])

    @property
    def starts(self) -> Floats:
        starts: Floats = self.transcript.starts[self.first]
        return starts

    @property
    def ends(self) -> Floats:
        ends: Floats = self.transcript.ends[self.last]
        return ends

    def widened(self, sentences: int) -> "Ranges":
        last = np.minimum(self.last + sentences, len(self.transcript) - 1)
        return Ranges(self.transcript, np.maximum(self.first - sentences, 0), last)

    def total(self, values: Array) -> Floats:
        """The sum of its sentences' values."""
        low, high = self.first.min(initial=len(values)), self.last.max(initial=0) + 1
        part = values[low:high]
        sums: Floats = np.zeros((len(part) + 1, *values.shape[1:]), np.result_type(part, "f"))
        np.cumsum(part, 0, out=sums[1:])
        totals: Floats = sums[self.last + 1 - low] - sums[self.first - low]
        return totals

    def highest(self, values: Array) -> Floats:
        """The greatest of its sentences' values."""
        limits = np.c_[self.first, self.last + 1].ravel()
        highest: Floats = np.maximum.reduceat(np.concatenate([values, values[:1]]), limits)[::2]
        return highest

    def shared(self, others: "Ranges") -> Floats:
        """A column for each of `others`, with the share of its tokens that the range has."""
        offsets = self.transcript.offsets
        starts, stops = offsets[others.first], offsets[others.last + 1]
        common = np.minimum.outer(offsets[self.last + 1], stops)
        common -= np.maximum.outer(offsets[self.first], starts)
        shares: Floats = common.clip(0) / (stops - starts)
        return shares
