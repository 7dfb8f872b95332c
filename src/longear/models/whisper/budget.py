"""How many frames the encoder spends on a window, so that a short one costs little.

audio                 padding
||||||||||||||||||||  |   |   |   |     the frames that enter
| || |  | ||| |  | |  |       |         those that are left after merging
"""

import numpy as np
from numpy.typing import NDArray

FRAMES = 1500  # that Whisper was trained on, in every window

# The model keeps notes in the padding, and loses its way with much less of it than this.
_PADDING_STEP = 8
_MARGIN = 16  # frames of padding kept whole, in which the last word dies away

# The share of a full window that each round of merging leaves, before the layer at each sixth of
# the encoder's depth. Merging little and often, and late, costs least accuracy.
ROUNDS = ((1, 0.87), (1, 0.76), (2, 0.67), (2, 0.6), (3, 0.55), (4, 0.5), (5, 0.47))


def entering(heard: int) -> NDArray[np.int64]:
    """The frames to encode, of a window with `heard` frames of audio. Each stands for those that
    follow it, up to the next."""
    whole = min(heard + _MARGIN, FRAMES)
    return np.concatenate((np.arange(whole), np.arange(whole, FRAMES, _PADDING_STEP)))


def left(frames: int) -> NDArray[np.int64]:
    """What each round leaves of `frames`. Few are merged less, as there is less to gain."""
    shares = np.array([share for _, share in ROUNDS]) ** (frames / FRAMES)
    return np.asarray(np.rint(frames * shares), np.int64)
