"""Find speech: by meaning, by its very words, or by who says it and when."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile

import numpy as np
from numpy.typing import NDArray

from longear.models.arrays import Floats
from longear.search import voices
from longear.search.candidates import TYPICAL_TOKENS, Evidence
from longear.search.document import Document
from longear.search.plan import Speech, Who
from longear.search.relations import Bound, closeness
from longear.search.results import FOUND as FOUND
from longear.search.results import Match
from longear.search.segmentation import INTERLUDE
from longear.span import Span
from longear.text.lexical import HAN, content, cue, is_short, stems
from longear.tracks.records import Event

MOST_MATCHES = 10
WORD_FOR_WORD = 0.95  # the least score of a passage that holds every word of a short query
RIVAL = 4.0  # log-odds: a passage this far behind the best is about something else
OTHER_SPEAKER = 0.4  # the most that a passage scores if the speaker named is not in it
OTHER_VOICE = 0.6  # or the voice described, which may be misjudged, or a character in a story
FEW_WORDS = 4  # Up to this many, a "mention" is a sentence that holds them all.

# Log-odds for what a query says besides its meaning.
SPELLED = 4.0  # for a sentence with the very words, however they are capitalised or inflected
VOICE = 2.0  # where the voice is just as described, and as much against where it is not
NAMED_VOICE = 6.0
OTHER_TURN = -2.0  # for each change of speaker within it, where one speaker is asked for
SOUND_BESIDE = 2.5
BESIDE = 3.0  # seconds
ORDER = 2.0  # for the log of its closeness to the anchors

# A query of this many tokens that is this well covered repeats a line, and sums up nothing.
RESTATED_TOKENS, RESTATED = 6, 0.85

REACH = {"before": 8.0, "after": 8.0, "near": 0.0}  # seconds of speech that "just before" takes

# The log-odds that the best passage is the one meant: a logistic fit; see docs/reasoning.md.
SURE_BASE, SURE_COVERAGE, SURE_COSINE, SURE_TOKENS = -12.9, 20.0, 6.0, 0.7


@dataclass(frozen=True)
class Spoken:
    document: Document
    seen: NDArray[np.bool_]
    fine: bool
    events: Sequence[Event]

    def ranked(
        self, said: Speech, bounds: Sequence[Bound], most: int = MOST_MATCHES
    ) -> list[Match]:
        """The passages about `said.text`, best first."""
        if said.verbatim and (exact := self._mentions(said, bounds)):
            return exact
        return list(islice(self._passages(said, bounds), most))

    def _passages(self, said: Speech, bounds: Sequence[Bound]) -> Iterator[Match]:
        """Each takes a look at every run, so they are made only as they are asked for."""
        if not self.seen.any():
            return
        runs = self.document.runs
        evidence = runs.weigh(said.text, self.seen, self.fine)
        spelled = runs.total(self._holding(said)) > 0
        odds = evidence.odds + self.document.span_prior.odds(_breadth(said, evidence))
        odds += self.context(said, bounds) + SPELLED * spelled
        ceiling = 1.0
        for run in runs.peaks(odds):
            # A lesser passage has to stand on its own, and near the best.
            standing = chance(RIVAL + odds[run] - odds.max()) / chance(RIVAL)
            score = max(
                confidence(evidence, runs.within(run)) * standing, WORD_FOR_WORD * spelled[run]
            )
            first, last = runs.first[run], runs.last[run]
            ceiling = min(ceiling, float(score), self._cap(said.who, first, last))
            yield self.document.quote(first, last, ceiling, Span(runs.starts[run], runs.ends[run]))

    def context(self, said: Speech, bounds: Sequence[Bound]) -> Floats:
        """Each run's log-odds from what the query says besides the subject."""
        runs, sizes = self.document.runs, self.document.transcript.sizes
        with np.errstate(divide="ignore"):
            odds: Floats = ORDER * np.log(closeness(bounds, runs.starts, runs.ends))
        if said.who:
            fits = self._fits(said.who)
            share = runs.total(fits * sizes) / runs.total(sizes)
            odds += (NAMED_VOICE if said.who.name else VOICE) * share
            turns = self.document.transcript.turns
            odds += OTHER_TURN * (runs.total(turns) - turns[runs.first])
        for label in said.sounds:
            beside = Bound("near", [event for event in self.events if event.label == label])
            odds += SOUND_BESIDE * (beside.gaps(runs.starts, runs.ends) <= BESIDE)
        return odds

    def loosened(self, bound: Bound) -> Bound:
        """Nothing is said during a silence or a slam of the door, but something is said near it."""
        gaps = bound.gaps(self.document.transcript.starts, self.document.transcript.ends)
        unmet = bound.order == "during" and np.isinf(gaps).all()
        return replace(bound, order="near") if unmet else bound

    def occurrences(self, said: Speech, bounds: Sequence[Bound]) -> list[Match]:
        """Every place where it is said, in any order."""
        if not said.text:
            return self._stretches(said, bounds)
        mentions = self._mentions(said, bounds)
        if mentions or said.verbatim:
            return mentions
        ranked = self._passages(said, bounds)
        return [*islice(ranked, 1), *takewhile(lambda match: match.score >= FOUND, ranked)]

    def _cap(self, who: Who | None, first: int, last: int) -> float:
        """The most that those sentences can score, given who speaks them."""
        if not who or self._fits(who)[first : last + 1].max() >= 0:
            return 1.0
        return OTHER_SPEAKER if who.name else OTHER_VOICE

    def _mentions(self, said: Speech, bounds: Sequence[Bound]) -> list[Match]:
        rows = np.flatnonzero(self._holding(said) & self._eligible(said, bounds)).tolist()
        return [self.document.quote(row, row, 1.0) for row in rows]

    def _holding(self, said: Speech) -> NDArray[np.bool_]:
        if not (parts := spelling(said)):
            return np.zeros_like(self.seen)
        sentences = self.document.transcript.stems
        return np.array([all(f" {part} " in own for part in parts) for own in sentences], bool)

    def _stretches(self, said: Speech, bounds: Sequence[Bound]) -> list[Match]:
        """Unbroken stretches of whatever is said by that voice, at that time."""
        transcript = self.document.transcript
        starts, ends = transcript.starts, transcript.ends
        chosen = self._eligible(said, bounds)
        if said.sounds:
            beside = Bound("near", [event for event in self.events if event.label in said.sounds])
            chosen &= beside.gaps(starts, ends) == 0
        sided = {bound.order for bound in bounds} >= {"before", "after"}
        for bound in bounds:
            if bound.order in REACH and chosen.any() and not sided:
                gaps = bound.gaps(starts, ends)
                chosen &= gaps <= gaps[chosen].min() + REACH[bound.order]
        indices = np.flatnonzero(chosen)
        apart = (np.diff(indices) > 1) | (starts[indices[1:]] - ends[indices[:-1]] >= INTERLUDE)
        groups = np.split(indices, np.flatnonzero(apart) + 1)
        return [self.document.quote(group[0], group[-1], 1.0) for group in groups if len(group)]

    def _eligible(self, said: Speech, bounds: Sequence[Bound]) -> NDArray[np.bool_]:
        transcript = self.document.transcript
        eligible = self.seen & (closeness(bounds, transcript.starts, transcript.ends) > 0)
        if said.who and len(transcript):
            fits = self._fits(said.who)
            # "He" rules nobody out where every voice is a woman's: she may be reading a story.
            pronoun = said.who == Who(pitch=said.who.pitch) and abs(said.who.pitch) < 1
            eligible &= fits >= (min(0, fits.max()) if pronoun else 0)
        return eligible

    def _fits(self, who: Who) -> Floats:
        transcript, known = self.document.transcript, self.document.tracks.voices
        each = np.array([voices.fit(who, speaker, known) for speaker in transcript.speakers])
        fits: Floats = transcript.voices @ each
        return fits


