"""The one client for OpenAI-compatible servers: `openai`'s, with a cache and a limit on requests.

Requests go to the URL that the user named and nowhere else: no redirect is followed, and a proxy
from the environment only ever tunnels TLS.
"""

import hashlib
import json
import logging
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

import httpx2
import openai
from openai.lib.streaming.chat import ChatCompletionStreamState
from openai.types.chat import ChatCompletionChunk

from longear.errors import ServerError, StoreError
from longear.jobs.ledgers import FolderLedger
from longear.models.chat import Item, Value, dialects
from longear.models.chat.access import address, key_for
from longear.models.chat.dialects import TOOLS_IN_PROMPT, Body, Workaround
from longear.models.chat.messages import Completion, ContextExceeded, Message, Rejected
from longear.models.chat.probes import Probes

ATTEMPTS = 4
CONNECT_TIMEOUT = 10.0  # seconds
UNFIT = frozenset({400, 413, 422})
QUOTED = 300  # characters of a server's complaint that an error repeats
SHORTEST_KEY = 8  # Anything shorter is a placeholder, such as "none", that real text may hold.
# `openai` adds headers from OPENAI_* variables to any server's requests, so all others are removed.
HEADERS = frozenset({"host", "accept", "accept-encoding", "content-type", "content-length"})

_LOG = logging.getLogger(__name__)


