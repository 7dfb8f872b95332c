"""The figures of docs/measurements.md: what the checks catch, and the page's speed on a long queue.

python scripts/measure/review.py checks SCENES
python scripts/measure/review.py speed [--labels 20000]
"""

import argparse
import hashlib
import json
import random
import shutil
import statistics
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from longear.bench.sets import read_release
from longear.data.folder import SetFolder
from longear.data.records import Annotation, Label, Provenance, Sentence, Sound
from longear.data.review import Review
from longear.span import Span
from longear.tracks.labels import label as sound_label
from longear.web.review import review_app
from longear.web.server import Server

TALK = Path(__file__).parents[2] / "examples/talk.opus"
MAKER = Provenance("rule", "benchmark")
PER_RECORDING = 250  # labels, as in half an hour of talk
PRESSES = 40
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--disable-sync", "--no-first-run"]
# From a key to the frame after the next, by when what the key did has been drawn.
KEY_TO_FRAME = """async (key) => {
    const began = performance.now();
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    return performance.now() - began;
}"""


def add(folder: SetFolder, audio: Path, annotation: Annotation, labels: list[Label]) -> None:
    sha256 = hashlib.sha256(audio.read_bytes()).hexdigest()
    folder.add_audio(annotation.name, audio, link=True)
    folder.save_annotation(replace(annotation, sha256=sha256))
    folder.save_labels(annotation.name, labels)


def true_annotation(name: str, truth: dict) -> Annotation:
    def sounds(track: str) -> tuple[Sound, ...]:
        kinds = ((entry, sound_label(entry["label"])) for entry in truth[track])
        return tuple(
            Sound(e["start"], e["end"], kind.chinese if "CN" in name else kind.phrase)
            for e, kind in kinds
        )

    speech = tuple(Sentence(e["start"], e["end"], e["text"]) for e in truth["speech"])
    tracks = {"sound": sounds("sounds"), "music": sounds("music")}
    tracks |= {"environment": sounds("ambience")}
    return Annotation(name, name, "", truth["duration"], "EN", speech=speech, **tracks)


def scene_labels(scenes: Path) -> Iterator[Label]:
    release = read_release(scenes, ["tag", "tac"])
    queries = {
        row["messages"][0]["content"]: row["query"]
        for file in scenes.glob("task/*-TAG.jsonl")
        for row in map(json.loads, file.read_text("utf-8").splitlines())
    }
    for item in release.items:
        text = queries[item.prompt] if item.task == "tag" else item.label
        facts = (item.recording, item.task.upper(), text, "EN", MAKER)
        yield Label(item.span.start, item.span.end, *facts, item.facets.get("kind", "caption"))


def misplaced(label: Label, duration: float, rng: random.Random) -> Label:
    while True:
        start = round(rng.uniform(0, duration - label.duration), 2)
        if not (moved := Span(start, start + label.duration)).overlap(label):
            return replace(label, start=moved.start, end=moved.end)


def checks(scenes: Path, scratch: Path) -> None:
    """Each label is checked where it belongs, and again at a random other place."""
    labels, rng = list(scene_labels(scenes)), random.Random(0)
    folder, annotations = SetFolder.create(scratch / "set"), {}
    for name in sorted({label.recording for label in labels}):
        truth = json.loads((scenes / f"truth/{name}.json").read_text("utf-8"))
        annotations[name] = true_annotation(name, truth)
        add(folder, scenes / f"audio/{name}.opus", annotations[name], [])
    moved = [misplaced(label, annotations[label.recording].duration, rng) for label in labels]
    for title, placed in (("right", labels), ("misplaced", moved)):
        for name in annotations:
            folder.save_labels(name, [label for label in placed if label.recording == name])
        total, flagged, by_check = Counter(), Counter(), Counter()
        for claim, flags in Review(folder.path).queue():
            group = claim.record.kind if isinstance(claim.record, Label) else "atomic entries"
            total[group] += 1
            flagged[group] += bool(flags)
            by_check.update(flag.check for flag in flags)
        print(title, {group: f"{flagged[group]}/{total[group]}" for group in sorted(total)})
        print("  by check", dict(by_check))


def long_set(path: Path, count: int) -> None:
    """The example recording over and over, with its sentences as every kind of label."""
    truth = json.loads(TALK.with_suffix(".json").read_text("utf-8"))
    said = [Sentence(s["start"], s["end"], s["text"]) for s in truth["sentences"]]
    folder = SetFolder.create(path)
    for number in range(count // PER_RECORDING):
        name = f"talk-{number}"
        labels = [
            Label(s.start, s.end, name, "TAG", f"{s.transcription} ({n})", "EN", MAKER)
            for n in range(PER_RECORDING - len(said))
            for s in [said[n % len(said)]]
        ]
        annotation = Annotation(name, name, "", truth["duration"], "EN", speech=tuple(said))
        add(folder, TALK, annotation, labels)


def timed(title: str, work: Callable[[], object]) -> object:
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    print(f"{title}: {time.perf_counter() - wall:.2f} s ({time.process_time() - cpu:.2f} s CPU)")
    return result


def speed(count: int, scratch: Path) -> None:
    from playwright.sync_api import sync_playwright

    long_set(scratch / "set", count)
    Review(scratch / "set").audio("talk-0")  # The one decoding is not what is measured.
    review = timed("read the set", lambda: Review(scratch / "set"))
    app = timed("check it", lambda: review_app(review, review.desk("benchmark")))
    print(f"{len(review.claims):,} labels")
    server = Server(app)
    threading.Thread(target=server.run, daemon=True).start()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_page()
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy() -> float:
            """Milliseconds of CPU that the page's own thread has used."""
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return 1000 * next(m["value"] for m in metrics if m["name"] == "TaskDuration")

        timed("first label shown", lambda: (page.goto(server.url), page.wait_for_selector(".kind")))
        print(f"  in the page: {busy():.0f} ms CPU")
        for title, key in (("next label", "j"), ("a verdict", "r")):
            before = busy()
            wait = statistics.median(page.evaluate(KEY_TO_FRAME, key) for _ in range(PRESSES))
            cpu = (busy() - before) / PRESSES
            print(f"{title}: {wait:.0f} ms until drawn ({cpu:.0f} ms CPU in the page)")
        page.get_by_text("All saved").wait_for()
    server.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["checks", "speed"])
    parser.add_argument("scenes", type=Path, nargs="?")
    parser.add_argument("--labels", type=int, default=20_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        if arguments.what == "checks":
            checks(arguments.scenes, Path(temporary))
        else:
            speed(arguments.labels, Path(temporary))