def _breadth(said: Speech, evidence: Evidence) -> float | None:
    restated = evidence.tokens >= RESTATED_TOKENS and evidence.coverage.max() >= RESTATED
    return None if said.verbatim or (restated and said.breadth == 1) else said.breadth


def spelling(said: Speech) -> list[str]:
    """The stems that a mention of a short query holds: in order, if quoted or in Chinese."""
    topic = _topic(said)
    parts = [" ".join(stems(topic))] if said.verbatim or HAN.search(topic) else content(topic)
    return parts if any(parts) and (said.verbatim or is_short(topic, FEW_WORDS)) else []


def _topic(said: Speech) -> str:
    """What is mentioned, without who mentions it: "the doctor asks about pain", "pain comes up"."""
    framed = not said.verbatim and is_short(said.text, FEW_WORDS)
    parts = cue("{speak}").split(said.text) if framed else []
    return next(filter(content, reversed(parts)), said.text)


def confidence(evidence: Evidence, parts: NDArray[np.bool_]) -> float:
    """The chance that a passage is what the text describes, and not just the closest thing to it.

    It goes by the best of the passage's `parts`, so that where the edges fall does not matter.
    """
    fit = SURE_COVERAGE * evidence.coverage[parts] + SURE_COSINE * evidence.cosine[parts]
    tokens = min(evidence.tokens, 2 * TYPICAL_TOKENS)
    return chance(SURE_BASE + fit.max() + SURE_TOKENS * math.log(tokens))


def chance(odds: float) -> float:
    return float(np.exp(-np.logaddexp(0, -odds)))
