import pytest

from longear.tracks.records import Tracks
from scripts import read_out, reasoner, utterance


@pytest.mark.parametrize(
    ("question", "words", "cited"),
    [
        ("How many times does a crow caw?", "3 times, at 00:36, 01:42 and 02:53", 3),
        ("How many times are the hives mentioned?", "3 times", 3),
        ("How many times is the word bees said?", "5 times", 5),
        ("How many times is the word bee said?", "0 times", 0),
        ("How many people speak in the first 15 seconds?", "1: Speaker 1", 1),
        ("How many people are speaking?", "2: Speaker 1 and Speaker 2", 2),
        ("When does the door slam?", "01:10", 1),
        ("When do they talk about refunds?", "-01:0", 1),
        ("How long does the rain last?", "49.0 s", 1),
        ("How long is the recording?", "3 min 13 s", 1),
        ("Who says that a wasp chased them?", "Speaker 1", 1),
        ("Who speaks first?", "Speaker 1, at 00:09", 1),
        ("Which speaker talks second?", "Speaker 2, at 00:17", 1),
        ("What is said just before the second crow?", "lime trees", 1),
        ("What sound comes after the door?", "A crow cawing (01:42)", 1),
        ("Which comes first, the rain or the door?", "door (01:10)", 2),
        ("What is the part around 1:40 about?", "ees", 1),
        ("How much time passes between the door and the second crow?", "30.5 s", 1),
        ("What is in the background while he talks about the mountains?", "Rain", 1),
        ("Are there any edits?", "Yes, at 01:52", 1),
        ("Which comes first, the bicycle trip or the bees?", "bees", 2),
        ("2分30秒在说什么", "nine hundred miles", 1),
        ("Is there any music?", "Yes", 2),
        ("乌鸦叫了几次？", "3 次", 3),
        ("关门声之后说了什么？", "Let us talk", 1),
    ],
)
def test_a_question_of_the_tracks_is_answered_with_citations(podcast, question, words, cited):
    answer = podcast.ask(question)
    assert words in answer.text
    assert (len(answer.citations), answer.settled, answer.choice) == (cited, True, None)


@pytest.mark.parametrize(
    ("question", "time"),
    [
        ("Why did the launch slip?", 46),
        ("Does the guest keep bees?", 78),
        ("Does he like wasps?", 107),
        ("What happened to the chain?", 157),
        ("How many jars of honey did she collect?", 95),
    ],
)
def test_without_a_reader_an_open_question_gets_unsettled_passages(podcast, question, time):
    answer = podcast.ask(question)
    assert not answer.settled and "No reading model" in answer.text
    assert answer.citations[0].covers(time)


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("How many caws are there?", "three", ["one", "two", "five"]),
        ("When is the last crow heard?", "02:53", ["00:36", "01:42", "02:20"]),
        ("When does the rain stop?", "03:10", ["02:21", "00:50"]),
        ("Roughly how long does it rain?", "50 seconds", ["10 seconds", "2 minutes"]),
        (
            "A crow was added to this clip. How many times is it heard, and when is the second?",
            "3 times, second at 1:42",
            ["2 times, second at 1:42", "3 times, second at 0:36"],
        ),
        (
            "The recording has a crow in it. What is being said just before the second one?",
            "A woman describes the flavour of her honey",
            ["A woman describes a solar-powered device", "A man advises on luggage"],
        ),
        (
            "Somewhere the volume was lowered. Which wider topic does that moment belong to?",
            "Keeping bees on a roof",
            ["A product's late launch", "Cycling across Norway"],
        ),
        (
            "A bird call was spliced in. Give the number of times it occurs and the last time.",
            "3, at 02:53",
            ["2, at 02:53", "3, at 01:42"],
        ),
        (
            "The level dips somewhere. Give the total, and the first one's timestamp.",
            "one; 01:52",
            ["two; 01:52", "one; 00:36"],
        ),
        (
            "Some cawing was mixed in. Which words lead into instance number 2?",
            "Honey that tastes of lime",
            ["A solar panel that runs all year", "Packing less luggage"],
        ),
        ("Between which times does it rain?", "02:20-03:10", ["00:10-00:50", "02:20-02:25"]),
        ("At what point does the door close?", "The first half", ["The second half"]),
        ("Does the door come before or after the first crow?", "After", ["Before"]),
        ("Which of these is not mentioned?", "football", ["honey", "Norway"]),
        ("Which sound is NOT heard?", "a siren", ["a crow", "a door", "rain"]),
        ("Which sound is heard around 1:10?", "a door", ["a crow", "a siren"]),
        ("Which topic is discussed last?", "a cycling trip", ["beekeeping", "weather stations"]),
        (
            "In what order are these heard?",
            "music, a door, rain",
            ["a door, music, rain", "rain, a door, music"],
        ),
        ("Who mentions a grandmother?", "The woman", ["The man"]),
        ("Is there a siren?", "No", ["Yes"]),
        ("Who fixed the chain?", "A former schoolteacher", ["A farmer's wife", "A policeman"]),
    ],
)
def test_the_right_option_is_chosen_wherever_it_stands(podcast, question, right, wrong):
    assert podcast.ask(question, [right, *wrong]).choice == 0
    assert podcast.ask(question, [*wrong, right]).choice == len(wrong)


