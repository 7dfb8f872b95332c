"""One recording: where its sounds go, and its samples."""

import random
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from longear.audio import RATE, Samples
from longear.audio.operators import Edit, apply
from longear.data.clip_pool import ClipPool
from longear.data.clips import Clip
from longear.data.records import Language, Sound
from longear.errors import InputError

LONGEST = 1800  # seconds: a recording is made whole in memory
GAP = 1  # second, at least, between sounds
BACKGROUND_LEVELS = (-45.0, -38.0)  # dB of full scale: room for a loud sound's peaks above it
LOUDEST = 30  # dB over the background
FADE = np.linspace(0, 1, RATE // 200, dtype=np.float32)  # Keeps joins from clicking.


@dataclass(frozen=True)
class Recipe:
    """Each range is drawn from evenly. Times are whole seconds, as LAT-Bench's answers are."""

    seconds: tuple[int, int] = (60, 120)
    events: tuple[int, int] = (3, 5)
    """How many sounds a recording has, each with another label."""
    length: tuple[int, int] = (4, 10)
    """Seconds that a sound lasts."""
    level: tuple[int, int] = (10, 20)
    """dB over the background."""
    labels: tuple[str, ...] = ()
    background_kinds: tuple[str, ...] = ()
    section_per_sound: bool = False
    """Whether the timeline may pass the paper's number of sections, to give each sound its own."""
    language: Language = "EN"
    seed: int = 0

    def __post_init__(self) -> None:
        limits = {"seconds": LONGEST, "events": LONGEST, "length": LONGEST, "level": LOUDEST}
        for name, most in limits.items():
            (low, high), least = getattr(self, name), int(name != "level")
            if not least <= low <= high <= most:
                raise InputError(f"--{name} runs upwards within {least}-{most}, not {low}-{high}")
        if (needed := self.events[1] * (self.length[1] + GAP) - GAP) > self.seconds[0]:
            raise InputError(
                f"{self.events[1]} sounds of {self.length[1]} s need {needed} s; "
                "raise --seconds, or lower --events or --length"
            )


@dataclass(frozen=True)
class Scene:
    samples: Samples
    sounds: tuple[Sound, ...]
    background: Clip


def compose(
    recipe: Recipe, sounds: ClipPool, backgrounds: ClipPool, split: str, rng: random.Random
) -> Scene:
    duration = rng.randint(*recipe.seconds)
    labels = rng.sample(sounds.labels(split), rng.randint(*recipe.events))
    lengths = [rng.randint(*recipe.length) for _ in labels]
    edits, planted = [], []
    for label, start, length in zip(labels, _starts(lengths, duration, rng), lengths, strict=True):
        overlay, _ = _joined(sounds, split, label, length, rng)
        edits.append(Edit(start, start + length, "sound", rng.uniform(*recipe.level), overlay))
        planted.append(Sound(float(start), float(start + length), label, label))
    bed, clip = _joined(backgrounds, split, rng.choice(backgrounds.labels(split)), duration, rng)
    bed *= 10 ** (rng.uniform(*BACKGROUND_LEVELS) / 20)
    return Scene(apply(bed, edits).samples, tuple(planted), clip)


def _starts(lengths: list[int], duration: int, rng: random.Random) -> list[int]:
    """Any arrangement in which the sounds lie apart is as likely as any other."""
    spare = duration - sum(lengths) - GAP * (len(lengths) - 1)
    marks = sorted(rng.sample(range(spare + len(lengths)), len(lengths)))
    taken = accumulate((length + GAP - 1 for length in lengths), initial=0)
    return [mark + before for mark, before in zip(marks, taken, strict=False)]


def _joined(
    pool: ClipPool, split: str, label: str, seconds: int, rng: random.Random
) -> tuple[Samples, Clip]:
    """Clips of one label end to end, the first from some way in, and the last one drawn."""
    joined, filled = np.empty(seconds * RATE, np.float32), 0
    while True:
        clip, samples = pool.draw(split, label, rng)
        piece = samples[0 if filled else rng.randrange(len(samples) // 2) :][: len(joined) - filled]
        placed = joined[filled : filled + len(piece)]
        placed[:] = piece
        placed[: len(FADE)] *= FADE[: len(piece)]
        placed[-len(FADE) :] *= FADE[::-1][-len(piece) :]
        if (filled := filled + len(piece)) == len(joined):
            return joined, clip
