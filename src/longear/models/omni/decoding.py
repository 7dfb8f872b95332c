"""The key-value cache of conversations that write side by side, a token each at a time."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from longear.models.omni.attention import Pair

KVCache = dict[int, Pair]
"""What each layer, by its number, keeps of some tokens."""

ROOM = 64  # tokens that are added when the cache is full, so that few steps copy it


class BatchCache:
    """Rows that continue one prefix. It is stored once, and all rows read it in one product.

    prefix | padding, own tokens | room
    prefix | own tokens          | room
    """

    def __init__(self, prefix: KVCache, rows: Sequence[KVCache]) -> None:
        self._prefix = prefix
        lengths = [row[0][0].shape[2] for row in rows]
        self._end = max(lengths)
        self._starts = [self._end - length for length in lengths]
        self._padding = torch.arange(self._end) < torch.tensor(self._starts)[:, None]
        self._own = {
            layer: [self._stacked([row[layer][half] for row in rows]) for half in (0, 1)]
            for layer in prefix
        }

    def __len__(self) -> int:
        return len(self._starts)

    def advance(self) -> None:
        """Make a place for each row's next token."""
        self._end += 1
        if self._end > self._own[0][0].shape[2]:
            for pair in self._own.values():
                pair[:] = [torch.nn.functional.pad(half, (0, 0, 0, ROOM)) for half in pair]

    def attend(self, layer: int, queries: Tensor, new: Pair) -> Tensor:
        """Store the newest token of each row, and gather for it."""
        keys, values = (half[:, :, : self._end] for half in self._own[layer])
        keys[:, :, -1:], values[:, :, -1:] = new
        prefix_keys, prefix_values = (half[0] for half in self._prefix[layer])
        rows, heads, _, width = keys.shape
        grouped = queries.to(keys.dtype).reshape(rows, heads, -1, width) * width**-0.5
        near = grouped @ keys.mT
        if any(self._starts):
            self._padding = self._padding.to(near.device)
            near[..., : self._padding.shape[1]].masked_fill_(
                self._padding[:, None, None], -math.inf
            )
        far = _each_row(grouped, prefix_keys.mT)
        weights = torch.cat([far, near], -1).softmax(-1, torch.float32).to(values.dtype)
        far, near = torch.split(weights, [far.shape[-1], self._end], -1)
        return (_each_row(far, prefix_values) + near @ values).reshape(queries.shape)

    def take(self, row: int) -> KVCache:
        """Remove a row, and give back what it holds."""
        own = (slice(row, row + 1), slice(None), slice(self._starts.pop(row), self._end))
        taken = {
            n: (keys[own].clone(), values[own].clone()) for n, (keys, values) in self._own.items()
        }
        others = [n for n in range(len(self._padding)) if n != row]
        self._padding = self._padding[others]
        self._own = {layer: [half[others] for half in pair] for layer, pair in self._own.items()}
        return taken

    def _stacked(self, halves: Sequence[Tensor]) -> Tensor:
        pad = torch.nn.functional.pad
        return torch.cat([pad(half, (0, 0, self._end - half.shape[2], ROOM)) for half in halves])


def _each_row(rows: Tensor, shared: Tensor) -> Tensor:
    """(rows, heads, m, k) times (heads, k, n), without a copy of the second for each row."""
    product = rows.transpose(0, 1).flatten(1, 2) @ shared
    return product.view(len(shared), len(rows), rows.shape[2], -1).transpose(0, 1)
