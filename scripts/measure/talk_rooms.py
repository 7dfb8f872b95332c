"""Words given to the wrong speaker, and invented sounds and edits, on real talk.

python scripts/measure/talk_rooms.py TALK SCENES [--speaker-model NAME]
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from speakers import by_text, by_word

import longear
from longear.span import Span

ORDINARY = {
    *("cough", "laughter", "applause", "breathing", "keyboard", "phone ring", "crowd"),
    *("page turn", "alarm", "knock", "door"),
}
"""Noises that people and offices make, which are not counted as invented."""
ASSEMBLED = "voices"
NEAR = 0.25  # of the true number of speakers


def measure(talk: Path, scenes: Path, speaker_model: str | None) -> None:
    words, counted, invented, hours = defaultdict(list), [], [], 0.0
    for path in sorted(talk.glob("truth/*.json")):
        truth = json.loads(path.read_bytes())
        recording = longear.open(talk / truth["audio"], speaker_model=speaker_model)
        if turns := [(Span(t["start"], t["end"]), t["speaker"]) for t in truth["turns"]]:
            score, people = by_word(recording.speech, turns), len({who for _, who in turns})
        else:
            text = next(scenes.glob("uncut/interview/*.txt")).read_text("utf-8-sig")
            score, people = by_text(recording.speech, text), 2
        found = len({utterance.speaker for utterance in recording.speech})
        words[truth["kind"]].append(score)
        print(f"  {path.stem:12} {found} of {people} speakers; {score[1] - score[0]} words wrong")
        if truth["kind"] != ASSEMBLED:
            counted.append(abs(found - people) <= NEAR * people)
            hours += recording.duration / 3600
            heard = (*recording.sounds, *recording.ambience, *recording.edits)
            invented += [(path.stem, event) for event in heard if event.label not in ORDINARY]
    for kind, scores in words.items():
        right, total = np.sum(scores, 0)
        print(f"{kind}: {1 - right / total:.1%} of {total} words to the wrong speaker")
    print(f"the right count in {sum(counted)} of {len(counted)} uncut recordings")
    print(f"{len(invented)} invented entries in {hours:.2f} hours")
    for name, event in invented:
        print(f"  {name} {event.clock()} {event.label} {event.score}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("talk", type=Path)
    parser.add_argument("scenes", type=Path, help="which hold the interview's transcript")
    parser.add_argument("--speaker-model")
    arguments = parser.parse_args()
    measure(arguments.talk, arguments.scenes, arguments.speaker_model)
