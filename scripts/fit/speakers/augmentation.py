"""Batches of speech as other people would say it.

Speech is kept as cepstra, in which the vocal tract (the first few coefficients) and the pitch (the
rest) can be scaled apart by one product. A scaled vocal tract is a new person. A scaled pitch is
the same person: people in conversation range far wider than people who read aloud.
"""

import numpy as np
import torch
from scipy import fft, ndimage
from torch import Tensor

from longear.audio import Samples
from longear.models.mel import HOP, WINDOW, log_mel
from scripts.fit.channels import BINS, recorded
from scripts.fit.voice_clips import excerpt

ENVELOPE = 32  # cepstral coefficients: 2 ms, which is under the period of any speaking voice
PITCH_STEP, PITCH_STEPS = 1.02, 14  # The pitch strays by up to this many steps of this ratio.
QUIET = 30  # dB under a clip's peak; longer stretches than `PAUSE` of this are cut out
PAUSE = 21  # frames


def cepstra(samples: Samples) -> np.ndarray:
    """Of the natural log of power, as (frames, `BINS`), without long pauses."""
    frames = np.lib.stride_tricks.sliding_window_view(samples, WINDOW)[::HOP]
    power = np.abs(fft.rfft(frames * np.hanning(WINDOW + 1)[:-1].astype(np.float32))) ** 2
    level = power[:, 4:].sum(1)
    loud = ndimage.maximum_filter1d(level > np.percentile(level, 97) / 10 ** (QUIET / 10), PAUSE)
    return fft.idct(np.log(power[loud] + 1e-9), 1).astype(np.float16)


def _synthesis(tract: float, pitch: float) -> Tensor:
    """The matrix from cepstra to log spectra, with the envelope and the harmonics each scaled."""
    quefrency = torch.arange(BINS)[:, None]
    scale = torch.where(quefrency < ENVELOPE, tract, pitch)
    twice = 1 + ((quefrency > 0) & (quefrency < BINS - 1))
    return twice * torch.cos(torch.pi * quefrency * torch.linspace(0, 1, BINS) / scale)


class Augmenter:
    """Draws log-mel crops of `people`, over `beds`.

    Each of `tracts`, a scale of frequency, makes a class of each person. `lively` is the share of
    the crops whose pitch strays.
    """

    def __init__(
        self, people: list[np.ndarray], beds: list[Samples], tracts: list[float], lively: float
    ) -> None:
        self.people, self.lively, self.rng = people, lively, np.random.default_rng(0)
        self.beds = [10 ** log_mel(bed) for bed in beds]
        self.classes = len(people) * len(tracts)
        favour = [1.5 if tract == 1 else 1 for tract in tracts]
        shares = np.outer([len(person) ** 0.7 for person in people], favour).ravel()
        self.shares = shares / shares.sum()
        strays = PITCH_STEP ** np.arange(-PITCH_STEPS, PITCH_STEPS + 1)
        self.matrices = [[_synthesis(t, t * stray) for stray in strays] for t in tracts]

    def batch(self, count: int, frames: int) -> tuple[Tensor, Tensor]:
        """log10 mel power as (count, frames, bands), and each crop's class."""
        classes = self.rng.choice(self.classes, count, p=self.shares)
        spectra = torch.stack([self._spoken(who, frames) for who in classes])
        beds = torch.tensor(np.stack([excerpt(self.beds, frames, self.rng) for _ in classes]))
        return recorded(spectra.exp(), beds), torch.tensor(classes)

    def _spoken(self, who: int, frames: int) -> Tensor:
        person, tract = divmod(who, len(self.matrices))
        stray = round(self.rng.normal(0, 5)) if self.rng.random() < self.lively else 0
        matrix = self.matrices[tract][np.clip(stray + PITCH_STEPS, 0, 2 * PITCH_STEPS)]
        return torch.tensor(excerpt([self.people[person]], frames, self.rng)).float() @ matrix
