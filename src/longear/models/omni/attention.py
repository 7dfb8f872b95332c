"""Attention in which many conversations share one reading of their recording.

It is plugged in through transformers' attention interface. A call to the language model may carry
an `attend` argument, which then sees each layer's queries, keys and values, and so decides what is
shared and what is cached. Without one, the model attends as it always does.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.attention.bias import causal_lower_right
from transformers import AttentionInterface, AttentionMaskInterface

NAME = "longear"

Pair = tuple[Tensor, Tensor]
"""Keys and values of one layer, each (rows, heads, tokens, width)."""
Attend = Callable[[int, Tensor, Pair], Tensor]
"""From a layer's number, its queries and its new keys and values, to what the queries gather."""


def joined(*pairs: Pair) -> Pair:
    keys, values = zip(*pairs, strict=True)
    return torch.cat(keys, 2), torch.cat(values, 2)


def split(pair: Pair, lengths: Sequence[int]) -> list[Pair]:
    keys, values = (torch.split(half, list(lengths), 2) for half in pair)
    return list(zip(keys, values, strict=True))


def causal(queries: Tensor, pair: Pair) -> Tensor:
    """Attention of the last tokens of a sequence, each to those up to itself."""
    keys, values = (half.repeat_interleave(queries.shape[1] // half.shape[1], 1) for half in pair)
    mask = causal_lower_right(queries.shape[2], keys.shape[2])
    # Under autocast the norms give float32 and the projections bfloat16.
    queries, keys = queries.to(values.dtype), keys.to(values.dtype)
    return torch.nn.functional.scaled_dot_product_attention(queries, keys, values, mask)


def branching(lengths: Sequence[int], prefixes: Sequence[int | None]) -> Attend:
    """For pieces laid end to end. A piece sees itself and, where it has one, its prefix.

    recording | query 1 | query 2 | another recording and its query
    None        0         0         None
    """

    def attend(layer: int, queries: Tensor, pair: Pair) -> Tensor:
        pairs = split(pair, lengths)
        pieces = zip(torch.split(queries, list(lengths), 2), pairs, prefixes, strict=True)
        gathered = [
            causal(piece, own if prefix is None else joined(pairs[prefix], own))
            for piece, own, prefix in pieces
        ]
        return torch.cat(gathered, 2)

    return attend


def _attention(
    module: torch.nn.Module,
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    *arguments: Any,
    attend: Attend | None = None,
    **options: Any,
) -> Any:
    if attend is None:
        return AttentionInterface()["sdpa"](module, queries, keys, values, *arguments, **options)
    layer: Any = module.layer_idx
    return attend(layer, queries, (keys, values)).transpose(1, 2), None


AttentionInterface.register(NAME, _attention)
AttentionMaskInterface.register(NAME, AttentionMaskInterface()["sdpa"])
