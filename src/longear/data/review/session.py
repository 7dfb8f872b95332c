"""One reviewer's verdicts on a set."""

import math
from collections.abc import Callable
from datetime import UTC, datetime
from string import ascii_uppercase

from longear.data.review.checks import faults
from longear.data.review.claims import MAX_TEXT, Claim, Content
from longear.data.review.verdicts import Decision, Verdict, VerdictStore, new_id, reviewer_name
from longear.errors import InputError


class Session:
    """Records verdicts, one at a time, and shows no one else's. `Review.desk` makes one.

    A verdict says that this person listened and decided, so give one only on a person's word.
    `id` makes a call safe to repeat: a verdict with a known id is not recorded again.
    """

    def __init__(
        self, store: VerdictStore, reviewer: str, settling: bool, keep: Callable[[Claim], None]
    ) -> None:
        self.reviewer = store.spelling(reviewer_name(reviewer))
        self.settling = settling
        self._store, self._keep = store, keep

    def history(self) -> list[Verdict]:
        """This person's verdicts, oldest first, without those taken back."""
        return [verdict for verdict in self._store.history() if self._is_own(verdict)]

    def accept(
        self, claim: Claim, edited: Content | None = None, note: str = "", id: str | None = None
    ) -> Verdict:
        return self._judge(claim, "accept", (edited or claim.content).rounded(), note, id)

    def reject(
        self, claim: Claim, note: str = "", id: str | None = None, edited: Content | None = None
    ) -> Verdict:
        """Edits decide nothing here. They are kept so that an undo can bring them back."""
        return self._judge(claim, "reject", (edited or claim.content).rounded(), note, id)

    def latest(self, claim: Claim) -> Verdict | None:
        """This person's verdict that counts for `claim`."""
        return next((v for v in reversed(self.history()) if v.subject == claim.key), None)

    def undo(self, verdict: str | None = None, id: str | None = None) -> Verdict:
        """Take back the verdict with that id, or else the last, and return it."""
        found = self._store.get(verdict) if verdict else next(reversed(self.history()), None)
        if not found or found.decision == "undo" or not self._is_own(found):
            raise InputError(f"{self.reviewer} has no such verdict to take back")
        self._add("undo", found.id, None, "", id)
        return found

    def _judge(
        self, claim: Claim, decision: Decision, content: Content, note: str, id: str | None
    ) -> Verdict:
        if not math.isfinite(content.start + content.end):
            raise InputError("a label's times must be numbers")
        if decision == "accept":
            _require_possible(claim, content)
        if len(note) > MAX_TEXT:
            raise InputError(f"a note may have at most {MAX_TEXT:,} characters; shorten it")
        self._keep(claim)
        return self._add(decision, claim.key, content, note.strip(), id)

    def _add(
        self, decision: Decision, subject: str, content: Content | None, note: str, id: str | None
    ) -> Verdict:
        who = (id or new_id(), self.reviewer, datetime.now(UTC))
        return self._store.add(Verdict(*who, decision, subject, content, note, self.settling))

    def _is_own(self, verdict: Verdict) -> bool:
        return (verdict.reviewer, verdict.ruling) == (self.reviewer, self.settling)


def _require_possible(claim: Claim, content: Content) -> None:
    if claim.kind == "question":
        _require_answer(claim, content)
    for fault in faults(content, claim.media.duration):
        raise InputError(
            f"this label cannot be accepted. {fault.message} Correct it, or reject it."
        )


def _require_answer(claim: Claim, content: Content) -> None:
    letters = list(ascii_uppercase[: len(claim.options)])
    if isinstance(claim.record, dict) and "options" in claim.record:
        if content.detail not in letters:
            raise InputError(f"the right answer must be one of {', '.join(letters)}")
    elif not content.detail.strip():
        raise InputError("a question needs a right answer; write one, or reject it")
