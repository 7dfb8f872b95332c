"""A model server on loopback that is as strict as the real ones, and a recording for it to hear.

It decodes every clip, and refuses what OpenAI, vLLM, llama-server or Gemini would refuse. Its
model is a function that each test supplies; `tone_in` lets that function really listen.
"""

import base64
import io
import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import av
import numpy as np

from longear.audio import RATE
from longear.reasoning import Heard
from longear.span import Span
from longear.tracks.records import Event, Tracks, Utterance, Word

MOST_BYTES = 20_000_000  # Gemini, for a request
MOST_SECONDS = 600  # vLLM, for a clip
SIGNATURE = {"google": {"thought_signature": "opaque"}}  # Gemini wants this back with a call.
TONE = 1000  # Hz
JSON = {"Content-Type": "application/json"}


@dataclass
class Request:
    body: dict[str, Any]
    headers: dict[str, str]
    clips: list[np.ndarray]

    @property
    def text(self) -> str:
        contents = [message["content"] for message in self.body["messages"]]
        parts = [p for c in contents for p in (c if isinstance(c, list) else [{"text": c}])]
        return "\n".join(part["text"] for part in parts if "text" in part)

    @property
    def turn(self) -> int:
        """How many times the model has spoken."""
        return sum(message["role"] == "assistant" for message in self.body["messages"])


@dataclass
class Raw:
    """A response that is not a completion."""

    status: int
    body: str = ""
    headers: dict[str, str] = field(default_factory=dict)


Model = Callable[[Request], str | dict[str, Any] | Raw]
"""Its reply is the message's text, a whole choice, or a raw response."""


@dataclass
class Loopback:
    url: str
    model: Model
    models: tuple[str, ...]
    prefill: bool
    requests: list[Request] = field(default_factory=list)
    audio_prefix: str = ""
    """What must stand before a clip's Base64, as on DashScope."""


def calls(name: str, *arguments: Any) -> dict[str, Any]:
    """A choice that calls the tool `name` once for each set of arguments."""
    made = [
        {
            "id": f"call_{i}",
            "type": "function",
            "function": {"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)},
            "extra_content": SIGNATURE,
        }
        for i, a in enumerate(arguments)
    ]
    return {"message": {"content": None, "tool_calls": made}, "finish_reason": "tool_calls"}


def script(*replies: str | dict[str, Any]) -> Model:
    """A model that gives these replies turn by turn, and then repeats the last."""
    return lambda request: replies[min(request.turn, len(replies) - 1)]


@contextmanager
def serving(
    model: Model, models: tuple[str, ...] = ("mock",), prefill: bool = False
) -> Iterator[Loopback]:
    """With `prefill`, a last message of the model's own is allowed, and is to be continued."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send(Raw(200, json.dumps({"data": [{"id": name} for name in models]}), JSON))

        def do_POST(self) -> None:
            data = self.rfile.read(int(self.headers["Content-Length"]))
            self.send(_respond(state, data, dict(self.headers)))

        def send(self, raw: Raw) -> None:
            self.send_response(raw.status)
            for name, value in raw.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(raw.body.encode())

        def log_message(self, *arguments: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        state = Loopback(f"http://127.0.0.1:{server.server_port}/v1", model, models, prefill)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield state
        finally:
            server.shutdown()


def _respond(state: Loopback, data: bytes, headers: dict[str, str]) -> Raw:
    body = json.loads(data)
    try:
        assert len(data) <= MOST_BYTES, "the request is too large"
        last = body["messages"][-1]["role"]
        assert state.prefill or last != "assistant", "the last message must not be the model's"
        request = Request(body, headers, list(_checked_clips(body["messages"], state.audio_prefix)))
    except AssertionError as error:
        return Raw(400, json.dumps({"error": {"message": str(error)}}))
    state.requests.append(request)
    reply = state.model(request)
    if isinstance(reply, Raw):
        return reply
    choice = {"message": {"content": reply}} if isinstance(reply, str) else reply
    completion = {"usage": choice.get("usage"), "choices": [{"finish_reason": "stop"} | choice]}
    return Raw(200, json.dumps(completion), JSON)


def _checked_clips(messages: list[dict[str, Any]], prefix: str) -> Iterator[np.ndarray]:
    unanswered: list[str] = []
    previous = None
    for message in messages:
        role, content = message["role"], message["content"]
        assert role == "tool" or role != previous, "roles must alternate"
        if role == "tool":
            assert message["tool_call_id"] == unanswered.pop(0), "a result answers no call"
        else:
            assert not unanswered, "a call has no result"
        for call in message.get("tool_calls", ()):
            assert call.get("extra_content") == SIGNATURE, "a call came back changed"
            unanswered.append(call["id"])
        assert isinstance(content, str) or role == "user", "only a user's message may hold parts"
        for part in content if isinstance(content, list) else ():
            assert part["type"] in ("text", "input_audio"), "unsupported part"
            if part["type"] == "input_audio":
                data, format = part["input_audio"]["data"], part["input_audio"]["format"]
                assert data.startswith(prefix), "The provided URL does not appear to be valid."
                assert ":" not in data.removeprefix(prefix), "Incorrect padding"
                yield _decoded(data.removeprefix(prefix), format)
        previous = role


def _decoded(data: str, format: str) -> np.ndarray:
    assert format in ("wav", "mp3"), "unsupported audio format"
    with av.open(io.BytesIO(base64.b64decode(data, validate=True)), format=format) as file:
        resampler = av.AudioResampler("flt", "mono", RATE)
        frames = [f for frame in file.decode(audio=0) for f in resampler.resample(frame)]
    assert frames, "a clip is empty"
    samples = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    assert len(samples) <= MOST_SECONDS * RATE, "a clip is too long"
    return samples


def tone_in(samples: np.ndarray) -> Span | None:
    """Where a clip holds the tone, to a tenth of a second."""
    frames = samples[: len(samples) // 1600 * 1600].reshape(-1, 1600)
    loud = np.flatnonzero(abs(np.fft.rfft(frames)[:, TONE // 10]) > 80)
    return Span(loud[0] / 10, (loud[-1] + 1) / 10) if len(loud) else None


SUBJECTS = (
    "The baker kneads the dough and heats the oven for bread",
    "A train leaves the station and crosses the long bridge",
    "Students solve equations during the morning algebra lesson",
    "The gardener plants tomatoes and waters the roses",
    "Our football team scored twice in the final match",
)
TARGET = "The lighthouse keeper climbs the tower and lights the lamp"


def lighthouse(duration: float = 300, tone: Span | None = None) -> Heard:
    """A sentence of 5 s starts every 6 s. `TARGET` is said at 108, and a dog barks at 200."""
    tone = tone or Span(96, 131)

    def sentence(start: int) -> Utterance:
        words = (TARGET if start == 108 else SUBJECTS[start // 60 % len(SUBJECTS)]).split()
        edges = np.linspace(start, start + 5, len(words) + 1).tolist()
        return Utterance.of(map(Word, edges, edges[1:], [*words[:-1], words[-1] + "."]), "en")

    def read(span: Span) -> np.ndarray:
        times = np.arange(round(span.start * RATE), round(min(span.end, duration) * RATE)) / RATE
        sounding = (tone.start <= times) & (times < tone.end)
        # The offset makes each clip differ, so that no reply comes from the cache by chance.
        return (0.3 * np.sin(2 * np.pi * TONE * times) * sounding + times / 1e5).astype(np.float32)

    speech = tuple(sentence(start) for start in range(0, int(duration) - 5, 6))
    return Heard(Tracks(duration, speech, (Event(200, 202, "dog", 0.9),)), read)
