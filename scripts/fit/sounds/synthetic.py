"""Audio that a formula makes well: electronic sounds, a stream's bubbles, and machine speech."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy import signal

from longear import audio
from longear.audio import RATE
from longear.audio.operators import noise, rms
from longear.tracks.labels import labels
from scripts.fit.sounds.corpus import Clip

VOICES = "en-us en-gb en-us+f3 en+m3 en+f5 de fr+f2 es cmn cmn+f3 cmn+m2 en+klatt".split()  # noqa: SIM905


def make(rng: Generator, recorded: list[Clip]) -> Iterator[Clip]:
    """Clips for training only: validation hears real sounds alone."""
    voices = [c.samples for c in recorded if c.label == "speech" and not c.held]
    makers = [
        ("alarm", 14, _beeps),
        ("phone ring", 14, _ringing),
        ("other", 14, _tone),
        ("music", 14, _tune),
        ("running water", 8, _bubbles),
        ("crowd", 8, lambda rng: _babble(rng, voices)),
    ]
    for label, count, maker in makers:
        for i in range(count):
            yield Clip(label, f"synthetic:{label}{i}", maker(rng).astype(np.float32), False)
    for voice in VOICES:
        for _ in range(8):
            yield Clip("speech", f"synthetic:{voice}", _spoken(rng, voice), False)


def _times(seconds: float) -> np.ndarray:
    return np.arange(int(seconds * RATE)) / RATE


def _wave(rng: Generator, hertz: np.ndarray) -> np.ndarray:
    """A tone that follows `hertz`, pure or with overtones."""
    phase = 2 * np.pi * np.cumsum(hertz) / RATE
    fall = rng.choice([1.0, 2.0, 12.0])
    return sum(np.sin(k * phase) * (k * hertz < RATE / 2) / k**fall for k in range(1, 7))


def _beeps(rng: Generator) -> np.ndarray:
    t, period, burst = _times(5), rng.uniform(0.1, 0.7), rng.integers(3, 6)
    on = (t / period % 1 < rng.uniform(0.4, 0.7)) & (t // period % rng.choice([burst, 8]) < burst)
    return _wave(rng, np.full(len(t), rng.uniform(600, 4200))) * on


def _ringing(rng: Generator) -> np.ndarray:
    """An electronic trill between two notes, or a pair of struck bells."""
    t, rate, pitch = _times(5), rng.uniform(9, 24), rng.uniform(650, 1900)
    on = t % rng.uniform(2, 3.2) < rng.uniform(0.9, 1.7)
    if rng.random() < 0.6:
        return _wave(rng, pitch * np.where(t * rate % 1 < 0.5, 1, rng.uniform(1.15, 1.35))) * on
    partials = sum(np.sin(2 * np.pi * f * t) for f in pitch * rng.uniform(0.8, 4, 7))
    strikes = on & (np.diff(t * rate // 1, prepend=-1) > 0)
    return signal.fftconvolve(strikes * 1.0, partials * np.exp(-t * rng.uniform(5, 12)))[: len(t)]


def _tone(rng: Generator) -> np.ndarray:
    t, pitch = _times(rng.uniform(0.3, 5)), 2 ** rng.uniform(6.5, 11.5)
    return _wave(rng, pitch * 2 ** (rng.choice([0, 0, 0, 1, -1]) * t / t[-1]))


def _tune(rng: Generator) -> np.ndarray:
    t, beat, key = _times(20), rng.uniform(0.15, 0.5), rng.uniform(80, 200)
    lines = []
    for octave in range(3):
        length = beat * rng.choice([1, 2, 4])
        notes = rng.choice([0, 2, 4, 5, 7, 9, 12], 200)[(t // length).astype(int)]
        decay = np.exp(-(t % length) * rng.uniform(0, 6))
        lines.append(_wave(rng, key * 2 ** (octave + notes / 12)) * decay * rng.uniform(0.2, 1))
    return sum(lines)


def _bubbles(rng: Generator) -> np.ndarray:
    """Water sounds through its bubbles, each a dying tone that rises (van den Doel, 2005)."""
    water, lowest = np.zeros(13 * RATE), rng.uniform(8.3, 9.5)
    for _ in range(int(12 * 2 ** rng.uniform(7, 10))):
        hertz = 2 ** rng.triangular(lowest, lowest + 1.5, 12.8)
        damping = 0.043 * hertz + 0.0014 * hertz**1.5
        t, at = _times(5 / damping), rng.integers(12 * RATE)
        bubble = np.sin(2 * np.pi * hertz * t * (1 + 0.04 * damping * t)) * np.exp(-damping * t)
        water[at : at + len(t)] += bubble * rng.random() ** 4 / hertz**0.5
    water = water[: 12 * RATE]
    return water / rms(water) + noise(len(water), rng, 1) * rng.uniform(0.1, 0.7)


def _babble(rng: Generator, voices: list[np.ndarray]) -> np.ndarray:
    talkers = [voices[i] for i in rng.choice(len(voices), rng.integers(12, 40))]
    return sum(np.roll(np.resize(x / rms(x), 15 * RATE), rng.integers(15 * RATE)) for x in talkers)


def _spoken(rng: Generator, voice: str) -> np.ndarray:
    words = [w for label in labels().values() for w in label.wordings]
    text = " ".join(rng.choice([w for w in words if w.isascii() != voice.startswith("cmn")], 8))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "speech.wav")
        pace = str(rng.integers(130, 200))
        subprocess.run(["espeak-ng", "-v", voice, "-s", pace, "-w", path, text], check=True)
        return audio.read(path)
