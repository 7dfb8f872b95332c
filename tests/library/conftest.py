import shutil

import pytest
from libraries import add_recording

import longear
from longear.store import Index
from longear.tracks.records import Event, Tracks, Voice
from scripts import read_out, utterance

COUNCIL = read_out(
    [
        "Good evening, and welcome to the meeting of the town council.",
        "The old bridge over the river has been closed since the flood.",
        "Engineers found deep cracks in two of its pillars.",
        "Mending it will cost four million, says Okonkwo.",
        "Next we turn to the opening hours of the public library.",
        "Okonkwo wants it to stay open on Sundays.",
    ]
)
KITCHEN = (
    *read_out(["Knead the dough for ten minutes.", "Let it rise somewhere warm."], "Speaker 1"),
    utterance(700, 705, "My neighbour Okonkwo taught me this recipe.", "Speaker 2"),
    utterance(706, 711, "Her dog once stole a whole loaf from the table.", "Speaker 2"),
)
NEWS = read_out(
    ["今天股市大幅下跌。", "许多投资者损失惨重。", "明天北京将有大雪。", "政府公布了新的预算。"]
)
RECORDINGS = {
    "council.wav": Tracks(
        60,
        COUNCIL,
        sounds=(Event(40, 41, "cough", 0.6), Event(50, 51, "cough", 0.6)),
        voices=(Voice("Speaker 1", 120, 150, -20, (1.0, 0.0, 0.0)),),
    ),
    "season/kitchen.wav": Tracks(
        720,
        KITCHEN,
        sounds=(Event(20, 22, "dog", 0.7), Event(698, 699, "cough", 0.9)),
        voices=(
            Voice("Speaker 1", 200, 150, -20, (0.0, 1.0, 0.0)),
            Voice("Speaker 2", 120, 150, -20, (0.96, 0.0, 0.28)),
        ),
    ),
    "新闻.wav": Tracks(30, NEWS),
    "silent.wav": Tracks(10),
}


@pytest.fixture
def folder(indexed, tmp_path):
    """The example and four scripted recordings, all indexed."""
    for name, tracks in RECORDINGS.items():
        add_recording(tmp_path / "library" / name, tracks, Index().entry(indexed))
    shutil.copy(indexed, tmp_path / "library")
    return tmp_path / "library"


@pytest.fixture
def library(folder):
    return longear.Library(folder)
