"""The built-in thinker's figures that `longear bench` does not give.

python scripts/measure/reasoning.py SCENES
"""

import argparse
import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np

import longear
from longear.reasoning import Heard, Reasoner, Settings
from longear.span import Span
from longear.thinkers.builtin import BuiltinThinker
from longear.tracks.labels import label
from longear.tracks.records import Tracks

Row = dict[str, Any]
EVENT_TRACKS = ("sounds", "music", "ambience", "edits")


def rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def percent(values: Iterable[float]) -> str:
    values = list(values)
    return f"{100 * fmean(values):5.1f} of {len(values)}"


def join(parts: Sequence[Tracks]) -> Tracks:
    """The tracks end to end, as if of one recording, with each part's speakers kept apart."""
    whole = Tracks(0.0)
    for number, part in enumerate(parts):
        offset = whole.duration
        speech = tuple(
            replace(
                u.shift(offset),
                words=tuple(word.shift(offset) for word in u.words),
                speaker=f"{u.speaker}.{number}",
            )
            for u in part.speech
        )
        voices = tuple(replace(v, speaker=f"{v.speaker}.{number}") for v in part.voices)
        events = {
            name: getattr(whole, name) + tuple(e.shift(offset) for e in getattr(part, name))
            for name in EVENT_TRACKS
        }
        whole = Tracks(
            offset + part.duration, whole.speech + speech, voices=whole.voices + voices, **events
        )
    return whole


def joined(folder: Path, scenes: dict[str, longear.Recording]) -> None:
    """Spoken passages of the English scenes: each scene alone, and all five as one recording."""
    queries = [r for r in rows(folder / "task/bench-EN-TAG.jsonl") if "speech" in r["kind"]]
    offsets = dict(
        zip(scenes, np.cumsum([0, *(s.duration for s in scenes.values())]), strict=False)
    )
    heard = Heard(join([scene.heard.tracks for scene in scenes.values()]), lambda span: np.empty(0))
    alone = [
        scenes[row["audios"][0]].find(row["query"], guess=True)[0].iou(Span(*row["span"]))
        for row in queries
    ]
    print(f"speech mIoU, each scene alone           {percent(alone)}")
    thinker = BuiltinThinker(heard)
    for name, settings in [
        ("", Settings()),
        (", no timeline", Settings(timeline=False)),
        (", no cropping", Settings(cropping=False)),
    ]:
        reasoner, ious, seconds = Reasoner(heard, thinker, settings), [], []
        reasoner.find("a first query loads the models")
        for row in queries:
            start = time.process_time()
            best = reasoner.find(row["query"], guess=True)[0]
            seconds.append(time.process_time() - start)
            ious.append(best.iou(Span(*row["span"]).shift(offsets[row["audios"][0]])))
        title = f"joined, {heard.whole.duration / 60:.0f} min{name}"
        kept = f"{sum(ious) / sum(alone):.0%} kept"
        print(f"{title:40}{percent(ious)}  {kept}  {1000 * median(seconds):.0f} CPU-ms a query")


def sounds_named(folder: Path, scenes: dict[str, longear.Recording]) -> None:
    named, words = [], []
    for name, scene in scenes.items():
        captions = scene.captions()
        words += [len(caption.text.split()) for caption in captions]
        for sound in json.loads((folder / f"truth/{name}.json").read_bytes())["sounds"]:
            covering = max(captions, key=Span(sound["start"], sound["end"]).overlap)
            # What is quoted does not count: a story may speak of a dog.
            setting = covering.text.rpartition("”")[2].lower()
            named.append(label(sound["label"]).phrase in setting)
    print(f"planted sounds named in their caption   {percent(named)}")
    print(f"words in a caption: median {median(words):.0f}, most {max(words)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path)
    folder = parser.parse_args().scenes
    english = {path.stem: longear.open(path) for path in sorted(folder.glob("audio/Bench_EN_*"))}
    joined(folder, english)
    sounds_named(folder, english)