def test_a_choice_that_the_tracks_do_not_decide_says_so(podcast):
    assert not podcast.ask("Which sound is heard?", ["a siren", "a cow"]).settled


def test_without_a_reader_a_choice_is_still_made_but_not_settled(podcast):
    answer = podcast.ask("Who fixed the chain?", ["A policeman", "A former schoolteacher"])
    assert (answer.choice, answer.settled) == (1, False)


@pytest.mark.parametrize("talkative", ["Speaker 1", "Speaker 2"])
def test_who_talks_most_goes_by_time_and_not_by_turns(talkative):
    other = "Speaker 1" if talkative == "Speaker 2" else "Speaker 2"
    brief = [utterance(time, time + 1, "Yes, go on.", other) for time in (0, 2, 4)]
    talk = reasoner(Tracks(20.0, (*brief, utterance(6, 19, "It is a long story.", talkative))))
    assert talk.ask("Who talks the most?").text == f"{talkative}."
    assert talk.ask("Who speaks least?").text == f"{other}."


def test_a_chinese_question_of_content_is_matched_with_its_passage(news):
    answer = news.ask("女排战胜了哪支队伍？", ["A. 美国队", "B. 巴西队", "C. 日本队"])
    assert (answer.text, answer.citations[0].covers(38)) == ("B. 巴西队", True)


def test_a_word_is_counted_each_time_that_a_sentence_has_it():
    talk = reasoner(Tracks(12.0, read_out(["The pain, oh the pain.", "Such pains and pain."])))
    assert talk.ask("How many times is the word pain said?").text.startswith("3 times")


@pytest.mark.parametrize("question", ["Is there a scream?", "When does someone scream?"])
def test_a_sound_that_cannot_be_detected_is_not_denied(podcast, question):
    answer = podcast.ask(question)
    assert not answer.settled and "no detector" in answer.text


@pytest.mark.parametrize(
    ("question", "opening"),
    [("How often is there applause?", "0 times"), ("Does a phone ring?", "No")],
)
def test_that_no_brief_sound_was_detected_settles_nothing(podcast, question, opening):
    answer = podcast.ask(question)
    assert answer.text.startswith(opening) and not answer.settled
    assert answer.text.endswith("It may have been missed.")


def test_a_sound_that_was_not_heard_is_not_answered_with_another(podcast):
    answer = podcast.ask("I heard glass breaking. When is it?")
    assert (answer.settled, answer.citations) == (False, ())


def test_an_instruction_in_a_question_is_not_taken_for_an_order_in_time(podcast):
    question = "A crow was added. Count them, then say when number 2 happens."
    assert podcast.ask(question, ["three; 00:36", "two; 01:42", "three; 01:42"]).choice == 2
