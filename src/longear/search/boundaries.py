"""What tells that a subject ends between one sentence and the next."""

import re

import numpy as np

from longear.models.arrays import Arrays, Floats, unit
from longear.models.embedder import Vectors
from longear.search.transcript import Transcript
from longear.tracks.records import UNSPACED_LANGUAGES

# Log-odds of a break, for captions and the timeline; search fits its own weights for these cues.
# Those of the pause, cohesion and stop are a logistic fit to passages of read speech, rounded.
BASE = -3.3
WEIGHTS = {"pause": 2.0, "cohesion": -3.5, "stop": 2.0, "new_voice": 4.0, "reply": -2.5}
WEIGHTS["filler_after"] = WEIGHTS["reply"]  # An "Okay" belongs with what it acknowledges.

PAUSE_FLOOR, PAUSE_CEILING = 0.3, 3.0  # seconds; outside these, longer means no more
# Seconds over which a sentence's weight falls by 1/e: in the subject, the topic, and who speaks.
SUBJECT_MEMORY, TOPIC_MEMORY, VOICE_MEMORY = 4.0, 12.0, 20.0

_STOP = re.compile(r"[.!?。！？…]\W*$")


def boundary_cues(transcript: Transcript) -> Arrays:
    """Each has a value for every sentence but the first, about the gap before it."""
    speech, questions, fillers = transcript.speech, transcript.questions, transcript.fillers
    pauses = np.clip(transcript.starts[1:] - transcript.ends[:-1], 0, PAUSE_CEILING)
    # Whisper punctuates Chinese thinly, so there a missing stop means nothing.
    stops = [u.language in UNSPACED_LANGUAGES or bool(_STOP.search(u.text)) for u in speech]
    speaking = transcript.voices * (transcript.ends - transcript.starts)[:, None]
    asking = questions | (fillers & np.roll(questions, -1))
    return {
        "pause": np.log(pauses + PAUSE_FLOOR),
        "stop": np.array(stops[:-1], bool),
        "cohesion": _continuity(transcript, transcript.centred, SUBJECT_MEMORY),
        "topic_cohesion": _continuity(transcript, transcript.centred, TOPIC_MEMORY),
        "turn": transcript.turns[1:],
        "new_voice": (1 - _continuity(transcript, speaking, VOICE_MEMORY)) ** 2,
        "reply": transcript.replies[1:],
        "question_before": questions[:-1],
        "new_question": asking[1:] & ~questions[:-1],
        "filler_before": fillers[:-1],
        "filler_after": fillers[1:],
    }


def break_odds(cues: Arrays) -> Floats:
    """Log-odds of a break before each sentence but the first."""
    odds: Floats = BASE + np.sum([weight * cues[name] for name, weight in WEIGHTS.items()], 0)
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
