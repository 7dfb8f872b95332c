"""Corrections replayed over tracks: the same ones, and those of another model."""

import json
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from longear.errors import InputError
from longear.recording import corrections
from longear.span import Span
from longear.store.corrections import corrected, read_changes
from longear.store.corrections.log import Record
from longear.store.corrections.restriction import restricted
from longear.store.encoding import to_json
from longear.tracks.records import Event, Tracks, Utterance, Voice, Word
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
        ("Smoke? I smoke, SMOKE.", "smoke", "vape", "Vape? I vape, VAPE."),
        ("Iphone or iphone.", "iphone", "iPhone", "iPhone or iPhone."),
        ("An Apple a day.", "apple", "apple", "An apple a day."),
        ("I don't know don's 'don'.", "don", "Don", "I don't know Don's 'Don'."),
        ("It's O'Brien, is it?", "it", "he", "It's O'Brien, is he?"),
        ("Ask O'Brien or Brien.", "brien", "Bryan", "Ask O'Brien or Bryan."),
        ("We can't say.", "can’t", "cannot", "We cannot say."),
        ("Pay 5.5, 1,5 or 5.", "5", "five", "Pay 5.5, 1,5 or five."),
        ("李名说李名来了。", "李名", "李明", "李明说李明来了。"),
    ],
)
def test_a_spelling_replaces_whole_words_everywhere(heard, old, new, expected):
    tracks = Tracks(10, (utterance(1, 4, heard), utterance(5, 8, heard)))
    fixed = after(tracks, corrections.spelling(tracks, old, new))
    assert [u.text for u in fixed.speech] == [expected] * 2
    assert {place.after for place in corrections.preview_spelling(tracks, old, new)} == {expected}


def test_a_preview_has_each_place_and_none_for_absent_words():
    places = corrections.preview_spelling(TALK, "the", "a")
    assert [(place.start, place.before[:7]) for place in places] == [
        (1, "The lun"),
        (20, "The bat"),
        (22, "The bat"),
    ]
    assert corrections.preview_spelling(TALK, "batter", "butter") == []


def timed(*rows):
    return Tracks(10, (Utterance.of((Word(*row) for row in rows), "en"),))


def test_a_neighbour_that_another_model_hears_at_the_corrected_time_stays():
    first = timed((1, 1.3, "lots"), (1.3, 1.5, "of"), (1.9, 2.2, "chest"), (2.2, 2.8, "pain"))
    other = timed((1.2, 1.5, "lots"), (1.9, 2.1, "of"), (2.1, 2.5, "chest"), (2.5, 3.1, "pain"))
    for draft in (
        corrections.spelling(first, "chest", "X"),
        corrections.text(first, (1.9, 2.2), "X"),
    ):
        assert after(other, draft).speech[0].text == "lots of X pain"


def test_a_spelling_takes_another_models_punctuation_and_leaves_the_words_that_it_adds():
    first = timed((1, 2, "Jon."), (3, 4, "Come."))
    other = timed((1, 1.5, "Well,"), (1.5, 2, "jon,"), (3, 4, "come."))
    assert (
        after(other, corrections.spelling(first, "jon", "john")).speech[0].text
        == "Well, john, come."
    )


def test_only_corrected_words_lose_their_confidence():
    heard = timed((1, 2, "The", 0.9), (2, 3, "lunch", 0.4), (3, 4, "slipped.", 0.8))
    fixed = after(heard, corrections.text(heard, 2, "The big launch slipped."))
    assert [word.confidence for word in words(fixed)] == [0.9, None, None, 0.8]


@pytest.mark.parametrize(
    ("where", "text", "left"),
    [
        (2, "", [8]),
        (2, "One four.", [0.5, 8]),
        (2, "Won two three four.", [0.5, 2.2, 8]),
        (2, "One two, um, three four.", [0.5, 8]),
        ((7.9, 8.5), "", [0.5, 2.2]),
    ],
)
def test_hesitations_go_with_the_words_around_them(where, text, left):
    heard = timed((1, 1.5, "One"), (1.5, 2, "two"), (2.6, 3, "three"), (3, 4, "four."))
    fillers = tuple(Word(start, start + 0.3, "um", None, True) for start in (0.5, 2.2, 8))
    heard = replace(heard, hesitations=fillers)
    fixed = after(heard, corrections.text(heard, where, text))
    assert [word.start for word in fixed.hesitations] == left


