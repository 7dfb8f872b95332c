"""A user's transcript, a video's subtitles and a file's chapters."""

import itertools

import pytest
from media import Track, encode, noise, remuxed, subrip

import longear
from longear.audio.embedded import subtitle_lines
from longear.errors import InputError
from longear.recording.importing import chapters_of
from longear.span import Span

NAMES = {"host": "Ada", "guest": "Ben Okri"}


@pytest.fixture
def said(truth):
    return truth["sentences"][:14]


def labelled(sentences):
    return "".join(f"{NAMES[s['speaker']]}: {s['text']}\n" for s in sentences)


def written(folder, name, text):
    (folder / name).write_text(text, "utf-8")
    return folder / name


def assert_in_time(speech, sentences):
    assert [u.text for u in speech] == [s["text"] for s in sentences]
    edges = [time for s in sentences for time in (s["start"], s["end"])]
    assert [time for u in speech for time in (u.start, u.end)] == pytest.approx(edges, abs=0.4)


def test_plain_text_becomes_the_speech_and_the_rest_is_reported(recording, said, tmp_path):
    said = [s | {"text": s["text"].replace("farmers", "pharmas — & co")} for s in said]
    text = f"Episode nine, checked by Quentin\n\n{labelled(said)}"
    imported = recording.import_transcript(written(tmp_path, "t.txt", text))
    assert_in_time(recording.speech, said)
    assert [u.speaker for u in recording.speech] == [NAMES[s["speaker"]] for s in said]
    assert imported.unsaid == ("Episode nine, checked by Quentin",)
    assert imported.omitted[0].start > said[-1]["end"] and imported.omitted[-1].end > 180
    words = [word for utterance in recording.speech for word in utterance.words]
    assert all(a.start < a.end <= b.start for a, b in itertools.pairwise(words))


def test_subtitles_out_of_sync_are_put_right_and_keep_our_speakers(recording, truth, tmp_path):
    excerpt = truth["sentences"][20:26]
    ours = {u.speaker for u in recording.speech}
    recording.import_transcript(written(tmp_path, "t.srt", subrip(excerpt, late=600)))
    assert_in_time(recording.speech, excerpt)
    assert {u.speaker for u in recording.speech} <= ours


def test_a_passage_that_the_audio_lacks_is_left_out(recording, said, tmp_path):
    cut = {"speaker": "host", "text": "Zebras seldom sign a pact with lions before the rains."}
    text = labelled([*said[:6], cut, cut, cut, *said[6:]])
    assert recording.import_transcript(written(tmp_path, "t", text)).unsaid == (cut["text"],) * 3
    assert_in_time(recording.speech, said)


def test_a_transcript_outlives_its_file_and_the_index(talk, said, home, tmp_path):
    clip = tmp_path / "clip.wav"
    longear.audio.Source(talk).write_clip(Span(0, 20.4), clip)
    path, quick = written(tmp_path, "t.txt", labelled(said[:4])), "openai/whisper-tiny"
    for _ in range(2):
        recording = longear.open(clip, transcript=path, speech_model=quick)
    assert len(recording.corrections) == 1
    recording.entry.close()
    for lost in (path, *home.glob("index.sqlite*")):
        lost.unlink()
    assert_in_time(longear.open(clip, speech_model=quick).speech, said[:4])
    assert "Ada" not in {u.speaker for u in longear.open(clip, transcript="auto").speech}


def test_a_transcript_takes_the_place_of_earlier_sentences_and_names(recording, said, tmp_path):
    recording.correct_text(said[1]["start"] + 0.5, "This was never said.")
    recording.correct_spelling("field", "meadow")
    recording.name_speakers({1: "Ben Okri"})
    imported = recording.import_transcript(written(tmp_path, "t.txt", labelled(said)))
    expected = [(NAMES[s["speaker"]], s["text"].replace("field", "meadow")) for s in said]
    assert [(u.speaker, u.text) for u in recording.speech] == expected
    recording.undo(imported.correction.id)
    assert recording.speech[0].speaker == "Ben Okri"
    assert "This was never said." in " ".join(utterance.text for utterance in recording.speech)


def test_other_text_is_refused_and_changes_nothing(recording, tmp_path):
    before = recording.speech
    unrelated = "The committee met on Tuesday to vote on the budget for the new library."
    # The same script with other particulars, as two calls to one help desk have.
    sibling = """Welcome to the Lisbon breakfast club.
        My guest today runs a Norwegian bakery that sells cinnamon buns for pilots.
        Thank you for having me. It is good to be here.
        Tell us what your Swedish uncle Bartholomew does."""
    for text, cause in [
        (unrelated, r"only \d+% of it is heard"),
        (sibling, "says something else"),
        ("[music]", "holds no words"),
    ]:
        with pytest.raises(InputError, match=cause):
            recording.import_transcript(written(tmp_path, "t.txt", text))
    assert (recording.speech, recording.corrections) == (before, [])


@pytest.mark.parametrize(("suffix", "codec"), [("m4b", "aac"), ("mp3", "mp3"), ("mkv", "flac")])
def test_a_file_s_chapters_cover_the_recording(tmp_path, suffix, codec):
    plain = encode(tmp_path / f"plain.{suffix}", Track(noise(9), codec))
    marks = [(0, "Prélude"), (3, "第二章"), (7, ""), (60, "Past the end")]
    chapters = chapters_of(remuxed(plain, tmp_path / f"book.{suffix}", marks), 9)
    assert [chapter.text for chapter in chapters] == ["Prélude", "第二章", "Chapter 3"]
    edges = [time for chapter in chapters for time in (chapter.start, chapter.end)]
    assert edges == pytest.approx([0, 3, 3, 7, 7, 9], abs=0.1)
    assert chapters_of(plain, 9) == ()


def test_chapters_are_the_timeline_and_subtitles_the_transcript(talk, said, tmp_path):
    longear.audio.Source(talk).write_clip(Span(0, 20.4), tmp_path / "clip.flac")
    tracks = [
        written(tmp_path, "fre.srt", subrip([said[0] | {"text": "<i>Bonjour,</i>\nà tous."}])),
        written(tmp_path, "eng.srt", subrip(said[:4])),
    ]
    video = remuxed(tmp_path / "clip.flac", tmp_path / "a.mkv", [(9, "Hi"), (17, "Guest")], tracks)
    assert [line.text for line in subtitle_lines(video, 1)] == ["Bonjour,", "à tous."]
    with pytest.raises(InputError, match=r"choose from 1 \(fre\), 2 \(eng\)"):
        longear.open(video, subtitle_track=3)
    recording = longear.open(video, subtitle_track="ENG", speech_model="openai/whisper-tiny")
    assert_in_time(recording.speech, said[:4])
    assert recording.corrections[0].kind == "transcript"
    assert [(s.start, s.text) for s in recording.timeline()] == [
        (0, "Start"),
        (9, "Hi"),
        (17, "Guest"),
    ]
