"""Between the loop's trajectory and the model's conversation, for inference and for rollouts."""

from dataclasses import replace

from longear.models.omni.generation import Conversation, PrefixCache
from longear.reasoning import Move, Task, Trajectory, protocol
from longear.span import Span

OUTGROWN = Move("", fault="the crops have outgrown the model's context")


def caught_up(
    conversation: Conversation | None,
    prefix_cache: PrefixCache,
    trajectory: Trajectory,
    whole: Span,
) -> Conversation:
    """The conversation, begun if need be, once it has been told the result of the last step."""
    if not (conversation and trajectory.steps):
        return prefix_cache.begin([protocol.opening(trajectory.task, whole)], protocol.TOOLS)
    step, chat = trajectory.steps[-1], prefix_cache.omni.chat
    crops = [chat.features(crop.samples, crop=True) for crop in step.crops]
    conversation.tell(protocol.responses(step), crops)
    return conversation


def move_in(written: str, task: Task) -> Move:
    turn = protocol.read_turn(written, task)
    return replace(turn.move, timeline=turn.timeline, written=written)
