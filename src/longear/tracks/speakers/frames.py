"""What is stored of the voices, 12.5 times a second.

pitch     Hz, or 0 where there is none
level     dB relative to full scale
channels  each channel's part of the amplitude, as bytes of a unit vector
"""

from longear.span import Span
from longear.tracks.frames import frames_in

FRAME_RATE = 12.5


def during(span: Span) -> slice:
    return frames_in(span, FRAME_RATE)
