"""The speech track with its vectors: for each sentence, each token and each window."""

import hashlib
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from longear import jobs
from longear.models.arrays import Array, Arrays
from longear.models.embedder import Vectors
from longear.search import embedding, models
from longear.span import Span
from longear.text.lexical import content, without
from longear.tracks.records import Utterance

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

# Sentences are stored by when they begin, so a correction redoes its own batch and shifts no other.
BATCH = 240.0  # seconds
KEY_PREFIX = "meaning-"
BRIEF = 4  # tokens
# The mean is drawn towards zero as if by this many more tokens. Otherwise all that a very short
# recording says would be taken for its background.
MEAN_PRIOR = 150

_QUESTION = re.compile(r"[?？吗呢]\W*$")


class Transcript:
    """Embedded once, and read back from the recording's notes afterwards."""

    def __init__(
        self,
        speech: tuple[Utterance, ...],
        notes: jobs.Ledger[Arrays],
        progress: jobs.Progress = jobs.no_progress,
        threads: int | None = None,
    ) -> None:
        self.speech = speech
        self.starts = np.array([utterance.start for utterance in speech])
        self.ends = np.array([utterance.end for utterance in speech])
        batches = [[*batch] for _, batch in groupby(speech, lambda u: u.start // BATCH)] or [[]]
        self.keys = [_key(batch) for batch in batches]
        keyed = zip(self.keys, batches, strict=True)
        parts, before = [], 0
        for _, part in jobs.run(keyed, embedding.embed, notes, threads or jobs.cores()):
            parts.append(part | {"windows": part["windows"] + before})
            before += len(part["sizes"])
            progress("Reading", len(parts), len(batches))
        stored = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        self.vectors: Vectors = stored["vectors"].astype(np.float32)
        self.sizes: Indices = stored["sizes"]
        """Tokens in each sentence."""
        self.offsets = np.r_[0, np.cumsum(self.sizes)]
        total = self.sizes @ self.vectors
        self.mean: Vectors = (total / (self.offsets[-1] + MEAN_PRIOR)).astype(np.float32)
        self.windows: Indices = stored["windows"]
        """A row for each: its first sentence, and the one after its last."""
        self.english: Array = stored["english"]
        """The retriever's vector for each window, in bytes."""
        self.ids, self._tokens = stored["ids"], stored["tokens"]

    def __len__(self) -> int:
        return len(self.speech)

    def inside(self, spans: Sequence[Span]) -> Mask:
        """Which sentences reach into any of `spans`."""
        reached = np.zeros(len(self), bool)
        for span in spans:
            reached |= (self.starts < span.end) & (self.ends > span.start)
        return reached

    def tokens(self, first: int, stop: int) -> Vectors:
        """The unit vectors of the tokens of sentences `first` to `stop`."""
        tokens: Vectors = self._tokens[self.offsets[first] : self.offsets[stop]].astype(np.float32)
        return tokens / np.float32(embedding.LEVELS)

    def closest(self, tokens: Vectors) -> Vectors:
        """For each sentence and each of `tokens`, the cosine of the closest token there."""
        return np.maximum.reduceat(embedding.cosines(self._tokens, tokens.T), self.offsets[:-1])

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
    def turns(self) -> Mask:
        """Which sentences are in another voice than the one before."""
        before = (*self.speech[:1], *self.speech)
        return np.array(
            [a.speaker != b.speaker for a, b in zip(before, self.speech, strict=False)], bool
        )

    @cached_property
    def questions(self) -> Mask:
        return np.array([is_question(utterance) for utterance in self.speech], bool)

    @cached_property
    def replies(self) -> Mask:
        """Which sentences answer the one before: another voice, after a question."""
        replies: Mask = self.turns & np.roll(self.questions, 1)
        return replies

    @cached_property
    def fillers(self) -> Mask:
        """Which sentences only keep the talk going: an "Okay" that answers nothing."""
        fillers = (self.sizes <= BRIEF) & ~self.replies
        for index in np.flatnonzero(fillers):
            fillers[index] = not content(without(self.speech[index].text, "acknowledgement"))
        return fillers


def is_question(utterance: Utterance) -> bool:
    return bool(_QUESTION.search(utterance.text))


def fingerprint(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:24]


def _key(batch: Sequence[Utterance]) -> str:
    said = [(utterance.text, utterance.language) for utterance in batch]
    return KEY_PREFIX + fingerprint((embedding.VERSION, models.identity(), said))
