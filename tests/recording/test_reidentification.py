"""Corrections follow their audio into other bytes, outlive the index, and go nowhere else."""

import json
import shutil

import numpy as np
import pytest
from media import Track, encode, noise
from processes import call

import longear
from longear import Span, audio, export
from longear.errors import InputError, StoreError
from longear.jobs import no_progress
from longear.recording.reidentification import reidentify
from longear.store import Index
from longear.store.corrections import Correction, Transcript
from longear.tracks.records import Event
from scripts import utterance

TINY = {"speech_model": "openai/whisper-tiny"}
KNOCK = Event(1, 2, "knock", 1)


def said(recording):
    return " ".join(utterance.text for utterance in recording.speech)


def news(recording):
    return [correction.new for correction in recording.corrections]


def on_disk(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).lower()


def word(recording, text):
    return next(w for u in recording.speech for w in u.words if w.text.startswith(text))


def muted(samples, span):
    samples = samples.copy()
    samples[round(span.start * audio.RATE) : round(span.end * audio.RATE)] = 0
    return samples


@pytest.fixture(scope="module")
def samples(talk):
    return audio.Source(talk).crop(Span(43.8, 58.6))


@pytest.fixture(scope="module")
def original(samples, tmp_path_factory):
    """A folder with an MP3, and an index in which it has three corrections."""
    folder = tmp_path_factory.mktemp("original")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LONGEAR_HOME", str(folder / "home"))
        recording = longear.open(encode(folder / "a.mp3", Track(samples, "mp3")), **TINY)
        recording.correct_spelling("launch", "lift-off")
        recording.correct_spelling("supplier", "vendor")
        recording.name_speakers({1: "Ada"})
        recording.entry.close()
    return folder


@pytest.fixture
def mp3(original, home, tmp_path):
    """That file, known to the index at this test's own path alone."""
    shutil.copytree(original / "home", home, dirs_exist_ok=True)
    path = shutil.copy(original / "a.mp3", tmp_path / "a.mp3")
    with longear.open(path).entry.writing() as connection:
        connection.execute("DELETE FROM files WHERE path != ?", (bytes(path.resolve()),))
    return path


def tag(path):
    """Put an ID3 tag in front, as a tag editor does, which moves every frame of audio."""
    path.write_bytes(b"ID3\x04\x00\x00\x00\x00\x08\x00" + bytes(1024) + path.read_bytes())
    return path


def is_corrected(recording):
    named = recording.speakers[0].name == "Ada"
    return named and "lift-off" in said(recording) and "vendor" in said(recording)


@pytest.mark.parametrize("name", ["a.mp3", "01 - The launch.mp3"])
def test_new_tags_lose_nothing_and_need_no_transcribing(mp3, name):
    before = longear.open(mp3).source.crop(Span(9, 10))
    tagged = longear.open(tag(mp3).rename(mp3.with_name(name)))
    assert is_corrected(tagged) and not tagged.entry.changed
    assert (len(tagged.corrections), tagged.stranded) == (3, [])
    np.testing.assert_array_equal(tagged.source.crop(Span(9, 10)), before)
    assert [listing.path.name for listing in longear.Library().recordings()] == [name]


def test_saving_again_with_another_codec_and_gain_keeps_the_corrections(mp3, samples):
    resaved = longear.open(encode(mp3, Track(samples / 2, "aac"), format="adts"))
    assert is_corrected(resaved) and resaved.entry.changed
    assert resaved.options.speech_model == TINY["speech_model"]


def test_only_the_correction_in_an_edited_stretch_is_left_behind(mp3, samples):
    muted = samples.copy()
    muted[8 * audio.RATE : 11 * audio.RATE] = 0
    edited = longear.open(encode(mp3, Track(muted, "mp3")))
    assert "lift-off" in said(edited) and "vendor" not in said(edited)
    assert [correction.new for correction in edited.stranded] == ["vendor"]


def test_corrections_to_other_audio_are_kept_and_come_back_with_it(mp3, samples):
    original = mp3.read_bytes()
    encode(mp3, Track(np.roll(samples, audio.RATE), "mp3"))
    (report,) = longear.Library(mp3, **TINY).index()
    other = longear.open(mp3)
    assert (other.corrections, len(other.stranded), report.stranded) == ([], 3, 3)
    assert "supplier" in said(other)
    mp3.write_bytes(original)
    assert is_corrected(longear.open(tag(mp3)))


@pytest.mark.parametrize("moved_away", [False, True])
def test_two_stretches_of_one_steady_sound_share_nothing(tmp_path, moved_away):
    rain, other = (encode(tmp_path / f"{n}.wav", Track(noise(5, seed=n))) for n in (1, 2))
    longear.open(rain, **TINY).correct_event("sounds", None, KNOCK)
    if moved_away:
        rain = rain.rename(tmp_path / "away.wav")
    assert longear.open(other, **TINY).corrections == []
    first = longear.open(rain)
    assert KNOCK in first.sounds and not first.entry.changed


