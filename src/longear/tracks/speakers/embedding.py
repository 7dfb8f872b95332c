"""A pass over the audio that embeds each segment. It follows the transcript, which cuts them."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from longear import jobs
from longear.audio import BLOCK_SECONDS, RATE, Block, Samples
from longear.models.arrays import Array, Arrays, unit
from longear.models.voice import SpeakerEncoder
from longear.span import Span

MARGIN = 0.04  # seconds each side, since word times are rough
SHORTEST, LONGEST = 0.4, 4.0  # seconds that are heard of a segment, around its middle


@dataclass(frozen=True)
class Embedder:
    """An encoder, and the recording that it is to hear."""

    encoder: SpeakerEncoder
    blocks: Callable[[], Iterable[Block]]
    ledger: jobs.Ledger[Arrays] = field(default_factory=dict)
    """Of this encoder and this audio. If it holds every span, nothing is decoded."""
    workers: int = 1
    report: Callable[[float], None] = lambda seconds: None
    """Told how far into the recording the pass has come."""

    def __call__(self, spans: Sequence[Span]) -> Array:
        """A unit vector for each span."""
        windows = np.array([_window(span) for span in spans])
        by_block = defaultdict(list)
        for row, (_, stop) in enumerate(windows.tolist()):
            by_block[(stop - 1) // (BLOCK_SECONDS * RATE)].append(row)
        groups = [by_block[number] for number in sorted(by_block)]
        batches = [windows[rows] for rows in groups]
        stored = [found for batch in batches if (found := self.ledger.get(_key(batch)))]
        if len(stored) < len(batches):
            done = jobs.run(self._clips(batches), self._embed, self.ledger, self.workers)
            stored = [found for _, found in done]
        vectors = np.concatenate([found["vectors"] for found in stored])
        return vectors[np.concatenate(groups).argsort()]

    def _clips(self, batches: Iterable[Array]) -> Iterator[tuple[str, list[Samples]]]:
        """Each batch's audio, with silence past the end of the recording."""
        blocks, held, offset = iter(self.blocks()), np.zeros(0, np.float32), 0
        for batch in batches:
            while offset + len(held) < batch.max() and (block := next(blocks, None)):
                tail = held[-round(LONGEST * RATE) - 1 :]
                offset += len(held) - len(tail)
                held = np.concatenate([tail, block.samples])
                self.report(block.end)
            clips = (held[first - offset : stop - offset] for first, stop in batch)
            least = round(SHORTEST * RATE)
            yield _key(batch), [np.pad(clip, (0, max(0, least - len(clip)))) for clip in clips]

    def _embed(self, clips: list[Samples]) -> Arrays:
        return {"vectors": unit(np.array([*map(self.encoder.embed, clips)])).astype(np.float16)}


def _window(span: Span) -> tuple[int, int]:
    """In samples."""
    reach = min(max(span.duration + 2 * MARGIN, SHORTEST), LONGEST) / 2
    return max(0, round((span.middle - reach) * RATE)), round((span.middle + reach) * RATE)


def _key(windows: Array) -> str:
    return hashlib.sha256(windows.tobytes()).hexdigest()[:24]
