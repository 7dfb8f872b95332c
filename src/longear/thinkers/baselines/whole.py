"""The whole recording in one request: the end-to-end baseline of LAT-Audio's section 8.3."""

from dataclasses import dataclass
from functools import cached_property

from longear.models.chat import ChatModel
from longear.models.chat.messages import Part, user
from longear.reasoning import Move, Trajectory, protocol
from longear.thinkers.baselines.direct import Direct, as_stated
from longear.thinkers.served.clips import long_audio


@dataclass
class WholeThinker(Direct):
    server: ChatModel
    max_tokens: int

    def think(self, trajectory: Trajectory) -> Move:
        request = user(*self._audio, protocol.prompt(trajectory.task, self.heard.whole))
        reply = self.server.chat([request], self.max_tokens).text
        return Move(reply, answer=as_stated(trajectory.task, reply))

    @cached_property
    def _audio(self) -> list[Part]:
        return long_audio(self.heard, self.heard.whole)