def test_a_retagged_conversion_takes_after_the_conversion_and_not_the_original(mp3, samples):
    converted = longear.open(encode(mp3.with_name("b.mp3"), Track(samples / 2, "mp3")))
    converted.correct_spelling("cold", "frost")
    converted.undo(converted.corrections[0].id)
    longear.open(mp3).correct_spelling("safety", "crash")
    retagged = tag(shutil.copy(converted.path, mp3.with_name("c.mp3")))
    assert news(longear.open(retagged)) == ["vendor", "Ada", "frost"]


def test_tags_that_are_put_back_bring_no_undone_correction_back(mp3):
    untagged = mp3.read_bytes()
    tagged = longear.open(tag(mp3))
    tagged.undo()
    tagged.correct_spelling("cold", "frost")
    mp3.write_bytes(untagged)
    again = longear.open(mp3)
    assert (news(again), again.stranded) == (["lift-off", "vendor", "frost"], [])


@pytest.mark.parametrize("indexed_first", [False, True])
def test_forgetting_other_audio_at_a_path_spares_the_corrections_of_what_was_there(
    mp3, indexed_first
):
    away = mp3.read_bytes()
    encode(mp3, Track(noise(3), "mp3"))
    if indexed_first:
        longear.open(mp3, **TINY).correct_event("sounds", None, KNOCK)
    assert longear.Library().forget(mp3, corrections=True).corrections_kept == 3
    mp3.write_bytes(away)
    assert is_corrected(longear.open(mp3))


def test_stranded_corrections_are_forgotten_when_that_is_asked_for(mp3, home):
    call("forget", encode(mp3, Track(noise(3), "mp3")), "--stranded")
    assert b"vendor" not in on_disk(home) and b"a.mp3" not in on_disk(home)


@pytest.mark.parametrize("reopened", [False, True])
def test_forgetting_a_retagged_file_erases_the_corrections_of_every_version(mp3, home, reopened):
    path = tag(mp3)
    if reopened:
        path = longear.open(path.rename(mp3.with_name("renamed.mp3"))).path
    assert longear.Library().forget(path, corrections=True).corrections_kept == 0
    assert b"vendor" not in on_disk(home) and not list(home.glob("corrections/*"))


def test_forgetting_erases_the_words_of_undone_corrections(mp3, home):
    recording = longear.open(mp3)
    recording.undo(recording.correct_spelling("cold", "Zanzibar").id)
    assert longear.Library().forget(mp3).corrections_kept == 3
    assert b"zanzibar" not in on_disk(home)


def test_a_word_that_is_muted_in_a_corrected_sentence_is_in_no_export(mp3, samples):
    recording = longear.open(mp3)
    secret = word(recording, "batteries")
    sentence = next(u for u in recording.speech if secret in u.words)
    recording.correct_text(sentence, sentence.text.replace("batteries", "Zanzibar"))
    redacted = longear.open(encode(mp3, Track(muted(samples, secret), "mp3")))
    for text in (export.render(redacted, "json"), redacted.export_corrections()):
        assert "Zanzibar" not in text and "batteries" not in text and "vendor" in text


def test_a_spelling_holds_on_both_sides_of_a_muted_stretch(mp3, samples):
    recording = longear.open(mp3)
    first, *_, last = recording.preview_spelling("the", "some")
    recording.correct_spelling("the", "some")
    pause = Span(first.end + 0.4, first.end + 2.1)
    assert pause.end < last.start - 0.5
    edited = longear.open(encode(mp3, Track(muted(samples, pause), "mp3")))
    places = [w.middle for u in edited.speech for w in u.words if w.text.lower() == "some"]
    assert first.pad(0.5).covers(places[0]) and last.pad(0.5).covers(places[-1])


def test_an_id_leads_to_the_file_after_retagging_and_conversion(mp3, samples):
    library, id = longear.Library(mp3.parent), longear.open(mp3).entry.digest[:16]
    assert library.find_id(tag(mp3) and id).state == "changed"
    longear.open(mp3)
    assert library.find_id(id).state == "indexed"
    converted = longear.open(encode(mp3.with_suffix(".flac"), Track(samples, "flac")))
    mp3.unlink()
    assert library.find_id(id).path == converted.path
    assert library.find_id("0" * 16) is library.find_id("") is None


