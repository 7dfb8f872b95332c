"""Run a converted Parakeet: encode a stretch of speech, and decode several side by side."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from longear.models import hub
from longear.models.arrays import Array
from longear.models.mel import nemo_mel
from longear.models.runtime import Session, parse_device

SUBSAMPLING = 8  # mel frames in one of the encoder's
MAX_FRAMES = 256  # of the encoder's, at once: just over 20 s

_FORM = 4  # Raise it when the converter writes something else.
FILES = ("config.json", "tokenizer.json", "model.safetensors", "model-*.safetensors")
_SPECIAL = re.compile("<.+>")
_CHUNK = 16  # encoder frames that are subsampled at once, and so stay in the processor's cache


class Token(NamedTuple):
    id: int
    frame: int
    """The encoder frame at which it was emitted."""
    duration: int
    """Frames up to the next step."""
    confidence: float
    """Its chance, in either case, among the tokens that could have come here."""


class Parakeet:
    """A checkpoint from the hub or a folder. Threads may share one."""

    def __init__(
        self, name: str, threads: int = 1, device: str = "cpu", exact: bool = False
    ) -> None:
        """A CPU runs int8 unless `exact` asks for float32, which a GPU always runs."""
        int8 = parse_device(device)[0] == "cpu" and not exact

        def convert(source: Path, target: Path) -> None:
            from longear.models.parakeet.convert import convert

            convert(source, target, int8)

        form = f"{'int8' if int8 else 'float32'}-{_FORM}"
        folder = hub.converted(name, form, FILES, convert)
        self._config = json.loads((folder / "config.json").read_bytes())
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        pieces = map(self.tokenizer.id_to_token, range(self._config["vocab_size"]))
        self.pieces = [_SPECIAL.sub("", piece or "") for piece in pieces]
        """Each token's text. Special ones, such as `<unk>`, have none."""
        cases = defaultdict(list)
        for token, piece in enumerate(self.pieces):
            cases[piece.lower()].append(token)
        self._cases = [cases[piece.lower()] for piece in self.pieces]
        self._subsampling, self._encoder, self._predictor, self._joint = (
            Session(folder / f"{part}.onnx", threads, device)
            for part in ("subsampling", "encoder", "predictor", "joint")
        )

    def features(self, samples: NDArray[np.float32]) -> Array:
        """Log-mel frames, 100 a second, before they are normalised."""
        return nemo_mel(samples, self._config["encoder_config"]["num_mel_bins"])

    def encode(self, features: Array, english: bool = False) -> Array:
        """The encoder's states, one for each `SUBSAMPLING` frames of features.

        For `english` it leaves out some neurons; see `pruning`.
        """
        frames = self.subsample(features)
        return self._encoder(frames=frames, whole=np.array([0 if english else len(frames)]))[0]

    def subsample(self, features: Array) -> Array:
        mel = (features - features.mean(0)) / (features.std(0, ddof=1) + 1e-5)
        step, chunks = _CHUNK * SUBSAMPLING, []
        for first in range(0, len(mel), step):
            # A frame reaches back into the one before it, and not ahead.
            (chunk,) = self._subsampling(mel=mel[max(0, first - SUBSAMPLING) : first + step])
            chunks.append(chunk[bool(first) :])
        return np.concatenate(chunks)

    def decode(self, states: Sequence[Array]) -> list[list[Token]]:
        """The likeliest token at each step. Side by side, the weights are read once for all."""
        if not states:
            return []
        blank, durations = self._config["blank_token_id"], self._config["durations"]
        prediction, state = self._start(len(states))
        hypotheses: list[list[Token]] = [[] for _ in states]
        frames, most = [0] * len(states), self._config["max_symbols_per_step"]
        while rows := [row for row, frame in enumerate(frames) if frame < len(states[row])]:
            sums = np.stack([states[row][frames[row]] for row in rows]) + prediction[rows]
            emitting = []
            for row, logprobs, odds in zip(rows, *self._joint(sums=sums), strict=True):
                tokens, duration = hypotheses[row], durations[odds.argmax()]
                best = int(logprobs.argmax())
                if best != blank:
                    chance = np.exp(logprobs[self._cases[best]]).sum() / -np.expm1(logprobs[blank])
                    tokens.append(Token(best, frames[row], duration, min(1.0, float(chance))))
                    emitting.append(row)
                stuck = best == blank or (
                    len(tokens) >= most and tokens[-most].frame == frames[row]
                )
                frames[row] += max(duration, stuck)
            if emitting:
                last = np.array([hypotheses[row][-1].id for row in emitting])
                prediction[emitting], state[emitting] = self._predictor(
                    tokens=last, state=state[emitting]
                )
        return hypotheses

    def likelihood(self, states: Array, before: Sequence[int], tokens: Sequence[int]) -> float:
        """The log chance that `tokens`, following those `before`, are all that `states` hold.

        This is the forward algorithm, over every way in which the durations could fall.
        """
        blank, durations = self._config["blank_token_id"], self._config["durations"]
        prediction, state = self._start(1)
        predictions = [prediction]
        for token in (*before, *tokens):
            prediction, state = self._predictor(tokens=np.array([token]), state=state)
            predictions.append(prediction)
        reached = np.full((len(tokens) + 2, len(states) + max(durations)), -np.inf)
        reached[0, 0] = 0
        for done, prediction in enumerate(predictions[len(before) :]):
            logprobs, steps = self._joint(sums=states + prediction)
            token = tokens[done] if done < len(tokens) else blank  # That row is never read.
            for frame, (duration, step) in product(range(len(states)), enumerate(durations)):
                so_far = reached[done, frame] + steps[frame, duration]
                for row, to, emitted in ((done, max(step, 1), blank), (done + 1, step, token)):
                    reached[row, frame + to] = np.logaddexp(
                        reached[row, frame + to], so_far + logprobs[frame, emitted]
                    )
        return float(np.logaddexp.reduce(reached[len(tokens), len(states) :]))

    def _start(self, count: int) -> list[Array]:
        state = np.zeros((count, self._predictor.inputs["state"][1]), np.float32)
        return self._predictor(tokens=np.full(count, self._config["blank_token_id"]), state=state)
