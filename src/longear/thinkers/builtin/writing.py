"""What is written about a whole recording: its chapters and its summary, stored once made."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property

from longear import jobs
from longear.errors import InputError, ModelError
from longear.models.chat import ChatModel
from longear.reasoning import Point, Section
from longear.search.document import Document
from longear.span import Span
from longear.thinkers.builtin.keywords import keywords
from longear.thinkers.builtin.notes import noted, tracks_fingerprint
from longear.thinkers.builtin.outline import chapter_spans, titled
from longear.thinkers.builtin.prompting import Models, warn
from longear.thinkers.builtin.statements import Statements
from longear.thinkers.builtin.summaries import Summariser
from longear.thinkers.builtin.titles import Titler

SHORTEST_SUMMARY = 10  # words


@dataclass(frozen=True)
class Writing:
    """Where a model cannot be had, it says so and does without, and the next call tries again."""

    document: Document
    models: Models

    def chapters(self, progress: jobs.Progress = jobs.no_progress) -> list[Section]:
        def draw() -> list[tuple[float, float]]:
            return [(span.start, span.end) for span in chapter_spans(self.document)]

        spans = [Span(*row) for row in noted(self.document.notes, "chapters", self._tracks, draw)]
        return titled(spans, self.titles(spans, progress))

    def titles(
        self, spans: Sequence[Span], progress: jobs.Progress = jobs.no_progress
    ) -> list[str]:
        notes, made_from = self.document.notes, (self._tracks, [(s.start, s.end) for s in spans])
        if model := self.models.writer:
            titler = Titler(self.document, model)
            try:
                made = noted(
                    notes, "titles", (model.identity, made_from), lambda: titler(spans, progress)
                )
                return list(made)
            except ModelError as error:
                warn(error, "titles are keywords")
        return list(
            noted(notes, "keywords", made_from, lambda: [keywords(self.document, s) for s in spans])
        )

    def summary(
        self, span: Span, words: int | None = None, progress: jobs.Progress = jobs.no_progress
    ) -> list[Point]:
        if words is not None and words < SHORTEST_SUMMARY:
            raise InputError(f"a summary needs {SHORTEST_SUMMARY} words or more, not {words}")

        def by(model: ChatModel | None) -> list[Point]:
            summarise = Summariser(self.document, model)
            made_from = (model and model.identity, self._tracks, span.start, span.end, words)
            rows = noted(
                self.document.notes,
                "summary",
                made_from,
                lambda: list(map(astuple, summarise(span, words, progress))),
            )
            return [Point(*row) for row in rows]

        try:
            return by(self.models.reader)
        except ModelError as error:
            warn(error, "the summary only quotes")
            return by(None)

    def statements(self, span: Span) -> list[str]:
        """The model's sentences on `span` that pass the checks. Raises `ModelError` without it."""
        return Statements(self.document, self.models.reader).supported(span)

    @cached_property
    def _tracks(self) -> str:
        return tracks_fingerprint(self.document.tracks)
