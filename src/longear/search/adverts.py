"""Advertisements and sponsor reads, known by their wording and bounded by their subject."""

import numpy as np

from longear.models.arrays import Floats, unit
from longear.search.transcript import Transcript
from longear.text.lexical import cue, normal

SAME_READ = 45.0  # seconds between two selling phrases of one advertisement
FEWEST_CUES = 2  # different ones: a lone "sign up" is ordinary talk
REACH = 40.0  # seconds that a read may run on before its first cue or after its last
ON_SUBJECT = 0.2  # cosine with the cued sentences, above which a neighbour is part of the read
BREAK_WORTH = 0.05  # cosine that one unit of a break's log-odds counts for, in placing an edge


def adverts(transcript: Transcript, breaks: Floats) -> list[tuple[int, int, float]]:
    """The first sentence, last sentence and score of each, in time order."""
    cues = [set(cue("{selling}").findall(normal(u.text).lower())) for u in transcript.speech]
    cued = np.flatnonzero([bool(found) for found in cues])
    apart = transcript.starts[cued[1:]] - transcript.ends[cued[:-1]] > SAME_READ
    reads = []
    for group in np.split(cued, np.flatnonzero(apart) + 1):
        count = len({found for index in group for found in cues[index]})
        if count >= FEWEST_CUES:
            gains = unit(transcript.centred) @ unit(transcript.centred[group].sum(0)) - ON_SUBJECT
            first = _edge(transcript.starts, breaks, gains, group[0], -1)
            last = _edge(transcript.starts, breaks, gains, group[-1], 1)
            reads.append((first, last, 1 - 0.5**count))
    return reads


def _edge(starts: Floats, breaks: Floats, gains: Floats, cued: int, step: int) -> int:
    """The last sentence of the read, going by `step` from a cued one."""
    onward = np.arange(cued, len(starts) if step > 0 else -1, step)
    onward = onward[np.abs(starts[onward] - starts[cued]) <= REACH]
    closing = np.r_[0, breaks, 0][onward + (step > 0)]
    return int(onward[np.argmax(np.cumsum(gains[onward]) + BREAK_WORTH * closing)])
