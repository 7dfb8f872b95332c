"""The one client for OpenAI-compatible servers: retries, a limit on concurrency, and a cache.

Requests go to the URL that the user named and nowhere else: no redirect is followed, and a proxy
from the environment only ever tunnels TLS.
"""

import hashlib
import json
import logging
import random
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

import httpx2

from longear.errors import ServerError, StoreError
from longear.jobs.ledgers import FolderLedger
from longear.models.chat import Item, Value
from longear.models.chat.access import address, key_for
from longear.models.chat.messages import Completion, Message, Rejected, without_audio

ATTEMPTS = 4
FIRST_PAUSE = 0.5  # seconds, doubled after each attempt
LONGEST_PAUSE = 60.0  # seconds, whatever Retry-After asks: rate limits are by the minute
CONNECT_TIMEOUT = 10.0  # seconds
BUSY = frozenset({408, 409, 429})  # With 5xx, the statuses that OpenAI's own client retries.
UNFIT = frozenset({400, 413, 422})
# A request can do without these, and some models refuse each of them by name.
DISPENSABLE = (("logprobs", "top_logprobs"), ("temperature",), ("max_tokens",), ("tools",))
QUOTED = 300  # characters of a server's complaint that an error repeats
SHORTEST_KEY = 8  # Anything shorter is a placeholder, such as "none", that real text may hold.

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
        self._unchecked = threading.Semaphore()
        self._refused: frozenset[str] = frozenset()
        self._http = httpx2.Client(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=httpx2.Timeout(timeout, connect=min(timeout, CONNECT_TIMEOUT)),
            trust_env=self.url.startswith("https:"),
            follow_redirects=False,
        )

    @cached_property
    def model(self) -> str:
        if self._named_model:
            return self._named_model
        option = "--judge-model" if self._flag == "--judge" else "--llm-model"
        try:
            names = [str(entry["id"]) for entry in self._request("models")["data"]]
        except (KeyError, TypeError):
            names = []
        if len(names) != 1:
            listed = f" ({', '.join(names)[:QUOTED]})" if names else ""
            raise ServerError(
                f"{self.url} lists {len(names)} models{listed}; name one with {option}"
            )
        return names[0]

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
        """The model's next message. Only a `usable` one is cached, so a bad one is asked again."""
        body = {"model": self.model, "messages": messages, "max_tokens": max_tokens, **fields}
        if self._sample is None:
            body["temperature"] = 0
        key = hashlib.sha256(json.dumps([self.url, self._sample, body]).encode()).hexdigest()
        if self._cache and (cached := self._cache.get(key)):
            return cached
        reply = Completion.of(self._request("chat/completions", body), self.url)
        self._check_hearing(body, reply)
        if self._cache and usable(reply):
            with suppress(StoreError):  # A full disk should not cost a reply that is in hand.
                self._cache[key] = reply
        return reply

    def map(self, ask: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
        """`ask` for each item, as many at once as the server is allowed; results in order."""
        # Unlike an executor, this pool does not wait for slow replies after Ctrl-C or an error.
        with ThreadPool(self.requests) as pool:
            return list(pool.imap(ask, items))

    def _check_hearing(self, body: dict[str, Any], reply: Completion) -> None:
        """Some servers drop the clips and still answer. Once, see whether they cost any tokens."""
        silent = [without_audio(message) for message in body["messages"]]
        if (
            reply.prompt_tokens
            and silent != list(body["messages"])
            and self._unchecked.acquire(False)
        ):
            with suppress(ServerError):  # A server that insists on audio does hear it.
                bare = self._request(
                    "chat/completions", body | {"messages": silent, "max_tokens": 1}
                )
                if Completion.of(bare, self.url).prompt_tokens == reply.prompt_tokens:
                    _LOG.warning(
                        "%s seems to ignore audio; check that %s can hear", self.url, self.model
                    )

    def _request(self, route: str, body: dict[str, Any] | None = None) -> Any:
        """The reply, got if need be by leaving out fields that the server complains of by name."""
        omitted = self._refused
        while True:
            sent = body and {name: value for name, value in body.items() if name not in omitted}
            try:
                reply = self._retried(route, sent)
                break
            except Rejected as error:
                named = [
                    n for n in DISPENSABLE if n[0] in (sent or ()) and n[0] in str(error).lower()
                ]
                if not named:
                    raise
                omitted |= set(named[0])
        if new := omitted - self._refused:
            self._refused |= new
            _LOG.warning("%s refuses %s; going on without", self.url, ", ".join(sorted(new)))
        return reply

    def _retried(self, route: str, body: dict[str, Any] | None) -> Any:
        for attempt in range(1, ATTEMPTS + 1):
            pause = FIRST_PAUSE * 2 ** (attempt - 1) * random.uniform(0.75, 1.25)
            try:
                with self._slots:
                    method = "POST" if body else "GET"
                    response = self._http.request(method, f"{self.url}/{route}", json=body)
                if response.is_success:
                    return json.loads(self._without_key(response.text))
            except httpx2.ReadTimeout:
                trouble = "gave no reply in time; raise --timeout or lower --requests"
            except httpx2.RequestError as error:
                cause = self._without_key(str(error)) or type(error).__name__
                trouble = f"cannot be reached ({cause}); check {self._flag} and that it is running"
            except json.JSONDecodeError:
                trouble = f"did not reply in JSON; check that {self._flag} is the API's base URL"
            else:
                trouble = self._complaint(response)
                if response.status_code in UNFIT:
                    raise Rejected(f"{self.url} {trouble}")
                if not (response.status_code in BUSY or response.is_server_error):
                    raise ServerError(f"{self.url} {trouble}")
                asked = response.headers.get("Retry-After", "")
                pause = min(int(asked), LONGEST_PAUSE) if asked.isdecimal() else pause
            if attempt < ATTEMPTS:
                time.sleep(pause)
        raise ServerError(f"{self.url} {trouble} (tried {ATTEMPTS} times)")

    def _complaint(self, response: httpx2.Response) -> str:
        said = " ".join(self._without_key(response.text).split())[:QUOTED]
        if response.is_redirect:
            target = self._without_key(response.headers.get("Location", ""))
            said, fix = f"see {target}", f"; redirects are not followed, so check {self._flag}"
        elif response.status_code in (401, 403):
            fix = f"; put this server's key in {self._key_name}"
        elif response.status_code == 404:
            fix = f"; check the model's name and {self._flag}, which usually ends in /v1"
        else:
            fix = "; lower --context" if "context" in said.lower() else ""
        return f"answered {response.status_code} ({said or response.reason_phrase}){fix}"

    def _without_key(self, text: str) -> str:
        """Some servers repeat the key that they were sent, and replies reach traces and caches."""
        return text.replace(self._key, "[key]") if len(self._key) >= SHORTEST_KEY else text
