"""`longear data questions`: a model's multiple-choice and rubric questions, filtered by it too.

A question is kept only if it is answered with the material, and is not answered without it.
"""

import os
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, get_args

from longear import jobs
from longear.bench.items import Item, Rubric
from longear.bench.judge import Judge
from longear.data.anchors import layout
from longear.data.anchors.drafts import Choice, Draft, Mode, Open, read_draft
from longear.data.folder import SetFolder
from longear.data.outcomes import BadReply
from longear.data.parts import Part, Written, stage_rows, write_rows
from longear.data.prompting import LANGUAGES, Author
from longear.data.records import Annotation, digest
from longear.data.reviewed import Reviewed
from longear.data.wording import table
from longear.errors import InputError
from longear.jobs.record_io import Record
from longear.reasoning import Question, protocol
from longear.reasoning.replies import choice_in
from longear.span import Span, format_time, hull
from longear.text.lexical import words
from longear.thinkers.served import lines

MODES: tuple[Mode, ...] = get_args(Mode)
# The right option takes each letter once. Luck gives three hits in four 5% of the time.
BLIND_HITS = 3
BLIND_SCORE = 0.5  # of a rubric: a guess that earns this much did not need the recording
FULL_SCORE = 0.99


class Dropped(Exception):
    """A well-formed question that a filter removes. Asking again would give the same."""


def write_questions(
    path: str | os.PathLike[str],
    modes: Sequence[str] = MODES,
    *,
    seed: int = 0,
    force: bool = False,
    progress: jobs.Progress = jobs.no_progress,
    **options: Any,
) -> Written:
    """Try one question of each mode and dimension on each recording. `options` need `llm`.

    Questions that have been judged are replaced only with `force`.
    """
    if not (author := Author.of(options)):
        raise InputError("a model writes these questions; name its server with --llm")
    if not modes or set(modes) - set(MODES):
        raise InputError(f"--modes takes accuracy, rubric or both, not {','.join(modes)!r}")
    folder, written, chosen = SetFolder(path), Written(), [m for m in MODES if m in modes]
    settings = digest(chosen, author.server.identity, seed, author.budget)

    def plan(annotation: Annotation) -> tuple[str, Callable[[], Part]]:
        audio = folder.audio(annotation.name).relative_to(folder.path).as_posix()
        writer = _QuestionWriter(author, annotation, audio, seed)
        return digest(annotation, audio, settings), partial(writer.part, chosen)

    reviewed = Reviewed(folder)
    made = stage_rows(reviewed, folder.path / ".parts/questions", plan, written, progress=progress)
    made = made if force else reviewed.protect_questions(chosen, made)
    placed = ((layout.file_of(folder.path, row), row) for row in made)
    return write_rows(placed, layout.files_of(folder.path, chosen), written)


