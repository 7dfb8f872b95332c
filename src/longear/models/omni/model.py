"""The thinker, fed with a downsampled recording and with crops at full rate."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import Qwen3OmniMoeThinkerTextModel

from longear.models.omni.attention import Attend, branching
from longear.models.omni.chat import AUDIO, Chat, Example
from longear.models.omni.sampling import FRAMES, downsample, token_count

Piece = tuple[Example, int, int]
"""The tokens of an example from one place up to another. No audio is cut in two."""


class Omni(torch.nn.Module):
    """`thinker` is transformers' own model, unchanged. It may be swapped for PEFT's wrapper."""

    def __init__(self, thinker: Any, chat: Chat) -> None:
        super().__init__()
        self.thinker: Any = thinker
        self.chat = chat
        # Its place differs between releases of transformers. In a list, it is not registered twice.
        self._decoder = [
            m for m in thinker.modules() if isinstance(m, Qwen3OmniMoeThinkerTextModel)
        ]

    @property
    def device(self) -> torch.device:
        """Where the input goes."""
        return torch.device(self.thinker.get_input_embeddings().weight.device)

    def forward(self, examples: Sequence[Example], temperature: float = 1.0) -> Tensor:
        """The log-probability of each token that the model wrote, example after example.

        Nothing is padded, and examples that open with one recording share its encoding and its
        reading, gradients included. Logits are made only where there is a loss.
        """
        pieces, prefixes, ends = self._shared(examples)
        frames = [(audio, factor) for piece in pieces for audio, factor in self._audios(*piece)]
        lengths = [end - start for _, start, end in pieces]
        hidden = self.read(pieces, self.listen(frames), branching(lengths, prefixes))
        places, targets = [], []
        for example, end in zip(examples, ends, strict=True):
            written = [n for n, own in enumerate(example.own) if own]
            places += [end - len(example.ids) + n - 1 for n in written]
            targets += [example.ids[n] for n in written]
        logits = self.logits(hidden[places]) / temperature
        wanted = torch.tensor(targets, dtype=torch.long, device=logits.device)
        return -torch.nn.functional.cross_entropy(logits, wanted, reduction="none")

    def listen(self, audios: Sequence[tuple[Tensor, int]]) -> list[Tensor]:
        """The audio tokens of each of some mel features, downsampled by the factor beside it."""
        if not audios:
            return []
        encoder = self.thinker.get_encoder("audio")
        mels = [mel for mel, _ in audios]
        # The encoder pads chunks to the longest, so a whole one keeps a short clip's result the
        # same in any batch.
        if max(mel.shape[1] for mel in mels) < FRAMES:
            mels.append(mels[0].new_zeros(len(mels[0]), FRAMES))
        frames = [mel.shape[1] for mel in mels]
        features = torch.cat(mels, 1).to(self.device, encoder.dtype)
        encoded = encoder(features, feature_lens=torch.tensor(frames, device=self.device))
        parts = encoded.last_hidden_state.split([token_count(n) for n in frames])
        return [
            downsample(part, mel.shape[1], factor)
            for part, (mel, factor) in zip(parts, audios, strict=False)
        ]

    def read(self, pieces: Sequence[Piece], heard: Sequence[Tensor], attend: Attend) -> Tensor:
        """The last hidden states of `pieces` laid end to end, with `heard` as their audio."""
        ids = torch.tensor([n for example, start, end in pieces for n in example.ids[start:end]])
        own = torch.tensor([n for example, start, end in pieces for n in example.own[start:end]])
        positions = torch.cat([torch.arange(start, end) for _, start, end in pieces])
        embedded = self.embed(ids)
        if heard:
            # A model that samples the audio token has written no more than a token.
            slots = ((ids == self.chat.special[AUDIO]) & ~own).to(embedded.device)
            embedded = embedded.index_put((slots,), torch.cat(list(heard)).to(embedded))
        return self.layers(embedded[None], positions[None], attend)[0]

    def embed(self, ids: Tensor) -> Tensor:
        embedded: Tensor = self.thinker.get_input_embeddings()(ids.to(self.device))
        return embedded

    def layers(self, embedded: Tensor, positions: Tensor, attend: Attend) -> Tensor:
        # Without pictures, all three axes of the rotary embedding count tokens.
        axes = positions.to(embedded.device).expand(3, -1, -1)
        output = self._decoder[0](
            inputs_embeds=embedded, position_ids=axes, use_cache=False, attend=attend
        )
        hidden: Tensor = output.last_hidden_state
        return hidden

    def logits(self, hidden: Tensor) -> Tensor:
        logits: Tensor = self.thinker.lm_head(hidden)
        return logits.float()

    def opening(self, example: Example) -> int:
        """How many tokens lead up to the end of the recording: the part that queries share."""
        if not example.audios:
            return 0
        count = token_count(example.audios[0].shape[1], example.factor)
        return example.ids.index(self.chat.special[AUDIO]) + count

    def save(self, folder: Path, state: Mapping[str, Tensor] | None = None) -> None:
        """Write an ordinary checkpoint, or an adapter. `state` is the thinker's, if gathered."""
        # Unless told, PEFT asks the hub whether the vocabulary has grown.
        told = {"save_embedding_layers": False} if hasattr(self.thinker, "peft_type") else {}
        self.thinker.save_pretrained(folder, state_dict=state, **told)
        self.chat.save(folder)

    def _audios(self, example: Example, start: int, end: int) -> list[tuple[Tensor, int]]:
        recording = [(mel, example.factor) for mel in example.audios[:1] if not start]
        return recording + [(mel, 1) for mel in example.audios[1:] if end == len(example.ids)]

    def _shared(
        self, examples: Sequence[Example]
    ) -> tuple[list[Piece], list[int | None], list[int]]:
        """The pieces to read, the prefix of each, and where each example ends among them."""
        pieces: list[Piece] = []
        prefixes: list[int | None] = []
        ends: list[int] = []
        for example in examples:
            opening, prefix = self.opening(example), None
            if sum(_alike(example, other, opening) for other in examples) > 1:
                prefix = next(
                    (n for n, piece in enumerate(pieces) if _alike(example, piece[0], opening)),
                    len(pieces),
                )
            if prefix == len(pieces):
                pieces.append((example, 0, opening))
                prefixes.append(None)
            pieces.append((example, 0 if prefix is None else opening, len(example.ids)))
            prefixes.append(prefix)
            ends.append(sum(end - start for _, start, end in pieces))
        return pieces, prefixes, ends


def _alike(one: Example, other: Example, opening: int) -> bool:
    """Whether two examples open with the same words and the same recording."""
    return (
        opening > 0
        and not any(one.own[:opening])
        and one.ids[: opening + 1] == other.ids[: opening + 1]
        and (one.audios[0] is other.audios[0] or torch.equal(one.audios[0], other.audios[0]))
    )
