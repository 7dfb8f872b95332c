"""Recordings assembled from the clips, on which the speakers' and edits' thresholds are set.

No speech model is run: each run of speech is cut into even pieces that stand in for its words.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.signal import fftconvolve

from longear.audio import BLOCK_SECONDS, RATE, Block, Samples, operators
from longear.audio.operators import Edit, rms
from longear.models.mel import log_mel
from longear.span import Span
from longear.tracks.edits import measuring as edit_measuring
from longear.tracks.frames import Frames
from longear.tracks.records import Tracks, Utterance, Word
from longear.tracks.runs import runs
from longear.tracks.speakers import measuring as speaker_measuring
from scripts.fit.voice_clips import Clips, excerpt

WORD = 0.3  # seconds
DRIFT = 2.0  # dB between one chapter and the next, which no detector should take for an edit
TICK = RATE // 50
EDIT_KINDS = [kind for kind in operators.KINDS if kind != "sound"]


@dataclass
class Trial:
    samples: Samples
    speech: list[Utterance]
    edits: Sequence[Edit] = ()

    def tracks(self) -> Tracks:
        return Tracks(len(self.samples) / RATE, tuple(self.speech))

    def blocks(self) -> Iterator[Block]:
        for first in range(0, len(self.samples), BLOCK_SECONDS * RATE):
            samples = self.samples[first : first + BLOCK_SECONDS * RATE]
            yield Block(first / RATE, samples, samples[None])

    def frames(self) -> Frames:
        blocks = []
        for block in self.blocks():
            mel = log_mel(np.pad(block.samples, (0, -len(block.samples) % (RATE // 10))))
            blocks.append(speaker_measuring.measure(block, len(mel)) | edit_measuring.measure(mel))
            blocks[-1]["speech"] = np.zeros(len(mel) // 10)  # Only the words show speech here.
        return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}


def conversation(clips: Clips, people: int, seconds: float, rng: np.random.Generator) -> Trial:
    """Held-out speakers in turns of any length from a word up, some in one room or over a bed."""
    names = rng.choice(list(clips.held_out), people, replace=False)
    left = {name: np.concatenate(clips.held_out[name]) for name in names}
    turns, name = [], None
    while left and sum(len(turn) for _, turn in turns) < seconds * RATE:
        name = rng.choice([other for other in left if other != name] or [name])
        turn, left[name] = np.split(left[name], [round(np.exp(rng.uniform(-0.5, 2.7)) * RATE)])
        turns.append((str(name), turn))
        left = {other: rest for other, rest in left.items() if len(rest) > RATE}
    trial = _joined(turns)
    if rng.random() < 0.5:
        echo = rng.standard_normal(RATE // 2) * np.exp(-np.arange(RATE // 2) / 900) / 40
        echo[0] = 1
        trial.samples = fftconvolve(trial.samples, echo)[: len(trial.samples)].astype(np.float32)
    return _with_bed(trial, clips, rng)


def readings(
    voices: dict[str, list[Samples]], clips: Clips, rng: np.random.Generator
) -> Iterator[Trial]:
    """Each pair of long readings, one after the other. A reader's chapters keep near one level."""
    names = [name for name, takes in voices.items() if sum(map(len, takes)) > 120 * RATE]
    rng.shuffle(names)
    for pair in zip(names[::2], names[1::2], strict=False):
        takes = []
        for name in pair:
            sittings = np.array_split(np.arange(len(voices[name])), _sittings(len(voices[name])))
            level = 0.05 * 10 ** rng.uniform(-0.3, 0.3)
            for sitting in sittings:
                gain = level / rms(np.concatenate([voices[name][i] for i in sitting]))
                gain *= 10 ** (rng.normal(0, DRIFT) / 20)
                takes += [(name, voices[name][i] * gain) for i in sitting]
        yield _with_bed(_joined(takes), clips, rng)


def lively(reading: Trial, clips: Clips, rng: np.random.Generator) -> Trial:
    """As people talk: some phrases are louder or softer, and some are another's, under one name."""
    samples, strangers = reading.samples.copy(), list(clips.wild.values())
    starts = [round(utterance.start * RATE) - TICK for utterance in reading.speech[1:]]
    at, spread = 0, rng.uniform(2, 4.5)
    while at < len(starts) - 3:
        count = rng.integers(1, 3)
        part = samples[starts[at] : starts[at + count]]
        if rng.random() < 0.06:
            other = np.resize(strangers[rng.integers(len(strangers))][0][RATE // 2 :], len(part))
            part[:] = other * (rms(part) / (rms(other) + 1e-9))
        if rng.random() < 0.5:
            part *= 10 ** (rng.normal(0, spread) / 20)
        at += count
    # The room stays as it is, though a noise suppressor may hide it.
    room = operators.noise(10 * RATE, rng, 1) * rms(samples) * 10 ** (-rng.uniform(25, 55) / 20)
    return Trial(samples + np.resize(room, len(samples)), reading.speech)


def edited(trial: Trial, kind: operators.Kind, rng: np.random.Generator) -> Trial:
    """With three edits of one kind, each anywhere in its own third and in the usual ranges."""
    third = len(trial.samples) / RATE / 3
    edits = []
    for part in range(3):
        length = rng.uniform(*operators.EDIT_SECONDS)
        start = part * third + rng.uniform(10, third - length - 10)
        amount = rng.uniform(*operators.USUAL_AMOUNTS[kind])
        clip = (
            operators.noise(round(length * RATE), rng, rng.choice(3)) if kind == "noise" else None
        )
        edits.append(Edit(start, start + length, kind, amount, clip))
    result = operators.apply(trial.samples, edits)
    speech = [
        Utterance.of(map(result.time_map.move, utterance.words), "en", utterance.speaker)
        for utterance in trial.speech
    ]
    return Trial(result.samples, speech, result.edits)


def _sittings(takes: int) -> int:
    """The clips come seven or ten to a chapter."""
    return takes // next((size for size in (7, 10) if takes % size == 0), takes)


def _with_bed(trial: Trial, clips: Clips, rng: np.random.Generator) -> Trial:
    """Half of the recordings get music or ambience under a part of them."""
    if rng.random() < 0.5:
        length = round(len(trial.samples) * rng.uniform(0.1, 0.5))
        bed = excerpt(clips.music + clips.ambience, length, rng)
        start = rng.integers(len(trial.samples) - length)
        gain = rms(trial.samples) / rms(bed) * 10 ** (-rng.uniform(8, 20) / 20)
        trial.samples[start : start + length] += gain * bed
    return trial


def _joined(turns: Sequence[tuple[str, Samples]]) -> Trial:
    starts = np.cumsum([0, *(len(samples) for _, samples in turns)]) / RATE
    speech = [
        Utterance.of(_words(span.shift(float(start))), "en", name)
        for (name, samples), start in zip(turns, starts, strict=False)
        for span in _phrases(samples)
    ]
    return Trial(np.concatenate([samples for _, samples in turns]), speech)


def _phrases(samples: Samples) -> list[Span]:
    power = np.square(samples[: len(samples) // TICK * TICK]).reshape(-1, TICK).mean(1)
    loud = runs(power > max(power.max() / 500, 1e-5), gap=15)
    spans = (Span(run.start * TICK / RATE, run.stop * TICK / RATE) for run in loud)
    return [span for span in spans if span.duration > WORD / 2]


def _words(span: Span) -> list[Word]:
    edges = np.linspace(span.start, span.end, max(1, round(span.duration / WORD)) + 1).tolist()
    return [Word(start, end, "word") for start, end in pairwise(edges)]
