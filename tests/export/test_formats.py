"""Annotations and JSON, read back by a parser other than ours, and where an export may go."""

import json
from importlib.resources import files

import jsonschema
import pytest
from exporting import TRACKS, said
from praatio import textgrid

from longear import export
from longear.errors import InputError
from longear.tracks.records import Tracks, Utterance, Word


def test_audacity_labels_hold_every_track(holding):
    rows = [line.split("\t") for line in export.render(holding(), "audacity").splitlines()]
    assert rows[0] == ["1.000000", "1.600000", "A: Hello there."]
    assert ["100.000000", "102.000000", "[edits: silence]"] in rows
    assert ["200.000000", "203.000000", "[damage: lost audio]"] in rows
    assert max(float(row[1]) for row in rows) <= TRACKS.duration


def test_a_textgrid_gives_overlapping_events_tiers_of_their_own(holding, tmp_path):
    export.write(holding(), tmp_path / "a.TextGrid")
    grid = textgrid.openTextgrid(tmp_path / "a.TextGrid", includeEmptyIntervals=False)
    labels = {tier.name: [entry.label for entry in tier.entries] for tier in grid.tiers}
    assert labels["speakers"] == ["A", "B", "B", "A"]
    assert labels["utterances"] == [utterance.text for utterance in TRACKS.speech]
    assert labels["words"][:2] == ["Hello", "there."]
    assert (labels["sounds"], labels["sounds 2"]) == (["cough", "dog"], ["knock"])
    assert grid.maxTimestamp == 3700


def test_rttm_gives_each_turn_a_start_and_a_length(holding):
    lines = export.render(holding(), "rttm").splitlines()
    assert lines[0] == "SPEAKER my_talk 1 1.000 0.600 <NA> <NA> A <NA> <NA>"
    assert [line.split()[7] for line in lines] == ["A", "B", "B", "A"]


def test_a_silent_recording_gives_valid_empty_files(holding, tmp_path):
    recording = holding(Tracks(3))
    for format in ("srt", "txt", "audacity", "rttm"):
        assert export.render(recording, format) == ""
    assert export.render(recording, "vtt") == "WEBVTT\n\n"
    export.write(recording, tmp_path / "a.textgrid")
    assert "words" in textgrid.openTextgrid(tmp_path / "a.textgrid", False).tierNames


def test_json_follows_its_schema(holding, recording):
    schema = json.loads(files("longear.export").joinpath("schema.json").read_text("utf-8"))
    made, real = (json.loads(export.render(r, "json")) for r in (holding(), recording))
    for document in (made, real):
        jsonschema.validate(document, schema)
        assert document.keys() == schema["properties"].keys()
    assert made["music"][0]["traits"] == {"tempo": 96}
    assert real["settings"]["speech"]


def test_json_gives_confidence_and_keeps_hesitations_out_of_the_speech(holding):
    speech = (Utterance.of([Word(1, 1.3, "Hello.", 0.87654)], "en"),)
    tracks = Tracks(9, speech, hesitations=(Word(0.5, 0.8, "Um", 0.5, hesitation=True),))
    document = json.loads(export.render(holding(tracks), "json"))
    assert document["speech"][0]["words"] == [
        {"start": 1, "end": 1.3, "text": "Hello.", "confidence": 0.877, "hesitation": False}
    ]
    assert document["hesitations"] == [
        {"start": 0.5, "end": 0.8, "text": "Um", "confidence": 0.5, "hesitation": True}
    ]
    verbatim = json.loads(export.render(holding(tracks), "json", verbatim=True))
    assert [word["hesitation"] for word in verbatim["speech"][0]["words"]] == [True, False]


def test_an_export_never_replaces_a_recording(holding, tmp_path):
    recording = holding()
    before = recording.path.read_bytes()
    (tmp_path / "link.srt").symlink_to(recording.path)
    for target in (recording.path, tmp_path / "link.srt", tmp_path / "other.mp3"):
        with pytest.raises(InputError, match="names a recording"):
            export.write(recording, target, "srt")
    assert recording.path.read_bytes() == before


def test_an_unknown_format_or_place_is_refused(holding, tmp_path):
    with pytest.raises(InputError, match="no format 'doc'; give --format with one of json, srt"):
        export.render(holding(), "doc")
    with pytest.raises(InputError, match="cannot write"):
        export.write(holding(), tmp_path / "absent" / "a.srt")


def test_a_name_never_becomes_structure(holding):
    recording = holding(Tracks(9, (said("Hello.", 1, "Eve\tX\nY"),)))
    assert export.render(recording, "audacity").count("\t") == 2
    assert len(export.render(recording, "rttm").split()) == 10
