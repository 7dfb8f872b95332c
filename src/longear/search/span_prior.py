"""How likely each run of sentences is to be a passage, before any query is known."""

from collections.abc import Sequence

import numpy as np

from longear.models.arrays import Floats
from longear.search.candidates import Runs
from longear.search.transcript import Transcript
from longear.span import Span

# Log-odds, from the same fit as those in `runs`.
BREAKS = 0.2  # for the log-probability of breaks at both ends, and of none between
CAPTION_EDGE = 0.5  # for each end at which a dense caption ends too
TURN_EDGE = 0.7  # for each end at which the speaker changes
UNANSWERED = -1.6  # for a question parted from its answer
FILLER = -1.0  # for an "Okay" at either end
LENGTH = -1.5  # for the squared log of its length over the usual one

# The usual length depends on the kind of talk. A match then grows past it by what it covers.
MONOLOGUE = 13.0  # seconds
LINE = 2.2  # seconds, among sentences that have nothing to do with each other
TURNS = -1.3  # natural logs of length, where the speaker changes at every sentence
# The mean cosine of neighbouring sentences: stories and talk have 0.2 or more, a list about 0.1.
UNRELATED, RELATED = 0.14, 0.2
SUBSTANTIAL = 6  # tokens that a sentence needs for that to say anything
SURROUNDINGS = 40  # sentences on either side that show the kind of talk


class SpanPrior:
    def __init__(
        self, transcript: Transcript, runs: Runs, breaks: Floats, passages: Sequence[Span]
    ) -> None:
        middles = (transcript.starts + transcript.ends) / 2
        cuts = np.diff(np.searchsorted([passage.start for passage in passages], middles)) > 0
        inner = BREAKS * -np.logaddexp(0, -breaks) + CAPTION_EDGE * cuts
        inner += TURN_EDGE * transcript.turns[1:]
        edges = np.r_[CAPTION_EDGE + TURN_EDGE, inner, CAPTION_EDGE + TURN_EDGE]
        opening = edges[:-1] + FILLER * transcript.fillers
        closing = edges[1:] + FILLER * transcript.fillers
        closing[:-1] += UNANSWERED * transcript.replies[1:]
        joined = np.r_[0, -np.logaddexp(0, breaks)]
        between = BREAKS * (runs.total(joined) - joined[runs.first])
        self._edges = opening[runs.first] + between + closing[runs.last]
        self._lengths = np.log(runs.ends - runs.starts + 0.5)
        self._usual = _usual_lengths(transcript)[runs.first]

    def odds(self, breadth: float | None = 1.0) -> Floats:
        """For each run, where passages are `breadth` times as long as usual, or else one line."""
        usual = self._usual + np.log(breadth) if breadth else np.log(LINE)
        odds: Floats = self._edges + LENGTH * (self._lengths - usual) ** 2
        return odds


def _usual_lengths(transcript: Transcript) -> Floats:
    """The log of the usual length of a passage, at each sentence."""
    rows = np.flatnonzero(transcript.sizes >= SUBSTANTIAL)
    cosines, measured = np.zeros((2, len(transcript)))
    cosines[rows[1:]] = (transcript.vectors[rows[1:]] * transcript.vectors[rows[:-1]]).sum(1)
    measured[rows[1:]] = 1
    cohesion = (_nearby(cosines) + RELATED) / (_nearby(measured) + 1)
    lengths: Floats = np.interp(cohesion, [UNRELATED, RELATED], np.log([LINE, MONOLOGUE]))
    lengths += TURNS * _nearby(transcript.turns.astype(float)) / _nearby(np.ones(len(transcript)))
    return lengths


def _nearby(values: Floats) -> Floats:
    """For each sentence, the sum over its surroundings."""
    window = np.ones(2 * SURROUNDINGS + 1)
    return np.convolve(values, window)[SURROUNDINGS:-SURROUNDINGS]
