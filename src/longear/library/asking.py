"""One question put to many recordings: all are searched, and the likeliest few are read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from os.path import commonpath
from pathlib import Path

from longear.library.listing import Listing
from longear.reasoning import Answer, Match, Move, Question, Reply, Step, Trace, Trajectory
from longear.recording.recording import Recording
from longear.search.engine import Engine
from longear.search.plan import Sound, Speech
from longear.search.readings import Finding
from longear.search.results import FOUND, Hit, Result
from longear.text.lexical import has, without
from longear.text.wording import capital, language_of, say, series
from longear.thinkers.builtin import checks, questions
from longear.thinkers.builtin.facts import Facts, times_said
from longear.thinkers.builtin.prompting import length, script
from longear.thinkers.builtin.reading import ANSWER_WORDS

RETRIEVED = 12  # passages
READ = 3  # recordings; each takes about a second
RIVAL = 0.8  # of the best passage's score: a recording with less is not read, nor named
MOST_NAMED = 5  # files in an answer; all are cited


@dataclass(frozen=True)
class Asking:
    task: Question
    engine: Engine
    ready: Sequence[Listing]
    """In the order of the engine's documents."""
    stored: Callable[[Path], Recording]

    def __call__(self) -> Answer:
        """Its citations are hits."""
        if not self.task.options and (reply := self._which() or self._tallied()):
            step = Step(Move(f"Searched all {len(self.ready)} recordings.", answer=reply))
            trace: Trace = (Trajectory(self.task, (), (step,)),)
            return Answer(reply.text, None, reply.citations, reply.settled, trace)
        answers = {
            position: self.stored(self.ready[position].path).ask(self.task.text, self.task.options)
            for position in self._likeliest()
        }
        trace = tuple(run for answer in answers.values() for run in answer.trace)
        settled = {position: answer for position, answer in answers.items() if answer.settled}
        # That one recording says no does not deny what another affirms.
        settled = {p: a for p, a in settled.items() if has("yes", a.text)} or settled
        if self.task.options or not settled:
            position, best = next(iter((settled or answers).items()))
            cited = tuple(self._hit(position, match) for match in best.citations)
            agreed = len({answer.choice for answer in settled.values()}) == 1
            return Answer(best.text, best.choice, cited, best.settled and agreed, trace)
        parts: list[str] = []
        hits: list[Hit] = []
        for position, answer in settled.items():
            part = self._say("in_file", text=answer.text.rstrip(".。"), file=self._name(position))
            if not parts or length(" ".join([*parts, part])) <= ANSWER_WORDS:
                parts.append(part)
                hits += [self._hit(position, match) for match in answer.citations]
        return Answer(
            self._say("apart").join(parts) + self._say("stop"), None, tuple(hits), True, trace
        )

    def _likeliest(self) -> list[int]:
        leads = self.engine.passages(self.task.text, RETRIEVED)
        best = leads[0].match.score if leads else 0.0
        # A passage fits "when is Ada's appointment?" as well in a call that is not Ada's.
        named = [lead for lead in leads if not self._unnamed(lead.document)] or leads
        rivals = [lead for lead in named if lead.match.score >= RIVAL * best] or named[:1]
        return list(dict.fromkeys(lead.document for lead in rivals))[:READ] or [0]

    def _unnamed(self, position: int) -> list[str]:
        return checks.unsaid_names(
            self.task.text, script(self.engine.documents[position].tracks.speech)
        )

    def _which(self) -> Reply | None:
        """ "Which call is about a lost card?" is a search."""
        if not has("which_recording", self.task.text):
            return None
        query = without(self.task.text, "which_recording", "having_subject") or self.task.text
        found = Finding(self.engine, query, RETRIEVED).results(False)
        found = [result for result in found if result.match.score >= RIVAL * found[0].match.score]
        text = self._files(found) + self._say("stop") if found else self._say("unrelated")
        return Reply(text, None, self._hits(found), bool(found))

    def _tallied(self) -> Reply | None:
        """A count of sounds or words, or whether and where they are, is of all the recordings."""
        facts = Facts(self.engine.documents[0], language=language_of(self.task.text))
        ask = questions.read(self.task.text, facts).first("count", "whether", "when")
        target = ask and not ask.ambiguous and ask.plan.target
        if ask and isinstance(target, Speech) and (target.verbatim or ask.kind == "count"):
            plan = replace(ask.plan, target=replace(target, verbatim=True), every=True)
            results = self.engine.run(plan)
            found = [r for r in results for _ in range(times_said(target, r.match.text))]
        elif ask and isinstance(target, Sound):
            found = self.engine.run(replace(ask.plan, every=True), facts.language)
        else:
            return None
        if not (found := [result for result in found if result.match.score >= FOUND]):
            return None
        text = self._say(f"{ask.kind}_in_files", count=len(found), files=self._files(found))
        return Reply(capital(text), None, self._hits(found))

    def _files(self, found: Sequence[Result]) -> str:
        names = [self._name(position) for position in dict.fromkeys(r.document for r in found)]
        more = [self._say("more", count=len(names) - MOST_NAMED)] * (len(names) > MOST_NAMED)
        return series(language_of(self.task.text), [*names[:MOST_NAMED], *more])

    def _hits(self, found: Sequence[Result]) -> tuple[Hit, ...]:
        return tuple(dict.fromkeys(self._hit(result.document, result.match) for result in found))

    def _hit(self, position: int, match: Match) -> Hit:
        return Hit.of(match, self.ready[position].path, self.ready[position].id or "")

    def _name(self, position: int) -> str:
        """With as much of its path as tells it from others of that name."""
        path = self.ready[position].path.absolute()
        namesakes = [each.path.absolute() for each in self.ready if each.path.name == path.name]
        return path.relative_to(commonpath([each.parent for each in namesakes])).as_posix()

    def _say(self, phrase: str, **parts: object) -> str:
        return say(language_of(self.task.text), phrase, **parts)