@dataclass(frozen=True)
class _QuestionWriter:
    """Sets one recording's questions."""

    author: Author
    annotation: Annotation
    audio: str
    seed: int

    def part(self, modes: Sequence[Mode]) -> Part:
        def attempt(case: tuple[Mode, tuple[str, str]]) -> Record | Exception:
            try:
                return self._question(case[0], *case[1])
            except (Dropped, InputError, BadReply) as error:
                return error

        levels = _wording()["levels"]
        cases = list(product(modes, ((level, name) for level in levels for name in levels[level])))
        outcomes = self.author.map(attempt, cases)
        rows, notes = dict[tuple[str, ...], Record](), []
        for (mode, (_, dimension)), made in zip(cases, outcomes, strict=True):
            if isinstance(made, Exception):
                notes.append(f"no {mode} question on {dimension}: {made}")
            elif rows.setdefault((mode, *words(made["question"])), made) is not made:
                notes.append(f"no {mode} question on {dimension}: it repeats another")
        return Part(list(rows.values()), notes, not any(isinstance(m, BadReply) for m in outcomes))

    def _question(self, mode: Mode, level: str, dimension: str) -> Record:
        rng = random.Random(digest(self.seed, self.annotation.name, mode, dimension))
        request = partial(
            _wording()["write"].format,
            language=LANGUAGES[self.annotation.language],
            level=level,
            dimension=dimension,
            brief=_wording()["levels"][level][dimension],
            form=_wording()[mode],
        )
        span, material = self._window(self.author.room(request(span="", lines="")), rng)
        prompt = request(span=span.clock(), lines=material)
        draft: Draft
        if mode == "accuracy":
            draft = self.author.ask(prompt, partial(read_draft, Choice, span), self.seed)
            fields = self._choice(self._scoped(draft, span), draft, material, rng)
        else:
            draft = self.author.ask(prompt, partial(read_draft, Open, span), self.seed)
            fields = self._rubric(self._scoped(draft, span), draft, material)
        about = (self.audio, self.annotation.duration, self.annotation.language)
        asked = (self._scoped(draft, span), draft.evidence(span), self.author.provenance(self.seed))
        profile = {"question_profile": {"level": level, "dimension": dimension}}
        return layout.question_row(dimension, *about, *asked) | fields | profile

    def _window(self, room: int, rng: random.Random) -> tuple[Span, str]:
        """The whole recording or, if it does not fit, a part with no line left out."""
        if not (heard := lines.lines_of(self.annotation.tracks())):
            raise Dropped("nothing is heard in it")
        if lines.cost(heard) <= room:
            return self.annotation.whole, lines.written(heard)
        first = rng.randrange(len(heard))
        last, spent = first, 0
        while last < len(heard) and (spent := spent + lines.cost([heard[last]])) <= room:
            last += 1
        while first and (spent := spent + lines.cost([heard[first - 1]])) <= room:
            first -= 1
        if first == last:
            raise Dropped("not one line fits; raise --context")
        shown = heard[first:last]
        return hull([line for line in shown if line.spoken] or shown), lines.written(shown)

    def _scoped(self, draft: Draft, span: Span) -> str:
        if span == self.annotation.whole:
            return draft.question
        edges = {"start": format_time(span.start), "end": format_time(span.end)}
        scope: str = _wording()["scope"][self.annotation.language]
        return scope.format(question=draft.question, **edges)

    def _choice(self, question: str, draft: Choice, material: str, rng: random.Random) -> Record:
        def hit(options: list[str], form: str) -> bool:
            reply = self._reply(Question(question, tuple(options)), form, material)
            return choice_in(reply, options) == options.index(draft.options[0])

        options = rng.sample(draft.options, len(draft.options))
        if not hit(options, "informed"):
            raise Dropped("with the material at hand, another option is chosen")
        turned = (options[n:] + options[:n] for n in range(len(options)))
        if sum(hit(order, "blind") for order in turned) >= BLIND_HITS:
            raise Dropped("it is answered without the recording")
        return layout.choice_fields(options, options.index(draft.options[0]))

    def _rubric(self, question: str, draft: Open, material: str) -> Record:
        criteria, weights = zip(*((c.criterion, c.weight) for c in draft.criteria), strict=True)
        item = Item("rubric", "", "", "", question, label=Rubric(criteria, weights, draft.answer))
        guess, informed = (
            self._reply(Question(question), f, material) for f in ("blind", "informed")
        )
        unjudged: list[str] = []
        answers = [(item, text) for text in (draft.answer, informed, guess)]
        own, with_material, blind = Judge(self.author.server).grade(answers, unjudged)
        if unjudged:
            raise BadReply("the model gave no verdict on a criterion")
        if own < FULL_SCORE:
            raise Dropped("its own answer does not meet its criteria")
        if blind >= BLIND_SCORE:
            raise Dropped("it is answered without the recording")
        if with_material < BLIND_SCORE:
            raise Dropped("with the material at hand, another answer is given")
        return {"reference_answer": draft.answer, "rubric": [vars(c) for c in draft.criteria]}

    def _reply(self, question: Question, form: str, material: str) -> str:
        task = protocol.prompt(question, self.annotation.whole)
        return self.author.ask(_wording()[form].format(lines=material, task=task), str, self.seed)


def _wording() -> dict[str, Any]:
    return table("anchors/native")
