"""Matches and events for spreadsheets and editors. OpenTimelineIO reads the editors' formats."""

import csv
import io
import re
from fractions import Fraction

import opentimelineio as otio
import pytest
from exporting import TRACKS, film
from pytest import approx

from longear import export
from longear.errors import InputError
from longear.search.results import Hit, Match, Turn
from longear.span import parse_time

MATCHES = [
    Match(3000.5, 3004, 0.9, 'She said "stop", <twice> | 停', "Ada"),
    Match(1, 2, 0.5, "dog"),
]
NAMES = ['Ada: She said "stop", <twice> | 停', "dog"]


def rows(content, **options):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig")), **options))


def test_a_table_holds_every_event_in_order(holding):
    content = export.encode(holding(), "csv")
    assert content.startswith(b"\xef\xbb\xbf")
    assert [(row["kind"], row["text"], row["start"]) for row in rows(content)] == [
        ("sounds", "cough", "5"),
        ("sounds", "dog", "15"),
        ("sounds", "knock", "16"),
        ("music", "music", "30"),
        ("edits", "silence", "100"),
        ("damage", "lost audio", "200"),
        ("damage", "lost audio", "3700"),
    ]


def test_a_table_holds_matches_best_first(holding):
    recording = holding()
    best, _ = rows(export.encode(recording, "csv", matches=MATCHES))
    assert best == {
        "file": str(recording.path),
        "start": "3000.5",
        "end": "3004",
        "time": "50:00.5-50:04.0",
        "kind": "match",
        "text": MATCHES[0].text,
        "speaker": "Ada",
        "score": "0.9",
    }
    assert rows(export.encode(recording, "csv", matches=[])) == []


@pytest.mark.parametrize("format", ["csv", "reaper"])
@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@A1", "\t=1", "a;=1+1", "a\n=1", 'a;"=1'])
def test_no_cell_becomes_a_formula(holding, format, text):
    content = export.render(holding(), format, matches=[Match(1, 2, 1, text, text)])
    for delimiter in ",;":
        cells = [
            cell for row in csv.reader(io.StringIO(content), delimiter=delimiter) for cell in row
        ]
        assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))]
    assert text.split()[-1].split(";")[-1].strip('"') in content


def test_hits_in_several_recordings_share_one_table(tmp_path):
    hits = [Hit.of(match, tmp_path / f"{n}.mp3", "id") for n, match in enumerate(MATCHES)]
    export.write_hits(hits, tmp_path / "hits.csv")
    written = rows((tmp_path / "hits.csv").read_bytes())
    assert [row["file"] for row in written] == [str(hit.file) for hit in hits]


def test_reaper_gets_a_region_for_each_match(holding):
    written = rows(export.encode(holding(), "reaper", matches=MATCHES))
    assert [(row["#"], row["Name"]) for row in written] == [("R1", NAMES[0]), ("R2", NAMES[1])]
    assert [parse_time(written[0][key]) for key in ("Start", "End", "Length")] == [
        3000.5,
        3004,
        3.5,
    ]


def test_audacity_gets_a_label_for_each_match(holding):
    text = export.render(holding(), "audacity", matches=MATCHES)
    assert text == f"1.000000\t2.000000\tdog\n3000.500000\t3004.000000\t{NAMES[0]}\n"


@pytest.fixture(params=[None, Fraction(25), Fraction(30000, 1001)], ids=str)
def edited(request, holding, tmp_path):
    """A recording of sound alone or a video, with the rate of an editor's timeline for it."""
    if request.param:
        film(tmp_path / "my talk.mp4", request.param, seconds=1, beep=0)
    return holding(TRACKS, "my talk.mp4" if request.param else "my talk.wav"), float(
        request.param or 24
    )


def test_premiere_gets_the_recording_on_a_sequence_with_markers(edited, tmp_path):
    recording, rate = edited
    export.write(recording, tmp_path / "markers.xml", matches=MATCHES)
    timeline = otio.adapters.read_from_file(str(tmp_path / "markers.xml"))
    markers = timeline.tracks.markers
    assert [marker.name for marker in markers] == NAMES
    assert markers[0].marked_range.start_time.rate == approx(rate)
    assert markers[0].marked_range.start_time.to_seconds() == approx(3000.5, abs=0.5 / rate)
    assert markers[0].marked_range.duration.to_seconds() == approx(3.5, abs=1 / rate)
    clips = list(timeline.find_clips())
    assert len(clips) == (1 if recording.path.suffix == ".wav" else 2)
    for clip in clips:
        assert clip.media_reference.target_url.endswith(f"/my%20talk{recording.path.suffix}")
        assert clip.duration().to_seconds() == approx(TRACKS.duration, abs=1 / rate)


def test_resolve_gets_markers_on_a_timeline_that_starts_at_one_hour(edited):
    recording, rate = edited
    text = export.render(recording, "resolve", matches=[*MATCHES, MATCHES[1]])
    timeline = otio.adapters.read_from_string(text, "cmx_3600", rate=round(rate))
    frames = [
        clip.source_range.start_time.value - 3600 * round(rate) for clip in timeline.find_clips()
    ]
    assert frames == [round(rate), round(rate) + 1, round(3000.5 * rate)]
    *_, (name, length) = re.findall(r"^ \|C:ResolveColorBlue \|M:([^|]*) \|D:(\d+)$", text, re.M)
    assert name == NAMES[0].replace("|", "｜") and int(length) == approx(3.5 * rate, abs=1)


def test_a_format_that_cannot_hold_matches_is_refused(holding):
    with pytest.raises(InputError, match="srt cannot hold matches; give --format with one of csv"):
        export.render(holding(), "srt", matches=MATCHES)


def test_a_match_with_two_speakers_gives_each_their_own_words(holding):
    turns = Turn(1, 2, "Ada", "Any pain?"), Turn(2, 4, "Ben", "Yes, in my chest.")
    match = Match(1, 4, 1, "Any pain? Yes, in my chest.", "Ben", turns)
    (row,) = rows(export.encode(holding(), "csv", matches=[match]))
    assert (row["speaker"], row["text"]) == ("", "Ada: Any pain? Ben: Yes, in my chest.")