@pytest.mark.parametrize("damage", ["deleted", "emptied", "cut"])
def test_corrections_and_options_outlive_the_index(mp3, home, damage):
    recording = longear.open(mp3)
    recording.correct_event("sounds", None, KNOCK)
    recording.entry.close()
    index = home / "index.sqlite"
    index.write_bytes(index.read_bytes()[: -4096 if damage == "cut" else 0])
    if damage == "cut":
        with pytest.raises(StoreError, match=r"move it away.*your corrections are kept"):
            longear.open(mp3)
    if damage != "emptied":
        index.unlink()
    assert [(each.path.name, each.corrections) for each in longear.Library().recordings()] == [
        ("a.mp3", 4)
    ]
    again = longear.open(tag(mp3) if damage == "deleted" else mp3)
    assert is_corrected(again) and again.options.speech_model == TINY["speech_model"]


def test_corrections_are_forgotten_even_once_the_index_and_the_file_are_gone(mp3, home):
    recording = longear.open(mp3)
    recording.correct_event("sounds", None, KNOCK)
    recording.entry.close()
    for path in (mp3, home / "index.sqlite"):
        path.unlink()
    longear.Library().forget(mp3, corrections=True)
    assert b"vendor" not in on_disk(home)


def test_a_damaged_log_is_reported_and_never_read_as_fewer_corrections(mp3):
    log = longear.open(mp3).entry.log.path
    log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[:-1]))
    with pytest.raises(StoreError, match=f"{log.name}.*backup"):
        said(longear.open(mp3))
    longear.Library().forget(mp3, corrections=True)
    assert not log.exists()


def test_exported_corrections_are_imported_once_into_the_same_audio_elsewhere(
    mp3, samples, tmp_path, monkeypatch
):
    longear.open(mp3).correct_event("sounds", None, KNOCK)
    call("correct", "export", mp3, "-o", exported := tmp_path / "corrections.json")
    monkeypatch.setenv("LONGEAR_HOME", str(tmp_path / "another machine"))
    copy = encode(tmp_path / "b.flac", Track(muted(samples, Span(8, 11)), "flac"))
    recording = longear.open(copy, **TINY)
    imported = recording.import_corrections(exported)
    assert [correction.new for correction in imported.stranded] == ["vendor"]
    assert imported.added == recording.corrections and len(imported.added) == 3
    assert "lift-off" in said(recording) and KNOCK in recording.sounds
    assert json.loads(call("correct", "import", copy, exported, "--json"))["added"] == []
    undone = recording.undo()
    assert recording.import_corrections(exported).added == [undone]
    other = longear.open(encode(tmp_path / "other.wav", Track(noise(3))), **TINY)
    with pytest.raises(InputError, match="corrections to other audio"):
        other.import_corrections(exported)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"longear corrections"', '"longear"'),
        ('"version": 1', '"version": 2'),
        ('"kind": "name"', '"kind": "text"'),
        ('"name": "Ada"', '"name": 5'),
        ('"name": "Ada"', r'"name": "\u001b[2J"'),
        ('"text": "lift-off"', '"text": ""'),
        ('"start": ', '"start": -'),
        ('"fingerprint": "', '"fingerprint": "AAAA'),
        ("{", ""),
    ],
)
def test_a_spoiled_export_is_refused_whole(mp3, tmp_path, old, new):
    recording, path = longear.open(mp3), tmp_path / "corrections.json"
    path.write_text(recording.export_corrections().replace(old, new))
    recording.undo()
    with pytest.raises(InputError, match=r"cannot import .*; give a file from"):
        recording.import_corrections(path)
    assert len(recording.corrections) == 2


def test_a_given_transcript_lies_under_the_other_corrections_and_loses_a_muted_word(mp3, samples):
    recording = longear.open(mp3)
    speech = (utterance(0.5, 4.5, "One two three four.", "Cy"), utterance(5, 7, "Five six.", None))
    draft = Correction(0, 7, "transcript", "", "given.srt"), [Transcript(speech)]
    while recording.corrections:
        recording.undo()
    recording.correct_text((12, 13), "Seven.")
    recording.entry.correct([draft])
    assert recording.entry.transcript() == Transcript(speech)
    assert said(recording) == "One two three four. Five six. Seven."
    assert [u.speaker for u in recording.speech[:2]] == [
        "Cy",
        recording.entry.load("speech")[0].speaker,
    ]
    redacted = longear.open(encode(mp3, Track(muted(samples, Span(1.8, 2.2)), "mp3")))
    assert said(redacted) == "One three four. Five six. Seven."


def test_looking_a_file_up_takes_no_more_work_among_more_files_of_its_length(tmp_path):
    index, steps = Index(), []
    index._database._connection.set_progress_handler(lambda: steps.append(number), 100)
    for number in range(60):
        entry = index.entry(encode(tmp_path / f"{number}.wav", Track(noise(2, seed=number))))
        entry.save_audio(entry.source())
        reidentify(entry, {}, no_progress)
        entry.correct([(Correction(1, 2, "transcript", "", ""), [Transcript(())])])
        assert len(entry.corrections()) == 1
    early, late = np.histogram(steps, [5, 15, 50, 60])[0][::2]
    assert 0 < late < 1.2 * early
