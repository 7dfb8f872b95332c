"""How much louder a frame is than the same speaker's frames that sound most like it."""

from collections.abc import Iterator, Sequence

import numpy as np

from longear.models.arrays import Array
from longear.span import Span, merge
from longear.tracks.edits.dropouts import DEAD
from longear.tracks.edits.measuring import BANDS
from longear.tracks.edits.stretches import covered
from longear.tracks.frames import Frames
from longear.tracks.records import Event, Tracks
from longear.tracks.speakers.frames import FRAME_RATE, during

NOBODY = -1
PAUSE = 0.3  # seconds: between phrases, and how far inside one an edge must be to cut it
AROUND_SPEECH = 1.0  # seconds of the pause on each side that go with a speaker's words
BATCH = round(10 * FRAME_RATE)  # frames that share their references
REACH = round(70 * FRAME_RATE)  # of the speaker's own frames, each side: twice the longest edit
FEWEST = round(8 * FRAME_RATE)  # references; a speaker with fewer has no usual level
GROUPS = 12  # Each run of references gives one match, so that no one passage decides.
RANGES = 5  # of frequency, which a fader moves alike and another microphone does not
DEPTH = 60.0  # dB under a frame's strongest band; further down lies the codec's own floor


class Spectra:
    """The frames in and around speech that no sound or other edit disturbs, by speaker."""

    def __init__(self, frames: Frames, tracks: Tracks, others: Sequence[Event]) -> None:
        self.level = frames["level"]
        self._bands = frames["bands"].reshape(len(self.level), -1)
        self._undone = np.zeros(len(self.level), np.float32)
        self._speakers = np.full(len(self.level), NOBODY, np.int16)
        numbers: dict[str | None, int] = {}
        for margin in (AROUND_SPEECH, 0):
            for utterance in tracks.speech:
                number = numbers.setdefault(utterance.speaker, len(numbers))
                self._speakers[during(utterance.pad(margin))] = number
        phrases = (phrase for u in tracks.speech for phrase in merge(u.words, PAUSE))
        middles = (Span(p.start + PAUSE, p.end - PAUSE) for p in phrases if p.duration > 2 * PAUSE)
        self._mid_phrase = covered(middles, len(self.level))
        disturbed = covered([*tracks.sounds, *others], len(self.level))
        self._speakers[disturbed | (self.level < DEAD)] = NOBODY
        self._own = [np.flatnonzero(self._speakers == number) for number in numbers.values()]

    def undo(self, stretch: slice, gain: float) -> None:
        """Take a known change out, so that what lies beside it does not look changed instead."""
        self._undone[stretch] += gain

    def running_gains(self) -> Array:
        """Every frame's gain, against the frames around its batch."""
        batches = (slice(at, at + BATCH) for at in range(0, len(self.level), BATCH))
        return np.concatenate([self.gains(batch, batch).mean(1) for batch in batches])

    def gains(self, stretch: slice, apart_from: slice) -> Array:
        """dB as (frames, `RANGES`), against the nearest frames on each side of `apart_from`.

        It is NaN where nobody speaks, or the speaker is heard nowhere else.
        """
        gains = np.full((len(self.level[stretch]), RANGES), np.nan, np.float32)
        for targets, references in self._by_speaker(stretch, apart_from):
            gains[targets - stretch.start] = self._compare(targets, references)
        return gains

    def rise(self, stretch: slice) -> float:
        """dB by which the speakers' loudest frames stand over their usual, which a bed leaves."""

        def peak(frames: Array) -> float:
            return float(np.percentile(self.level[frames] - self._undone[frames], 85))

        total = count = 0.0
        for inside, usual in self._by_speaker(stretch, stretch):
            total, count = total + (peak(inside) - peak(usual)) * len(inside), count + len(inside)
        return total / (count or 1)

    def cuts(self, stretch: slice) -> int:
        """How many of its two edges fall in mid-phrase, where a voice seldom jumps in level."""
        return int(self._mid_phrase[[stretch.start, stretch.stop - 1]].sum())

    def _by_speaker(self, stretch: slice, apart_from: slice) -> Iterator[tuple[Array, Array]]:
        """Each speaker's frames in `stretch`, with their references."""
        speakers = self._speakers[stretch]
        for speaker in np.unique(speakers[speakers != NOBODY]):
            own = self._own[speaker]
            first, last = np.searchsorted(own, [apart_from.start, apart_from.stop])
            references = np.concatenate([own[:first][-REACH:], own[last:][:REACH]])
            if len(references) >= FEWEST:
                yield np.flatnonzero(speakers == speaker) + stretch.start, references

    def _compare(self, targets: Array, references: Array) -> Array:
        size = len(references) // GROUPS
        references = references[: size * GROUPS]
        (shapes, levels), (known_shapes, known_levels) = map(self._split, (targets, references))
        distances = np.square(known_shapes).sum(1) - 2 * shapes @ known_shapes.T
        # A frame that is among its own references would always match itself.
        distances[np.abs(targets[:, None] - references) <= 2] = np.inf
        matches = distances.reshape(len(targets), GROUPS, size).argmin(2) + size * np.arange(GROUPS)
        gains: Array = levels - np.median(known_levels[matches], axis=1)
        return gains

    def _split(self, frames: Array) -> tuple[Array, Array]:
        """Each frame as a shape, and a level in each range of frequencies."""
        bands = self._bands[frames] * np.float32(0.5) - self._undone[frames, None]
        bands = np.maximum(bands, bands.max(1, keepdims=True) - DEPTH)
        levels = bands.reshape(len(frames), -1, RANGES, BANDS // RANGES).mean((1, 3))
        return bands - bands.mean(1, keepdims=True), levels
