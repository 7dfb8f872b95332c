import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy import signal
from voices import embedder_of, frames_of, utterances_of

from longear import audio
from longear.audio import RATE
from longear.tracks import speakers
from longear.tracks.records import Utterance, Word
from longear.tracks.speakers import turns
from longear.tracks.speakers.clusters import Clusters
from longear.tracks.speakers.frames import FRAME_RATE
from longear.tracks.speakers.segments import segments

NAMES = {"host": "Speaker 1", "guest": "Speaker 2"}


@pytest.fixture(scope="module")
def samples(talk):
    return audio.read(talk)


@pytest.fixture(scope="module")
def assign(samples):
    frames, embed = frames_of(samples), embedder_of(samples)
    return lambda said, count=None: speakers.assign(frames, said, embed, count)


@pytest.fixture(scope="module")
def said(truth):
    return utterances_of(truth["sentences"])


def named(said):
    return tuple(replace(utterance, speaker=NAMES[utterance.speaker]) for utterance in said)


def test_two_people_are_found_and_numbered_by_first_appearance(assign, said):
    assert assign(said)[0] == named(said)


@pytest.mark.parametrize("who", NAMES)
def test_one_person_is_not_split(assign, said, who):
    _, voices = assign([u for u in said if u.speaker == who])
    assert len(voices) == 1


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_given_count_is_kept(assign, said, count):
    assert len(assign(said, count)[1]) == count


def test_a_sentence_with_two_speakers_is_split_between_words(assign, said):
    run_on = Utterance.of([word for utterance in said[4:6] for word in utterance.words], "en")
    spoken, _ = assign([*said[:4], run_on, *said[6:]])
    assert said[4].speaker != said[5].speaker
    assert spoken == named(said)


def test_one_voice_on_two_channels_is_two_speakers(samples, said):
    own = [u for u in said if u.speaker == "guest" and u.end < 70]
    channels = np.zeros((2, 70 * RATE), np.float32)
    for number, utterance in enumerate(own):
        during = slice(round(utterance.start * RATE), round(utterance.end * RATE))
        channels[:, during] = 0.2 * samples[during]  # the spill into the other microphone
        channels[number // 2 % 2, during] = samples[during]
    spoken, _ = speakers.assign(frames_of(channels), own, embedder_of(channels))
    assert [u.speaker for u in spoken] == [f"Speaker {n // 2 % 2 + 1}" for n in range(len(own))]


def synthetic(lines, vectors):
    """The speakers of timed lines, each heard as the given vector."""
    said = [Utterance.of([Word(*line)], "en") for line in lines]
    parts, count = segments(said), round(said[-1].end * FRAME_RATE) + 1
    frames = {"level": np.zeros(count, np.float16), "channels": np.ones((count, 1), np.uint8)}
    return turns.label(parts, Clusters.of(parts, np.array(vectors), frames, 0.3), said, None)


def test_ten_hours_keep_their_two_speakers_in_little_memory():
    rng = np.random.default_rng(0)
    who = np.concatenate([[0], rng.random(14_999) < 0.3]).astype(int)
    vectors = np.eye(2, 64)[who] + rng.normal(0, 0.08, (len(who), 64))
    lines = [(2.5 * n, 2.5 * n + 2, "Words.") for n in range(len(who))]
    tracemalloc.start()
    found = synthetic(lines, vectors)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found == who).all()
    assert peak < 60e6  # One table of all the segments' distances would take 900 MB.


@pytest.mark.parametrize(("last", "replier"), [("Any pain?", 1), ("Take a seat.", 0)])
def test_an_unclear_short_reply_to_a_question_goes_to_the_other_person(last, replier):
    lines = [
        (0, 6, "Hello."),
        (7, 13, "Hello."),
        (14, 20, last),
        (21, 21.3, "No."),
        (22, 28, "So."),
    ]
    first, second, unclear = [1, 0, 0], [0, 1, 0], [0.33, 0.3, 1]
    assert synthetic(lines, [first, second, first, unclear, first])[3] == replier


def test_a_clear_voice_may_answer_its_own_question():
    lines = [(0, 6, "Hello."), (7, 13, "Did it work?"), (14, 14.4, "No.")]
    assert synthetic(lines, [[0, 1], [1, 0], [1, 0.1]]).tolist() == [0, 1, 1]


def test_two_people_are_told_apart_down_one_telephone_line(samples, said):
    line = signal.butter(8, [300, 3400], "bandpass", fs=RATE, output="sos")
    heard = signal.sosfilt(line, samples[: 72 * RATE]).astype(np.float32)
    early = [u for u in said if u.end < 72]
    assert speakers.assign(frames_of(heard), early, embedder_of(heard))[0] == named(early)


def test_no_speech_has_no_speakers(assign):
    assert assign([]) == ((), ())


@pytest.mark.parametrize("length", [1, 1281, RATE])
def test_a_word_at_the_very_end_of_silence_still_gets_a_speaker(length):
    word = Word(length / RATE, length / RATE, "oh")
    silence, said = np.zeros(length, np.float32), [Utterance.of([word], "en")]
    (spoken,), (voice,) = speakers.assign(frames_of(silence), said, embedder_of(silence), 2)
    assert spoken.speaker == voice.speaker == "Speaker 1"
    assert voice.pitch is None
    assert np.isfinite([voice.pace, voice.loudness, *voice.embedding]).all()


def test_an_embedding_follows_its_voice_into_other_speech(assign, said):
    halves = [assign(half, 2)[1] for half in (said[:17], said[17:])]
    first, second = (np.array([voice.embedding for voice in half]) for half in halves)
    assert np.linalg.norm(first, axis=1) == pytest.approx(1, abs=1e-3)
    likeness = first @ second.T
    assert likeness.diagonal().min() > 0.8
    assert np.fliplr(likeness).diagonal().max() < 0.5
