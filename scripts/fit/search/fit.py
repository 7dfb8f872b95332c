"""Fit every weight of passage search, and report figures that are held out by recording.

python scripts/fit/search/fit.py TALK SCENES [--write]

Both sets must have been indexed. `--write` replaces `src/longear/search/weights.json`.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np
from regression import fit_binary, fit_choice

from examples import Example, scene_examples, talk_examples
from longear.search import weights as stored
from longear.search.document import Document
from longear.search.engine import Engine
from longear.search.plan import Plan, Speech, has_subject
from longear.search.ranking import Ranking, with_margins
from longear.search.readings import Finding
from longear.search.results import FOUND
from longear.span import Span
from longear.store import Index

FOLDS = 4
RIDGE = {"retrieval": 2.0, "reranking": 2.0, "edges": 5.0, "score": 2.0}
INSIDE = 0.4  # A window is right if it shares this much of itself, or of the span, with the span.
IOU_POWER = 3  # A passage's reward is this power of its IoU.
MISS_COST = 2.0  # A passage that is refused does this much more harm than a needless one.
OFF_TOPIC = 3  # Every third query about talk is also asked of a recording of another kind.
IN_A_LIBRARY = 3  # Every third query of the scenes is also asked of them all together,
ABSENT_FROM_ONE = 12  # and every twelfth of all but its own, to learn what size does to a score.

Weights = dict[str, dict[str, float]]


@cache
def document(audio: Path) -> Document:
    entry = Index().entry(audio)
    return Document(entry.tracks(), entry.notes())


@dataclass(frozen=True)
class Case:
    """An example that asks for a passage, and the recordings that it is asked of."""

    example: Example
    speech: Speech
    recordings: tuple[Path, ...]

    @property
    def present(self) -> bool:
        return bool(self.example.span) and self.example.audio in self.recordings

    def ranking(self, kind: str, weights: Weights) -> Ranking | None:
        documents = [document(audio) for audio in self.recordings]
        engine = Engine(documents, rerank=kind == "english", weights=weights)
        rankings = engine.passage_search(self.speech).first_rankings()
        return next((ranking for ranking in rankings if ranking.kind == kind), None)

    def right(self, ranking: Ranking, windows: Sequence[int]) -> np.ndarray:
        span = self.example.span

        def inside(window: int) -> bool:
            own = ranking.span(window)
            here = self.recordings[ranking.position(window)] == self.example.audio
            return here and own.overlap(span) > INSIDE * min(own.duration, span.duration)

        return np.array([self.present and inside(window) for window in windows])


def cases_of(examples: Sequence[Example]) -> Iterator[Case]:
    scenes = tuple(dict.fromkeys(e.audio for e in examples if e.source.startswith("scenes")))
    talk = [example.audio for example in examples if example.audio not in scenes]
    for number, example in enumerate(examples):
        plan = Engine([document(example.audio)]).parser().query(example.query)
        if not (has_subject(plan) and plan == Plan(plan.target)):
            continue
        yield Case(example, plan.target, (example.audio,))
        other = talk[(number + len(talk) // 2) % len(talk)]
        if (
            example.audio in talk
            and not number % OFF_TOPIC
            and _kind(other) != _kind(example.audio)
        ):
            yield Case(example, plan.target, (other,))
        if example.audio in scenes and example.span and not number % IN_A_LIBRARY:
            yield Case(example, plan.target, scenes)
            if not number % ABSENT_FROM_ONE:
                yield Case(example, plan.target, tuple(s for s in scenes if s != example.audio))


def _kind(audio: Path) -> str:
    return audio.stem.partition("-")[0]


def fit(cases: Sequence[Case]) -> Weights:
    """Stage by stage, each on what the stages before it give."""
    weights: Weights = defaultdict(lambda: {"coverage": 1.0})
    alone = [case for case in cases if case.present and len(case.recordings) == 1]

    def rankings(kind: str, among: Sequence[Case]) -> Iterator[tuple[Case, Ranking]]:
        return ((c, ranking) for c in among if (ranking := c.ranking(kind, weights)))

    def fit_windows(kind: str, stage: str) -> dict[str, float]:
        groups = []
        for case, ranking in rankings(kind, alone):
            first = stage == "retrieval"
            windows = np.arange(len(ranking.odds)) if first else ranking.rerank(ranking.shortlist())
            features = {name: values[windows] for name, values in ranking.features.items()}
            if (right := case.right(ranking, windows)).any():
                groups.append((features, right))
        return fit_choice(groups, RIDGE[stage])

    edges = {}
    for kind in ("multilingual", "english"):
        weights[f"{kind} retrieval"] = fit_windows(kind, "retrieval")
        if kind == "english":
            weights["reranking"] = fit_windows(kind, "reranking")
        scores = []
        for case, ranking in rankings(kind, cases):
            windows = ranking.rerank(ranking.shortlist())
            right = case.right(ranking, windows)
            # Where the best window is the wrong one, the subject is neither found nor absent.
            if right[0] or not case.present:
                minutes = sum(document(audio).whole.end for audio in case.recordings) / 60
                scores.append((ranking.of_score(windows[0], minutes), case.present))
            if right.any() and len(case.recordings) == 1:
                ranges, features = ranking.candidates(windows[right.argmax()], case.speech.breadth)
                ious = [Span(*t).iou(case.example.span) for t in np.c_[with_margins(ranges)]]
                edges[case] = features, np.array(ious) ** IOU_POWER
        weights[f"{kind} score"] = fit_binary(scores, RIDGE["score"])
        weights[f"{kind} score"]["constant"] += np.log(MISS_COST)
    weights["edges"] = fit_choice(list(edges.values()), RIDGE["edges"])
    return {
        model: {name: round(weight, 3) for name, weight in own.items() if round(weight, 3)}
        for model, own in weights.items()
    }


def measure(example: Example, weights: Weights, rerank: bool) -> Iterator[tuple[str, float]]:
    engine = Engine([document(example.audio)], rerank, weights=weights)
    best = Finding(engine, example.query, limit=1).results(guess=True)[0].match
    found = best.score >= FOUND
    if not example.span:
        yield "absent refused", not found
        return
    iou = best.iou(example.span)
    yield from {"mIoU": iou * found, "overlaps": iou * found > 0, "found": found}.items()
    yield from {"mIoU, guessing": iou, "overlaps, guessing": iou > 0}.items()


def folds_of(examples: Sequence[Example]) -> dict[Path, int]:
    """Each set's recordings are dealt out in order of their number of queries."""
    queries = defaultdict(list)
    for example in examples:
        queries[example.audio].append(example)
    ordered = sorted(queries, key=lambda audio: (audio.parent, -len(queries[audio])))
    return {audio: number % FOLDS for number, audio in enumerate(ordered)}


def report(title: str, weights: dict[Example, Weights], rerank: bool = True) -> None:
    figures = defaultdict(lambda: defaultdict(list))
    for example, own in weights.items():
        for name, value in measure(example, own, rerank):
            for row in (example.source, example.source.partition(":")[0]):
                figures[row][name].append(value)
    print(title)
    for row, own in sorted(figures.items()):
        cells = (f"{name} {100 * fmean(each):.1f} ({len(each)})" for name, each in own.items())
        print(f"{row:24}", "; ".join(cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("talk", type=Path)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    examples = [*talk_examples(arguments.talk), *scene_examples(arguments.scenes)]
    cases = list(cases_of(examples))
    if arguments.write:
        stored.FILE.write_text(json.dumps(fit(cases), indent=2) + "\n", "utf-8")
    folds = folds_of(examples)
    held_out = [fit([c for c in cases if folds[c.example.audio] != n]) for n in range(FOLDS)]
    unseen = {example: held_out[folds[example.audio]] for example in examples}
    report("Held out by recording", unseen)
    report("The same, with no English model, as under --no-cropping", unseen, rerank=False)
    report("With the stored weights", dict.fromkeys(examples, json.loads(stored.FILE.read_bytes())))


if __name__ == "__main__":
    main()
