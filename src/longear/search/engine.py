"""Carry out a plan on one recording or many."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice

from longear.search import events, speech
from longear.search.concordance import Phrase
from longear.search.document import Document
from longear.search.labels import Namer
from longear.search.parsing import Parser
from longear.search.passages import PassageSearch
from longear.search.plan import (
    Advert,
    Clock,
    Hesitation,
    Pause,
    Plan,
    Relation,
    Sound,
    Speech,
    Target,
    Who,
)
from longear.search.relations import Bound, chosen
from longear.search.results import FOUND, Match, Result, best_first
from longear.search.retrieval import Scope
from longear.search.weights import Weights, fitted
from longear.span import Span
from longear.tracks.labels import label
from longear.tracks.sounds import detectable

Places = Mapping[int, list[speech.Scored]]
"""By the position of their document."""
Finder = Callable[[Document, Speech, Sequence[Bound]], list[speech.Scored]]


@dataclass(frozen=True, eq=False)
class Engine:
    """Every list of results is best first. Those that score under `FOUND` are only guesses."""

    documents: Sequence[Document]
    rerank: bool = True
    """If not, passages are ranked by the multilingual embedder alone."""
    view: Sequence[Span] | None = None
    """If given, passages are looked for only there."""
    weights: Weights = field(default_factory=fitted)

    def parser(self, eager: bool = False) -> Parser:
        """An eager one takes a phrase for a sound on less evidence."""
        contents = [document.contents for document in self.documents]
        speakers = dict.fromkeys(name for own in contents for name in own.speakers)
        longest = max(own.duration for own in contents)
        return Parser(longest, list(speakers), partial(self.namer, eager=eager))

    def run(self, plan: Plan, language: str = "en", limit: int | None = None) -> list[Result]:
        """Events are named in `language`. With a `limit`, the search stops once it has as many."""
        scope, trust = self._scope(plan)
        if isinstance(said := plan.target, Speech) and said.text and not (plan.place or plan.every):
            results = self._ranked(said, scope, limit)
        else:
            results = self._counted(plan, scope, language, limit)
        return best_first(result.capped(trust[result.document]) for result in results)[:limit]

    def passages(self, text: str, limit: int = 5) -> list[Result]:
        """The passages that best fit `text`, however poorly."""
        return best_first(islice(self.passage_search(Speech(text))(limit), limit))

    def occurrences(self, words: str) -> list[Result]:
        """Every sentence that has `words` together, however inflected, in time order."""
        phrase = Phrase.of(words, inflected=True)
        places = (document.concordance.phrase(phrase) for document in self.documents)
        return [self._quote(p, rows, 1.0) for p, own in enumerate(places) for rows in own]

    def events(self, phrase: str, language: str = "en") -> list[Result]:
        """Every event of the kind that `phrase` names."""
        sound = self.namer(phrase)
        return self.run(Plan(sound, every=True), language) if sound else []

    def mentions(self, plan: Plan, limit: int | None = None) -> list[Result]:
        """The sentences that have the very words of the speech that `plan` looks for."""
        return self._spelled(plan, speech.mentions, limit)

    def near_misses(self, plan: Plan, limit: int | None = None) -> list[Result]:
        """The sentences that resemble the quotation that `plan` looks for."""
        results = self._spelled(plan, speech.near_misses, limit)
        return [r._replace(match=replace(r.match, near_miss=True)) for r in results]

    def undetectable(self, sound: Sound) -> bool:
        """Whether no detector knows `sound`, so that its absence from the tracks means nothing."""
        known = detectable() | self.labels
        return not any(name in known or label(name).track == "edits" for name in sound.labels)

    def passage_search(
        self, said: Speech, scope: Scope | None = None, places: Places | None = None
    ) -> PassageSearch:
        """The search for a subject, whose stages a caller may want one by one."""
        scope = self._scope(Plan(said))[0] if scope is None else scope
        places = self._places(said, scope) if places is None else places
        mentions = {position: [rows for rows, _ in own] for position, own in places.items()}
        return PassageSearch(
            self.documents, scope, said, mentions, self.weights, self.rerank, self.view
        )

    @cached_property
    def labels(self) -> frozenset[str]:
        """Those of all the events."""
        return frozenset(name for document in self.documents for name in document.contents.labels)

    @cached_property
    def namer(self) -> Namer:
        return Namer(self.labels)

    def _scope(self, plan: Plan) -> tuple[Scope, dict[int, float]]:
        """The documents that may hold `plan`, and in each the score of its least sure anchor."""
        scope = {p: list[Bound]() for p, d in enumerate(self.documents) if _ceiling(d, plan)}
        trust = dict.fromkeys(scope, 1.0)
        for relation in plan.relations:
            anchors = self._anchors(relation) if scope else {}
            scope = {
                position: [*bounds, Bound.of(relation, anchors[position])]
                for position, bounds in scope.items()
                if position in anchors
            }
            trust = {p: min(trust[p], anchors[p][0].score) for p in scope}
        return scope, trust

    def _anchors(self, relation: Relation) -> dict[int, list[Match]]:
        """By document: the one passage that is meant, or every occurrence of anything else."""
        target, anchors = relation.anchor.target, dict[int, list[Match]]()
        one = isinstance(target, Speech) and bool(target.text)
        for result in self.run(relation.anchor):
            if not (one and result.document in anchors):
                anchors.setdefault(result.document, []).append(result.match)
        return anchors

    def _ranked(self, said: Speech, scope: Scope, limit: int | None) -> list[Result]:
        """The passages on a subject, and every other place that has its very words."""
        places = self._places(said, scope)
        if said.verbatim or not speech.has_meaning(said.text):
            return self._quoted(places, limit)
        if places and speech.is_keyword(said.wording or said.text):
            return self._answered(self._quoted(places, limit), [])
        passages = best_first(islice(self.passage_search(said, scope, places)(least=1), limit))
        results = []
        for passage in passages:
            own = places.get(passage.document, [])
            held = [place for place in own if place[0].start in passage.sentences]
            own[:] = [place for place in own if place not in held]
            results.append(passage.scored(max([passage.match.score, *(s for _, s in held)])))
        # The words alone never outrank the passage that fits best.
        top = results[0].match.score if results and results[0].match.score >= FOUND else 1.0
        others = self._answered(self._quoted(places, limit), results)
        return [result.capped(top) for result in (*results, *others)]

    def _answered(self, sentences: list[Result], passages: list[Result]) -> list[Result]:
        """Each of `sentences` with its reply, unless another result has that."""
        taken = {(r.document, r.sentences.start) for r in (*sentences, *passages)}

        def answered(result: Result) -> Result:
            position, rows, match = result
            if (position, rows.stop) not in taken:
                rows = speech.with_reply(self.documents[position], rows)
            return self._quote(position, rows, match.score)

        return list(map(answered, sentences))

    def _counted(self, plan: Plan, scope: Scope, language: str, limit: int | None) -> list[Result]:
        """Document by document, until none of the rest could score among the best."""
        target, results = plan.target, list[Result]()
        subject = target if isinstance(target, Speech) and target.text else None
        places = self._places(subject, scope) if subject else {}
        passages = []
        if subject and not (places or subject.verbatim):
            passages = list(self.passage_search(subject, scope, places)(least=1))
        ceilings = {position: _ceiling(self.documents[position], plan) for position in scope}
        for position in sorted(scope, key=lambda position: -ceilings[position]):
            if limit and sum(r.match.score >= ceilings[position] for r in results) >= limit:
                break
            bounds = scope[position]
            if subject:
                found = [self._quote(position, *place) for place in places.get(position, ())]
                found += [passage for passage in passages if passage.document == position]
            elif isinstance(target, Speech):
                bounds = [speech.loosened(self.documents[position], bound) for bound in bounds]
                stretches = speech.stretches(self.documents[position], target, bounds)
                found = [self._quote(position, *stretch) for stretch in stretches]
            else:
                found = self._events(position, target, language)
            results += chosen(found, bounds, plan.place)
        return results

    def _events(self, position: int, target: Target, language: str) -> list[Result]:
        document, matches = self.documents[position], list[Match]()
        match target:
            case Advert():
                return [self._quote(position, range(a, b + 1), s) for a, b, s in document.adverts]
            case Sound():
                matches = events.sounds(document, target, language)
            case Pause():
                matches = events.pauses(document, target)
            case Hesitation():
                matches = events.hesitations(document, target)
            case Clock() if span := target.within(document.whole.end):
                matches = [Match(span.start, span.end, 1.0, "")]
        return [Result(position, range(0), match) for match in matches]

    def _places(self, said: Speech, scope: Scope, find: Finder = speech.mentions) -> Places:
        places = {p: find(self.documents[p], said, bounds) for p, bounds in scope.items()}
        return {position: own for position, own in places.items() if own}

    def _spelled(self, plan: Plan, find: Finder, limit: int | None) -> list[Result]:
        if not isinstance(plan.target, Speech):
            return []
        scope, trust = self._scope(plan)
        results = self._quoted(self._places(plan.target, scope, find), limit)
        return [result.capped(trust[result.document]) for result in results]

    def _quoted(self, places: Places, limit: int | None) -> list[Result]:
        """The best of them; equals stay in the order of the documents, and of time."""
        every = ((position, *place) for position, own in places.items() for place in own)
        return [self._quote(*place) for place in sorted(every, key=lambda p: -p[2])[:limit]]

    def _quote(self, position: int, rows: range, score: float) -> Result:
        return Result(position, rows, self.documents[position].quote(rows[0], rows[-1], score))


def _ceiling(document: Document, plan: Plan) -> float:
    """The most that `plan` can score there: zero without one of its sounds or speakers."""
    contents, ceiling = document.contents, 1.0
    for target in plan.targets():
        match target:
            case Sound(labels):
                scores = (contents.labels[name] for name in labels if name in contents.labels)
                ceiling = min(ceiling, max(map(events.score_of, scores), default=0.0))
            case Speech(who=Who(name=str(name))) if name not in contents.speakers:
                return 0.0
    return ceiling
