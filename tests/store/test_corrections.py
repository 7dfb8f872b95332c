"""Corrections replayed over tracks: the same ones, and those of another model."""

import json
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from longear.errors import InputError
from longear.recording import corrections
from longear.store.corrections import corrected, read_changes
from longear.store.encoding import to_json
from longear.tracks.records import Event, Tracks, Utterance, Word
from scripts import utterance

TALK = Tracks(
    40,
    (
        utterance(1, 4, "The lunch slipped again last week."),
        utterance(4, 6, "Why was that, then?", "Speaker 2"),
        utterance(20, 23, "The batteries failed in the cold."),
    ),
    sounds=(Event(10, 11, "dog", 0.6), Event(30, 31, "door", 0.8)),
    music=(Event(7, 19, "music", 0.9, (("tempo", 96.0),)),),
)


def after(tracks, *drafts):
    """By way of the stored form."""
    stored = ((correction.kind, json.loads(to_json(changes))) for correction, changes in drafts)
    return corrected(tracks, [change for row in stored for change in read_changes(*row)])


def lines(tracks):
    return [(utterance.speaker, utterance.text) for utterance in tracks.speech]


def words(tracks):
    return [word for utterance in tracks.speech for word in utterance.words]


def late(tracks, seconds):
    speech = (
        Utterance.of((word.shift(seconds) for word in u.words), u.language, u.speaker)
        for u in tracks.speech
    )
    return replace(tracks, speech=tuple(speech))


def test_words_that_stay_keep_their_times():
    fixed = after(TALK, corrections.text(TALK, 2, "The launch slipped again, last week!"))
    assert fixed.speech[0].text == "The launch slipped again, last week!"
    assert [word.span for word in words(fixed)] == [word.span for word in words(TALK)]


def test_an_added_word_gets_time_from_its_neighbours_only():
    fixed = words(after(TALK, corrections.text(TALK, 2, "The big lunch slipped again last week.")))
    assert min(word.duration for word in fixed) > 0.1
    assert fixed[4:] == words(TALK)[3:]


def test_a_span_over_two_speakers_leaves_each_their_own_words():
    fixed = after(TALK, corrections.text(TALK, (3, 5), "last month. How was"))
    assert lines(fixed)[:2] == [
        ("Speaker 1", "The lunch slipped again last month."),
        ("Speaker 2", "How was that, then?"),
    ]


def test_no_text_deletes_and_missed_speech_is_added():
    drafts = corrections.text(TALK, 5, ""), corrections.text(TALK, "0:30-0:33", "Oh dear. Really?")
    assert lines(after(TALK, *drafts))[1:] == [
        lines(TALK)[2],
        (None, "Oh dear."),
        (None, "Really?"),
    ]


@pytest.mark.parametrize("drift", [-0.4, 0.4])
def test_no_word_is_doubled_or_lost_when_times_drift_by_most_of_a_word(drift):
    fixed = after(late(TALK, drift), corrections.text(TALK, (1.5, 2.5), "launch was late"))
    assert lines(fixed) == [("Speaker 1", "The launch was late again last week."), *lines(TALK)[1:]]
    assert all(a.end <= b.start for a, b in pairwise(words(fixed)))


def test_added_speech_is_not_doubled_by_a_model_that_hears_it():
    better = replace(TALK, speech=(*TALK.speech, utterance(30.2, 32.9, "Oh deer me.")))
    fixed = after(better, corrections.text(TALK, (30, 33), "Oh dear me."))
    assert lines(fixed) == [*lines(TALK), ("Speaker 1", "Oh dear me.")]


def test_chinese_is_corrected_by_the_character_however_a_model_groups_them():
    single = Tracks(10, (utterance(1, 5, "我们明天下五开会。"),))
    grouped = [Word(1.1, 2.6, "我们明"), Word(2.6, 3.6, "天下"), Word(3.6, 5.1, "五开会。")]
    draft = corrections.text(single, (3, 4), "下午3点")
    for tracks in (single, Tracks(10, (Utterance.of(grouped, "zh"),))):
        assert after(tracks, draft).speech[0].text == "我们明天下午3点开会。"
    assert after(single, draft).speech[0].words[-2:] == single.speech[0].words[-2:]


def test_an_utterance_rewritten_in_another_script_changes_its_language():
    fixed = after(TALK, corrections.text(TALK, 5, "那是为什么？")).speech[1]
    assert (fixed.text, fixed.language, len(fixed.words)) == ("那是为什么？", "zh", 5)


@pytest.mark.parametrize(
    ("heard", "old", "new", "expected"),
    [
        ("Jon met jon, not Jonas.", "jon", "John", "John met John, not Jonas."),
        ("Ask O Conco's team.", "o conco", "Okonkwo", "Ask Okonkwo's team."),
        ("It is um, fine.", "um", "", "It is fine."),
        ("Say (a+b) now.", "(a+b)", r"\1", r"Say \1 now."),
        ("李名说李名来了。", "李名", "李明", "李明说李明来了。"),
    ],
)
def test_a_spelling_replaces_whole_words_everywhere(heard, old, new, expected):
    tracks = Tracks(10, (utterance(1, 4, heard), utterance(5, 8, heard)))
    fixed = after(tracks, corrections.spelling(tracks, old, new))
    assert [u.text for u in fixed.speech] == [expected] * 2


