"""Between the loop's trajectory and the model's conversation, for inference and for rollouts."""

from dataclasses import replace

from longear.models.omni.generation import Conversation
from longear.reasoning import Move, Step, Task, protocol

OUTGROWN = Move("", fault="the crops have outgrown the model's context")


def tell_result(conversation: Conversation, step: Step) -> None:
    """Answer the model's last turn with its crops, or with why it was refused."""
    crops = [conversation.omni.chat.features(crop.samples, crop=True) for crop in step.crops]
    conversation.tell(protocol.responses(step), crops)


def move_in(written: str, task: Task) -> Move:
    turn = protocol.read_turn(written, task)
    return replace(turn.move, timeline=turn.timeline, written=written)
