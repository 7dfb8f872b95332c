import pytest
from servers import TARGET, Request, calls, lighthouse, script, serving

from longear.errors import InputError, ModelError
from longear.reasoning import Heard, NoAnswer, Reasoner, Settings
from longear.span import Span
from longear.thinkers.factory import thinker_maker
from longear.thinkers.options import ThinkerOptions
from longear.thinkers.served.validation import UNVERIFIED, Validator

QUERY = "someone lights a lamp in a lighthouse"


@pytest.fixture(scope="module")
def heard() -> Heard:
    return lighthouse(600)


def reasoner(heard: Heard, url: str, settings: Settings | None = None, **options) -> Reasoner:
    thinker = thinker_maker(ThinkerOptions(llm=url, **options))(heard)
    return Reasoner(heard, thinker, settings or Settings(timeline=False))


def test_the_model_is_shown_the_proposals_and_its_span_snaps_to_the_sentence(heard: Heard) -> None:
    with serving(script("It is at [01:48 - 01:54].")) as server:
        found = reasoner(heard, server.url, context=2048).find(QUERY)
    assert [(match.span, match.text) for match in found] == [(Span(108, 113), TARGET + ".")]
    assert f"01:48-01:53 {TARGET}" in server.requests[0].text


def test_the_model_can_search_and_crop_and_sees_the_results(heard: Heard) -> None:
    model = script(
        calls("search", {"query": "a dog barking"}),
        calls("crop_audio", {"start_sec": 300, "end_sec": 310}, {"start_sec": 900, "end_sec": 910}),
        "[03:20 - 03:22]",
    )
    with serving(model) as server:
        found = reasoner(heard, server.url).find(QUERY)
    results = [m["content"] for m in server.requests[-1].body["messages"] if m["role"] == "tool"]
    assert "03:20-03:22 (dog)" in results[0]
    assert results[1].startswith("05:00-05:05 The baker")
    assert "lies outside 00:00-10:00" in results[2]
    assert "final answer now" in server.requests[-1].text
    assert found[0].span == Span(200, 202)


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        ("[45:00 - 46:00]", "goes past the recording"),
        ("[09:00 - 12:00]", "goes past the recording"),
        ("[09:59 - 10:00]", "outside everything that was shown"),
        ("Somewhere in the middle.", "holds no span"),
        ("", "is empty"),
        ({"message": {"content": "<think>Let me"}, "finish_reason": "length"}, "ran out of tokens"),
        (calls("crop_audio", "{broken"), "must be seconds"),
        (calls("crop_audio", {"start_sec": 9, "end_sec": -1}), "must be seconds"),
        (calls("delete_file", {}), "search, crop_audio"),
        ("<tool_call>nonsense</tool_call>", "search, crop_audio"),
    ],
)
def test_a_mistake_is_explained_to_the_model_or_ends_in_a_clear_error(
    heard: Heard, mistake, complaint: str
) -> None:
    with serving(script(mistake, "[01:48 - 01:53]")) as server:
        assert reasoner(heard, server.url).find(QUERY)[0].span == Span(108, 113)
        assert complaint in server.requests[-1].text
        server.model = script(mistake)
        with pytest.raises(NoAnswer, match=complaint):
            reasoner(heard, server.url).find("the keeper")


def test_not_found_is_an_answer_unless_a_guess_is_required(heard: Heard) -> None:
    with serving(script("It is not found in 00:00-10:00.")) as server:
        thinking = reasoner(heard, server.url)
        assert thinking.find("a trumpet solo") == []
        server.model = script("Not found.", "[00:00 - 00:05]")
        assert thinking.find("a trumpet solo", guess=True)[0].span == Span(0, 5)


def test_a_model_that_will_not_guess_leaves_it_to_the_index(heard: Heard) -> None:
    with serving(script("Not found.")) as server:
        (match,) = reasoner(heard, server.url).find(QUERY, guess=True)
    assert match.overlap(Span(108, 113))
    assert match.score == 0


