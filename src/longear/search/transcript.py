"""The speech track with its meaning: a vector for each sentence, and one for each token."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from longear import jobs
from longear.models.arrays import Arrays, Floats, unit
from longear.models.embedder import MAX_TOKENS, Embedder, Vectors
from longear.span import Span
from longear.text.lexical import content, normal, stems, without
from longear.tracks.records import Utterance

Indices = NDArray[np.intp]

# Raise the version of a kind of note when it would come out differently.
VERSIONS = {"meaning": 3, "timeline": 4}
# Sentences are stored by when they begin, so a correction redoes its own batch and shifts no other.
BATCH = 240.0  # seconds
LEVELS = 400  # steps of a byte to a unit; a unit vector's 384 components stay under a third
BRIEF = 4  # tokens
# The mean is drawn towards zero as if by this many more tokens. Otherwise all that a very short
# recording says would be taken for its background.
UNHEARD = 150

_QUESTION = re.compile(r"[?？吗呢]\W*$")


class Transcript:
    """Made once for a recording, and read back from its notes afterwards."""

    def __init__(
        self,
        speech: tuple[Utterance, ...],
        notes: jobs.Ledger[Arrays],
        embedder: Embedder,
        progress: jobs.Progress = jobs.no_progress,
        threads: int | None = None,
    ) -> None:
        self.speech = speech
        self.starts = np.array([utterance.start for utterance in self.speech])
        self.ends = np.array([utterance.end for utterance in self.speech])
        self.embedder = embedder
        runs = groupby(self.speech, key=lambda utterance: utterance.start // BATCH)
        batches = [[utterance.text for utterance in run] for _, run in runs] or [[]]
        self.keys = [note_key("meaning", batch) for batch in batches]
        keyed = zip(self.keys, batches, strict=True)
        parts = []
        for _, part in jobs.run(keyed, self._embed, notes, threads or jobs.cores()):
            parts.append(part)
            progress("Reading", len(parts), len(batches))
        stored = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        self.vectors: Vectors = stored["vectors"].astype(np.float32)
        self.sizes: Indices = stored["sizes"]
        """Tokens in each sentence."""
        self.offsets = np.concatenate([[0], np.cumsum(self.sizes)])
        total = self.sizes @ self.vectors
        self.mean: Vectors = (total / (self.offsets[-1] + UNHEARD)).astype(np.float32)
        self.ids, self._tokens = stored["ids"], stored["tokens"]

    def __len__(self) -> int:
        return len(self.speech)

    def inside(self, spans: Sequence[Span]) -> NDArray[np.bool_]:
        """Which sentences reach into any of `spans`."""
        reached = np.zeros(len(self), bool)
        for span in spans:
            reached |= (self.starts < span.end) & (self.ends > span.start)
        return reached

    def tokens(self, first: int, stop: int) -> Vectors:
        """The unit vectors of the tokens of sentences `first` to `stop`."""
        tokens: Vectors = self._tokens[self.offsets[first] : self.offsets[stop]].astype(np.float32)
        tokens *= np.float32(1 / LEVELS)
        return tokens

    def holds(self, ids: Sequence[int]) -> Vectors:
        """For each sentence and each of `ids`, one if the sentence has that very token."""
        return np.maximum.reduceat(self.ids[:, None] == ids, self.offsets[:-1]).astype(np.float32)

    def rarity(self, ids: Sequence[int]) -> Floats:
        """Each token's inverse frequency among the sentences."""
        counts = np.array([self._counts[token] for token in ids])
        rarity: Floats = np.log((len(self) + 1) / (np.minimum(counts, len(self)) + 0.5))
        return rarity

    @cached_property
    def centred(self) -> Vectors:
        """Each sentence's vector less the recording's mean, at a length that grows with its own."""
        return ((self.vectors - self.mean) * self.sizes[:, None]).astype(np.float32)

    @cached_property
    def speakers(self) -> list[str | None]:
        """In the order in which they first speak."""
        return list(dict.fromkeys(utterance.speaker for utterance in self.speech))

    @cached_property
    def voices(self) -> Vectors:
        """A row for each sentence, with a one in its speaker's column."""
        columns = [self.speakers.index(utterance.speaker) for utterance in self.speech]
        return np.eye(len(self.speakers), dtype=np.float32)[columns]

    @cached_property
    def turns(self) -> NDArray[np.bool_]:
        """Which sentences are in another voice than the one before."""
        before = (*self.speech[:1], *self.speech)
        return np.array(
            [a.speaker != b.speaker for a, b in zip(before, self.speech, strict=False)], bool
        )

    @cached_property
    def replies(self) -> NDArray[np.bool_]:
        """Which sentences answer the one before: another voice, after a question."""
        asked = np.array([bool(_QUESTION.search(u.text)) for u in self.speech], bool)
        replies: NDArray[np.bool_] = self.turns & np.roll(asked, 1)
        return replies

    @cached_property
    def fillers(self) -> NDArray[np.bool_]:
        """Which sentences only keep the talk going: an "Okay" that answers nothing."""
        fillers = (self.sizes <= BRIEF) & ~self.replies
        for index in np.flatnonzero(fillers):
            fillers[index] = not content(without(self.speech[index].text, "acknowledgement"))
        return fillers

    @cached_property
    def stems(self) -> list[str]:
        """Each sentence's stems, with a space on either side of every one."""
        return [f" {' '.join(stems(utterance.text))} " for utterance in self.speech]

    @cached_property
    def _counts(self) -> Counter[int]:
        return Counter(self.ids.tolist())

    def _embed(self, texts: list[str]) -> dict[str, NDArray[Any]]:
        pieces = self.embedder.pieces
        ids = [found[: 2 * MAX_TOKENS] or [pieces.last] for found in pieces([*map(normal, texts)])]
        states = [self.embedder.states(sentence) for sentence in ids]
        none = np.empty((0, self.embedder.width), np.float32)
        tokens = unit(np.concatenate([none, *(sentence[1:-1] for sentence in states)]))
        return {
            "vectors": unit(np.vstack([none, *(s.mean(0) for s in states)])).astype(np.float16),
            "tokens": np.rint(tokens * LEVELS).clip(-127, 127).astype(np.int8),
            "ids": np.array([token for sentence in ids for token in sentence], np.int32),
            "sizes": np.array([len(sentence) for sentence in ids], np.int32),
        }


def note_key(kind: str, made_from: object) -> str:
    """A key that changes whenever what the note was made from does."""
    return f"{kind}-{VERSIONS[kind]}-{fingerprint(made_from)}"


def fingerprint(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:24]
