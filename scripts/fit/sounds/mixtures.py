"""Thirty-second scenes of speech, sounds, ambience and music, with exact labels."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from longear.audio import BLOCK_SECONDS, RATE, Samples
from longear.audio.operators import change_tempo, noise, rms
from longear.models.sound_events.front import STEP
from scripts.fit.sounds import rooms
from scripts.fit.sounds.corpus import WILD, Clip
from scripts.fit.sounds.effects import colour, compress, decibels, narrow, reverberate

LENGTH = int(BLOCK_SECONDS * RATE)
FRAMES = LENGTH // STEP
# How often each label is the bed of a scene. The last few may also go on for minutes.
BEDS = {
    **dict.fromkeys(["rain", "waves", "wind", "fire", "running water"], 4.0),
    **dict.fromkeys(["birds", "crickets", "crowd", "traffic", "train"], 1.2),
    **dict.fromkeys(["engine", "clock tick", "helicopter", "thunder"], 0.3),
}
BEDS_ONLY = {"rain", "waves", "wind", "fire", "running water", "traffic"}
# Talkers make such noises all the time. Far below the voice, they are no event.
FIDGETS = ["breathing", "mouse click", "page turn", "drinking", "footsteps", "keys", "drawer"]
ACTIVE = -30  # dB below a clip's peak: clips have no onsets, so their energy gives them
IN_THE_WILD = 0.45  # of the scenes, in which people talk on their own microphones
EVENT_GAP, SPEECH_GAP = 20, 3  # frames; shorter breaks are part of the sound


@dataclass
class Mixture:
    samples: Samples
    rest: Samples
    """All but the speech."""
    spans: list[tuple[str, int, int]]
    """Label, first frame and the frame after the last."""


class Mixer:
    """Makes mixtures of `clips`. With `vary` off, each sound is left as it was recorded."""

    def __init__(self, clips: list[Clip], rng: Generator, vary: bool) -> None:
        self.rng, self.vary = rng, vary
        self.groups = defaultdict(lambda: defaultdict(list))
        for clip in clips:
            self.groups[clip.label][clip.group].append(clip.samples)
        self.weights = {name: _weights(name, groups) for name, groups in self.groups.items()}
        names = sorted(set(self.groups) - BEDS_ONLY - {"speech", WILD, "music"})
        self.events = {name: min(max(len(self.groups[name]), 5), 25) ** 0.7 for name in names}
        self.beds = {name: weight for name, weight in BEDS.items() if name in self.groups}

    def mix(self, events: int, bed: bool, music: bool, speech: bool) -> Mixture:
        """Levels are in dB against the speech."""
        rng = self.rng
        scene = Mixture(np.zeros(LENGTH, np.float32), np.zeros(LENGTH, np.float32), [])
        if speech and rng.random() < IN_THE_WILD:
            self._add_wild_speech(scene)
        elif speech:
            self._add_speech(scene, uneven=not (bed or music))
        if speech and rng.random() < 0.3:
            scene.samples[:] = reverberate(scene.samples, rng)
        if bed:
            self._add_bed(scene, self._pick(self.beds), rng.uniform(-22, -2))
        if music:
            self._add_bed(scene, "music", rng.triangular(-28, -16, 6))
        for slot in np.linspace(0, FRAMES, events, endpoint=False):
            self._add_event(scene, int(slot + rng.uniform(0, 0.6) * FRAMES / events))
        self._add_room(scene, loudest=-35 if bed else -28 if music else -11)
        scene.samples += scene.rest
        return self._record(scene)

    def _pick(self, weights: dict[str, float]) -> str:
        odds = np.array(list(weights.values()))
        return list(weights)[self.rng.choice(len(odds), p=odds / odds.sum())]

    def _group(self, name: str) -> list[Samples]:
        return self.groups[name][self._pick(self.weights[name])]

    def _piece(self, group: list[Samples], seconds: float) -> Samples:
        x, count = group[self.rng.integers(len(group))], int(seconds * RATE)
        start = self.rng.integers(max(1, len(x) - count))
        return x[start : start + count]

    def _varied(self, x: Samples, spread: float = 0.13) -> Samples:
        if not self.vary:
            return x
        x = colour(x, self.rng, np.exp(self.rng.normal(0, spread)), self.rng.uniform(1, 6))
        return reverberate(x, self.rng) if self.rng.random() < 0.25 else x

    def _add_speech(self, scene: Mixture, uneven: bool) -> None:
        rng, talkers = self.rng, [self._group("speech") for _ in range(2)]
        pauses, at = rng.choice([0.2, 0.3, 0.7, 2.0]), int(rng.exponential(5))
        while at < FRAMES - 3:
            if rng.random() < 0.25:
                talkers.reverse()
            x = self._utterance(talkers[0])
            level = rng.uniform(-40, -10) if uneven and rng.random() < 0.1 else self._loudness()
            place(scene.samples, levelled(x, level), at)
            scene.spans += [("speech", at + a, at + b) for a, b in _active(x, SPEECH_GAP, -27)]
            at += len(x) // STEP + int(10 * rng.exponential(pauses))

    def _add_wild_speech(self, scene: Mixture) -> None:
        """Whole sentences with their backgrounds, sometimes by two people at once."""
        rng = self.rng
        talkers = [self._group(WILD) for _ in range(rng.integers(2, 7))]
        pauses, at = rng.choice([-0.7, -0.3, 0, 1]), int(rng.exponential(5))
        while at < FRAMES - 3:
            x = self._piece(talkers[rng.integers(len(talkers))], 10)
            x = colour(x, rng, np.exp(rng.normal(0, 0.07)), 2)
            clear = 10 * np.log10(rooms.ABOVE_FLOOR * rooms.floor(x) / _power(x).max() + 1e-9)
            place(scene.samples, levelled(x, self._loudness()), at)
            spoken = _active(x, SPEECH_GAP, np.clip(clear, -27, -10))
            scene.spans += [("speech", at + a, at + b) for a, b in spoken]
            at += max(5, len(x) // STEP + int(20 * pauses * rng.random()))

    def _utterance(self, talker: list[Samples]) -> Samples:
        rng = self.rng
        x = self._piece(talker, rng.choice([0.8, 3, 6, 9]))
        x = colour(x, rng, np.exp(rng.normal(0, 0.07)), 2)
        return change_tempo(x, 2 ** rng.uniform(-1.5, 1.5)) if rng.random() < 0.04 else x

    def _loudness(self) -> float:
        return self.rng.normal(0, 2)

    def _add_bed(self, scene: Mixture, name: str, level: float) -> None:
        rng, group = self.rng, self._group(name)
        first, last = (0, FRAMES)
        if rng.random() < 0.3:
            cut = int(rng.integers(60, 240))
            first, last = (0, cut) if rng.random() < 0.5 else (cut, FRAMES)
        count, x = (last - first) * STEP, np.zeros(0, np.float32)
        while len(x) < 1.3 * count:
            x = _cross_fade(x, _trimmed(self._piece(group, 40)))
        x = self._varied(x, 0.1 if name == "music" else 0.15)[:count]
        if name in ("waves", "wind") and self.vary:  # Five-second clips lack the slow swell.
            swell = np.sin(np.arange(len(x), dtype=np.float32) / RATE * rng.uniform(0.4, 1.1))
            x = x * 10 ** (swell * rng.uniform(0, 0.3))
        place(scene.rest, x / (rms(x) + 1e-9) * decibels(level), first)
        scene.spans.append((name, first, first + len(x) // STEP))

    def _add_event(self, scene: Mixture, at: int) -> None:
        rng, name = self.rng, self._pick(self.events)
        group = self._group(name)
        x = _trimmed(self._piece(group, rng.uniform(2, 8) if self.vary else 5))
        if name == "footsteps" and len(x) < RATE:
            pace = int(rng.uniform(0.35, 0.7) * RATE)
            steps = [self._piece(group, pace / RATE) for _ in range(rng.integers(3, 9))]
            x = np.concatenate([np.pad(step, (0, pace - len(step))) for step in steps])
        x = self._varied(x)
        place(scene.rest, levelled(x, rng.triangular(-14, 0, 13)), at)
        scene.spans += [(name, at + a, at + b) for a, b in _active(x, EVENT_GAP, ACTIVE)]

    def _add_room(self, scene: Mixture, loudest: float) -> None:
        """What is heard but is no event: hiss, hum, small noises and bursts of static."""
        rng = self.rng
        kind = rng.random()
        if kind < 0.6:
            tones = (rooms.tone(self._group(WILD)[0], LENGTH // 2, rng) for _ in range(20))
            x = self._varied(next(tone for tone in tones if tone is not None))
            level = max(rng.uniform(-55, loudest), rng.uniform(-55, loudest))
            scene.rest += np.resize(levelled(x, level), LENGTH)
        elif kind < 0.85:
            hiss = colour(noise(LENGTH // 4, rng, rng.uniform(0, 2.5)), rng, 1, 4)
            if rng.random() < 0.25:
                mains = 2 * np.pi * rng.choice([50, 60]) * np.arange(len(hiss)) / RATE
                hiss += sum(np.sin(k * mains) * rng.random() ** 3 for k in range(1, 6)) * rms(hiss)
            scene.rest += np.resize(levelled(hiss, rng.uniform(-60, loudest)), LENGTH)
        for name in rng.choice([name for name in FIDGETS if name in self.groups], rng.integers(4)):
            x = levelled(self._piece(self._group(name), 1.5), rng.uniform(-42, -24))
            place(scene.rest, x, rng.integers(FRAMES))
        if rng.random() < 0.05:
            at, frames = int(rng.integers(FRAMES - 30)), int(rng.integers(30, 250))
            static = noise(frames * STEP, rng, rng.choice([0, 0, 1, 2]))
            place(scene.rest, static * decibels(rng.uniform(-12, 6)), at)

    def _record(self, scene: Mixture) -> Mixture:
        rng = self.rng
        talk = any(name == "speech" for name, _, _ in scene.spans)
        gain = rooms.dynamics(scene.samples, rng) if talk and rng.random() < 0.3 else 1
        peak = float(np.abs(scene.samples * gain).max()) + 1e-9
        gain *= min(decibels(rng.uniform(-42, -20)), 1 / peak)
        samples, rest = scene.samples * gain, scene.rest * gain
        if rng.random() < 0.15:
            samples, rest = narrow(samples, rng), narrow(rest, rng)
        if rng.random() < 0.33:
            samples = compress(samples, rng)
        return Mixture(
            samples, rest, [(n, a, min(b, FRAMES)) for n, a, b in scene.spans if a < FRAMES]
        )


def is_event(name: str, first: int, last: int) -> bool:
    """Whether a labelled span is a sound event, as against speech or a bed."""
    return name not in ("speech", "music", *BEDS_ONLY) and (name not in BEDS or last - first < 90)


def _weights(name: str, groups: dict[str, list[Samples]]) -> dict[str, float]:
    """Origins with more audio are drawn more often, but small ones are not drowned."""
    seconds = {group: sum(map(len, clips)) / RATE for group, clips in groups.items()}
    if name == "speech":
        return {group: min(max(length, 30), 600) for group, length in seconds.items()}
    return {group: length**0.5 for group, length in seconds.items()}


def _power(x: Samples) -> np.ndarray:
    return np.square(np.pad(x, (0, -len(x) % STEP))).reshape(-1, STEP).mean(1)


def _active(x: Samples, gap: int, depth: float) -> list[tuple[int, int]]:
    """The runs of frames within `depth` dB of the loudest, with breaks up to `gap` closed."""
    power = _power(x)
    loud = np.pad(power > power.max() * decibels(2 * depth), gap)
    runs = ndimage.find_objects(ndimage.label(ndimage.binary_closing(loud, np.ones(gap + 1)))[0])
    return [(run.start - gap, run.stop - gap) for (run,) in runs]


def _trimmed(x: Samples) -> Samples:
    runs = _active(x, 1, -45)
    return x[runs[0][0] * STEP : runs[-1][1] * STEP] if runs else x


def levelled(x: Samples, level: float) -> Samples:
    """With its audible part at `level` dB."""
    power = _power(x)
    audible = power[power >= power.max() / 1000].mean()
    return x * np.float32(decibels(level) / np.sqrt(audible + 1e-14))


def _cross_fade(x: Samples, y: Samples) -> Samples:
    count = min(len(x), len(y) // 4, RATE // 4)
    rise = np.linspace(0, 1, count, dtype=np.float32)
    joint = x[len(x) - count :] * np.sqrt(1 - rise) + y[:count] * np.sqrt(rise)
    return np.concatenate([x[: len(x) - count], joint, y[count:]])


def place(track: Samples, x: Samples, frame: int) -> None:
    part = track[frame * STEP :][: len(x)]
    part += x[: len(part)]
