"""How long the rule-based stages take once the audio is indexed, and how true their labels are.

    python scripts/measure/data.py SCENES

Each stage runs as a whole process on SCENES/audio, into a temporary set, with no language model.
The anchors are timed in this process, without the decoding, editing and encoding of their audio.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

from longear.audio import RATE
from longear.data.anchors import manifest, write_anchors
from longear.data.folder import SetFolder
from longear.data.tasks.lookup import AnnotationIndex
from longear.span import Span


def timed(*arguments):
    """Seconds on the clock, and of processor time."""
    began, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "longear", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - began, sum(after[:2]) - sum(before[:2])


def anchors_without_audio(out):
    def source(folder, annotation):
        return np.broadcast_to(np.float32(0), round(annotation.duration * RATE))

    def store(samples, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()

    began = time.perf_counter(), time.process_time()
    with (
        patch.multiple(manifest, read_source=source, store=store),
        patch.object(manifest.Anchor, "render", lambda *_: np.zeros(1, np.float32)),
    ):
        write_anchors(out)
    return time.perf_counter() - began[0], time.process_time() - began[1]


def sound_queries(folder, scenes):
    """For each query whose target is a sound: is it there, and is its count right too?"""
    for annotation in folder.annotations():
        truth = json.loads((scenes / f"truth/{Path(annotation.source).stem}.json").read_bytes())
        index, sounds = AnnotationIndex(annotation), {s.span: s for s in annotation.sound}
        for label in folder.labels(annotation.name, "TAG"):
            if (sound := sounds.get(label.span)) and annotation.source.startswith("Bench"):
                kind = [
                    Span(s["start"], s["end"]) for s in truth["sounds"] if s["label"] == sound.label
                ]
                place = next((n for n, true in enumerate(kind, 1) if true.iou(sound) >= 0.5), None)
                counted = label.kind == "sound" and index.place(sound) != (place, len(kind))
                yield bool(place), bool(place) and not counted


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path)
    scenes = parser.parse_args().scenes
    os.environ.update(LONGEAR_READER="none", LONGEAR_WRITER="none")
    timed("index", scenes / "audio")
    with tempfile.TemporaryDirectory() as out:
        stages = {
            "annotate": timed("data", "annotate", scenes / "audio", "--out", out),
            "tasks": timed("data", "tasks", out),
            "anchors": anchors_without_audio(out),
            "trajectories": timed("data", "trajectories", out),
            "review checks": timed("data", "review", out, "--check", "--no-listening"),
            "stats": timed("data", "stats", out, "--card", Path(out, "README.md")),
        }
        folder = SetFolder(out)
        hours = sum(annotation.duration for annotation in folder.annotations()) / 3600
        timed("data", "tasks", out, "--count", 90)  # so that every sound is asked for
        present, right = zip(*sound_queries(folder, scenes), strict=True)
    stages["all"] = tuple(map(sum, zip(*stages.values(), strict=True)))
    print(f"| stage, on {hours:.1f} h | seconds an hour | CPU seconds an hour |\n|---|---|---|")
    for name, (seconds, processor) in stages.items():
        print(f"| {name} | {seconds / hours:.2f} | {processor / hours:.2f} |")
    print(f"\nOf {len(right)} queries for a sound, {sum(present)} have that sound at their span,")
    print(f"and {sum(right)} are also right about how many there are.")


if __name__ == "__main__":
    main()
