"""AudioSpan's rubric mode: a served model says of each criterion whether an answer meets it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from longear.bench.items import Item
from longear.bench.metrics import rubric_score
from longear.bench.prompts import wording
from longear.models.chat.messages import Completion, Rejected, user
from longear.reasoning.replies import yes_or_no

if TYPE_CHECKING:
    from longear.models.chat import ChatModel

MAX_TOKENS = 1024  # A verdict is one word, but a reasoning model thinks first.
ASKED = 3  # times, before a criterion is left without a verdict


@dataclass(frozen=True)
class Judge:
    server: "ChatModel"

    @classmethod
    def at(cls, url: str, model: str | None = None, **pace: Any) -> "Judge":
        """`pace` may set `requests` and `timeout`."""
        from longear.thinkers.factory import connect
        from longear.thinkers.options import ThinkerOptions

        return cls(connect(ThinkerOptions(llm=url, llm_model=model, **pace), flag="--judge"))

    def grade(self, answers: Sequence[tuple[Item, str]], notes: list[str]) -> list[float]:
        """Each answer's score. Verdicts are cached, so no criterion is judged twice."""
        cases = [(item, text, c) for item, text in answers if text for c in item.label.criteria]
        verdicts = iter(self.server.map(lambda case: self._verdict(*case, notes), cases))
        scores = []
        for item, text in answers:
            met = [next(verdicts) if text else False for _ in item.label.criteria]
            if None in met:
                notes.append(
                    f"{item.origin}: the judge gave no verdict on {met.count(None)} of its "
                    "criteria, which count as not met; score again to retry"
                )
            scores.append(rubric_score(item.label.weights, [bool(verdict) for verdict in met]))
        return scores

    def _verdict(self, item: Item, answer: str, criterion: str, notes: list[str]) -> bool | None:
        known = item.label.reference and wording()["reference"].format(text=item.label.reference)
        values = {"question": item.prompt, "answer": answer, "criterion": criterion}
        messages = [user(wording()["judge"].format(reference=known, **values))]
        for attempt in range(ASKED):
            # An unclear reply that is followed up is cached, so that its sequel is found again.
            usable = _is_verdict if attempt == ASKED - 1 else lambda reply: True
            try:
                reply = self.server.chat(messages, MAX_TOKENS, usable)
            except Rejected as error:
                notes.append(f"{item.origin}: {error}")
                break
            if (verdict := yes_or_no(reply.text)) is not None:
                return verdict
            messages += [reply.message, user(wording()["again"])]
        return None


def _is_verdict(reply: Completion) -> bool:
    return yes_or_no(reply.text) is not None
