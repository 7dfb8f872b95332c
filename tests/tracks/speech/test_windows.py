import numpy as np
import pytest

from longear.models.whisper.budget import FRAMES
from longear.models.whisper.model import FRAME_RATE
from longear.tracks.speech.windows import STEP, framed, pack, speech_only


def talk_like(seed, seconds=200):
    """Noise where somebody speaks and silence between, with a flag for each frame."""
    rng = np.random.default_rng(seed)
    lengths = np.ravel([rng.integers(20, 400, 200), rng.choice([25, 40, 300], 200)], "F")
    speaking = np.repeat(np.arange(400) % 2 == 0, lengths)[: seconds * FRAME_RATE]
    samples = rng.normal(0, 0.1, (len(speaking), STEP)) * speaking[:, None]
    return framed(0, samples.astype(np.float32).ravel(), speaking.astype(np.float32))


def windows_of(whole, block):
    blocks = (whole[first : first + block] for first in range(0, len(whole), block))
    return list(pack(speech_only(blocks)))


@pytest.mark.parametrize("seed", range(5))
def test_every_spoken_frame_is_in_one_window_with_its_own_samples(seed):
    whole = talk_like(seed)
    windows = windows_of(whole, FRAMES)
    clock = np.concatenate([window.clock for window in windows])
    assert max(map(len, windows)) <= FRAMES
    assert (np.diff(clock) > 0).all()
    assert set(np.flatnonzero(whole.speech)) < set(clock)
    assert np.array_equal(np.concatenate([w.samples for w in windows]), whole.samples[clock])


@pytest.mark.parametrize("seed", range(5))
def test_windows_are_cut_in_pauses_and_leave_long_ones_out(seed):
    whole = talk_like(seed)
    windows = windows_of(whole, FRAMES)
    assert all(window.speech[0] == 0 for window in windows[1:])
    assert sum(map(len, windows)) < 0.9 * len(whole)


def test_windows_do_not_depend_on_the_size_of_the_blocks():
    small, large = ([w.clock.tolist() for w in windows_of(talk_like(0), n)] for n in (7, 4000))
    assert small == large


def test_silence_gives_no_window():
    assert windows_of(framed(0, np.zeros(STEP * 4000, np.float32), np.zeros(9)), FRAMES) == []


def test_a_faint_phrase_is_brought_up_and_a_loud_one_left_alone():
    loud = np.random.default_rng(0).normal(0, 0.1, STEP * 100).astype(np.float32)
    samples = np.concatenate([loud, 0 * loud, loud / 50])
    first, _, last = framed(0, samples, np.ones(3)).audio().reshape(3, -1)
    assert np.array_equal(first, loud)
    assert last.std() > 0.3 * loud.std()
