import re
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import pytest

from longear.errors import InputError
from longear.models.chat.messages import Completion
from longear.models.local import WRITER, LocalModel
from longear.reasoning import Reasoner
from longear.span import Span
from longear.thinkers.builtin import BuiltinThinker, Models, checks
from longear.thinkers.builtin.statements import guesses_gender, is_supported
from longear.tracks.records import Event, Tracks
from scripts import heard, utterance

LAUNCH = Span(36, 58)


def thinker(podcast, **models):
    """With notes of its own, apart from the stored vectors."""
    podcast.timeline()
    copy = replace(podcast.heard, notes=dict(podcast.heard.notes))
    return BuiltinThinker(copy, models=Models(**models))


class Counting:
    def __init__(self, model):
        self.model, self.identity, self.calls = model, model.identity, 0

    def chat(self, *arguments, **fields):
        self.calls += 1
        return self.model.chat(*arguments, **fields)


def test_a_summary_covers_the_recording_and_each_subject_and_is_stored(podcast, reader):
    model, whole, told = Counting(reader), podcast.heard.whole, []
    writing = thinker(podcast, reader=model).writing
    points = writing.summary(whole, progress=lambda *report: told.append(report))
    assert (points[0].start, points[-1].end) == (0, whole.end)
    assert all(a.end == b.start for a, b in pairwise(points))
    text = " ".join(point.text for point in points).lower()
    assert all(re.search(s, text) for s in ("station|batter", "bees|hive|honey", "bicycle|chain"))
    assert "goodbye" not in text and told[-1][1] == told[-1][2] > 0
    calls = model.calls
    assert writing.summary(whole) == points and model.calls == calls > 0


@pytest.mark.parametrize("words", [10, 40, 120])
def test_a_summary_keeps_to_its_budget_and_quotes_only_its_own_spans(podcast, words):
    points = thinker(podcast).writing.summary(podcast.heard.whole, words)
    assert words / 3 < sum(len(point.text.split()) for point in points) <= words
    for point in points:
        said = " ".join(u.text for u in podcast.heard.tracks.within(point).speech).lower()
        quotations = re.findall("“(.*?)…?”", point.text.lower())
        assert quotations and all(quotation in said for quotation in quotations)


def test_a_budget_too_small_for_a_sentence_is_refused(podcast):
    with pytest.raises(InputError, match="10 words or more"):
        thinker(podcast).writing.summary(podcast.heard.whole, 3)


@pytest.mark.parametrize(
    ("sentence", "kept"),
    [
        ("The batteries failed in the cold.", True),
        ("The launch slipped by 9 months.", False),
        ("The batteries came from Siemens.", False),
        ("The company made a net loss.", False),
        ("The supplier failed every safety test.", False),  # in none but the speaker's words
    ],
)
def test_a_sentence_goes_out_only_if_its_span_supports_it(podcast, claiming, sentence, kept):
    builtin = thinker(podcast, reader=claiming(sentence))
    (caption,) = Reasoner(podcast.heard, builtin).describe(LAUNCH)
    (point,) = builtin.writing.summary(LAUNCH)
    assert (sentence in point.text) is kept
    assert caption.text.lower().count(sentence.lower()) == kept  # stated or quoted, and not both
    assert kept or "“" in point.text


def test_asking_for_a_summary_gives_it_with_citations(podcast):
    answer = podcast.ask("Summarise this recording")
    points = podcast.thinker.writing.summary(podcast.heard.whole)
    assert answer.text == " ".join(point.text for point in points)
    assert len(answer.citations) == len(points) > 1
    assert 5 < len(podcast.ask("What is this episode about?").text.split()) <= 30


def test_a_recording_without_speech_is_summed_up_by_its_sounds():
    field = heard(Tracks(90.0, ambience=(Event(0, 90, "rain", 0.9),)))
    (point,) = BuiltinThinker(field).writing.summary(field.whole)
    assert point.text == "Rain falling."


def test_the_default_writer_titles_each_subject_and_no_search_waits_for_it(podcast):
    model = Counting(LocalModel(WRITER))
    builtin = thinker(podcast, writer=model)
    assert Reasoner(podcast.heard, builtin).find("why the launch slipped") and not model.calls
    chapters = builtin.writing.chapters()
    assert model.calls >= len(chapters) > 1
    for time, subject in ((46, "station|launch|batter"), (95, "bee|honey"), (160, "cycl|norway")):
        (title,) = (chapter.text for chapter in chapters if chapter.covers(time))
        assert re.search(subject, title.lower()) and len(title.split()) <= 10


@pytest.mark.parametrize(
    "title", ["Tax Advice for Dentists", "The 1987 Launch", "Batteries Fail in Canada"]
)
def test_a_title_that_its_chapter_does_not_support_gives_way_to_keywords(podcast, claiming, title):
    keywords = thinker(podcast).writing.titles([LAUNCH])
    assert thinker(podcast, writer=claiming(title)).writing.titles([LAUNCH]) == keywords
    assert thinker(podcast, writer=claiming("A Late Launch")).writing.titles([LAUNCH]) != keywords


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Jennifer lost the keys.", ["Jennifer"]),
        ("They were lost. London was searched.", ["London"]),
        ("The keys were lost in Elmbridge.", ["Elmbridge"]),
        ("Luckily, Otto found the keys.", []),
    ],
)
def test_a_name_that_nobody_says_is_caught_anywhere_in_a_sentence(text, names):
    assert checks.invented(text, "Otto lost his keys.") == names


def test_without_the_models_it_says_so_and_stores_nothing_in_their_name(podcast, caplog):
    missing = LocalModel("no such model")
    writing, plain = (
        thinker(podcast, reader=missing, writer=missing).writing,
        thinker(podcast).writing,
    )
    for _ in range(2):
        caplog.clear()
        assert writing.chapters() == plain.chapters()
        assert writing.summary(LAUNCH) == plain.summary(LAUNCH)
        assert "titles are keywords" in caplog.text and "only quotes" in caplog.text


@pytest.mark.parametrize(("name", "kept"), [("Bea", True), ("Otto", False)])
def test_what_one_speaker_says_of_themselves_is_not_said_of_the_other(name, kept):
    credulous = SimpleNamespace(chat=lambda *_, **__: Completion({"content": "Yes"}, False, {}))
    speech = [
        utterance(0, 2, "My name is Otto.", "Speaker 1"),
        utterance(3, 5, "My name is Bea.", "Speaker 2"),
        utterance(6, 8, "I broke my glasses.", "Speaker 2"),
    ]
    assert is_supported(credulous, f"{name} broke the glasses.", speech) == kept


@pytest.mark.parametrize(
    ("sentence", "guessed"),
    [
        ("Speaker 2 did not feel that she was hurt.", True),
        ("The worst day was when her chain broke.", True),
        ("Ada wants to reset her password.", False),
        ("Speaker 2's father had a stroke when he was 45.", False),
    ],
)
def test_nobody_is_called_he_or_she_by_guess(sentence, guessed):
    passage = "Speaker 1: The guest is Ada. Speaker 2: My father had a stroke. He was 45."
    assert guesses_gender(sentence, passage) is guessed
