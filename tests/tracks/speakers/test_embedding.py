import numpy as np
import pytest
from voices import blocks_of

from longear.audio import RATE
from longear.span import Span
from longear.tracks.speakers.embedding import Embedder

CLOCK = np.arange(100 * RATE, dtype=np.float32) / RATE  # Each sample is its own time.


class ClockReader:
    """Embeds audio as an angle: a hundredth of the time at its middle."""

    def embed(self, samples):
        angle = np.median(samples) / 100
        return np.array([np.cos(angle), np.sin(angle)])


def times(vectors):
    return 100 * np.arctan2(vectors[:, 1], vectors[:, 0], dtype=float)


def test_each_span_is_heard_in_its_place_whatever_its_order_and_blocks():
    spans = [Span(29, 31.5), Span(1, 2), Span(59.9, 60), Span(40, 85), Span(97, 99)]
    embed = Embedder(ClockReader(), lambda: blocks_of(CLOCK), workers=2)
    assert times(embed(spans)) == pytest.approx([span.middle for span in spans], abs=0.05)


def test_what_the_ledger_holds_is_not_decoded_again_and_other_spans_are():
    passes = []
    embed = Embedder(ClockReader(), lambda: passes.append(1) or blocks_of(CLOCK))
    spans = [Span(1, 2), Span(70, 72)]
    assert (embed(spans) == embed(spans)).all()
    assert len(passes) == 1
    assert times(embed([Span(1, 2), Span(74, 76)])) == pytest.approx([1.5, 75], abs=0.05)
