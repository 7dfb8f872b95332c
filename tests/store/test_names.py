"""A name follows its voice."""

from longear.span import Span
from longear.store.corrections import corrected
from longear.store.corrections.names import Naming
from longear.tracks.records import Tracks, Utterance, Voice, Word

ADA = Naming("Ada", [Span(0, 9), Span(20, 29)])
BEN = Naming("Ben", [Span(10, 19)])


def heard(labels, delay=0.0):
    """Three turns, ten seconds apart, with these labels."""
    speech = tuple(
        Utterance.of([Word(10 * turn + delay, 10 * turn + 9, "word")], "en", label)
        for turn, label in enumerate(labels)
    )
    return Tracks(30, speech, voices=tuple(Voice(x, None, 0, 0) for x in dict.fromkeys(labels)))


def speakers(tracks):
    return [utterance.speaker for utterance in tracks.speech], [v.speaker for v in tracks.voices]


def test_a_name_finds_its_voice_under_new_labels_and_times():
    assert speakers(corrected(heard("yxy", 0.7), [ADA])) == (["Ada", "x", "Ada"], ["Ada", "x"])


def test_a_voice_that_turns_out_to_be_two_people_leaves_its_name_to_the_larger():
    everyone = Naming("Ada", [Span(0, 29)])
    assert speakers(corrected(heard("xyy"), [everyone])) == (["x", "Ada", "Ada"], ["x", "Ada"])


def test_speakers_who_were_given_one_name_are_renamed_together():
    joined = [Naming("Ada", [Span(0, 9)]), Naming("Ada", [Span(20, 29)]), Naming("Ann", ADA.spans)]
    assert speakers(corrected(heard("xyz"), joined))[0] == ["Ann", "y", "Ann"]


def test_a_speaker_who_was_given_another_ones_label_is_renamed_with_them():
    joined = [Naming("Speaker 1", [Span(20, 29)]), ADA]
    tracks = heard(["Speaker 1", "Speaker 2", "Speaker 3"])
    assert speakers(corrected(tracks, joined))[0] == ["Ada", "Speaker 2", "Ada"]


def test_a_voice_that_a_model_joined_to_another_keeps_its_name_and_only_its_own_turns():
    assert speakers(corrected(heard("xxx"), [BEN])) == (["x", "Ben", "x"], ["x"])


def test_the_latest_naming_wins_and_can_take_a_name_away():
    renamed = [ADA, BEN, Naming("Ann", ADA.spans), Naming(None, BEN.spans)]
    assert speakers(corrected(heard("xyx"), renamed))[0] == ["Ann", "y", "Ann"]
