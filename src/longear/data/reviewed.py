"""What reviewers' verdicts mean for the stages that run after them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, cast

from longear.data.folder import SetFolder
from longear.data.records import Annotation, Label, Sentence, Sound, digest
from longear.errors import InputError
from longear.jobs.record_io import Record

if TYPE_CHECKING:
    from longear.data.review import Review
    from longear.data.review.consensus import Outcome

Entry = Sentence | Sound

_QUESTION_FIELDS = ("media_id", "span", "question", "options", "correct_option", "reference_answer")


class Reviewed:
    """A set as review has left it. Verdicts are read on first need, and only if there are any."""

    def __init__(self, folder: SetFolder) -> None:
        self.folder = folder

    def annotation(self, name: str) -> Annotation:
        """With verified edits made and rejected entries gone."""
        annotation = self.folder.annotation(name)
        return self._mend(annotation) if self._review else annotation

    def labels(self, name: str, tasks: Collection[str]) -> tuple[list[Label], list[Label]]:
        """A recording's labels with edits applied, and apart, those rejected or disputed."""
        from longear.data.review.edits import verified

        # Review passes over a file that cannot be read, so this is read first to report it.
        stored = [label for label in self.folder.labels(name) if label.task in tasks]
        if not self._review:
            return stored, []
        kept, doubted = list[Label](), list[Label]()
        for claim in self._review.contents.claims[name]:
            if isinstance(label := claim.record, Label) and label.task in tasks:
                outcome = self._outcomes[claim.key]
                if outcome.content and outcome.content != claim.content:
                    label = cast(Label, verified(claim, outcome).record)
                (doubted if outcome.state in ("rejected", "disputed") else kept).append(label)
        return kept, doubted

    def keep_judged(self) -> None:
        """Make judged labels outlive a new run. Files of verdicts may have been copied in."""
        if self._review:
            self._review.keep_judged()

    def entries_lost(self, before: Annotation, after: Annotation) -> int:
        """How many judged entries of `before` are not in `after` as they were."""
        verified = (entry for entry in before.entries if entry.verified_by)
        judged = {*verified, *self._judged_entries[before.name]}
        return len(set(map(_content, judged)) - set(map(_content, after.entries)))

    def protect_questions(self, modes: Collection[str], rows: Iterable[Record]) -> Iterator[Record]:
        """`rows`, and then an error unless every judged question of `modes` was among them."""
        from longear.data.anchors.layout import mode_of

        made = set()
        for row in rows:
            made.add(_question(row))
            yield row
        claims = self._review.judged() if self._review else ()
        judged = (claim.record for claim in claims if isinstance(claim.record, dict))
        if lost := sum(mode_of(row) in modes and _question(row) not in made for row in judged):
            raise InputError(
                f"this would replace {lost} of the questions that have been judged; "
                "export them with longear data review first, and then give --force"
            )

    @cached_property
    def _review(self) -> "Review | None":
        from longear.data.review.review import VERDICTS, Review  # It imports `anchors`.

        return Review(self.folder.path) if (self.folder.path / VERDICTS).is_dir() else None

    @cached_property
    def _mend(self) -> Callable[[Annotation], Annotation]:
        assert self._review
        return self._review.corrector()

    @cached_property
    def _outcomes(self) -> "Mapping[str, Outcome]":
        assert self._review
        return self._review.outcomes()

    @cached_property
    def _judged_entries(self) -> dict[str, list[Entry]]:
        entries = defaultdict(list)
        for claim in self._review.judged() if self._review else ():
            if isinstance(claim.record, Entry):
                entries[claim.media.name].append(claim.record)
        return entries


def _content(entry: Entry) -> tuple[object, ...]:
    if isinstance(entry, Sentence):
        return entry.span, entry.transcription, entry.speaker_attr
    return entry.span, entry.description


def _question(row: Record) -> str:
    return digest([row.get(name) for name in _QUESTION_FIELDS])
