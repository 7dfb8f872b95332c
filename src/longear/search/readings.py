"""A query in words: try its readings in turn, and say what could not be done."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from longear.search.engine import Engine
from longear.search.plan import Clock, Hesitation, Plan, Sound, Speech, has_subject
from longear.search.results import FOUND, GUESS, Match, Result
from longear.search.speech import is_keyword
from longear.span import format_time
from longear.text.lexical import content, cue, has, normal, stems
from longear.text.numbers import CLOCK
from longear.text.wording import language_of
from longear.tracks.labels import label

NEAR_MISSES = 10  # the most that are given
_HESITATION = Plan(Hesitation())


@dataclass(frozen=True)
class Finding:
    """One query's search."""

    engine: Engine
    query: str
    limit: int | None = None
    steps: list[str] = field(default_factory=list)
    """A record of each reading that was tried."""

    @cached_property
    def plan(self) -> Plan:
        """The first reading."""
        return self.engine.parser().query(self.query)

    def results(self, guess: bool = False) -> list[Result]:
        """Those that are found; or else any near misses; or else, if wanted, the best guess."""
        leads = self.leads()
        if found := [result for result in leads if result.match.score >= FOUND]:
            return found
        if isinstance(target := self.plan.target, Speech) and target.verbatim:
            found = self.engine.near_misses(self.plan, NEAR_MISSES)
        return found or (leads[:1] or [self._guess()] if guess else [])

    def leads(self) -> list[Result]:
        """The results of the first reading that finds something, or else the best there are."""
        plan = self.plan
        best = self._with_words(plan, self._run(plan))
        readings = self._other_readings(plan)
        while _score(best) < FOUND and (other := next(readings, None)) is not None:
            best = max(best, other, key=_score)
        return best

    def notes(self, results: Sequence[Result]) -> tuple[str, ...]:
        """What the user would otherwise wrongly conclude from `results`."""
        return tuple(dict.fromkeys(self._notes(results)))

    def _notes(self, results: Sequence[Result]) -> Iterator[str]:
        plan, missed = self.plan, _score(results) < FOUND
        duration = max(document.whole.end for document in self.engine.documents)
        # One bare word that is said, such as "bees", was hardly meant as a sound.
        as_sound = missed or not is_keyword(self.query)
        for target in plan.targets():
            if (
                isinstance(target, Sound)
                and self.engine.undetectable(target)
                and as_sound
                and (missed or target.plain)
            ):
                sound = label(target.labels[0]).phrase
                yield f"The built-in sound model cannot detect {sound}, so it may still be there."
            elif isinstance(target, Clock) and missed and not target.within(duration):
                asked, end = map(format_time, (target.span.start, duration))
                yield f"{asked} is past the end, at {end}."
            elif (
                isinstance(target, Hesitation)
                and missed
                and not self.engine.run(_HESITATION, limit=1)
            ):
                yield "The transcript has no hesitations. Whisper leaves most of them out."
        unknown = has_subject(plan) or (isinstance(plan.target, Sound) and not plan.target.plain)
        if missed and unknown and has("sound_of", self.query):
            yield "The built-in sound model cannot detect that sound, so it may still be there."
        if has("manner", self.query):
            yield "Tone of voice is not detected, so that part of the query was left out."
        if any(result.match.near_miss for result in results):
            yield "Those very words are not in the transcript. These are near misses."

    def _run(self, plan: Plan) -> list[Result]:
        return self._logged(plan, self.engine.run(plan, language_of(self.query), self.limit))

    def _logged(self, plan: Plan, results: list[Result]) -> list[Result]:
        best = results[0].match if results else None
        outcome = f"the best is {best.clock()}, scoring {best.score:.2f}" if best else "nothing"
        self.steps.append(f"Searched for {plan}: {outcome}.")
        return results

    def _with_words(self, plan: Plan, results: list[Result]) -> list[Result]:
        """ "Breathing" may be said as well as heard, and so may "pause" or a speaker's name."""
        target = plan.target
        if plan.place or has("hear", self.query) or (isinstance(target, Speech) and target.text):
            return results
        if isinstance(target, Sound):
            spoken = replace(plan, target=Speech(target.wording))
        elif isinstance(target, Hesitation) and target.spellings:
            spoken = replace(plan, target=Speech(target.spellings[0]))
        else:
            spoken = Plan(Speech(normal(self.query)))
        if not (said := self.engine.mentions(spoken, self.limit)):
            return results
        found = [result for result in results if result.match.score >= FOUND]
        least = min((result.match.score for result in found), default=1.0)
        return found + [result.capped(least) for result in self._logged(spoken, said)]

    def _other_readings(self, plan: Plan) -> Iterator[list[Result]]:
        query, parser = self.query, self.engine.parser(eager=True)
        if (eager := parser.query(query)) != plan:
            yield self._run(eager)
        if has("hear", query) or isinstance(plan.target, Hesitation):
            return
        plain = isinstance(plan.target, Sound) and plan.target.plain
        if not plain or _is_heard(self.engine, plan.target):
            # "After the bees" may be after the talk of bees, where none are heard.
            doubting = replace(parser, name=partial(_plainly_heard, self.engine)).query(query)
            if doubting != plan:
                yield self._run(doubting)
        quoted = isinstance(plan.target, Speech) and plan.target.verbatim
        if not quoted and (plan.relations or plan.place or plan.every or not has_subject(plan)):
            yield self._literally(plan)

    def _literally(self, plan: Plan) -> list[Result]:
        """ "The dog barks at noon" may be a line of a story, if its words are there to show it."""
        literal = Plan(Speech(normal(self.query)))
        if cue(CLOCK).search(self.query):  # "At 10:15" may be said, but must not be passed over.
            return self._logged(literal, self.engine.mentions(literal, self.limit))
        results, wanted = self._run(literal)[:1], set(content(self.query))
        if all(isinstance(target, Speech) and target.text for target in plan.targets()):
            return results
        shares = (len(wanted & set(stems(r.match.text))) / max(1, len(wanted)) for r in results)
        return [
            r.scored(r.match.score * share**2) for r, share in zip(results, shares, strict=True)
        ]

    def _guess(self) -> Result:
        """The plan is loosened until it finds something."""
        engine, plan = self.engine, self.plan
        looser = [replace(plan, relations=())]
        if isinstance(plan.target, Sound) and engine.labels:
            alike = Sound((engine.namer.closest(plan.target.labels[0], engine.labels),))
            looser += [replace(loose, target=alike) for loose in (plan, *looser)]
        for loose in looser:
            if results := self._run(loose):
                return results[0].capped(GUESS)
        whole = Result(0, range(0), Match(0.0, engine.documents[0].whole.end, 0.0, ""))
        return next(iter(engine.passages(self.query, 1)), whole).capped(GUESS)


def _is_heard(engine: Engine, target: object) -> bool:
    return isinstance(target, Sound) and not engine.labels.isdisjoint(target.labels)


def _plainly_heard(engine: Engine, phrase: str) -> Sound | None:
    """A sound's name is taken for a subject where no such sound is heard, but the word is said."""
    sound = engine.namer(phrase)
    unsaid = sound and sound.plain and not engine.mentions(Plan(Speech(phrase)), limit=1)
    return sound if unsaid or _is_heard(engine, sound) else None


def _score(results: Sequence[Result]) -> float:
    return results[0].match.score if results else 0.0
