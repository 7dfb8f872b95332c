"""Options as claims about a sound or an edit: how often it is heard, when, and beside what talk.

The options' own form says what is claimed, so the question has only to name the event.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from longear.models.arrays import Floats, unit
from longear.reasoning import Match
from longear.search import voices
from longear.search.document import Document
from longear.search.models import embedder
from longear.search.plan import Plan, Sound
from longear.span import Span
from longear.text import numbers
from longear.text.lexical import content, cue, has, stems, without
from longear.thinkers.builtin.facts import Facts
from longear.thinkers.builtin.questions import CLAUSES, meant, side_of
from longear.tracks.labels import label

NAMED = 0.35  # the least cosine of a clause with the wording of a label that it may name

# For an option that gives a count and a time, in log-odds.
AT_AN_OCCURRENCE = 4.0
AT_THE_ONE_ASKED = 2.0  # less, since one missed or false event shifts the places of the rest
RIGHT_COUNT = 2.0
CLOCK_SLACK = 6.0  # seconds at which a time counts as half right

# For an option that sums up speech.
BESIDE = 12.0  # seconds of speech that it takes to tell what is being said
COSINE, WORDS = 10.0, 10.0  # log-odds for its meaning, and for the share of its rare words
WIDER = 0.3  # the weight of the section, for a question about one side of an event

_COUNTED_TO = rf"{numbers.ORDINAL}(?: one)?"


@dataclass(frozen=True)
class Weighed:
    by: str
    scores: Sequence[float]
    """Log-odds, up to a constant."""
    evidence: Sequence[Sequence[Match]]
    """For each option, what to cite if it is chosen."""
    sure: bool = True
    """False where even a clear lead may mislead."""


@dataclass(frozen=True)
class Referent:
    """The events that a question is about."""

    plan: Plan
    sure: bool


def referent(question: str, facts: Facts) -> Referent | None:
    """Of the labels that are heard, the one that a clause of the question comes closest to."""
    clauses = [clause for clause in CLAUSES.split(question) if content(clause)]
    for clause in clauses:
        sound = facts.engine.parser().name(without(clause, "preamble"))
        if sound and facts.hears(sound):
            return Referent(Plan(sound), True)
    if not (clauses and facts.labels):
        return None
    asked = embedder()(clauses)

    def fit(name: str) -> float:
        known = label(name)
        wordings = [known.phrase, known.chinese, *known.wordings]
        return float((embedder()(wordings) @ asked.T).max())

    fits = {name: fit(name) for name in facts.labels}
    best = max(fits, key=lambda name: fits[name])
    if fits[best] < NAMED:
        return None
    named = (facts.engine.parser(eager=True).name(without(c, "preamble")) for c in clauses)
    sure = any(sound and best in sound.labels for sound in named)
    return Referent(Plan(Sound((best,))), sure)


def clock_times(options: Sequence[str], form: str) -> list[list[float]] | None:
    """The times in each option, if most of them have one."""
    clocks = [numbers.times(without_ordinals(option), form) for option in options]
    return clocks if 2 * sum(map(bool, clocks)) > len(options) else None


def without_ordinals(option: str) -> str:
    """ "2, second at 1:30" must not be read as two seconds."""
    return cue(rf"(?<!\d ){_COUNTED_TO}").sub(";", option)


def weigh_times(
    question: str, options: Sequence[str], form: str, events: Plan, facts: Facts
) -> Weighed:
    """Options that each give a time, and perhaps a count."""
    every = facts.counted(events)
    scores, cited = [], []
    for option in options:
        times = numbers.times(without_ordinals(option), form)
        plan = meant(option, events if events.place else meant(question, events))
        asked = facts.candidates(plan)[:1] if plan.place or not every else []
        pool = every or asked
        score = AT_AN_OCCURRENCE * _agreement(times, pool, has("ending", question))
        score += AT_THE_ONE_ASKED * _agreement(times, asked or pool, has("ending", question))
        count = numbers.number(cue(form).sub(";", without_ordinals(option)))
        if count is None and has("ask_count", question):
            count = len(times)
        scores.append(
            score + (0 if count is None else RIGHT_COUNT / (1 + 2 * abs(count - len(every))))
        )
        cited.append(pool if count is not None else asked or pool)
    return Weighed(f"the times of {events}", scores, cited, bool(every))


def weigh_talk(question: str, options: Sequence[str], event: Span, facts: Facts) -> Weighed:
    """Options that each sum up speech, by the speech beside `event` and in its section."""
    side, document = side_of(question), facts.document
    start = event.start - BESIDE if side != "after" else event.end
    near = Span(max(0.0, start), event.start if side == "before" else event.end + BESIDE)
    section = facts.section_of(event)
    scores = likeness(document, near, options)
    scores += likeness(document, section, options) * (1 if side == "near" else WIDER)
    cited = facts.quoted(near)
    return Weighed(
        f"what is said in {near.clock()}", scores.tolist(), [cited] * len(options), bool(cited)
    )


def likeness(document: Document, span: Span, statements: Sequence[str]) -> Floats:
    """In log-odds, how well each statement sums up the speech in `span`."""
    transcript, speech = document.transcript, document.tracks.speech
    inside = transcript.inside([span])
    if not inside.any():
        return np.zeros(len(statements))
    # "A woman explains that" is common to the options, and is never in the speech.
    texts = [voices.take_speaker(statement, [])[1] or statement for statement in statements]
    cosines = embedder()(texts) @ unit(transcript.sizes[inside] @ transcript.vectors[inside])
    sentences = [set(stems(utterance.text)) for utterance in speech]
    said = set().union(*(sentences[row] for row in np.flatnonzero(inside)))
    shares = []
    for text in texts:
        wanted = sorted(set(content(text)))
        counts = np.array([sum(stem in own for own in sentences) for stem in wanted])
        rarity = np.log((len(speech) + 1) / (counts + 0.5))
        shares.append(rarity @ [stem in said for stem in wanted] / max(rarity.sum(), 1e-9))
    odds: Floats = COSINE * cosines + WORDS * np.array(shares)
    return odds


def _agreement(times: Sequence[float], found: Sequence[Match], ending: bool) -> float:
    """From 1, where an option's times are those of something found, down towards 0."""
    if not (times and found):
        return 0.0
    overlap = max(Span(*sorted(times)).iou(match) for match in found) if len(times) == 2 else 0.0
    if overlap:  # The two times are a range, and not a list.
        return max(overlap, _agreement(times[:1], found, False))

    def miss(time: float, match: Match) -> float:
        edge = abs(time - (match.end if ending else match.start))
        return min(edge, CLOCK_SLACK + match.gap(Span(time, time)))

    return float(np.mean([1 / (1 + min(miss(t, m) for m in found) / CLOCK_SLACK) for t in times]))
