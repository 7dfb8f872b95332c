import json
import random
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from annotations import busy, scripted, sound
from hypothesis import given, settings
from hypothesis import strategies as st
from servers import serving

import longear
from longear.audio import RATE
from longear.data.annotate import Choices, annotate, chunks
from longear.data.annotate.scenario import suggest
from longear.data.folder import SetFolder
from longear.data.outcomes import BadReply
from longear.data.records import Provenance
from longear.data.review import Review
from longear.data.tasks import make_tasks
from longear.errors import InputError
from longear.span import Span, format_time


@pytest.fixture
def inbox(indexed, tmp_path):
    (tmp_path / "in").mkdir()
    shutil.copy(indexed, tmp_path / "in")
    return tmp_path / "in"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "set"


def states(*arguments, **options):
    return [outcome.state for outcome in annotate(*arguments, **options)]


def test_the_tracks_come_from_the_index_with_its_corrections(inbox, out, truth):
    assert states(inbox, out) == ["made"]
    (first,) = SetFolder(out).annotations()
    assert first.duration == pytest.approx(truth["duration"], abs=0.05)
    assert first.music[0].start == 0 and len(first.timeline) > 1
    assert all(re.match(r"pitch about \d+ Hz", said.speaker_attr) for said in first.speech)
    assert first.provenance["speech"] == Provenance("model", "openai/whisper-base")
    assert "corrections" not in first.provenance
    assert states(inbox, out) == ["unchanged"]
    longear.open(inbox / "talk.opus").correct_spelling("farmers", "growers")
    assert states(inbox, out) == ["made"]
    (second,) = SetFolder(out).annotations()
    assert any("growers" in said.transcription for said in second.speech)
    assert second.provenance["corrections"].by == "person"


def test_a_bad_file_fails_alone_and_a_copy_is_skipped(inbox, out):
    (inbox / "a.mp3").write_text("not audio")
    shutil.copy(inbox / "talk.opus", inbox / "zz.opus")
    assert states(inbox, out) == ["failed", "made", "skipped"]


def test_the_duration_filter_indexes_nothing_that_is_too_long(talk, out, home):
    (outcome,) = annotate(talk, out, Choices(longest=120))
    assert (outcome.state, outcome.summary) == ("skipped", "03:13 is over --longest 02:00")
    assert not longear.Library().recordings()


def test_equal_names_stay_apart_and_a_changed_link_is_withdrawn(inbox, out):
    paths = [inbox / part / "take.wav" for part in "ab"]
    for path, seconds in zip(paths, (1, 2), strict=True):
        path.parent.mkdir()
        longear.audio.write(np.zeros(seconds * RATE, np.float32), path)
    choices = Choices(shortest=0, longest=10, link=True)
    assert states(inbox, out, choices) == ["skipped", "made", "made"]
    folder = SetFolder(out)
    assert {folder.audio(name).resolve() for name in folder.names()} == set(paths)
    longear.audio.write(np.zeros(3 * RATE, np.float32), paths[0])
    *_, changed = annotate(inbox, out, choices)
    assert "withdrawn" in changed.summary
    assert sorted(annotation.duration for annotation in folder.annotations()) == [2, 3]


@pytest.mark.parametrize("link", [False, True])
def test_a_set_and_its_sources_can_be_moved_and_renamed(inbox, out, tmp_path, link):
    (made,) = annotate(inbox, out, Choices(link=link))
    moved, renamed = out.rename(tmp_path / "moved"), tmp_path / "other name.opus"
    (inbox / "talk.opus").rename(renamed)
    assert next((moved / "audio").iterdir()).exists() != link
    (again,) = annotate(renamed, moved, Choices(link=link))
    assert (again.name, again.state) == (made.name, "unchanged")
    assert SetFolder(moved).audio(made.name).read_bytes() == renamed.read_bytes()


def test_linked_files_that_trade_names_stay_the_recordings_that_they_were(tmp_path, out):
    (inbox := tmp_path / "takes").mkdir()
    one, two, spare = (inbox / f"{name}.wav" for name in ("one", "two", "spare"))
    for path, seconds in ((one, 1), (two, 2)):
        longear.audio.write(np.zeros(seconds * RATE, np.float32), path)
    choices = Choices(shortest=0, link=True)
    names = [outcome.name for outcome in annotate(inbox, out, choices)]
    one.rename(spare), two.rename(one), spare.rename(two)
    assert states(inbox, out, choices) == ["unchanged", "unchanged"]
    assert [SetFolder(out).audio(name).resolve() for name in names] == [two, one]


def test_a_set_inside_the_folder_is_not_read_as_more_audio(inbox):
    assert [states(inbox, inbox / "set") for _ in range(2)] == [["made"], ["unchanged"]]
    assert states(inbox, inbox / "another") == ["made"]
    with pytest.raises(InputError, match="a folder of its own"):
        states(inbox, inbox)


def test_no_later_run_loses_a_verdict(inbox, out):
    list(annotate(inbox, out)), list(make_tasks(out))
    review = Review(out)
    judged = [c for c in review.claims.values() if c.kind == "TAG"]
    judged += [
        next(
            c for c in review.claims.values() if c.kind == "speech" and "farmers" in c.content.text
        )
    ]
    for claim in judged:
        review.desk("tester").accept(claim)
    longear.open(inbox / "talk.opus").correct_spelling("farmers", "growers")
    assert states(inbox, out) == ["skipped"]
    list(make_tasks(out, seed=5))
    outcomes = Review(out).outcomes()
    assert {key for key in outcomes if outcomes[key].state == "verified"} == {c.key for c in judged}
    assert states(inbox, out, Choices(force=True)) == ["made"]


