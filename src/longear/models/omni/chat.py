"""From a conversation to the model's input: token ids, a loss mask and mel features."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from longear.audio.samples import RATE, Samples
from longear.errors import InputError, ModelError
from longear.models.omni.sampling import FRAMES, TOKENS, token_count
from longear.span import format_time

Message = Mapping[str, Any]
Tools = Sequence[Mapping[str, Any]]

MARKER = "<audio>"
TOOLS = "tools.json"
AUDIO_START, AUDIO, AUDIO_END = "<|audio_start|>", "<|audio_pad|>", "<|audio_end|>"
TURN_END, TEXT_END = "<|im_end|>", "<|endoftext|>"

# The template is shown these in place of the messages' text. Qwen's would otherwise cut whatever
# comes before `</think>` out of earlier turns, and with it the timeline.
_TEXT, _TURN = "\ue000", "\ue001"


@dataclass(frozen=True, eq=False)
class Example:
    """A conversation as the model reads it."""

    ids: tuple[int, ...]
    own: tuple[bool, ...]
    """Which tokens the model wrote. Only these have a loss."""
    audios: tuple[Tensor, ...]
    """Mel features, (bins, frames): the recording's, then each crop's."""
    factor: int
    """How much the recording is downsampled."""


class Chat:
    """A checkpoint's tokenizer, chat template and feature extractor. It holds no weights."""

    def __init__(self, tokenizer: Any, extractor: Any, context: int) -> None:
        self.tokenizer, self.extractor, self.context = tokenizer, extractor, context
        self.system: str | None = None
        self.tools: list[dict[str, Any]] | None = None
        """The system prompt and the tools that the checkpoint's own files name, if they do."""
        added = tokenizer.added_tokens_decoder.items()
        self.special: dict[str, int] = {token.content: n for n, token in added if token.special}
        if missing := {AUDIO_START, AUDIO, AUDIO_END, TURN_END, TEXT_END} - self.special.keys():
            raise ModelError(f"the tokenizer lacks {min(missing)}; use a Qwen3-Omni checkpoint's")
        self._specials = re.compile(f"({'|'.join(map(re.escape, self.special))})")
        self._plain = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._plain.no_truncation()
        self._plain.no_padding()
        self._plain.encode_special_tokens = True  # What a user types is never a control token.

    def features(self, samples: Samples, crop: bool = False) -> Tensor:
        """The mel features of a whole recording, or of a crop, however long.

        The stock processor pads a crop with silence to the recording's length, which shapes its
        last frames. One window's worth on either side of the end does the same.
        """
        hop, window = self.extractor.hop_length, self.extractor.n_fft
        padded = np.pad(samples, (0, 2 * window)) if crop or len(samples) < window else samples
        with torch.autocast("cpu", enabled=False):  # A caller may be in mixed precision.
            batch = self.extractor(padded, sampling_rate=RATE, truncation=False, padding="longest")
        return torch.as_tensor(batch.input_features[0][:, : max(1, math.ceil(len(samples) / hop))])

    def encode(
        self, messages: Sequence[Message], audios: Sequence[Tensor], tools: Tools, factor: int
    ) -> Example:
        """A conversation, with the loss on the assistant's turns and the token that ends each.

        The first `<audio>` of a user's or a tool's message stands for the next of `audios`.
        """
        ids = self.ids(messages, [audio.shape[1] for audio in audios], tools, factor)
        return Example(*ids, tuple(audios), factor)

    def ids(
        self, messages: Sequence[Message], frames: Sequence[int], tools: Tools, factor: int
    ) -> tuple[tuple[int, ...], tuple[bool, ...]]:
        """The ids and the loss mask of `encode`, from the audios' lengths alone."""
        marked = sum(MARKER in m["content"] for m in messages if m["role"] != "assistant")
        if marked != len(frames):
            raise InputError(f"{marked} messages hold {MARKER}, but there are {len(frames)} audios")
        counts = [token_count(n, 1 if index else factor) for index, n in enumerate(frames)]
        ids: list[int] = []
        own: list[bool] = []
        for written, group in groupby(messages, lambda message: message["role"] == "assistant"):
            run = list(group)
            if written:
                piece = [*self.plain("".join(m["content"] for m in run)), self.special[TURN_END]]
            else:
                used = sum(MARKER in message["content"] for message in run)
                piece = self.told(run, counts[:used], tools, opening=not ids)
                counts = counts[used:]
            ids += piece
            own += [written] * len(piece)
        return tuple(ids), tuple(own)

    def told(
        self, messages: Sequence[Message], counts: Sequence[int], tools: Tools, opening: bool
    ) -> list[int]:
        """Others' messages, up to where the model writes. `counts` are their audios' tokens."""
        parts = [message["content"].split(MARKER, 1) for message in messages]
        shape = tuple((m["role"], len(texts)) for m, texts in zip(messages, parts, strict=True))
        frame = _frame(self.tokenizer, shape, json.dumps(list(tools)), opening)
        texts, lengths = (text for part in parts for text in part), iter(counts)
        ids: list[int] = []
        for piece in self._specials.split(frame):
            if piece in self.special:
                ids += [self.special[piece]] * (next(lengths) if piece == AUDIO else 1)
            else:
                ids += self.plain(re.sub(_TEXT, lambda _: next(texts), piece))
        return ids

    def plain(self, text: str) -> list[int]:
        return list(self._plain.encode(text, add_special_tokens=False).ids)

    def text(self, ids: Sequence[int]) -> str:
        return str(self._plain.decode(list(ids), skip_special_tokens=False))

    def require_room(self, duration: float, factor: int, beside: int) -> None:
        """Refuse a recording that leaves fewer than `beside` tokens of the context free."""
        if token_count(int(duration * FRAMES), factor) + beside > self.context:
            longest = max(0, self.context - beside) // TOKENS * factor
            raise InputError(
                f"the recording lasts {format_time(duration)}, and the model's {self.context} "
                f"tokens hold {format_time(longest)} at factor {factor}; "
                "downsample more, or cut the recording"
            )

    def save(self, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder)
        self.extractor.save_pretrained(folder)
        if self.tools:
            (folder / TOOLS).write_text(json.dumps(self.tools), "ascii")


@lru_cache(maxsize=64)
def _frame(tokenizer: Any, shape: tuple[tuple[str, int], ...], tools: str, opening: bool) -> str:
    """What the template puts around messages, given each one's role and its number of texts."""
    before = [] if opening else [("user", _TEXT), ("assistant", _TURN)]
    audio = AUDIO_START + AUDIO + AUDIO_END
    given = before + [(role, audio.join([_TEXT] * texts)) for role, texts in shape]
    rendered: str = tokenizer.apply_chat_template(
        [{"role": role, "content": content} for role, content in given],
        tools=json.loads(tools) or None,
        add_generation_prompt=True,
        tokenize=False,
    )
    frame = rendered if opening else rendered.partition(_TURN + TURN_END)[2]
    if frame.count(_TEXT) != sum(texts for _, texts in shape):
        raise ModelError("the checkpoint's chat template leaves messages out; use Qwen3-Omni's")
    return frame
