"""Conversations about a recording, which is encoded once and read once for all of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import groupby

import torch
from torch import Tensor

from longear.errors import ModelError
from longear.models.omni.attention import Pair, causal, joined, split
from longear.models.omni.chat import TEXT_END, TURN_END, Example, Message, Tools
from longear.models.omni.decoding import BatchCache, KVCache
from longear.models.omni.model import Omni
from longear.models.omni.sampling import token_count

NEW_TOKENS = 2048  # in a turn, as in the authors' script, unless the checkpoint asks for fewer

Choose = Callable[[Tensor], Tensor]
"""From logits, (rows, vocabulary), to a token for each row."""


def greedy(logits: Tensor) -> Tensor:
    return logits.argmax(-1)


def sampled(seed: int, temperature: float = 1.0) -> Choose:
    """Draws from the whole distribution, which is the one that training scores."""
    generator = torch.Generator().manual_seed(seed)

    def choose(logits: Tensor) -> Tensor:
        running = (logits / temperature).softmax(-1, torch.float64).cumsum(-1)
        draws = torch.rand(len(logits), 1, generator=generator, dtype=torch.float64)
        return torch.searchsorted(running, draws.to(running.device) * running[:, -1:])[:, 0]

    return choose


class PrefixCache:
    """One recording's encoder output and key-value cache. Both go stale if the weights change."""

    def __init__(self, omni: Omni, features: Tensor, factor: int) -> None:
        self.omni, self.features, self.factor = omni, features, factor
        self._prefixes: dict[tuple[int, ...], KVCache] = {}

    @torch.inference_mode()
    def begin(self, messages: Sequence[Message], tools: Tools) -> "Conversation":
        """A conversation that opens with `messages`, of which one holds the recording."""
        example = self.omni.chat.encode(messages, [self.features], tools, self.factor)
        opening = self.omni.opening(example)
        before = example.ids[:opening]  # Only the tools and a system prompt can differ.
        if before not in self._prefixes:
            prefix: KVCache = {}
            attend = partial(_extend, [({}, prefix, opening)])
            self.omni.read([(example, 0, opening)], self._heard, attend)
            self._prefixes[before] = prefix
        return Conversation(self.omni, example, tools, self._prefixes[before], opening)

    @cached_property
    def _heard(self) -> list[Tensor]:
        return self.omni.listen([(self.features, self.factor)])


@dataclass(eq=False)
class Conversation:
    """`example` holds the very tokens that were written: text is never tokenized again."""

    omni: Omni
    example: Example
    tools: Tools
    prefix: KVCache
    read: int
    """How many tokens are in `prefix` and `cache`."""
    cache: KVCache = field(default_factory=dict)
    unheard: list[Tensor] = field(default_factory=list)

    @property
    def room(self) -> int:
        return self.omni.chat.context - len(self.example.ids)

    def tell(self, messages: Sequence[Message], crops: Sequence[Tensor] = ()) -> None:
        """Answer the model's turn. `crops` are the mel features of the audio in `messages`."""
        chat = self.omni.chat
        if self.example.ids[-1] != chat.special[TURN_END]:  # The turn was cut off.
            self.add([chat.special[TURN_END]])
        counts = [token_count(crop.shape[1]) for crop in crops]
        self.add(chat.told(messages, counts, self.tools, opening=False))
        self.example = replace(self.example, audios=(*self.example.audios, *crops))
        self.unheard += crops

    def add(self, ids: Sequence[int], own: bool = False) -> None:
        was = self.example
        self.example = replace(was, ids=(*was.ids, *ids), own=was.own + (own,) * len(ids))


def turn_limit(omni: Omni) -> int:
    return int(min(omni.thinker.generation_config.max_new_tokens or NEW_TOKENS, NEW_TOKENS))


