"""A checkpoint that all of a process's thinkers share, with its cache of one recording."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache

import torch

from longear.errors import ModelError
from longear.models import hub
from longear.models.omni.generation import NEW_TOKENS, PrefixCache
from longear.models.omni.loading import load, load_chat, placement
from longear.models.omni.model import Omni
from longear.reasoning import Heard

# Beside the recording, the context must hold the tools, a query and a turn. A small model with
# less keeps this share of its context free instead.
BESIDE, BESIDE_SHARE = 2 * NEW_TOKENS, 4


class Checkpoint:
    """The weights are fetched only once a recording has been found to fit."""

    def __init__(self, name: str, device: str | None) -> None:
        placement(device)
        self._name, self._device = name, device
        self.chat = load_chat(name)
        self._lock = threading.Lock()
        self.current = threading.local()
        """Each thread's open conversation. In a trace, it would keep its cache alive."""
        self._heard: tuple[Heard, PrefixCache] | None = None

    @cached_property
    def omni(self) -> Omni:
        return load(self._name, self._device)

    def admit(self, duration: float, factor: int) -> None:
        self.chat.require_room(duration, factor, min(BESIDE, self.chat.context // BESIDE_SHARE))

    @contextmanager
    def cached(self, heard: Heard, factor: int) -> Iterator[PrefixCache]:
        """The model with its cache of `heard`, for one thread at a time."""
        with self._lock:
            try:
                yield self._prefix_cache(heard, factor)
            except torch.OutOfMemoryError as error:
                raise ModelError(
                    "the GPU ran out of memory; downsample more, or cut the recording"
                ) from error

    def _prefix_cache(self, heard: Heard, factor: int) -> PrefixCache:
        """Only the latest is kept: for the 30B model, half an hour's cache is over a gigabyte."""
        if not (self._heard and self._heard[0] is heard and self._heard[1].factor == factor):
            features = self.chat.features(heard.read(heard.whole))
            self._heard = heard, PrefixCache(self.omni, features, factor)
        return self._heard[1]


def checkpoint(name: str, device: str | None, threads: int | None = None) -> Checkpoint:
    """The same one each time, until the checkpoint's files change."""
    if threads:
        torch.set_num_threads(threads)
    return _checkpoint(name, hub.identity(name), device)


@lru_cache(maxsize=1)
def _checkpoint(name: str, identity: str, device: str | None) -> Checkpoint:
    return Checkpoint(name, device)