def test_words_given_to_an_unnamed_speaker_follow_that_voice_and_its_later_name():
    given = corrections.speaker(TALK, (3, 4), 2)
    named = corrections.naming(after(TALK, given), "Speaker 2", "Ada")
    swapped = tuple(replace(u, speaker=f"Speaker {3 - int(u.speaker[-1])}") for u in TALK.speech)
    assert lines(after(late(replace(TALK, speech=swapped), 0.3), given, named))[:3] == [
        ("Speaker 2", "The lunch slipped again"),
        ("Ada", "last week."),
        ("Ada", "Why was that, then?"),
    ]


def test_a_new_name_makes_a_new_speaker():
    assert lines(after(TALK, corrections.speaker(TALK, 21, "Ben")))[2][0] == "Ben"


def labelled(events):
    return [(event.label, event.start) for event in events]


def test_events_are_added_relabelled_moved_and_deleted():
    fixed = after(
        TALK,
        corrections.event(TALK, "sounds", None, Event(2, 3, "sigh", 0)),
        corrections.event(TALK, "sounds", TALK.sounds[0], Event(10, 11, "fox", 0)),
        corrections.event(TALK, "sounds", TALK.sounds[1], None),
        corrections.event(TALK, "music", TALK.music[0], Event(8, 18, "music", 0)),
    )
    assert labelled(fixed.sounds) == [("sigh", 2), ("fox", 10)]
    assert fixed.music == (Event(8, 18, "music", 1, (("tempo", 96.0),)),)


def test_event_corrections_hold_against_another_detector():
    drafts = (
        corrections.event(TALK, "sounds", None, Event(2, 3, "cough", 0)),
        corrections.event(TALK, "sounds", TALK.sounds[0], Event(10, 11, "fox", 0)),
        corrections.event(TALK, "sounds", TALK.sounds[1], None),
    )
    other = [(2.1, 2.9, "cough"), (9.9, 11.1, "cat"), (29.8, 31.3, "door"), (30, 31, "knock")]
    fixed = after(replace(TALK, sounds=tuple(Event(*row, 0.7) for row in other)), *drafts)
    assert labelled(fixed.sounds) == [("cough", 2), ("fox", 10), ("knock", 30)]


@pytest.mark.parametrize(
    ("make", "arguments"),
    [
        (corrections.text, ((50, 51), "past the end")),
        (corrections.text, (12, "no utterance there")),
        (corrections.text, ((10, 12), "")),
        (corrections.text, (2, "x" * 10_001)),
        (corrections.text, (2, "\x1b[2J")),
        (corrections.text, ("noon", "words")),
        (corrections.text, (float("nan"), "words")),
        (corrections.spelling, ("batter", "butter")),
        (corrections.spelling, ("", "x")),
        (corrections.speaker, (2, 7)),
        (corrections.speaker, (2, " ")),
        (corrections.speaker, ((10, 12), "Ada")),
        (corrections.event, ("speech", None, Event(1, 2, "dog", 1))),
        (corrections.event, ("sounds", Event(1, 2, "dog", 1), None)),
        (corrections.event, ("sounds", None, Event(2, 2, "dog", 1))),
        (corrections.event, ("sounds", None, Event(1, 2, " ", 1))),
        (corrections.event, ("sounds", None, None)),
    ],
)
def test_a_correction_that_cannot_be_made_is_refused_with_its_fix(make, arguments):
    with pytest.raises(InputError, match=r"; |give|span"):
        make(TALK, *arguments)


TEXTS = st.text("ab the,.3“好天。 é", max_size=30)
EDITS = st.lists(st.tuples(st.floats(0, 25), st.floats(0.01, 8), TEXTS), max_size=5)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(EDITS, st.floats(-0.5, 0.5))
def test_any_run_of_corrections_says_what_was_typed_and_keeps_words_in_order(edits, drift):
    drafts, tracks = [], TALK
    for start, length, text in edits:
        span = corrections.Span(start, start + length)
        old = corrections.words_in(tracks.speech, span)
        if old or text.strip():
            kept = [word for word in words(tracks) if word not in old]
            drafts.append(corrections.text(tracks, span, text))
            tracks = after(TALK, *drafts)
            new = [word.text for word in words(tracks) if word not in kept]
            assert "".join(new) == "".join(text.split())
            assert set(kept) <= set(words(tracks))
    for replayed in (tracks, after(late(TALK, drift), *drafts)):
        assert all(a.end <= b.start + 1e-9 for a, b in pairwise(words(replayed)))
