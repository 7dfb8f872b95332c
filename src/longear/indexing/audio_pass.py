"""The one pass over a recording's audio, which feeds every track.

    blocks --> measure --> frames --> pack speech into windows --> transcribe --> words

Both stages are resumable jobs, and they run at once. Only decoding is repeated after a kill.
"""

import hashlib
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from longear import jobs
from longear.audio import Block, Source
from longear.indexing.options import IndexOptions
from longear.models.arrays import Arrays
from longear.models.runtime import release_memory
from longear.models.sound_events import FrontEnd
from longear.tracks import edits, sounds, speakers
from longear.tracks.speech import SpeechSettings
from longear.tracks.speech.recognisers import TimedWord
from longear.tracks.speech.transcriber import Transcriber
from longear.tracks.speech.windows import FRAME_RATE, Window, framed, pack, speech_only

# Separate windows on separate cores beat one window on all of them, until memory objects.
_MOST_WORKERS = 4
_LEAST_BATCH, _BATCH = 3, 12  # windows; the decoder reads its weights once for all of them
# For the time left: the share of a second of speech's work that is done once it is...
_MEASURED, _ENCODED, _READ = 0.2, 0.8, 1.0


class Listening:
    """One pass. Afterwards the ledger holds what was measured in each block, by its number."""

    def __init__(
        self,
        source: Source,
        options: IndexOptions,
        ledger: jobs.Ledger[Arrays],
        progress: jobs.Progress,
    ) -> None:
        self.source, self._options, self._ledger = source, options, ledger
        self._threads = options.threads or jobs.cores()
        self._workers = min(self._threads, _MOST_WORKERS)
        self._meter = _Meter(source.estimated_duration, progress)

    def measure(self) -> Iterator[Arrays]:
        for _, measured in self._measured():
            self._meter.report()
            yield measured

    def transcribe(self, settings: SpeechSettings, ledger: jobs.Ledger[Any]) -> list[TimedWord]:
        """Measure, and transcribe as well."""
        # The runtime's pool is shared by the workers, and counts the calling thread as its own.
        pool = self._threads - self._workers + 1
        transcriber = Transcriber(settings, pool, self._options.speech_device)

        def work(batch: list[Window]) -> list[TimedWord]:
            return transcriber.transcribe(self._meter.marking(batch, _ENCODED))

        heard = (
            framed(round(block.start * FRAME_RATE), block.samples, measured["speech"])
            for block, measured in self._measured()
        )
        windows = pack(self._meter.counting(speech_only(heard)))
        batches = ((_key(batch), batch) for batch in self._batches(windows))
        said: list[TimedWord] = []
        for batch, rows in jobs.run(batches, work, ledger, self._workers):
            said += (TimedWord(*row) for row in rows)
            list(self._meter.marking(batch, _READ))
            release_memory()
        return said

    def _measured(self) -> Iterator[tuple[Block, Arrays]]:
        front_end = FrontEnd()

        def work(block: Block) -> Arrays:
            features = front_end.features(block.samples)
            return {
                **sounds.measure(block, features, self._options.sound_model),
                **speakers.measure(block, features),
                **edits.measure(block, features),
            }

        blocks = ((str(number), block) for number, block in enumerate(self.source.blocks()))
        done = jobs.run(blocks, work, self._ledger, self._workers)
        for count, (block, measured) in enumerate(done, 1):
            self._meter.heard = block.end
            if count % _BATCH == 0:
                release_memory()
            yield block, measured

    def _batches(self, windows: Iterable[Window]) -> Iterator[list[Window]]:
        """Batches shrink towards the end, so that all workers finish together."""
        batch: list[Window] = []
        for count, window in enumerate(windows, 1):
            batch.append(window)
            reached = (window.clock[-1] + 1) / FRAME_RATE
            total = count * self.source.estimated_duration / reached
            left = total - count + len(batch) if total >= count else math.inf  # or a wrong header
            least = min(_LEAST_BATCH, total / self._workers)
            if len(batch) >= min(max(left / self._workers, least), _BATCH):
                yield batch
                batch = []
        if batch:
            yield batch


class _Meter:
    """Progress in seconds of audio, less the work that their speech still needs."""

    def __init__(self, total: float, progress: jobs.Progress) -> None:
        self.heard = self._speech = 0.0
        self._total, self._progress = total, progress
        self._credit: dict[int, float] = {}

    def counting(self, speech: Iterable[Window]) -> Iterator[Window]:
        for stretch in speech:
            self._speech += len(stretch)
            self.report()
            yield stretch

    def marking(self, windows: Iterable[Window], share: float) -> Iterator[Window]:
        """Each window has come `share` of the way by the time that the next is asked for."""
        for window in windows:
            yield window
            self._credit[window.clock[0]] = (share - _MEASURED) * len(window)
            self.report()

    def report(self) -> None:
        owed = (_READ - _MEASURED) * self._speech - sum(self._credit.copy().values())
        self._progress("Listening", self.heard - owed / FRAME_RATE, max(self._total, self.heard))


def _key(batch: Sequence[Window]) -> str:
    """Names exactly the audio in a batch, so that stored words are never given to other audio."""
    return "-".join(hashlib.sha256(window.clock.tobytes()).hexdigest()[:12] for window in batch)
