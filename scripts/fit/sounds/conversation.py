"""Mixtures of lively talk. Read speech lacks the things that are most often taken for sounds:

one-word replies, drawn-out vowels, sudden emphasis, noise gates, and breath on the microphone.
"""

import numpy as np
from scipy import ndimage

from longear.audio import RATE, Samples
from longear.audio.operators import change_tempo, noise
from longear.models.sound_events.front import STEP
from scripts.fit.sounds.effects import colour
from scripts.fit.sounds.mixtures import LENGTH, Mixer, Mixture, levelled, place

FADE = RATE // 25


class Conversation(Mixer):
    def _utterance(self, talker: list[Samples]) -> Samples:
        rng = self.rng
        if rng.random() < 0.55:
            x = self._word(self._group("speech") if rng.random() < 0.6 else talker)
        else:
            x = self._piece(talker, rng.uniform(1, 5))
        x = colour(x, rng, np.exp(rng.normal(0.02, 0.11)), rng.uniform(1, 6))
        emphasis = rng.normal(0, rng.uniform(0, 5), len(x) // (3 * STEP) + 2) / 20
        knots = np.linspace(0, len(x), len(emphasis))
        x = x * 10 ** np.interp(np.arange(len(x)), knots, emphasis).astype(np.float32)
        peak = np.abs(x).max() + 1e-9
        if rng.random() < 0.15:  # overloaded
            x = np.tanh(x / peak * rng.uniform(1.5, 5))
        elif rng.random() < 0.35:  # gated
            envelope = ndimage.uniform_filter1d(np.abs(x), FADE)
            x = x * np.minimum(envelope / (peak * rng.uniform(0.01, 0.05)), 1) ** 3
        return x

    def _loudness(self) -> float:
        return self.rng.normal(0, 5)

    def _word(self, talker: list[Samples]) -> Samples:
        """A syllable or two around a vowel, sometimes drawn out as a hesitation is."""
        rng, x = self.rng, self._piece(talker, 1.5)
        vowel = ndimage.uniform_filter1d(np.abs(x), STEP).argmax()
        before, after = (rng.uniform(0.1, 0.35, 2) * RATE).astype(int)
        x = x[max(0, vowel - before) : vowel + after]
        if rng.random() < 0.35:
            x = change_tempo(x, rng.uniform(0.35, 0.8))
        edges = np.minimum(np.arange(len(x)), np.arange(len(x))[::-1] / 2)
        return np.pad(x * np.minimum(edges / FADE, 1).astype(np.float32), (0, 3 * STEP))

    def _add_room(self, scene: Mixture, loudest: float) -> None:
        super()._add_room(scene, loudest)
        rng = self.rng
        if rng.random() < 0.3:
            rumble = np.resize(noise(LENGTH // 4, rng, rng.uniform(2.5, 5)), LENGTH)
            puffs = np.interp(np.arange(LENGTH), np.linspace(0, LENGTH, 90), rng.random(90) ** 8)
            x = rumble * (puffs + rng.uniform(0.02, 0.3)).astype(np.float32)
            place(scene.rest, levelled(x, rng.uniform(-25, -3)), 0)
