import numpy as np
import pytest

from longear import audio
from longear.models.sound_events import FrontEnd
from longear.tracks import sounds


@pytest.fixture(scope="session")
def hear():
    """From samples to frames, a block at a time, as indexing does it."""
    front_end, size = FrontEnd(), audio.BLOCK_SECONDS * audio.RATE

    def frames(samples, sound_model=None):
        parts = np.split(samples.astype(np.float32), range(size, len(samples), size))
        blocks = [audio.Block(0, part, part[None]) for part in parts]
        each = [
            sounds.measure(block, front_end.features(block.samples), sound_model)
            for block in blocks
        ]
        return {name: np.concatenate([one[name] for one in each]) for name in each[0]}

    return frames


@pytest.fixture(scope="session")
def samples(talk):
    return audio.read(talk)


@pytest.fixture(scope="session")
def frames(hear, samples):
    return hear(samples)


@pytest.fixture(scope="session")
def piece(samples):
    """The example's samples between two times, as a copy."""
    return lambda start, end: samples[round(start * audio.RATE) : round(end * audio.RATE)].copy()
