"""Align someone else's transcript to an indexed recording."""

from collections.abc import Sequence

import numpy as np

from longear import jobs
from longear.indexing.pipeline import frames
from longear.models.whisper.model import FRAME_RATE, Whisper
from longear.recording.recording import Recording
from longear.span import Span
from longear.tracks import sounds
from longear.tracks.records import Utterance, Word
from longear.tracks.speech import BASE_MODEL, forced_alignment
from longear.tracks.speech.windows import Window, framed


def align(
    recording: Recording,
    sentences: Sequence[Utterance],
    heard: Sequence[Word] | None = None,
    progress: jobs.Progress = jobs.no_progress,
) -> list[Utterance | None]:
    """Each sentence with its true times and its words, or None if it is not said near there.

    `heard` are the words to pin the text to: by default, the recording's own.
    """
    options = recording.options
    speech = frames(recording.entry, options)["speech"].astype(np.float32)

    def listen(span: Span) -> Window:
        first = int(span.start * FRAME_RATE)
        span = Span(first / FRAME_RATE, span.end)
        times = np.arange(span.start, span.end, 1 / FRAME_RATE)
        chances = speech[(times * sounds.FRAME_RATE).astype(int).clip(0, len(speech) - 1)]
        return framed(first, recording.source.crop(span), chances)

    if heard is None:
        heard = [word for utterance in recording.speech for word in utterance.words]
    # Following a text is easier than finding it, so this small model does for every language.
    model = Whisper(BASE_MODEL, options.threads or jobs.cores(), options.device or "cpu")
    whole = Span(0, recording.duration)
    return forced_alignment.align(sentences, heard, listen, model, whole, progress)
