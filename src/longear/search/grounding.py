"""Temporal audio grounding: read the query, choose sections, and search them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from longear.search.document import Document
from longear.search.engine import Search
from longear.search.plan import Clock, Plan, Sound, Speech, has_subject
from longear.search.results import Match
from longear.search.speech import FOUND
from longear.span import Span
from longear.text.lexical import content, has, normal, stems

# A section is cropped if its best passage, seen coarsely, is within this of the best of all.
PROMISING = 5.0  # log-odds


def promising(coarse: Search, plan: Plan, sections: Sequence[Span]) -> list[Span]:
    """The sections that a coarse look at the whole recording cannot rule out."""
    target, leads = plan.target, list[Span]()
    if isinstance(target, Sound):
        leads += [event for event in coarse.events if event.label in target.labels]
    elif isinstance(target, Clock):
        leads.append(target.span.pad(1.0))
    elif _is_passage(plan) and isinstance(target, Speech) and coarse.spoken.seen.any():
        runs = coarse.document.runs
        odds = runs.weigh(target.text, coarse.spoken.seen, fine=False).odds
        odds = odds + coarse.document.span_prior.odds() + coarse.spoken.context(target, [])
        close = np.flatnonzero(odds >= odds.max() - PROMISING)
        leads += [Span(runs.starts[run], runs.ends[run]) for run in close]
    else:
        return list(sections)
    for relation in plan.relations:
        leads += promising(coarse, relation.anchor, sections)
    return [section for section in sections if any(map(section.overlap, leads))]


def ground(search: Search, query: str, plan: Plan, settle: bool) -> tuple[Plan, list[Match]]:
    """The reading of `query` that finds something, with its matches, or else the best guesses.

    Readings other than `plan` are tried only if it is time to `settle`.
    """
    best = plan, search(plan)
    if settle and _score(best[1]) < FOUND:
        for reading in _other_readings(search, query, plan):
            best = max(best, reading, key=lambda pair: _score(pair[1]))
            if _score(best[1]) >= FOUND:
                break
    return best


def _other_readings(search: Search, query: str, plan: Plan) -> Iterator[tuple[Plan, list[Match]]]:
    parser = search.document.parser(eager=True)
    if (eager := parser.query(query)) != plan:
        yield eager, search(eager)
    if has("hear", query):
        return
    plain = isinstance(plan.target, Sound) and plan.target.plain
    if not plain or search.document.holds(plan.target):
        # "After the bees" may be after the talk of bees, where none are heard.
        doubting = replace(parser, name=partial(_plainly_heard, search.document)).query(query)
        if doubting != plan:
            yield doubting, search(doubting)
    if plan.relations or not _is_passage(plan):
        # "The dog barks at noon" may be a line of a story, if its words are there to show it.
        literal, wanted = Plan(Speech(normal(query))), set(content(query))
        spoken = all(isinstance(target, Speech) and target.text for target in plan.targets())
        for match in search(literal)[:1]:
            share = 1.0 if spoken else len(wanted & set(stems(match.text))) / max(1, len(wanted))
            yield literal, [replace(match, score=round(match.score * share**2, 3))]


def _plainly_heard(document: Document, phrase: str) -> Sound | None:
    sound = document.namer(phrase)
    return sound if sound and document.holds(sound) else None


def _is_passage(plan: Plan) -> bool:
    """Whether one passage is wanted, by its subject, and not a count of them."""
    return has_subject(plan) and not (plan.place or plan.every)


def _score(matches: Sequence[Match]) -> float:
    return matches[0].score if matches else 0.0
