"""Advertisements and sponsor reads, known by their wording and bounded by their subject."""

import numpy as np

from longear.models.arrays import unit
from longear.search.document import Document
from longear.search.results import Match
from longear.text.lexical import cue, normal

SAME_READ = 45.0  # seconds between two selling phrases of one advertisement
FEWEST_CUES = 2  # different ones: a lone "sign up" is ordinary talk
REACH = 40.0  # seconds that a read may run on before its first cue or after its last
ON_SUBJECT = 0.2  # cosine with the cued sentences, above which a neighbour is part of the read
BREAK_WORTH = 0.05  # cosine that one unit of a break's log-odds counts for, in placing an edge


def adverts(document: Document) -> list[Match]:
    """In time order."""
    transcript = document.transcript
    cues = [set(cue("{selling}").findall(normal(u.text).lower())) for u in transcript.speech]
    cued = np.flatnonzero([bool(found) for found in cues])
    apart = transcript.starts[cued[1:]] - transcript.ends[cued[:-1]] > SAME_READ
    reads: list[Match] = []
    for group in np.split(cued, np.flatnonzero(apart) + 1):
        count = len({found for index in group for found in cues[index]})
        if count >= FEWEST_CUES:
            gains = unit(transcript.centred) @ unit(transcript.centred[group].sum(0)) - ON_SUBJECT
            first, last = _edge(document, gains, group[0], -1), _edge(document, gains, group[-1], 1)
            reads.append(document.quote(first, last, 1 - 0.5**count))
    return reads


def _edge(document: Document, gains: np.ndarray, cued: int, step: int) -> int:
    """The last sentence of the read, going by `step` from a cued one."""
    starts = document.transcript.starts
    onward = np.arange(cued, len(starts) if step > 0 else -1, step)
    onward = onward[np.abs(starts[onward] - starts[cued]) <= REACH]
    breaks = np.r_[0, document.breaks, 0][onward + (step > 0)]
    return int(onward[np.argmax(np.cumsum(gains[onward]) + BREAK_WORTH * breaks)])
