"""The thinker: each of its moves is a turn that the checkpoint wrote."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from longear.models.omni.generation import Conversation, greedy, sampled, turn_limit, write
from longear.reasoning import (
    Heard,
    Match,
    Move,
    Reply,
    Section,
    Task,
    Trajectory,
    protocol,
)
from longear.reasoning.protocol import Request
from longear.reasoning.tasks import Outcome
from longear.span import Span
from longear.thinkers.checkpoint.constraint import Constrained
from longear.thinkers.checkpoint.grammar import TurnGrammar
from longear.thinkers.checkpoint.shared import Checkpoint
from longear.thinkers.checkpoint.turns import OUTGROWN, move_in, tell_result


@dataclass(frozen=True)
class CheckpointThinker:
    """Hears the whole recording downsampled by `factor`, and its crops at full rate."""

    heard: Heard
    checkpoint: Checkpoint
    factor: int
    sample: int | None = None
    request: Request | None = None
    """A benchmark row's own words, in place of those of `protocol`."""
    constrained: bool = True

    draws_in_turn = True

    def __post_init__(self) -> None:
        self.checkpoint.admit(self.heard.whole.duration, self.factor)

    def timeline(self) -> Sequence[Section]:
        """The timeline alone, asked for as in the first stage of training."""
        with self.checkpoint.cached(self.heard, self.factor) as cache:
            conversation = cache.begin(*self._request(None))
            written = self._write(conversation, TurnGrammar(None, self.heard.whole))
        return protocol.read_timeline(written or "")

    def think(self, trajectory: Trajectory) -> Move:
        current, task, first = self.checkpoint.current, trajectory.task, not trajectory.steps
        if first:
            current.conversation = None  # The last one may hold another recording's cache.
        grammar = TurnGrammar(
            task,
            self.heard.whole,
            timeline=first and trajectory.to_draw,
            may_crop=trajectory.may_crop,
            needs_thought=trajectory.may_crop or not first,
        )
        with self.checkpoint.cached(self.heard, self.factor) as cache:
            if first:
                current.conversation = cache.begin(*self._request(task))
            else:
                tell_result(current.conversation, trajectory.steps[-1])
            written = self._write(current.conversation, grammar)
        move = OUTGROWN if written is None else move_in(written, task)
        if move.answer is None:
            return move
        return replace(move, answer=self._with_words(move.answer, trajectory))

    def _request(self, task: Task | None) -> Request:
        """With the system prompt and the tools that the checkpoint came with, if it has any."""
        own = protocol.request(
            task, self.heard.whole, protocol.language_for(task, self.heard.tracks)
        )
        (messages, tools), chat = self.request or own, self.checkpoint.chat
        if chat.system and messages[0]["role"] != "system":
            messages = [{"role": "system", "content": chat.system}, *messages]
        return Request(messages, chat.tools or tools)

    def _write(self, conversation: Conversation, grammar: TurnGrammar) -> str | None:
        """The next turn, or None if the context has no room for one."""
        # A sampled run repeats itself, in whatever order its rows come.
        seed = zlib.crc32(repr((self.sample, conversation.example.ids)).encode())
        choose = greedy if self.sample is None else sampled(seed)
        limit, room = turn_limit(conversation.omni), conversation.room
        if not self.constrained:
            return write([conversation], choose)[0] if room > 0 else None
        constrained = Constrained(choose, grammar, self.checkpoint.chat, limit, room)
        return write([conversation], constrained, room)[0] if constrained.fits else None

    def _with_words(self, answer: Outcome, trajectory: Trajectory) -> Outcome:
        """Matches get the words that are said in them, and a reply cites the crops it rests on."""
        if isinstance(answer, Reply):
            return replace(answer, citations=tuple(self._match(c.span) for c in trajectory.crops))
        matches = [self._match(found) for found in answer if isinstance(found, Match)]
        return matches or answer

    def _match(self, span: Span) -> Match:
        words = " ".join(utterance.text for utterance in self.heard.tracks.within(span).speech)
        return Match(span.start, span.end, 1.0, words)
