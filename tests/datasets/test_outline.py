from dataclasses import replace

import pytest
from annotations import scripted
from servers import serving

from longear.data.annotate.outline import outlined
from longear.models.chat.server import Server
from longear.thinkers.builtin import Models
from scripts import heard

LINES = (
    "The baker in Bergen kneads the dough and heats the oven for bread.",
    "Flour from the northern mill arrives in sacks every Tuesday.",
    "The sourdough needs a whole night to rise in the cellar.",
)


def passage(title="", statement="", unsure="none"):
    def model(request):
        if "conclude" in request.text:
            return "yes"
        return title if "title" in request.text else statement

    def doubted(said):
        words = (replace(w, confidence=0.2 if unsure in w.text else 1.0) for w in said.words)
        return replace(said, words=tuple(words))

    annotation = scripted(LINES)
    annotation = replace(annotation, speech=tuple(map(doubted, annotation.speech)))
    with serving(model, prefill=True) as server:
        models = Models(Server(server.url), Server(server.url))
        (only,) = outlined(annotation, heard(annotation.tracks()), models).passages
    return only


def test_a_title_becomes_a_phrase_and_a_summary_names_no_speaker_by_number():
    made = passage("Baking Bread In Bergen", "Speaker 1 kneads the dough.")
    assert (made.title, made.summary) == ("baking bread in Bergen", "A speaker kneads the dough.")


@pytest.mark.parametrize("title", ["Why Do We Bake Bread?", "Every Tuesday", "A Woman Bakes Bread"])
def test_a_title_that_is_no_phrase_or_misses_the_subject_or_guesses_is_dropped(title):
    assert passage(title).title == ""


def test_nothing_written_rests_on_a_doubtful_word():
    made = passage("Baking Bread In Bergen", "The baker is in Bergen.", unsure="Bergen")
    assert (made.title, made.summary) == ("", "")
