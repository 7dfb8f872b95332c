"""Search over a library: its speed on 200 hours, and its quality on the scenes.

python scripts/measure/library.py speed SCENES WORK --files 400      (or 36, for long recordings)
python scripts/measure/library.py quality SCENES

Both read the index in LONGEAR_HOME, which must hold SCENES. `speed` builds its own index in WORK
once, with no speech model: each recording is another random chain of stretches of the scenes'
tracks, beside a stand-in file that holds no audio. So the
recordings, tracks and notes are distinct and of the real size, but each sentence recurs in some
fifty of them. That makes the figures good for speed, and useless for quality.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean, median
from unittest.mock import patch

import numpy as np

import longear
from longear import Span
from longear.search import embedding, models
from longear.search.index import SearchIndex
from longear.store import Index

HOURS = 200
STRETCH = (60, 240)  # seconds
OPENING = 60  # characters of a window that stand for it
TIMED = ("speech", "sounds", "music", "ambience", "edits")
OTHER_QUERIES = (
    "chest pain",
    '"the king"',
    "房地产",
    "every time someone coughs",
    "Speaker 2",
    "Speaker 2 talks about money",
    "what is said after the dog barks",
    "the second time the weather is mentioned",
    "talk of the sea in the last ten minutes",
    "the part about the king after the talk of horses",
    "the second time someone describes a journey by boat down a river",
    "the rules of chess openings",
)


def rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def tag_rows(scenes: Path) -> list[dict]:
    return [row for path in sorted(scenes.glob("task/*-TAG.jsonl")) for row in rows(path)]


def chained(sources: list, seconds: float, rng: random.Random) -> dict[str, list]:
    tracks, now = {name: [] for name in TIMED}, 0.0
    while now < seconds:
        source, length = rng.choice(sources), min(rng.uniform(*STRETCH), seconds - now)
        start = rng.uniform(0, source.duration - length)
        for name in TIMED:
            for entry in getattr(source, name):
                if start <= entry.start and entry.end <= start + length:
                    tracks[name].append(shifted(entry, now - start))
        now += length
    return tracks | {"voices": max((source.voices for source in sources), key=len)}


def shifted(entry: Span, seconds: float) -> Span:
    times = {"start": round(entry.start + seconds, 2), "end": round(entry.end + seconds, 2)}
    if hasattr(entry, "words"):
        times["words"] = tuple(shifted(word, seconds) for word in entry.words)
    return replace(entry, **times)


class Recalling:
    """The encoders, without the hours that they would take: they see each sentence only once."""

    def __init__(self) -> None:
        self._states = cache(models.embedder().states)
        self._tokens = cache(lambda text: models.embedder().tokenize([text])[0])
        self._window = cache(lambda opening: models.retriever()([opening]))

    def tokenize(self, texts: list[str]) -> list[list[int]]:
        return list(map(self._tokens, texts))

    def states(self, ids: list[int]) -> np.ndarray:
        return self._states(tuple(ids))

    def __call__(self, texts: list[str]) -> np.ndarray:
        return self._window(texts[0][:OPENING])


def build(scenes: Path, work: Path, files: int) -> None:
    index = Index()
    entries = [index.entry(path) for path in sorted(scenes.glob("audio/*.opus"))]
    sources, encoders = [entry.tracks() for entry in entries], Recalling()
    settings = {name: entries[0].settings(name) for name in (*TIMED, "voices")}
    (work / "audio").mkdir(parents=True, exist_ok=True)
    index, seconds = Index(work), HOURS * 3600 / files
    for number in range(files):
        path = work / "audio" / f"{number:03}.mp3"
        path.write_text(f"stand-in {number}")
        entry = index.entry(path)
        entry.save(settings, chained(sources, seconds, random.Random(number)))
        with entry.writing() as connection:
            query = "UPDATE recordings SET duration = ? WHERE recording = ?"
            connection.execute(query, (seconds, entry.digest))
        with patch.multiple(embedding, embedder=lambda: encoders, retriever=lambda: encoders):
            SearchIndex(entry, threads=1)
    (work / "built").touch()


def speed(scenes: Path, work: Path, files: int) -> None:
    work /= str(files)
    if not (work / "built").exists():
        build(scenes, work, files)
    os.environ["LONGEAR_HOME"] = str(work)
    library = longear.Library(work / "audio")
    hours = sum(listing.duration for listing in library.recordings()) / 3600
    library.find("a first query, which loads the models and the indexes")
    queries = [row["query"] for row in tag_rows(scenes)] + list(OTHER_QUERIES)
    warm = sorted((*timed(library.find, query), query) for query in queries)
    print(f"{files} files, {hours:.0f} hours; seconds on the clock (of CPU)")
    report(f"warm, {len(warm)} queries", warm)
    command = [sys.executable, "-m", "longear", "find", work / "audio"]
    whole = sorted(
        (*timed(subprocess.run, [*command, query], capture_output=True, check=True), query)
        for query in queries[:: len(queries) // 4] + list(OTHER_QUERIES[:3])
    )
    report(f"whole process, {len(whole)} queries", whole)


def timed(call, *arguments, **options) -> tuple[float, float]:
    def cpu() -> float:
        return time.process_time() + sum(os.times()[2:4])

    wall, used = time.perf_counter(), cpu()
    call(*arguments, **options)
    return time.perf_counter() - wall, cpu() - used


def report(title: str, times: list[tuple[float, float, str]]) -> None:
    walls, cpus, _ = zip(*times, strict=True)
    figures = {"median": median, "95%": lambda t: np.quantile(t, 0.95), "slowest": max}
    shown = ", ".join(f"{name} {f(walls):.3f} ({f(cpus):.3f})" for name, f in figures.items())
    print(f"{title}: {shown}\n  most CPU: {max(times, key=lambda row: row[1])[2]}")


def quality(scenes: Path) -> None:
    files = (listing.path.resolve() for listing in longear.Library(scenes).recordings())
    # Those with planted edits repeat the others' speech, so no one file would be the right one.
    paths = {path.stem: path for path in files if path.parent.name != "anchor"}
    with tempfile.TemporaryDirectory() as folder:
        library = linked(Path(folder, "all"), paths.values())
        grounding(scenes, library, paths)
        absence(scenes, library, paths, Path(folder))


def linked(folder: Path, files: Iterable[Path]) -> longear.Library:
    folder.mkdir()
    for file in files:
        (folder / file.name).symlink_to(file)
    return longear.Library(folder)


def grounding(scenes: Path, library: longear.Library, paths: dict[str, Path]) -> None:
    scores = defaultdict(list)
    for row in tag_rows(scenes):
        path, span = paths[row["audios"][0]], Span(*row["span"])
        hits = library.find(row["query"], guess=True)
        own = [hit for hit in hits if hit.file.name == path.name]
        alone = library.open(path).find(row["query"], guess=True)[0].iou(span)
        first = own[:1] == hits[:1]
        there = own[0].iou(span) if own else 0
        scores[row["kind"]].append((alone, first, there * first, bool(own), there))
    print(
        "| kind | queries | mIoU, right file alone | right file first | mIoU, first match ", end=""
    )
    print("| right file listed | mIoU, its first match |\n" + "|---" * 7 + "|")
    for kind, found in scores.items():
        means = (f"{100 * fmean(column):.0f}" for column in zip(*found, strict=True))
        print(f"| {' | '.join([kind, str(len(found)), *means])} |")


def absence(scenes: Path, library: longear.Library, paths: dict[str, Path], work: Path) -> None:
    """Each query about speech is asked of the library, and of the library less its recording."""
    asked, present, absent = defaultdict(list), [], []
    for row in tag_rows(scenes):
        if row["kind"] in ("speech", "speech-hard", "cross-language"):
            asked[row["audios"][0]].append(row["query"])
    for name, queries in asked.items():
        rest = linked(work / name, (path for other, path in paths.items() if other != name))
        absent += [not rest.find(query) for query in queries]
        present += [any(hit.file.stem == name for hit in library.find(q)) for q in queries]
    print(f"\nOf {len(present)} queries about speech: found in their recording ", end="")
    print(f"{fmean(present):.0%}; without that recording, nothing found {fmean(absent):.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("speed", "quality"))
    parser.add_argument("scenes", type=Path)
    parser.add_argument("work", type=Path, nargs="?", help="where to build; it takes 1.2 GB")
    parser.add_argument("--files", type=int, default=400)
    arguments = parser.parse_args()
    if arguments.what == "speed":
        speed(arguments.scenes, arguments.work, arguments.files)
    else:
        quality(arguments.scenes)


if __name__ == "__main__":
    main()
