"""The sliding window of LAT-Audio's section 8.3: 60 s chunks, each heard with no context."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from longear.models.chat import ChatModel
from longear.models.chat.messages import user
from longear.reasoning import (
    Caption,
    DenseCaptioning,
    Grounding,
    Match,
    Move,
    Question,
    Reply,
    TargetedCaptioning,
    Trajectory,
    protocol,
)
from longear.reasoning.replies import answer_in, captions_in, spans_in, yes_or_no
from longear.span import Span
from longear.thinkers.baselines.direct import Direct, as_stated
from longear.thinkers.served.clips import long_audio, wav, windows
from longear.thinkers.served.prompts import prompt

WINDOW = 60.0  # seconds


@dataclass
class WindowThinker(Direct):
    server: ChatModel
    max_tokens: int

    def think(self, trajectory: Trajectory) -> Move:
        match task := trajectory.task:
            case Grounding():
                return self._first_yes(task)
            case DenseCaptioning():
                captions = [
                    Caption(span.start, span.end, text).shift(window.start)
                    for window, reply in self._replies(
                        task.span, lambda _: protocol.prompt(task, task.span)
                    )
                    for span, text in captions_in(reply)
                ]
                return Move("Each window's captions, on the recording's clock.", answer=captions)
            case TargetedCaptioning():
                request = user(*long_audio(self.heard, task.span), protocol.prompt(task, task.span))
                reply = self.server.chat([request], self.max_tokens).text
                return Move("The span was heard alone.", answer=as_stated(task, reply))
            case Question():
                return self._first_answer(task)

    def _first_yes(self, task: Grounding) -> Move:
        request = prompt("bare.window_find", query=task.query)
        for window, reply in self._replies(self.heard.whole, lambda _: request):
            if yes_or_no(reply):
                spans = [span.shift(window.start) for span in spans_in(reply)[:1]] or [window]
                found = [Match(span.start, span.end, 1.0, "") for span in spans]
                return Move(f"{window.clock()} is the first window to say yes.", answer=found)
        return Move("No window says yes.", answer=[])

    def _first_answer(self, task: Question) -> Move:
        """The paper has no questions; this carries its rule for grounding over to them."""

        def request(window: Span) -> str:
            return prompt(
                "bare.window_ask", task=protocol.prompt(task, window), span=window.clock()
            )

        for window, reply in self._replies(self.heard.whole, request):
            if reply and not re.match(r"\W*skip\b", reply, re.IGNORECASE):
                return Move(
                    f"{window.clock()} is the first to answer.", answer=as_stated(task, reply)
                )
        return Move("No window answers.", answer=Reply("", settled=False))

    def _replies(self, span: Span, request: Callable[[Span], str]) -> Iterator[tuple[Span, str]]:
        """In order, a few at a time, so that a caller who stops early saves the rest."""

        def ask(window: Span) -> str:
            messages = [user(wav(self.heard, window), request(window))]
            return answer_in(self.server.chat(messages, self.max_tokens).text)

        chunks, size = windows(span, WINDOW), self.server.requests
        for first in range(0, len(chunks), size):
            batch = chunks[first : first + size]
            yield from zip(batch, self.server.map(ask, batch), strict=True)
