"""Divide a recording into passages: the spans of its captions, and the grain of its timeline."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from longear.models.arrays import Floats
from longear.search.transcript import Transcript
from longear.span import Span
from longear.tracks.records import Tracks

MARGIN = 0.4  # seconds of the pause on either side that go with a passage
INTERLUDE = 8.0  # seconds without speech that make a passage of their own
CAPTION_LENGTH = 26.0  # seconds of speech: about what 60 words can sum up. Search ignores it.
CAPTION_SPREAD = 0.3  # natural log
LONGEST = 75.0  # seconds
CUT = 1.5  # log-odds added to every break, since length is now judged apart
NEW_SCENE = 1.0  # log-odds added where music or ambience starts or stops
SCENE_LENGTH = 45.0  # seconds that one passage without speech aims at


def passages(tracks: Tracks, transcript: Transcript, breaks: Floats) -> list[Span]:
    """Spans that cover the recording, end to end."""
    starts, ends = transcript.starts, transcript.ends
    scenes = sorted({t for e in (*tracks.music, *tracks.ambience) for t in (e.start, e.end)})
    odds = np.r_[0, breaks + CUT]
    if len(starts):
        odds[np.abs(starts[:, None] - scenes).argmin(0)] += NEW_SCENE
    stretches = np.flatnonzero(np.r_[np.inf, starts[1:] - ends[:-1], np.inf] >= INTERLUDE)
    cuts, silent_from = [0.0], 0.0
    for first, stop in pairwise(stretches if len(starts) else []):
        if starts[first] - silent_from >= INTERLUDE:
            cuts += _scene_cuts(Span(silent_from, starts[first] - MARGIN), tracks, scenes)
        for index in first + _speech_cuts(starts[first:stop], ends[first:stop], odds[first:stop]):
            cuts.append(max(starts[index] - MARGIN, (ends[index - 1] + starts[index]) / 2))
        silent_from = ends[stop - 1] + MARGIN / 2
    if tracks.duration - silent_from >= INTERLUDE or not len(starts):
        cuts += _scene_cuts(Span(silent_from, tracks.duration), tracks, scenes)
    inner = {round(float(cut), 3) for cut in cuts if cut < tracks.duration - MARGIN}
    return [Span(*pair) for pair in pairwise(sorted({0.0, *inner, tracks.duration}))]


def _speech_cuts(starts: Floats, ends: Floats, odds: Floats) -> np.ndarray:
    """The sentences that open a passage, but for the first: the likeliest division of them all."""
    lasts = np.arange(len(starts))
    earliest = np.minimum(np.searchsorted(starts, ends - LONGEST), lasts)
    # A row for each last sentence, and a column for each first one from the earliest on.
    firsts = np.minimum(earliest[:, None] + np.arange((lasts - earliest).max() + 1), lasts[:, None])
    lengths = np.log((ends[:, None] - starts[firsts] + 1) / CAPTION_LENGTH) / CAPTION_SPREAD
    # Linear in the tails, so that a sure break can still set off a short passage.
    gains = odds[firsts] - 2 * (np.sqrt(1 + lengths**2 / 2) - 1)
    best, opener = np.zeros(len(starts) + 1), np.zeros(len(starts) + 1, int)
    for stop, (own, gain) in enumerate(zip(firsts, gains, strict=True), 1):
        totals = best[own] + gain
        choice = totals.argmax()
        best[stop], opener[stop] = totals[choice], own[choice]
    cuts = [opener[-1]]
    while cuts[-1]:
        cuts.append(opener[cuts[-1]])
    return np.array(cuts[:-1], int)


def _scene_cuts(span: Span, tracks: Tracks, scenes: list[float]) -> Iterator[float]:
    """Cuts at the edges of `span`, where its backgrounds change, and between its sounds."""
    edges = [span.start]
    for time in scenes:
        if edges[-1] + INTERLUDE / 2 <= time <= span.end - INTERLUDE / 2:
            edges.append(time)
    for start, end in pairwise([*edges, span.end]):
        yield start
        count = math.ceil((end - start) / SCENE_LENGTH)
        for time in np.linspace(start, end, count + 1)[1:-1]:
            straddling = (s.start for s in tracks.sounds if s.start > start and s.covers(time))
            yield min(straddling, default=float(time))
    yield span.end