@torch.inference_mode()
def write(
    conversations: Sequence[Conversation], choose: Choose = greedy, limit: int | None = None
) -> list[str]:
    """The model's next turn in each conversation, all decoded in one batch."""
    omni = conversations[0].omni
    if min(conversation.room for conversation in conversations) < 1:
        raise ModelError(
            f"the conversation has outgrown the model's {omni.chat.context} tokens; "
            "downsample more, or cut the recording"
        )
    limit = limit or turn_limit(omni)
    stops = {omni.chat.special[TURN_END], omni.chat.special[TEXT_END]}
    turns: dict[Conversation, list[int]] = {conversation: [] for conversation in conversations}
    hidden = _catch_up(omni, conversations)
    rows: list[tuple[Conversation, BatchCache]] = []
    for _, group in groupby(conversations, lambda conversation: id(conversation.prefix)):
        alike = list(group)
        cache = BatchCache(alike[0].prefix, [conversation.cache for conversation in alike])
        rows += [(conversation, cache) for conversation in alike]
    while rows:
        tokens = choose(omni.logits(hidden)).tolist()
        for (conversation, cache), token in zip(list(rows), tokens, strict=True):
            turn = turns[conversation]
            turn.append(token)
            if token in stops or len(turn) >= min(limit, conversation.room):
                place = [row for row, other in rows if other is cache].index(conversation)
                conversation.cache = cache.take(place)
                conversation.read += len(turn) - 1
                conversation.add(turn, own=True)
                rows.remove((conversation, cache))
        if rows:
            hidden = _step(omni, rows, turns)
    return [omni.chat.text([n for n in turn if n not in stops]) for turn in turns.values()]


def _catch_up(omni: Omni, conversations: Sequence[Conversation]) -> Tensor:
    """Read what is new to each conversation, and give each one's last hidden state."""
    pieces = [(c.example, c.read, len(c.example.ids)) for c in conversations]
    lengths = [end - start for _, start, end in pieces]
    heard = omni.listen([(crop, 1) for c in conversations for crop in c.unheard])
    rows = [(c.prefix, c.cache, length) for c, length in zip(conversations, lengths, strict=True)]
    hidden = omni.read(pieces, heard, partial(_extend, rows))
    for conversation in conversations:
        conversation.read, conversation.unheard = len(conversation.example.ids), []
    return hidden[torch.tensor(lengths).cumsum(0) - 1]


def _extend(
    rows: Sequence[tuple[KVCache, KVCache, int]], layer: int, queries: Tensor, new: Pair
) -> Tensor:
    """Attention for rows laid end to end: each has a prefix, a cache to extend and a length."""
    lengths = [length for _, _, length in rows]
    gathered = []
    for (prefix, cache, _), piece, pair in zip(
        rows, torch.split(queries, lengths, 2), split(new, lengths), strict=True
    ):
        keys, values = joined(cache[layer], pair) if layer in cache else pair
        cache[layer] = keys.contiguous(), values.contiguous()
        gathered.append(causal(piece, joined(prefix[layer], cache[layer]) if prefix else pair))
    return torch.cat(gathered, 2)


def _step(
    omni: Omni,
    rows: Sequence[tuple[Conversation, BatchCache]],
    turns: dict[Conversation, list[int]],
) -> Tensor:
    """Read the token that each row has just written."""
    caches = list(dict.fromkeys(cache for _, cache in rows))
    sizes = [len(cache) for cache in caches]
    for cache in caches:
        cache.advance()

    def attend(layer: int, queries: Tensor, new: Pair) -> Tensor:
        parts = zip(caches, *(torch.split(each, sizes) for each in (queries, *new)), strict=True)
        return torch.cat([cache.attend(layer, q, (k, v)) for cache, q, k, v in parts])

    tokens = torch.tensor([turns[row][-1:] for row, _ in rows])
    positions = torch.tensor([[row.read + len(turns[row]) - 1] for row, _ in rows])
    return omni.layers(omni.embed(tokens), positions, attend)[:, 0]