def test_an_edit_takes_only_its_own_words_and_any_typed_beside_them_from_a_correction():
    heard = timed(
        *((n, n + 0.7, text, 0.9) for n, text in enumerate(["a", "b", "c", "d", "e", "f", "g"]))
    )
    correction, changes = corrections.text(heard, 2, "A b x y e f G")
    kept = restricted(Record.new(correction, changes), [Span(2.2, 2.5)])
    assert (kept.correction.old, kept.correction.new) == ("", "A b … e f G")
    assert not {"c", "x", "y"} & set(to_json(kept.rows).split('"'))
    redacted = timed(*((w.start, w.end, w.text) for w in words(heard) if w.text != "c"))
    assert corrected(redacted, kept.changes).speech[0].text == "A b d e f G"


def test_words_given_to_an_unnamed_speaker_follow_that_voice_and_its_later_name():
    given = corrections.speaker(TALK, (3, 4), 2)
    named = corrections.naming(after(TALK, given), "Speaker 2", "Ada")
    swapped = tuple(replace(u, speaker=f"Speaker {3 - int(u.speaker[-1])}") for u in TALK.speech)
    assert lines(after(late(replace(TALK, speech=swapped), 0.3), given, named))[:3] == [
        ("Speaker 2", "The lunch slipped again"),
        ("Ada", "last week."),
        ("Ada", "Why was that, then?"),
    ]


def test_words_given_to_a_named_speaker_stay_theirs_when_the_name_is_undone():
    heard = replace(TALK, voices=tuple(Voice(f"Speaker {n}", None, 0, 0) for n in (1, 2)))
    named = corrections.naming(heard, 2, "Ada")
    given = corrections.speaker(after(heard, named), 21, "Ada")
    assert lines(after(heard, named, given))[2][0] == "Ada"
    assert [who for who, _ in lines(after(heard, given))] == ["Speaker 1", "Speaker 2", "Speaker 2"]


def test_a_new_speaker_stays_when_their_first_words_are_taken_back():
    first = corrections.speaker(TALK, 21, "Ben")
    second = corrections.speaker(after(TALK, first), 5, "Ben")
    assert [who for who, _ in lines(after(TALK, second))] == ["Speaker 1", "Ben", "Speaker 1"]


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


@pytest.mark.parametrize("first_is_heard", [False, True])
def test_an_event_added_beside_another_of_its_kind_leaves_that_one(first_is_heard):
    first, second = Event(10, 10.4, "knock", 0.7), Event(10.35, 10.8, "knock", 1)
    heard = Tracks(40, sounds=(first,) * first_is_heard)
    drafts = [] if first_is_heard else [corrections.event(heard, "sounds", None, first)]
    drafts.append(corrections.event(after(heard, *drafts), "sounds", None, second))
    assert labelled(after(heard, *drafts).sounds) == [("knock", 10), ("knock", 10.35)]
    drafts.append(corrections.event(after(heard, *drafts), "sounds", None, second))
    assert len(after(heard, *drafts).sounds) == 2


def test_deleting_one_of_two_close_events_spares_the_other_under_another_detector():
    heard = Tracks(40, sounds=(Event(10, 10.4, "knock", 0.7), Event(10.4, 10.8, "knock", 0.7)))
    other = replace(heard, sounds=tuple(event.shift(-0.05) for event in heard.sounds))
    fixed = after(other, corrections.event(heard, "sounds", heard.sounds[0], None))
    assert fixed.sounds == other.sounds[1:]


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
@example([(2.0, 4.0, "3"), (1.0, 2.0, "")], 0.0)
def test_any_run_of_corrections_says_what_was_typed_and_keeps_words_in_order(edits, drift):
    drafts, tracks = [], TALK
    for start, length, text in edits:
        span = Span(start, start + length)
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
