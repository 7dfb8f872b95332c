"""The built-in thinker: a thin policy over the search engine and the local language models."""

from dataclasses import astuple
from functools import cached_property

from longear import jobs
from longear.errors import InputError
from longear.reasoning import Grounding, Heard, Match, Move, Question, Section, Trajectory
from longear.search.document import Document
from longear.span import Span
from longear.thinkers.builtin.answering import Answering
from longear.thinkers.builtin.captions import Captioner
from longear.thinkers.builtin.grounding import Grounder
from longear.thinkers.builtin.notes import noted, tracks_fingerprint
from longear.thinkers.builtin.outline import outline
from longear.thinkers.builtin.prompting import Models
from longear.thinkers.builtin.writing import Writing


class BuiltinThinker:
    """Hands each kind of task to its own moves.

    With `downsample`, the coarse view holds only every so many sentences; crops stay whole.
    Without `models` it loads no language model, as those that only want its proposals need.
    """

    def __init__(self, heard: Heard, downsample: int = 1, models: Models | None = None) -> None:
        if downsample < 1:
            raise InputError(f"the downsampling factor must be 1 or more, not {downsample}")
        models = models or Models()
        self._document = document = Document(heard.tracks, heard.notes)
        self.writing = Writing(document, models)
        self._grounder = Grounder(document, downsample)
        self._answering = Answering(document, models, self.writing.summary)
        self._captioner = Captioner(document, models)

    @property
    def passages(self) -> list[Span]:
        """The spans of the dense captions, which cover the recording."""
        return self._document.passages

    def timeline(self) -> list[Section]:
        return self._timeline

    def candidates(self, query: str, most: int) -> list[Match]:
        """The likeliest places for `query`, best first, however poor; there is at least one."""
        return self._grounder.candidates(query, most)

    def prepare(self, progress: jobs.Progress, threads: int | None) -> None:
        """Do now, and note down, what the first query would otherwise wait for."""
        self._document.embed(progress, threads)
        self.timeline()

    def think(self, trajectory: Trajectory) -> Move:
        match task := trajectory.task:
            case Grounding():
                return self._grounder.think(trajectory)
            case Question():
                return self._answering.think(task, trajectory)
            case _:
                return self._captioner.think(task, trajectory)

    @cached_property
    def _timeline(self) -> list[Section]:
        document = self._document
        rows = noted(
            document.notes,
            "timeline",
            tracks_fingerprint(document.tracks),
            lambda: list(map(astuple, outline(document))),
        )
        return [Section(*row) for row in rows]
