"""Annotations made from a written script, and sets that hold them."""

from pathlib import Path

from longear.data.annotate.outline import outlined
from longear.data.folder import SetFolder
from longear.data.records import Annotation, Sentence, Sound, digest
from longear.thinkers.builtin import Models
from longear.tracks.labels import label
from longear.tracks.records import Voice
from scripts import heard, utterance

REFRAIN = "Please remember to subscribe to our weekly newsletter."
ENGLISH = (
    "The baker kneads the dough and heats the oven for bread.",
    "Flour from the northern mill arrives in sacks every Tuesday.",
    REFRAIN,
    "Why does the sourdough need a whole night to rise?",
    "Wild yeast works slowly in a cold cellar.",
    "A train leaves the station and crosses the long bridge.",
    "The conductor checks each ticket before the tunnel.",
    "Freight wagons carry timber towards the harbour.",
    "Students solve equations during the morning algebra lesson.",
    "Their teacher draws a parabola on the blackboard.",
    REFRAIN,
    "Which of the tomatoes survived the early frost?",
    "The gardener covered the seedlings with straw and blankets.",
    "Roses climb over the fence beside the greenhouse.",
    "Our football team scored twice in the final match.",
    "The goalkeeper saved a penalty with his elbow.",
    "Please remember to subscribe to our weekly news letter.",
    "The lighthouse keeper climbs the tower and lights the lamp.",
)
CHINESE = (
    "面包师傅每天清晨揉面，再把烤箱烧热。",
    "火车离开车站以后穿过了一座长桥。",
    "请大家记得订阅我们每周的节目。",
    "学生们上午在教室里解代数方程。",
    "园丁给花园里的西红柿和玫瑰浇水。",
    "请大家记得订阅我们每周的节目。",
    "我们的足球队在决赛中进了两个球。",
    "守塔人爬上灯塔，点亮了那盏大灯。",
    "渔船在天黑之前全部回到了港口。",
)


def sound(start, end, name, score=0.9, language="EN") -> Sound:
    known = label(name)
    return Sound(start, end, known.phrase if language == "EN" else known.chinese, name, score)


def scripted(lines=ENGLISH, name="talk", sounds=(), environment=()) -> Annotation:
    """A line of 5 s starts every 10 s. A question is answered by the other speaker."""
    speaker, speech = 1, []
    for number, line in enumerate(lines):
        said = utterance(10 * number, 10 * number + 5, line, f"Speaker {speaker}")
        speech.append(
            Sentence(said.start, said.end, line, "", said.speaker, said.language, said.words)
        )
        speaker = 3 - speaker if line.endswith("?") else speaker
    annotation = Annotation(
        name,
        f"{name}.wav",
        digest(name),
        10.0 * len(lines),
        "EN" if lines[0].isascii() else "CN",
        "S1",
        speech=tuple(speech),
        sound=tuple(sounds),
        environment=tuple(environment),
        voices=(Voice("Speaker 1", 110, 170, -25), Voice("Speaker 2", 220, 170, -25)),
    )
    return outlined(annotation, heard(annotation.tracks()), Models())


def busy() -> Annotation:
    """Three barks, one siren, two coughs of which one is unsure, and a spell of rain."""
    barks = [sound(start, start + 2, "dog") for start in (16, 71, 146)]
    others = [sound(36, 39, "siren"), sound(96, 97, "cough", 0.3), sound(126, 127, "cough")]
    return scripted(sounds=sorted(barks + others), environment=[sound(78, 119, "rain")])


def set_of(path: Path, *annotations: Annotation) -> SetFolder:
    folder = SetFolder.create(path)
    for annotation in annotations:
        folder.save_annotation(annotation)
    return folder


def wordless(name: str, language="EN", duration=60.0) -> Annotation:
    bark = (sound(0, 1, "dog"),)
    return Annotation(name, f"{name}.wav", digest(name), duration, language, sound=bark)
