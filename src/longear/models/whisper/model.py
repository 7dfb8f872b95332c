"""Run a converted Whisper: encode a window, name its language, and read it greedily."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from longear.audio import RATE
from longear.models import hub
from longear.models.arrays import Array
from longear.models.mel import log_mel, whisper_scale
from longear.models.runtime import Held, Session, parse_device
from longear.models.whisper import budget
from longear.models.whisper.budget import FRAMES
from longear.models.whisper.vocabulary import Vocabulary

FRAME_RATE = 50  # encoder frames a second
WINDOW_SECONDS = FRAMES // FRAME_RATE

_FORM = 6  # Raise it when the converter writes something else.
_FILES = ("*config.json", "tokenizer.json", "model.safetensors", "model-*.safetensors")

_UNSEEN = -1e4  # an attention bias that hides a frame
_LOOP = 32  # tokens; the fastest talker needs over half a second for half of them


@dataclass(frozen=True)
class EncoderStates:
    """An encoded window, in which frames may have been merged."""

    tensors: Mapping[str, Array]
    groups: Array
    """For each of the window's frames, the merged frame that holds it."""

    @property
    def bytes(self) -> int:
        return sum(tensor.nbytes for tensor in self.tensors.values())

    def sizes(self, part: slice = slice(None)) -> Array:
        """How many frames of `part` each merged frame holds."""
        return np.bincount(self.groups[part], minlength=self.groups[-1] + 1).astype(np.float32)


@dataclass
class Hypothesis:
    """What the decoder wrote. Each list has an entry for every token, the end token included."""

    tokens: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)
    attention: list[Array] = field(default_factory=list)
    """Where the alignment heads looked while choosing the token: their mean, by frame."""

    def loops(self) -> bool:
        """Whether it repeats a few tokens while its attention stays put. True repeats move on."""
        if len(self.tokens) < _LOOP or len(set(self.tokens[-_LOOP:])) > _LOOP // 3:
            return False
        earlier, later = np.median(np.argmax(self.attention[-_LOOP:], 1).reshape(2, -1), 1)
        return bool(later - earlier < FRAME_RATE / 2)


class Whisper:
    """A checkpoint from the hub or a folder. Threads may share one."""

    def __init__(
        self, name: str, threads: int = 1, device: str = "cpu", exact: bool = False
    ) -> None:
        """A CPU runs int8 unless `exact` asks for float32, which a GPU always runs."""
        int8 = self._int8 = parse_device(device)[0] == "cpu" and not exact

        def convert(source: Path, target: Path) -> None:
            from longear.models.whisper.convert import convert

            convert(source, target, int8)

        folder = hub.converted(name, f"{'int8' if int8 else 'float32'}-{_FORM}", _FILES, convert)
        self._settings = json.loads((folder / "settings.json").read_bytes())
        self.vocabulary = Vocabulary(folder / "tokenizer.json", self._settings)
        self._encoder = Session(folder / "encoder.onnx", threads, device)
        self._decoder = Session(folder / "decoder.onnx", threads, device)

    def encode(self, samples: NDArray[np.float32]) -> EncoderStates:
        padded = np.pad(samples, (0, WINDOW_SECONDS * RATE - len(samples)))
        mel = whisper_scale(log_mel(padded, self._settings["num_mel_bins"]))
        frames = budget.entering(len(samples) * FRAME_RATE // RATE if self._int8 else FRAMES)
        groups, *tensors = self._encoder(mel=mel, entering=frames, left=budget.left(len(frames)))
        return EncoderStates(dict(zip(self._encoder.outputs[1:], tensors, strict=True)), groups)

    def identify(self, states: EncoderStates, parts: Sequence[slice]) -> Array:
        """For each run of frames, the log odds of each language.

        The decoder is shown one part at a time, so no part needs encoding again.
        """
        state = self._begin(states.tensors, np.stack([states.sizes(part) for part in parts]))
        logprobs, _ = self._step(state, np.full((len(parts), 1), self.vocabulary.start), 0)
        return logprobs[:, list(self.vocabulary.languages.values())]

    def read(
        self,
        windows: Sequence[EncoderStates],
        prompt: Sequence[int],
        limits: Sequence[int],
        forced: Sequence[Sequence[int]] = (),
    ) -> list[Hypothesis]:
        """Decode windows side by side, each to its limit: greedily, or as the `forced` tokens."""
        joined = {
            name: _joined([states.tensors[name] for states in windows])
            for name in windows[0].tensors
        }
        sizes = _joined([states.sizes()[None] for states in windows])
        state = self._begin(joined, sizes)
        hypotheses = [Hypothesis() for _ in windows]
        rows, tokens, position = np.arange(len(windows)), np.tile(prompt, (len(windows), 1)), 0
        while len(rows) and position + tokens.shape[1] <= self._settings["max_target_positions"]:
            logprobs, attention = self._step(state, tokens, position)
            position += tokens.shape[1]
            best = (logprobs + self.vocabulary.barred).argmax(1)
            if forced:
                best = np.array([forced[row][len(hypotheses[row].tokens)] for row in rows.tolist()])
            going = best != self.vocabulary.end
            for at, row in enumerate(rows.tolist()):
                hypothesis = hypotheses[row]
                hypothesis.tokens.append(int(best[at]))
                hypothesis.logprobs.append(float(logprobs[at, best[at]]))
                groups = windows[row].groups
                hypothesis.attention.append(attention[at, groups] / sizes[row, groups])
                going[at] &= len(hypothesis.tokens) < limits[row] and (
                    bool(forced) or not hypothesis.loops()
                )
            rows, tokens = rows[going], best[going, None]
            if len(rows) and not going.all():  # Finished windows cost nothing more.
                state = {name: self._decoder.hold(x.numpy()[going]) for name, x in state.items()}
        return hypotheses

    def _begin(self, tensors: Mapping[str, Array], sizes: Array) -> dict[str, Held]:
        """The decoder's inputs. A merged frame draws the attention of all the frames it holds."""
        bias = np.log(sizes, out=np.full_like(sizes, _UNSEEN), where=sizes > 0)
        heads = self._settings["decoder_attention_heads"]
        empty = np.zeros((len(sizes), heads, 0, self._settings["d_model"] // heads), np.float32)
        pasts = [name for name in self._decoder.outputs if name.startswith("next.")]
        arrays = {**tensors, "bias": bias[:, None, None]}
        arrays |= {name.removeprefix("next."): empty for name in pasts}
        return {name: self._decoder.hold(array) for name, array in arrays.items()}

    def _step(self, state: dict[str, Held], tokens: Array, position: int) -> tuple[Array, Array]:
        new = {"tokens": tokens, "positions": position + np.arange(tokens.shape[1])}
        held = {name: self._decoder.hold(array.astype(np.int64)) for name, array in new.items()}
        outputs = self._decoder.run_held(state | held)
        logprobs, attention = outputs.pop("logprobs"), outputs.pop("attention")
        state |= {name.removeprefix("next."): value for name, value in outputs.items()}
        return logprobs.numpy().copy(), attention.numpy().copy()


def _joined(arrays: Sequence[Array]) -> Array:
    """A batch from batches of one, with zeros where a window has fewer frames than another."""
    shape = np.max([array.shape[1:] for array in arrays], axis=0)
    batch = np.zeros((len(arrays), *shape), arrays[0].dtype)
    for row, (array,) in zip(batch, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return batch
