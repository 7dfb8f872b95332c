"""How likely a passage is to end between one sentence and the next."""

import re

import numpy as np

from longear.models.arrays import Floats, unit
from longear.models.embedder import Vectors
from longear.search.transcript import Transcript
from longear.tracks.records import UNSPACED_LANGUAGES

# Log-odds of a break. The first four are a logistic fit to passages of read speech, rounded.
BASE = -3.3
PAUSE = 2.0  # for each natural log of the pause
COHESION = -3.5  # for the cosine between what comes before and what comes after
FULL_STOP = 2.0
NEW_VOICE = 4.0  # where other voices take over for a while, and not just for a turn
REPLY = -2.5  # An answer belongs with its question, and an "Okay" with what it acknowledges.

PAUSE_FLOOR, PAUSE_CEILING = 0.3, 3.0  # seconds; outside these, longer means no more
SUBJECT_MEMORY = 4.0  # seconds over which a sentence's weight in the subject falls by 1/e
VOICE_MEMORY = 20.0  # likewise, in who is speaking

_STOP = re.compile(r"[.!?。！？…]\W*$")


def break_odds(transcript: Transcript) -> Floats:
    """Log-odds of a break before each sentence but the first."""
    speech = transcript.speech
    pauses = np.clip(transcript.starts[1:] - transcript.ends[:-1], 0, PAUSE_CEILING)
    # Whisper punctuates Chinese thinly, so there a missing stop means nothing.
    stops = np.array(
        [u.language in UNSPACED_LANGUAGES or bool(_STOP.search(u.text)) for u in speech]
    )
    lengths = (transcript.ends - transcript.starts)[:, None]
    odds: Floats = (
        BASE
        + PAUSE * np.log(pauses + PAUSE_FLOOR)
        + COHESION * _continuity(transcript, transcript.centred, SUBJECT_MEMORY)
        + FULL_STOP * stops[:-1]
        + NEW_VOICE * (1 - _continuity(transcript, transcript.voices * lengths, VOICE_MEMORY)) ** 2
        + REPLY * (transcript.replies | transcript.fillers)[1:]
    )
    return odds


def _continuity(transcript: Transcript, vectors: Floats, memory: float) -> Vectors:
    """At each break, the cosine between fading sums of the vectors before it and after it."""
    middles = (transcript.starts + transcript.ends) / 2
    before, after = vectors.astype(np.float32), vectors.astype(np.float32)
    fades = np.exp(-np.abs(np.diff(middles)) / memory).astype(np.float32)
    for index, fade in enumerate(fades):
        before[index + 1] += fade * before[index]
    for index in reversed(range(len(fades))):
        after[index] += fades[index] * after[index + 1]
    cosines: Vectors = (unit(before[:-1]) * unit(after[1:])).sum(1)
    return cosines
