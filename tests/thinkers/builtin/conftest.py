import pytest

from longear.models.chat.messages import Completion
from longear.models.local import LocalModel
from longear.tracks.records import Event, Tracks, Voice
from scripts import read_out, reasoner, utterance

SPEAKERS = {"host": "Speaker 1", "guest": "Speaker 2"}


@pytest.fixture(scope="session")
def podcast_tracks(truth):
    """The example's script: a man and a woman on a launch, bees and a bicycle trip."""

    def events(name):
        return tuple(Event(e["start"], e["end"], e["label"], 0.9) for e in truth[name])

    return Tracks(
        truth["duration"],
        speech=tuple(
            utterance(s["start"], s["end"], s["text"], SPEAKERS[s["speaker"]])
            for s in truth["sentences"]
        ),
        sounds=events("sounds"),
        music=events("music"),
        ambience=(Event(141, 190, "rain", 0.9),),
        edits=(Event(112, 118, "quieter", 0.9),),
        voices=(Voice("Speaker 1", 110, 170, -22), Voice("Speaker 2", 210, 170, -22)),
    )


@pytest.fixture(scope="session")
def podcast(podcast_tracks):
    return reasoner(podcast_tracks)


@pytest.fixture(scope="session")
def news():
    lines = [
        "今天北京下了一场大雪，很多航班被取消。",
        "机场里挤满了等待消息的旅客。",
        "气象台预计明天气温还会继续下降。",
        "上海的房价今年上涨了百分之十。",
        "不少年轻人觉得买房越来越困难。",
        "政府计划建设更多的廉租房。",
        "中国女排昨晚三比一战胜了巴西队。",
        "主教练赛后称赞队员们表现顽强。",
    ]
    sounds = tuple(Event(time, time + 0.8, "cough", 0.9) for time in (5.1, 35.1, 41.1))
    return reasoner(Tracks(48.0, speech=read_out(lines), sounds=sounds))


@pytest.fixture(scope="session")
def reader():
    """The smallest model that reads well enough to pass the checks."""
    return LocalModel("google/flan-t5-base")


@pytest.fixture(scope="session")
def claiming(reader):
    """Makes a model that writes the given text, and then checks it as the real reader does."""

    class Claiming:
        def __init__(self, text):
            self.text = self.identity = text

        def chat(self, messages, max_tokens, **fields):
            if max_tokens == 1:
                return reader.chat(messages, max_tokens, **fields)
            return Completion({"content": self.text}, False, {})

    return Claiming
