from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

from longear.library.suggestions import suggest
from longear.tracks.records import Voice


def test_only_voices_by_the_same_encoder_are_compared():
    ada = Voice("Ada", 200, 150, -20, (1.0, 0.0), "one")
    unnamed = SimpleNamespace(
        name="Speaker 1", named=False, voice=replace(ada, speaker="Speaker 1")
    )
    assert [found.name for found in suggest([unnamed], [(ada, Path("a.wav"))])] == ["Ada"]
    assert suggest([unnamed], [(replace(ada, encoder="other"), Path("a.wav"))]) == []
