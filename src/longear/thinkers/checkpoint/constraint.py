"""Constrained decoding: a token is taken only if the turn can still be ended in good form."""

import math

from torch import Tensor

from longear.models.omni.chat import TEXT_END, TURN_END, Chat
from longear.models.omni.generation import Choose
from longear.thinkers.checkpoint.grammar import TurnGrammar

CANDIDATES = 64  # tokens tried at one step, before the grammar supplies its own


class Constrained:
    """A `Choose` for one turn of one conversation.

    It rejects and draws again, so the choice among the allowed tokens stays the model's. After
    `limit` tokens, only those that bring the end nearer are allowed. The turn stays within `room`.
    """

    def __init__(
        self, choose: Choose, grammar: TurnGrammar, chat: Chat, limit: int, room: int
    ) -> None:
        self._choose, self._grammar, self._chat = choose, grammar, chat
        self._limit, self._room = limit, room
        self._stops = {chat.special[TURN_END], chat.special[TEXT_END]}
        self._written: list[int] = []
        self._ending = self._tokens(grammar.ending("") or "")
        self.fits = len(self._ending) <= room
        """Whether there is room for any turn at all."""

    def __call__(self, logits: Tensor) -> Tensor:
        logits = logits.clone()
        for _ in range(CANDIDATES):
            chosen = self._choose(logits)
            if (ending := self._ending_after(int(chosen))) is not None:
                break
            logits[0, chosen] = -math.inf
        else:
            chosen, ending = chosen.new_tensor(self._ending[:1]), self._ending[1:]
        self._written.append(int(chosen))
        self._ending = ending
        return chosen

    def _ending_after(self, token: int) -> list[int] | None:
        if token in self._stops:
            return [] if len(self._ending) == 1 else None
        if (text := self._grammar.ending(self._chat.text([*self._written, token]))) is None:
            return None
        if len(self._written) >= self._limit and len(text) >= len(
            self._chat.text(self._ending[:-1])
        ):
            return None
        ending = self._tokens(text)
        return ending if len(self._written) + len(ending) < self._room else None

    def _tokens(self, text: str) -> list[int]:
        return [*self._chat.plain(text), self._chat.special[TURN_END]]