def test_the_scenario_follows_the_tracks():
    plain, music, rain = scripted(), (sound(0, 90, "music"),), (sound(0, 90, "rain"),)
    debate = tuple(replace(s, speaker=f"Speaker {n % 3}") for n, s in enumerate(plain.speech))
    sounds = busy().sound
    changes = {
        "S1": {"sound": sounds},
        "S2": {"speech": debate},
        "S3": {"environment": rain, "sound": sounds},
        "S4": {"music": music, "sound": sounds},
        "S5": {},
        "S6": {"music": music, "environment": rain, "sound": sounds},
    }
    assert [suggest(replace(plain, **change))[0] for change in changes.values()] == list(changes)


def listener(truth, rng):
    """Gives the example's true sentences for each chunk in turn, at times that are seconds out."""
    clock = [0.0]

    def reply(request):
        chunk = Span(clock[0], clock[0] + len(request.clips[0]) / RATE)
        clock[0] = chunk.end

        def stamp(start, end, error=0.0):
            times = (max(0, t - chunk.start + rng.uniform(-error, error)) for t in (start, end))
            return "-".join(map(format_time, sorted(times)))

        said = [s for s in truth["sentences"] if chunk.covers((s["start"] + s["end"]) / 2)]
        speech = [
            {"timestamp": stamp(s["start"], s["end"], 1.2), "transcription": s["text"]}
            | {"speaker_attr": "female, adult, calm"}
            for s in said
        ]
        invented = {"timestamp": "0:40-0:44", "transcription": "Purple zebras negotiate treaties."}
        hum = {"timestamp": stamp(chunk.start, chunk.end), "kind": "hum", "description": "A hum."}
        late = {"timestamp": "9:00-9:02", "description": "a bell"}
        notes = {"speech": [*speech, invented], "sound": [late], "music": [], "environment": [hum]}
        return f"```json\n{json.dumps(notes)}\n```"

    return reply


def test_an_audio_models_chunks_are_merged_and_its_times_aligned(inbox, out, truth, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK", 110.0)
    with serving(listener(truth, random.Random(0))) as server:
        (outcome,) = annotate(inbox, out, audio_llm=server.url, requests=1)
        assert states(inbox, out, audio_llm=server.url) == ["unchanged"]
    assert len(server.requests) == 2
    (made,) = SetFolder(out).annotations()
    assert [s.transcription for s in made.speech] == [s["text"] for s in truth["sentences"]]
    times = [(s.start, s.end) for s in made.speech]
    assert (
        np.abs(np.subtract(times, [(s["start"], s["end"]) for s in truth["sentences"]])).mean()
        < 0.12
    )
    assert len({said.speaker for said in made.speech}) == 2
    (hum,) = made.environment
    assert (hum.description, hum.start) == ("a hum", 0) and hum.end > 192
    assert made.provenance["sound"] == Provenance("model", "mock", 0)
    assert [sum(word in note for note in outcome.notes) for word in ("zebras", "past")] == [2, 2]
    list(make_tasks(out))
    assert any("female, adult, calm" in label.text for label in SetFolder(out).labels())


@pytest.mark.parametrize("reply", ["Sorry, I cannot.", '{"speech": "none"}', '{"speech": []}'])
def test_a_bad_reply_fails_the_recording_and_keeps_its_old_annotation(inbox, out, reply):
    list(annotate(inbox, out))
    before = list(SetFolder(out).annotations())
    with serving(lambda request: reply) as server:
        (outcome,) = annotate(inbox, out, audio_llm=server.url)
    assert outcome.state == "failed" and "no usable reply" in outcome.summary
    assert list(SetFolder(out).annotations()) == before


def test_chunks_last_five_minutes_at_most_and_end_in_pauses():
    words = [Span(start, start + 6.5) for start in range(0, 1000, 7)]
    parts = chunks.chunks(Span(0, 1000), words)
    assert len(parts) == 4 and all(200 < part.duration <= 300 for part in parts)
    assert not any(word.covers(part.end) for part in parts[:-1] for word in words)


def test_what_an_edge_cut_in_two_is_joined_and_nothing_else():
    def notes(chunk, stamp, text, kind):
        said = {"timestamp": stamp, "transcription": text}
        heard = {"timestamp": stamp, "kind": kind, "description": kind}
        return chunks.read_tracks(json.dumps({"speech": [said], "sound": [heard]}), chunk)

    spans = Span(0, 300), Span(300, 600)
    for ending, kind, count in (("We went to...", "siren", 1), ("We went.", "dog", 2)):
        parts = (
            notes(spans[0], "4:57-5:00", ending, kind),
            notes(spans[1], "0:00-0:02", "town.", "siren"),
        )
        whole = chunks.joined(spans, parts)
        assert len(whole.speech) == len(whole.sounds["sound"]) == count
        assert (whole.speech[0].transcription == "We went to town.") == (count == 1)
        assert whole.speech[-1].end == whole.sounds["sound"][-1].end == 302


VALUES = st.none() | st.integers() | st.text() | st.from_regex(r"\d:\d\d-\d:\d\d", fullmatch=True)
ENTRIES = st.dictionaries(st.sampled_from(["timestamp", "transcription", "description"]), VALUES)


@settings(derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.sampled_from(["speech", "sound"]), st.lists(ENTRIES | VALUES) | VALUES))
def test_any_reply_is_refused_or_read_within_its_chunk(reply):
    chunk = Span(100, 400)
    try:
        notes = chunks.read_tracks(json.dumps(reply), chunk)
    except BadReply:
        return
    assert all(e.duration and e.clip(chunk) == e for e in (*notes.speech, *notes.sounds["sound"]))
