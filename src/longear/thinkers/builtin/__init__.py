"""The built-in thinker: the tracks, the search engine and two small local language models."""

from longear import jobs
from longear.reasoning import Heard
from longear.thinkers.builtin.prompting import Models
from longear.thinkers.builtin.thinker import BuiltinThinker

__all__ = ["BuiltinThinker", "Models", "prepare"]


def prepare(
    heard: Heard, progress: jobs.Progress = jobs.no_progress, threads: int | None = None
) -> None:
    """Embed the speech and draw the timeline, unless `heard.notes` has them already."""
    BuiltinThinker(heard).prepare(progress, threads)
