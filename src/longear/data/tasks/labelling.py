"""Label every recording of a set, and write the set out in LAT-Bench's layout."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from longear.data.folder import SetFolder
from longear.data.outcomes import Attempts, BadReply, Outcome
from longear.data.prompting import Author
from longear.data.records import TASKS, Annotation, Label, digest
from longear.data.reviewed import Reviewed
from longear.data.tasks.rules import by_rules
from longear.errors import InputError
from longear.jobs import Progress, no_progress

VERSION = 2  # Raise it when the same annotation would give other labels.
MAX_COUNT = 1000  # labels of one task for one recording


def make_tasks(
    path: str | os.PathLike[str],
    *,
    count: int | None = None,
    splits: Mapping[str, float] | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
    **options: Any,
) -> Iterator[Outcome]:
    """Label each recording, with an outcome for each, and then publish the set.

    `count` is how many TAG and how many TAC labels a recording gets. `splits` are the shares by
    which recordings that have no split are dealt. With `llm` among the `options`, that model words
    the labels. Verdicts on the annotation's entries are applied first.
    """
    if count is not None and not 1 <= count <= MAX_COUNT:
        raise InputError(f"--count takes a number from 1 to {MAX_COUNT}")
    folder, author = SetFolder(path), Author.of(options)
    if not (names := folder.names()):
        raise InputError(f"{path} has no recordings; add some with longear data annotate")
    folder.splits(splits, seed)
    stage = _Stage(folder, count, seed, author, Reviewed(folder))
    stage.reviewed.keep_judged()
    attempt, reported, notes = Attempts(), set[str](), list[str]()
    for number, name in enumerate(names, 1):
        yield (outcome := attempt(name, partial(stage.label, name)))
        reported.add(outcome.summary)
        progress("Labelling", number, len(names))
    folder.publish(notes)
    yield from (Outcome(str(path), "failed", note) for note in notes if note not in reported)


@dataclass(frozen=True)
class _Stage:
    folder: SetFolder
    count: int | None
    seed: int
    author: Author | None
    reviewed: Reviewed

    def label(self, name: str) -> Outcome:
        annotation = self.reviewed.annotation(name)
        if not annotation.passages:
            why = "it has no passages, as in a review's export, so its labels stay as they are"
            return Outcome(name, "skipped", why)
        model = self.author.server.identity if self.author else ""
        made_from = digest(VERSION, annotation, self.count, self.seed, model)
        if self.folder.labels_made_from(name) == made_from:
            return Outcome(name, "unchanged", self._summary(name))
        labels = by_rules(annotation, self.count, self.seed)
        notes, faults = list[str](), list[str]()
        if self.author:
            labels, notes, faults = self._reworded(annotation, labels, self.author)
        if labels or not faults:  # A model that gives nothing should not cost what was there.
            self.folder.save_labels(name, labels, "" if faults else made_from)
        summary = self._summary(name) + f"; bad replies {len(faults)}" * bool(faults)
        return Outcome(name, "failed" if faults else "made", summary, (*faults, *notes))

    def _reworded(
        self, annotation: Annotation, drafts: list[Label], author: Author
    ) -> tuple[list[Label], list[str], list[str]]:
        """The labels, the queries that keep their rule's wording, and the replies that were bad."""
        from longear.data.tasks.served import Writer

        writer = Writer(annotation, author, self.seed)

        def reword(draft: Label) -> Label | str:
            try:
                label = writer.rewrite(draft)
                return label if label.task != "TAG" or writer.has_one_answer(label) else draft
            except BadReply as error:
                return f"{draft.task} {draft.clock()} is left out: {error}"

        results = author.map(reword, drafts)
        texts = Counter(
            r.text.casefold() for r in results if isinstance(r, Label) and r.task == "TAG"
        )
        labels, notes = [], []
        for draft, label in zip(drafts, results, strict=True):
            if isinstance(label, Label):
                vague = label is draft or (label.task == "TAG" and texts[label.text.casefold()] > 1)
                labels.append(draft if vague else label)
                if vague:
                    why = "the model's query did not fit it alone"
                    notes.append(f"TAG {draft.clock()} is by rule: {why}")
        return labels, notes, [result for result in results if isinstance(result, str)]

    def _summary(self, name: str) -> str:
        counts = Counter(label.task for label in self.folder.labels(name))
        return ", ".join(f"{task} {counts[task]}" for task in TASKS)
