"""The thinker: each of its moves is a turn that the checkpoint wrote."""

import zlib
from collections.abc import Sequence
from dataclasses import replace

from longear.models.omni.generation import Choose, Conversation, greedy, sampled, write
from longear.reasoning import Heard, Match, Move, Reply, Section, Trajectory, protocol
from longear.reasoning.tasks import Outcome
from longear.span import Span
from longear.thinkers.checkpoint.shared import Checkpoint
from longear.thinkers.checkpoint.turns import OUTGROWN, caught_up, move_in


class CheckpointThinker:
    """Hears the whole recording downsampled by `factor`, and its crops at full rate."""

    draws_in_turn = True

    def __init__(
        self, heard: Heard, checkpoint: Checkpoint, factor: int, sample: int | None = None
    ) -> None:
        checkpoint.admit(heard.whole.duration, factor)
        self._heard, self._checkpoint = heard, checkpoint
        self._factor, self._sample = factor, sample

    def timeline(self) -> Sequence[Section]:
        """The timeline alone, asked for as in the first stage of training."""
        with self._checkpoint.cached(self._heard, self._factor) as prefix_cache:
            asked = prefix_cache.begin([protocol.opening(None, self._heard.whole)], protocol.TOOLS)
            return protocol.read_timeline(write([asked], self._choice(asked))[0])

    def think(self, trajectory: Trajectory) -> Move:
        current, whole = self._checkpoint.current, self._heard.whole
        if not trajectory.steps:
            current.conversation = None  # The last one may hold another recording's cache.
        with self._checkpoint.cached(self._heard, self._factor) as prefix_cache:
            before = caught_up(current.conversation, prefix_cache, trajectory, whole)
            move, current.conversation = self._allowed_move(before, trajectory)
        if move.answer is None:
            return move
        return replace(move, answer=self._with_words(move.answer, trajectory))

    def _allowed_move(
        self, before: Conversation, trajectory: Trajectory
    ) -> tuple[Move, Conversation]:
        """A model cannot know what is switched off, so a turn that uses it is begun again for it.

        The move's `written` stays what the model wrote unprompted: that is what is judged.
        """
        move, after = self._turn(before, trajectory, "")
        text = unprompted = move.written or ""
        if move.timeline and not (trajectory.to_draw or trajectory.steps):
            move, after = self._turn(before, trajectory, "<think>")
            text = move.written or ""
        if move.crop and not trajectory.may_crop:
            move, after = self._turn(before, trajectory, text.split("<tool_call>")[0] + "<answer>")
        return replace(move, written=unprompted), after

    def _turn(
        self, before: Conversation, trajectory: Trajectory, lead: str
    ) -> tuple[Move, Conversation]:
        after = replace(before, cache=dict(before.cache))
        after.add(self._checkpoint.chat.plain(lead))
        if after.room < 1:
            return OUTGROWN, before
        return move_in(lead + write([after], self._choice(after))[0], trajectory.task), after

    def _choice(self, conversation: Conversation) -> Choose:
        """A sampled run repeats itself, in whatever order its rows come."""
        if self._sample is None:
            return greedy
        return sampled(zlib.crc32(repr((self._sample, conversation.example.ids)).encode()))

    def _with_words(self, answer: Outcome, trajectory: Trajectory) -> Outcome:
        """Matches get the words that are said in them, and a reply cites the crops it rests on."""
        if isinstance(answer, Reply):
            return replace(answer, citations=tuple(self._match(c.span) for c in trajectory.crops))
        matches = [self._match(found) for found in answer if isinstance(found, Match)]
        return matches or answer

    def _match(self, span: Span) -> Match:
        words = " ".join(utterance.text for utterance in self._heard.tracks.within(span).speech)
        return Match(span.start, span.end, 1.0, words)
