import pytest

from longear.tracks.hesitations import separate, verbatim
from longear.tracks.records import Tracks, Utterance, Word


def said(text, language="en", start=0):
    words = (Word(n, n + 0.8, word, 0.9) for n, word in enumerate(text.split(), start))
    return Utterance.of(words, language, "Speaker 1")


@pytest.mark.parametrize(
    ("language", "text", "fluent", "count"),
    [
        ("en", "Um have you uh had any?", "Have you had any?", 2),
        ("en", "Uh, iPhones, and um.", "iPhones, and.", 2),
        ("en", "Uh-huh, to err in the ER.", "Uh-huh, to err in the ER.", 0),
        ("de", "Er kommt ähm um acht.", "Er kommt um acht.", 1),
        ("fr", "Il a eu euh peur.", "Il a eu peur.", 1),
    ],
)
def test_only_filled_pauses_are_taken_out(language, text, fluent, count):
    (utterance,), hesitations = separate([said(text, language)])
    assert utterance.text == fluent
    assert [word.hesitation for word in hesitations] == [True] * count


def test_a_sentence_starts_at_its_first_word_and_not_at_the_hesitation():
    (utterance,), (hesitation,) = separate([said("Um have you?")])
    assert (hesitation.start, utterance.start, utterance.words[0].confidence) == (0, 1, 0.9)


def test_verbatim_puts_each_back_in_its_place():
    speech, hesitations = separate([said("Um have you uh slept?"), said("Uh.", start=5)])
    (woven,) = verbatim(Tracks(9, tuple(speech), hesitations=tuple(hesitations))).speech
    assert woven.text == "Um… Have you uh, slept? Uh…"
    assert [word.start for word in woven.words if word.hesitation] == [0, 3, 5]
