"""From one block's log-mel to its frames.

edit_chances  the tempo network's probability of each class, as bytes, 12.5 times a second
bands         a coarse spectrum in half decibels, twice as often
"""

import numpy as np

from longear.models.arrays import Floats
from longear.models.voice.tempo import STRIDE, edit_frames
from longear.tracks.frames import Frames

BANDS = 40


def measure(mel: Floats) -> Frames:
    whole = np.pad(mel, ((0, -len(mel) % STRIDE), (0, 0)), "edge")
    power = (10**whole).reshape(-1, STRIDE // 2, BANDS, mel.shape[1] // BANDS).mean((1, 3))
    return {
        "edit_chances": np.rint(255 * edit_frames(mel)).astype(np.uint8),
        # The mel's floor of -100 dB is 0, and a full-scale tone stays under 255.
        "bands": np.rint(20 * (np.log10(power) + 10)).clip(0, 255).astype(np.uint8),
    }
