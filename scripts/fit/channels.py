"""What microphones, rooms and telephone lines do to speech, done quickly on batches of spectra."""

import torch
from torch import Tensor
from transformers.audio_utils import mel_filter_bank

from longear.audio import RATE
from longear.models.mel import WINDOW

BINS = WINDOW // 2 + 1
BANDS = 80
TELEPHONED = 0.35
ECHOING = 0.3

_HERTZ = torch.linspace(0, RATE / 2, BINS)
_FILTERS = torch.tensor(mel_filter_bank(BINS, BANDS, 0, RATE / 2, RATE, "slaney", "slaney")).float()


def recorded(power: Tensor, beds: Tensor) -> Tensor:
    """log10 mel power, from power as (count, frames, `BINS` or `BANDS`) and the beds' mel power."""
    count = len(power)
    line = _lines(count)
    response = _microphones(count) * line
    if power.shape[2] == BINS:
        speech = _echoed((power * response) @ _FILTERS)
    else:
        speech = _echoed(power * _by_band(response))
    beds = beds * _by_band(line)
    ratio = speech.mean((1, 2), keepdim=True) / (beds.mean((1, 2), keepdim=True) + 1e-12)
    snr = 7 + 43 * torch.rand(count, 1, 1)
    return _gated((speech + beds * ratio * 10 ** (-snr / 10) + 1e-12).log10())


def _by_band(response: Tensor) -> Tensor:
    return response @ _FILTERS / _FILTERS.sum(0)


def _microphones(count: int) -> Tensor:
    """A mild change of colour. More would hide a useful cue to the speaker: whose microphone."""
    ripples = torch.arange(1, 9)
    curves = torch.cos(ripples[:, None] * torch.pi * torch.linspace(0, 1, BINS) ** 0.6)
    depth = 0.8 * torch.rand(count, 1, 1)
    return ((depth * torch.randn(count, 1, len(ripples)) / ripples**0.75) @ curves).exp()


def _lines(count: int) -> Tensor:
    """The power that passes at each frequency: a telephone's band, or a codec's."""
    kind, low, high, steep = torch.rand(4, count, 1, 1)
    phone = kind < TELEPHONED
    highest = torch.where(phone, 3400 + 500 * high, 5000 + 15000 * high)
    lowest = torch.where(phone, 30 + 330 * low**0.7, 10 + 150 * low**3)
    rumble = 1 / (1 + (lowest / _HERTZ.clamp(min=5)) ** (4 + 16 * steep))
    return rumble * 10 ** (-((_HERTZ - highest) / 40).clamp(0, 9))


def _echoed(power: Tensor) -> Tensor:
    count, frames = int(ECHOING * len(power)), power.shape[1]
    lag = torch.arange(frames)[:, None] - torch.arange(frames)
    decay = torch.empty(count, 1, 1).uniform_(1.5, 5)  # frames: an RT60 of 0.2 to 0.7 s
    tails = (-lag.clamp(0, 60) / decay).exp() * ((lag > 0) & (lag < 60)) / decay
    echo = (1.5 * torch.rand(count, 1, 1) ** 2 * tails) @ power[:count]
    power[:count] += echo * (0.6 * torch.randn_like(echo)).exp()
    return power


def _gated(mel: Tensor) -> Tensor:
    """Noise suppressors and thin codecs push what is faint further down."""
    count = len(mel) // 5
    knee = mel[-count:].amax((1, 2), keepdim=True) - torch.empty(count, 1, 1).uniform_(3, 5.5)
    mel[-count:] -= torch.rand(count, 1, 1) * (knee - mel[-count:]).clamp(0, 1.5)
    return mel
