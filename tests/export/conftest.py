import pytest
from exporting import TRACKS
from media import Track, encode, noise

from longear.recording.options import Options
from longear.recording.recording import Recording
from longear.store import Index
from longear.thinkers.factory import thinker_maker


@pytest.fixture
def holding(tmp_path):
    """Makes a recording that holds exactly the given tracks. Its file is made if there is none."""

    def make(tracks=TRACKS, name="my talk.wav", sections=None, summary=()):
        if not (path := tmp_path / name).exists():
            encode(path, Track(noise(3, seed=len(name))))
        entry = Index().entry(path)
        source = entry.source()
        assert source.duration
        entry.save_audio(source)
        entry.tracks = lambda: tracks
        recording = Recording(entry, Options(), thinker_maker(Options()))
        if sections:
            recording.timeline = lambda **_: sections
            recording.summary = lambda **_: list(summary)
            recording.titles = lambda spans, **_: [f"Part {span.clock()}" for span in spans]
        return recording

    return make