class Server:
    """One model on one server. Any number of threads may share it."""

    def __init__(
        self,
        url: str,
        model: str | None = None,
        *,
        flag: str = "--llm",
        cache: Path | None = None,
        requests: int = 4,
        timeout: float = 120.0,
        sample: int | None = None,
    ) -> None:
        """`flag` is the option that named this server; it decides which key is sent.

        Decoding is greedy unless `sample` numbers a sampled run, which is then cached apart.
        """
        self.url = address(url, flag)
        self.requests = requests
        self._named_model, self._flag, self._sample = model, flag, sample
        self._key_name, self._key = key_for(self.url, flag)
        self._cache = FolderLedger(cache, Completion) if cache else None
        self._slots = threading.BoundedSemaphore(requests)
        self._probes, self._workarounds = Probes(self._prompt_tokens), frozenset[Workaround]()
        self._client = openai.OpenAI(
            base_url=self.url,
            api_key="set by the request hook",
            max_retries=ATTEMPTS - 1,
            timeout=httpx2.Timeout(timeout, connect=min(timeout, CONNECT_TIMEOUT)),
            http_client=httpx2.Client(
                trust_env=self.url.startswith("https:"),
                follow_redirects=False,
                event_hooks={"request": [self._set_headers], "response": [_set_retry_after]},
            ),
        )

    @cached_property
    def model(self) -> str:
        if self._named_model:
            return self._named_model
        with self._explained(), suppress(KeyError, TypeError):
            listing: Any = self._client.get("models", cast_to=object)
            if len(names := [str(entry["id"]) for entry in listing["data"]]) == 1:
                return names[0]
            if names:
                listed = self._without_key(", ".join(names))[:QUOTED]
                raise ServerError(f"{self.url} lists {listed}; name one with {self._model_flag}")
        raise ServerError(f"{self.url} lists no model; check it, or give {self._model_flag}")

    @property
    def identity(self) -> str:
        return f"{self.model} at {self.url}"

    def chat(
        self,
        messages: Sequence[Message],
        max_tokens: int,
        usable: Callable[[Completion], bool] = lambda reply: True,
        **fields: Any,
    ) -> Completion:
        """The model's next message. Only a `usable` one is cached, so a bad one is asked again.

        It raises `ContextExceeded` where the server refuses or truncates so long a prompt.
        """
        body = {"model": self.model, "messages": messages, "max_tokens": max_tokens, **fields}
        if self._sample is None:
            body["temperature"] = 0
        key = hashlib.sha256(json.dumps([self.identity, self._sample, body]).encode()).hexdigest()
        if self._cache and (cached := self._cache.get(key)):
            return cached
        reply = self._complete_in_full(body)
        if self._cache and usable(reply):
            with suppress(StoreError):  # A full disk should not cost a reply that is in hand.
                self._cache[key] = reply
        return reply

    def map(self, ask: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
        """`ask` for each item, as many at once as the server is allowed; results in order."""
        # Unlike an executor, this pool does not wait for slow replies after Ctrl-C or an error.
        with ThreadPool(self.requests) as pool:
            return list(pool.imap(ask, items))

    def _complete_in_full(self, body: Body) -> Completion:
        """A reply to the whole of the request, as far as its count of tokens shows."""
        in_prompt = TOOLS_IN_PROMPT in self._workarounds
        reply = self._complete(body)
        if not (reported := reply.prompt_tokens):
            return reply
        if self._probes.was_truncated(body, reported):
            raise ContextExceeded(
                f"{self.url} read only {reported} tokens of the prompt; lower --context, or raise "
                "the server's (OLLAMA_CONTEXT_LENGTH for Ollama)",
                reported,
            )
        if self._probes.ignores_audio(body, reported):
            _LOG.warning("%s seems to ignore audio; check that %s can hear", self.url, self.model)
        saw_tools = in_prompt or "tool_calls" in reply.message
        if saw_tools or not self._probes.ignores_tools(body, reported):
            return reply
        self._workarounds |= {TOOLS_IN_PROMPT}
        return self._complete_in_full(body)

    def _prompt_tokens(self, body: Body) -> int | None:
        with suppress(ServerError):
            return self._complete(body | {"max_tokens": 1}).prompt_tokens
        return None

    def _complete(self, body: Body) -> Completion:
        """Workarounds that lead to a reply are used from then on."""
        tried = self._workarounds
        while True:
            try:
                reply = self._post(sent := dialects.adapted(body, tried))
                break
            except Rejected as error:
                too_long = isinstance(error, ContextExceeded)
                if too_long or not (more := dialects.workaround_for(str(error), sent, tried)):
                    raise
                tried |= {more}
        if lost := sorted(w.loss for w in tried - self._workarounds if w.loss):
            _LOG.warning("%s refuses %s; going on without", self.url, ", ".join(lost))
        self._workarounds |= tried
        return Completion.of(json.loads(self._without_key(json.dumps(reply))), self.url)

    def _post(self, body: Body) -> object:
        route = "chat/completions"
        with self._slots, self._explained():
            if not body.get("stream"):
                return self._client.post(route, body=body, cast_to=object)
            state, kind = ChatCompletionStreamState(), openai.Stream[ChatCompletionChunk]
            chunks = self._client.post(
                route, body=body, cast_to=object, stream=True, stream_cls=kind
            )
            for chunk in chunks:
                state.handle_chunk(chunk)
            return state.current_completion_snapshot.to_dict(warnings=False)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """The client's errors as ours. They are not chained, since they may hold the key."""
        try:
            yield
        except openai.APIStatusError as error:
            raise self._status_error(error.response) from None
        except (openai.APIError, httpx2.RequestError, json.JSONDecodeError) as error:
            cause = error.__cause__ or error
            said = self._without_key(str(cause))[:QUOTED] or type(cause).__name__
            if isinstance(cause, httpx2.ReadTimeout):
                trouble = "gave no reply in time; raise --timeout or lower --requests"
            elif isinstance(cause, httpx2.RequestError):
                trouble = f"cannot be reached ({said}); check {self._flag} and that it is running"
            else:
                trouble = f"sent no usable reply ({said}); check {self._flag}"
            raise ServerError(f"{self.url} {trouble}") from None

    def _status_error(self, response: httpx2.Response) -> ServerError:
        status, complaint = response.status_code, " ".join(self._without_key(response.text).split())
        said, fix = complaint[:QUOTED] or response.reason_phrase, ""
        if response.is_redirect:
            target = self._without_key(response.headers.get("Location", ""))
            said, fix = f"see {target}", f"; redirects are not followed, so check {self._flag}"
        elif status in (401, 403):
            fix = f"; put this server's key in {self._key_name}"
        elif status == 404:
            fix = f"; check the model's name and {self._flag}, which usually ends in /v1"
        elif "context" in complaint.lower():
            fix = "; lower --context"
        message = f"{self.url} answered {status} ({said}){fix}"
        if status not in UNFIT:
            return ServerError(message)
        context = dialects.context_in(complaint)
        return ContextExceeded(message, context) if context else Rejected(message)

    def _set_headers(self, request: httpx2.Request) -> None:
        for name in request.headers.keys() - HEADERS:
            del request.headers[name]
        request.headers["User-Agent"] = "longear"
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _without_key(self, text: str) -> str:
        """Some servers repeat the key that they were sent, and replies reach traces and caches."""
        return text.replace(self._key, "[key]") if len(self._key) >= SHORTEST_KEY else text

    @property
    def _model_flag(self) -> str:
        return "--judge-model" if self._flag == "--judge" else "--llm-model"


def _set_retry_after(response: httpx2.Response) -> None:
    """Gemini gives the wait in the body, in whole seconds rounded down, and not in the header."""
    if response.status_code == 429 and (
        delay := re.search(rb'"retryDelay": *"(\d{1,9})(?:\.\d+)?s"', response.read())
    ):
        response.headers.setdefault("Retry-After", str(int(delay[1]) + 1))
