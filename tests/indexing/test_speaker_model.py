"""Which speaker encoder a recording's tracks are made by, and when they are made again."""

from pathlib import Path

import pytest
from encoders import export

import longear
from longear.errors import ModelError
from longear.indexing import pipeline
from longear.indexing.audio_pass import Listening
from longear.indexing.options import IndexOptions
from longear.jobs import no_progress
from longear.models import voice


def encoders(recording):
    return {heard.encoder for heard in recording.tracks.voices}


def test_another_encoder_keeps_the_words_and_the_names(indexed, tmp_path, monkeypatch):
    monkeypatch.setattr(Listening, "__init__", None)
    before = longear.open(indexed, speaker_model="built-in")
    before.name_speakers({2: "Ada"})
    named = [word for said in before.speech if said.speaker == "Ada" for word in said.words]
    after = longear.open(indexed, speaker_model=export(tmp_path))
    assert [Path(name.partition("@")[0]) for name in encoders(after)] == [tmp_path]
    kept = [word for said in after.speech if said.speaker == "Ada" for word in said.words]
    assert len({*kept} & {*named}) > 0.9 * len(named) > 0
    assert encoders(longear.open(indexed)) == encoders(after)


def test_a_wrong_name_is_an_error_and_changes_nothing(indexed, tmp_path):
    before = longear.open(indexed).tracks
    with pytest.raises(ModelError):
        longear.open(indexed, speaker_model=tmp_path / "missing")
    assert longear.open(indexed).tracks == before


def test_only_indexing_asks_for_the_default_again(indexed, tmp_path, monkeypatch):
    entry = longear.open(indexed, speaker_model="built-in").entry
    served = voice.speaker_encoder(export(tmp_path))
    served.identity = voice.DEFAULT_MODEL
    monkeypatch.setattr(voice, "speaker_encoder", lambda name=None: served)
    assert encoders(longear.open(indexed, speaker_model="auto")) == {voice.BUILT_IN_IDENTITY}
    assert not pipeline.is_current(entry, IndexOptions(), latest=True)
    pipeline.index(entry, IndexOptions(), no_progress, latest=True)
    assert encoders(longear.open(indexed)) == {voice.DEFAULT_MODEL}
