"""Sound events, music and ambience on the scenes, for the built-in model and for a tagger.

python scripts/measure/sounds.py SCENES [--sound-model FOLDER]
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from longear.audio import Source
from longear.models.sound_events import FrontEnd
from longear.tracks import sounds
from longear.tracks.records import Event
from longear.tracks.sounds import tagging

IOU = 0.3
TRACKS = ("sounds", "music", "ambience")


class Tally:
    """Right, reported and true entries, by label."""

    def __init__(self) -> None:
        self.right, self.found, self.true = Counter(), Counter(), Counter()

    def add_events(self, found: Sequence[Event], true: Sequence[Event]) -> None:
        """One to one: an event is right if it has a true one's label and enough of its span."""
        left = list(true)
        for event in sorted(found, key=lambda event: -event.score):
            same = [t for t in left if t.label == event.label and t.iou(event) >= IOU]
            if same:
                left.remove(max(same, key=event.iou))
                self.right[event.label] += 1
        self.found.update(event.label for event in found)
        self.true.update(event.label for event in true)

    def add_seconds(self, found: Sequence[Event], true: Sequence[Event]) -> None:
        ours, theirs = _seconds(found), _seconds(true)
        for counts, seconds in (self.right, ours & theirs), (self.found, ours), (self.true, theirs):
            counts.update(label for label, _ in seconds)

    def scores(self, label: str | None = None) -> tuple[float, float, float]:
        """Precision, recall and F1, as percentages."""
        counts = self.right, self.found, self.true
        right, found, true = (c[label] if label else c.total() for c in counts)
        return (
            100 * right / (found or 1),
            100 * right / (true or 1),
            200 * right / (found + true or 1),
        )

    def __str__(self) -> str:
        return "P {:.1f}  R {:.1f}  F1 {:.1f}".format(*self.scores()) + f"  of {self.true.total()}"


def _seconds(events: Iterable[Event]) -> set[tuple[str, int]]:
    return {(e.label, second) for e in events for second in range(round(e.start), round(e.end))}


def listen(path: Path, sound_model: str | None) -> tuple[sounds.Frames, float]:
    """A recording's frames, and the CPU seconds that the models took."""
    front_end, blocks, seconds = FrontEnd(), [], 0.0
    for block in Source(path).blocks():
        start = time.process_time()
        blocks.append(sounds.measure(block, front_end.features(block.samples), sound_model))
        seconds += time.process_time() - start
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}, seconds


def report(heard: dict[str, Sequence[Sequence[Event]]], truths: dict[str, dict]) -> None:
    tallies = {track: Tally() for track in TRACKS}
    for name, truth in truths.items():
        true = [[Event(e["start"], e["end"], e["label"], 1) for e in truth[t]] for t in TRACKS]
        tallies["sounds"].add_events(heard[name][0], true[0])
        tallies["music"].add_seconds(heard[name][1], true[1])
        tallies["ambience"].add_seconds(heard[name][2], true[2])
    for track, tally in tallies.items():
        print(f"  {track:9}{tally}")
    for name, tracks in heard.items():
        if not any(truths.get(name, {}).get(track) for track in TRACKS):
            false = [f"{e.label} {e.clock()}" for track in tracks for e in track]
            print(f"  in {name}, which is only speech: {len(false)} ({', '.join(false[:8])})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("--sound-model")
    args = parser.parse_args()

    paths = sorted(args.scenes.glob("audio/*.opus"))
    truths = {
        p.stem: json.loads((args.scenes / f"truth/{p.stem}.json").read_bytes()) for p in paths
    }
    paths += args.scenes.glob("uncut/interview/*.mp3")
    measured = {path.stem: listen(path, args.sound_model) for path in paths}
    minutes = {name: len(f["speech"]) / sounds.FRAME_RATE / 60 for name, (f, _) in measured.items()}
    cost = sum(seconds for _, seconds in measured.values()) / sum(minutes.values())
    print(", ".join(f"{name} {length:.1f} min" for name, length in minutes.items()))
    print(f"{cost:.2f} CPU seconds a minute")
    systems = {"built-in": sounds.detect}
    if args.sound_model:
        systems["tagger alone"] = lambda frames: tagging.detect(frames, args.sound_model)
        systems["both"] = lambda frames: sounds.detect(frames, args.sound_model)
    for system, detect in systems.items():
        print(system)
        report({name: detect(frames) for name, (frames, _) in measured.items()}, truths)


if __name__ == "__main__":
    main()
