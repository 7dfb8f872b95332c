import pytest

from longear.tracks.speech.figures import with_figures
from longear.tracks.speech.recognisers import TimedWord


def timed(text, gap=0.0):
    return [
        TimedWord(n, n + 1 - gap, word, "en", 1 - n / 100) for n, word in enumerate(text.split())
    ]


def written(text, gap=0.0):
    return " ".join(word.text for word in with_figures(timed(text, gap)))


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("about nine hundred and fifty.", "about 950."),
        ("and a hundred and twenty two dollars", "and 122 dollars"),
        ("Forty three thousand, he said", "43,000, he said"),
        ("two hundred and then some", "200 and then some"),
        ("in two thousand and five", "in 2005"),
    ],
)
def test_an_amount_is_written_in_figures(said, expected):
    assert written(said) == expected


@pytest.mark.parametrize(
    "said",
    [
        "at nine thirty",
        "five eight eight seven",
        "eight eighty seven Main Street",
        "twenty, one of them",
        "between one hundred and two hundred",
        "the one hundred twenty first day",
        "ninety eight point six",
        "a thousand thanks for five million",
        "forty jars and one hive",
        "forty three thousand, two hundred and five",
        "two million, three hundred thousand dollars",
        "the one hundred and thirtieth time",
        "by Twenty One Pilots",
    ],
)
def test_what_is_not_one_plain_amount_stays_as_it_was_said(said):
    assert written(said) == said


def test_the_figures_take_the_time_of_their_words_and_a_pause_leaves_words():
    assert list(with_figures(timed("sixty one"))) == [TimedWord(0, 2, "61", "en", 0.99)]
    assert written("one hundred sixty one", gap=0.8) == "one hundred sixty one"