def test_places_in_words_are_checked_and_lengths_are_left(heard: Heard) -> None:
    text = "At 1 minute 50 seconds, at 45 minutes, 2 hours in, 第45分钟, for 45 minutes in all."
    checked = Validator(heard.tracks, [Span(108, 113)]).checked(text).replace(UNVERIFIED, "?")
    assert checked == "At 1 minute 50 seconds, at ?, ? in, 第?, for 45 minutes in all."


def test_invented_times_are_struck_from_prose_and_never_cited(heard: Heard) -> None:
    reply = "At 01:50, again at 59:10 and at 7000 s, by 11:30 pm. [01:48 - 01:53] [58:00 - 59:00]"
    with serving(script(reply)) as server:
        answer = reasoner(heard, server.url).ask("When is the lamp lit?")
    assert answer.text.startswith(
        f"At 01:50, again at {UNVERIFIED} and at {UNVERIFIED}, by 11:30 pm."
    )
    assert "58:00" not in answer.text
    assert ([citation.span for citation in answer.citations], answer.settled) == (
        [Span(108, 113)],
        True,
    )


def test_an_echoed_question_and_headings_are_left_out_of_the_answer(heard: Heard) -> None:
    reply = "Question: What is lit?\n\nAnswer: The lamp.\n\nEvidence:\n01:48-01:53 The keeper"
    with serving(script(reply)) as server:
        answer = reasoner(heard, server.url).ask("What is lit?")
    assert (answer.text, answer.citations[0].span) == ("The lamp.", Span(108, 113))


def test_a_choice_without_evidence_cites_leads_and_is_not_settled(heard: Heard) -> None:
    with serving(script("Hmm.", "B")) as server:
        answer = reasoner(heard, server.url).ask(
            "What does the keeper light?", ["a fire", "the lamp"]
        )
    assert (answer.choice, answer.text, answer.settled) == (1, "the lamp", False)
    assert answer.citations[0].overlap(Span(108, 113))


def test_the_model_writes_the_timeline_and_captions_on_the_index_s_spans(heard: Heard) -> None:
    def model(request: Request) -> str:
        return "A dog barks at 99:00." if "(dog)" in request.text else "People talk."

    with serving(model) as server:
        thinking = reasoner(heard, server.url, Settings())
        sections, captions = thinking.timeline(), thinking.captions()
        asked = len(server.requests)
        assert reasoner(heard, server.url, Settings()).captions() == captions
        assert len(server.requests) == asked
    assert (sections[0].start, sections[-1].end) == (0, 600)
    for entries in (sections, captions):
        assert {e.text for e in entries if e.covers(201)} == {f"A dog barks at {UNVERIFIED}."}
        assert {e.text for e in entries if not e.overlap(Span(200, 202))} == {"People talk."}


def test_a_model_that_writes_nothing_is_a_clear_error(heard: Heard) -> None:
    with serving(script("")) as server:
        with pytest.raises(ModelError, match="wrote no timeline: the reply is empty"):
            reasoner(heard, server.url).timeline()
        with pytest.raises(NoAnswer, match="the reply is empty"):
            reasoner(heard, server.url).describe(Span(0, 30))


def test_ablations_change_what_the_model_is_shown(heard: Heard) -> None:
    with serving(lambda r: "Cooking." if "one sentence" in r.text else "not found") as server:

        def shown(settings: Settings, **options) -> Request:
            reasoner(heard, server.url, settings, **options).find(QUERY)
            return server.requests[-1]

        assert "Cooking." in shown(Settings()).text
        bare = shown(Settings(timeline=False, cropping=False))
        thinned = shown(Settings(timeline=False, cropping=False), downsample=4)
    assert "Cooking." not in bare.text
    assert "tools" not in bare.body
    assert (bare.text.count("The baker"), thinned.text.count("The baker")) == (20, 5)


def test_a_task_too_long_for_the_context_is_refused_before_it_is_sent(heard: Heard) -> None:
    with serving(script("A")) as server, pytest.raises(InputError, match="raise --context"):
        reasoner(heard, server.url, context=1024).ask("why " * 450)
    assert not server.requests
