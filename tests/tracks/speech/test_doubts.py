from longear.tracks.speech import doubts
from longear.tracks.speech.recognisers import TimedWord

GERMAN = "Manchmal fährt sich der Roboter im Garten fest, und dann hilft ihm niemand."
NAMED = "Ada Miller arbeitete dort an ihrem Buch."
ENGLISH = "And then we went to the station."


def languages(*sentences):
    said = [(word, language) for text, language in sentences for word in text.split()]
    words = [TimedWord(n / 2, (n + 1) / 2, *pair, 1.0) for n, pair in enumerate(said)]
    return [word.language for word in doubts.relabelled(words) if word.text.endswith(".")]


def test_german_with_an_english_name_is_german_and_english_beside_it_stays_english():
    assert languages((GERMAN, "de"), (NAMED, "en"), (ENGLISH, "en")) == ["de", "de", "en"]


def test_one_foreign_sentence_does_not_claim_english_that_is_terse():
    english, terse = [(ENGLISH, "en")] * 4, ("Quarterly revenue nearly doubled overseas.", "en")
    assert languages((GERMAN, "de"), *english, terse)[-1] == "en"


def test_a_few_words_say_too_little_to_be_relabelled():
    assert languages((GERMAN, "de"), ("Next question, please.", "en")) == ["de", "en"]
