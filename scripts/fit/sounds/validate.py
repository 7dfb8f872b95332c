"""Score the shipped head on mixtures of held-out clips, and fit the weights of an event's cues."""

import argparse
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import optimize

from longear.audio import BLOCK_SECONDS
from longear.models.runtime import Session
from longear.models.sound_events.head import HEAD
from longear.tracks.frames import Frames
from longear.tracks.records import Event
from longear.tracks.sounds import backgrounds, events
from longear.tracks.sounds.frames import FRAME_RATE, during, probability, to_bytes
from scripts.fit.sounds.mixtures import is_event
from scripts.fit.sounds.shards import Shards
from scripts.measure.sounds import IOU, Tally

# Real recordings hold far more plain talk for each sound than the mixtures do.
TALK_WEIGHT = 12


@dataclass
class Case:
    """One mixture: what the head heard, and what is there."""

    frames: Frames
    true: dict[str, list[Event]]

    @classmethod
    def of(cls, logits: np.ndarray, spans: list) -> "Case":
        true = defaultdict(list)
        for name, first, last in spans:
            track = name if name in ("speech", "music") else "beds"
            event = Event(first / FRAME_RATE, last / FRAME_RATE, name, 1)
            true["sounds" if is_event(name, first, last) else track].append(event)
        return cls({"sound_logits": to_bytes(logits)}, true)

    @property
    def only_talk(self) -> bool:
        return {track for track, entries in self.true.items() if entries} == {"speech"}


def listen(folder: Path) -> list[Case]:
    session, shards = Session(HEAD), Shards([folder])
    inputs = ({n: shards.read(n, i).numpy() for n in session.inputs} for i in range(len(shards)))
    return [Case.of(session(**x)[0], spans) for x, spans in zip(inputs, shards.spans, strict=True)]


def score(cases: list[Case]) -> dict[str, Tally]:
    """Sounds of unreported classes count only if they are given another's name."""
    tallies = defaultdict(Tally)
    for case in cases:
        # A sound that lasts a whole mixture, such as an engine, belongs to neither track.
        beds, ambience = case.true["beds"], backgrounds.ambience(case.frames)
        found = events.apart_from(events.detect(case.frames), ambience + beds)
        named = [e for e in case.true["sounds"] if e.label not in events.UNREPORTED]
        tallies["sounds"].add_events(found, named)
        tallies["music"].add_seconds(backgrounds.music(case.frames), case.true["music"])
        tallies["ambience"].add_seconds(
            ambience, [e for e in beds if e.label in backgrounds.kinds()]
        )
    return tallies


def fit_cues(cases: list[Case]) -> np.ndarray:
    """A logistic regression from a candidate's cues to its being right."""
    rows = []
    for case in cases:
        for event, cues in events.candidates(case.frames):
            if events.apart_from([event], case.true["beds"]):
                same = [true for true in case.true["sounds"] if true.label == event.label]
                right = any(true.iou(event) >= IOU for true in same)
                rows.append((cues, 1 if right else -1, TALK_WEIGHT if case.only_talk else 1))
    cues, signs, weights = map(np.array, zip(*rows, strict=True))
    start = np.zeros(cues.shape[1])
    return optimize.minimize(lambda w: weights @ np.logaddexp(0, -signs * (cues @ w)), start).x


def report(mixed: list[Case], talk: list[Case]) -> None:
    for track, tally in score(mixed).items():
        print(f"\n{track}: {tally}")
        for name in sorted(tally.true | tally.found):
            figures = " | ".join(f"{figure:.0f}" for figure in tally.scores(name))
            print(f"| {name} | {tally.true[name]} | {figures} |")
    hours = len(talk) * BLOCK_SECONDS / 3600
    false = sum(len(events.detect(case.frames)) for case in talk)
    print(f"\n{false} false sounds in {hours:.1f} hours of talk")
    said = np.stack([probability(case.frames, "speech") for case in mixed]) > 0.5
    spoken = np.zeros_like(said)
    for row, case in zip(spoken, mixed, strict=True):
        for utterance in case.true["speech"]:
            row[during(utterance)] = True
    print(f"speech frames: P {spoken[said].mean():.1%}  R {said[spoken].mean():.1%}")
    print("CUE_WEIGHTS", fit_cues(mixed + talk).round(2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that `prepare` filled")
    work = parser.parse_args().work
    report(
        listen(work / "validation"), [c for c in listen(work / "validation-talk") if c.only_talk]
    )


if __name__ == "__main__":
    main()
