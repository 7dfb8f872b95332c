"""Made-up speech and video for the tests of exports."""

import re
from fractions import Fraction

import av
import numpy as np
from media import beeping

from longear.span import Span
from longear.tracks.records import Event, Tracks, Utterance, Voice, Word

LONG = (
    "During a winter test in the north of the country, half of the batteries died in a single "
    "night, so we had to find a new supplier and then repeat every safety test."
)
CHINESE = "我们明天下午讨论预算和部署方案，然后再决定什么时候把新的气象站送到北方的农场去。"
HEBREW = "שלום לכולם, זו בדיקה של Red Hat."


def said(text, start, speaker="A", language="en", pace=0.3):
    parts = re.findall(r".[，。]?", text) if language == "zh" else text.split()
    words = [Word(start + pace * n, start + pace * (n + 1), part) for n, part in enumerate(parts)]
    return Utterance.of(words, language, speaker)


TRACKS = Tracks(
    duration=3700,
    speech=(
        said("Hello there.", 1),
        said(LONG, 2, "B"),
        said('She said "stop".', 23, "B"),
        said("Across the hour we go.", 3599.4),
    ),
    sounds=(Event(5, 6, "cough", 0.9), Event(15, 17, "dog", 0.8), Event(16, 18, "knock", 0.7)),
    music=(Event(30, 90, "music", 0.9, (("tempo", 96.0),)),),
    edits=(Event(100, 102, "silence", 1.0),),
    voices=(Voice("A", 110, 150, -20), Voice("B", None, 160, -22)),
    damage=(Span(200, 203), Span(3700, 4000)),
)


def film(path, rate=Fraction(25), seconds=8, beep=5.0, origin=0, kept=lambda number: True):
    """Eight bars show each frame's number in binary. Key frames are four seconds apart."""
    with av.open(str(path), "w") as file:
        options = {"g": "100", "sc_threshold": "0", "crf": "10"}
        picture = file.add_stream("libx264", rate, options, width=128, height=64)
        sound = file.add_stream("aac", 16_000, layout="mono")
        packets = []
        for number in filter(kept, range(round(seconds * rate))):
            bars = np.unpackbits(np.uint8([number])).repeat(16) * 255
            frame = av.VideoFrame.from_ndarray(np.tile(bars, (64, 1)), "gray")
            frame.pts, frame.time_base = number + round(origin * rate), 1 / rate
            packets += picture.encode(frame)
        frame = av.AudioFrame.from_ndarray(beeping(seconds, beep)[None], "fltp", "mono")
        frame.sample_rate, frame.pts = 16_000, origin * 16_000
        packets += picture.encode(None) + sound.encode(frame) + sound.encode(None)
        file.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def frame_numbers(path):
    with av.open(str(path)) as file:
        rows = (frame.to_ndarray(format="gray")[32] for frame in file.decode(video=0))
        return [int(np.packbits(row[len(row) // 16 :: len(row) // 8] > 128)[0]) for row in rows]
