"""How far what is said supports each of several statements."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from longear.errors import ModelError
from longear.models.arrays import Floats
from longear.models.reader import Reader, reader_name
from longear.reasoning import Match
from longear.search import voices
from longear.search.engine import Search
from longear.search.plan import Plan, Said, speech_at
from longear.search.segmentation import INTERLUDE
from longear.search.speech import chance
from longear.span import Span, merge

SUPPORT = 40.0  # log-odds for a statement's coverage, whatever its length, so that all compare
COSINE = 8.0
GIST = 8.0  # seconds of speech that it takes to tell what is being said

# What the reader is given: the likeliest sentences and their neighbours, in the order said.
READ_TOKENS = 280  # With a question and its options, this stays within the 512 that it knows.
NEIGHBOURS = (0.25, 0.5, 1.0, 0.5, 0.25)
BREADTH = 0.5  # Flatter odds, so that the runner-up passage is read too.
MOST_ASKED = 1500  # characters of question and options; more would take too long to read


@dataclass(frozen=True)
class Weighed:
    by: str
    scores: Sequence[float]
    """Log-odds, up to a constant."""
    evidence: Sequence[Sequence[Match]]
    """For each option, what to cite if it is chosen."""
    sure: bool = True
    """False where even a clear lead may mislead."""


def said(search: Search, plan: Plan, options: Sequence[str]) -> Weighed:
    """By how closely the passages that `plan` points to match each option."""
    return _matched(search, _odds(search, plan, options))


def read(search: Search, plan: Plan, question: str, options: Sequence[str]) -> Weighed:
    """By reading those passages, since a wrong option often borrows their very words."""
    odds = _odds(search, plan, options)
    matched = replace(_matched(search, odds), sure=False)
    rows = _reading(search, np.logaddexp.reduce(odds))
    speech = [search.document.tracks.speech[row] for row in rows]
    english = 2 * sum(utterance.language == "en" for utterance in speech) > len(speech)
    asked = question + "".join(options)
    if not (english and search.language == "en" and len(asked) <= MOST_ASKED):
        return matched
    reader = _reader(reader_name())
    if isinstance(reader, str):
        return replace(matched, by=f"{matched.by} ({reader})")
    scores = reader(" ".join(utterance.text for utterance in speech), question, options)
    cited = [
        [replace(own[0], score=round(float(np.exp(score)), 3))]
        for own, score in zip(matched.evidence, scores, strict=True)
    ]
    places = ", ".join(span.clock() for span in merge(speech, INTERLUDE))
    return Weighed(f"reading {places}", scores.tolist(), cited)


def beside(search: Search, plan: Plan, options: Sequence[str]) -> Weighed:
    """By the speech right at the time or event that `plan` points to."""
    if not (found := search(speech_at(plan))):
        return said(search, Plan(Said()), options)
    return about(search, found[0].pad(max(0.0, GIST - found[0].duration) / 2), options)


def about(search: Search, span: Span, options: Sequence[str]) -> Weighed:
    """By how well each sums up the whole of `span`."""
    document = search.document
    seen = search.spoken.seen & document.transcript.inside([span])
    if not seen.any():
        return said(search, Plan(Said()), options)
    scores = [SUPPORT * document.runs.summarises(_statement(o).text, seen) for o in options]
    first, last = np.flatnonzero(seen)[[0, -1]]
    cited = [document.quote(first, last, 1.0)]
    return Weighed(f"all that is said in {span.clock()}", scores, [cited] * len(options))


def _odds(search: Search, plan: Plan, options: Sequence[str]) -> Floats:
    """For each option and each run, the log-odds that the run says it."""
    runs, spoken = search.document.runs, search.spoken
    asked = plan.target if isinstance(plan.target, Said) else Said()
    where = search.document.span_prior.odds() + spoken.context(asked, [])
    # The question may be wrong about where, so that only counts if some run keeps to it.
    placed = where + spoken.context(Said(), search.bounds(plan)[0])
    where = placed if np.isfinite(placed).any() else where
    rows = []
    for statement in map(_statement, options):
        evidence = runs.weigh(f"{asked.text} {statement.text}", spoken.seen, search.fine)
        voice = spoken.context(statement, [])
        rows.append(where + voice + SUPPORT * evidence.coverage + COSINE * evidence.cosine)
    return np.array(rows)


def _matched(search: Search, odds: Floats) -> Weighed:
    runs, totals = search.document.runs, np.logaddexp.reduce(odds, axis=1)
    scores = totals - totals.mean()
    cited = [
        [search.document.quote(runs.first[best], runs.last[best], chance(score))]
        for best, score in zip(odds.argmax(1), scores, strict=True)
    ]
    return Weighed("their likeness to what is said there", scores.tolist(), cited)


def _reading(search: Search, odds: Floats) -> np.ndarray:
    """The sentences worth reading, in order."""
    runs, sizes = search.document.runs, search.document.transcript.sizes
    chances, steps = np.exp(BREADTH * (odds - odds.max())), len(sizes) + 1
    held = np.bincount(runs.first, chances, steps) - np.bincount(runs.last + 1, chances, steps)
    reach = len(NEIGHBOURS) // 2
    worth = np.convolve(np.cumsum(held), NEIGHBOURS)[reach : reach + len(sizes)]
    order = np.argsort(-worth)
    return np.sort(order[np.cumsum(sizes[order]) <= READ_TOKENS])


def _statement(option: str) -> Said:
    """An option less its "A woman explains that", which is evidence of another kind."""
    who, rest = voices.take_speaker(option, [])
    return Said(rest, who) if rest else Said(option)


@cache
def _reader(name: str | None) -> Reader | str:
    """The reader, or why there is none: questions still get an answer offline."""
    try:
        return Reader(name) if name else "the reader is switched off"
    except ModelError as error:
        return str(error)
