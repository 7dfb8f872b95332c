"""How often a suggested name is right, on the scenes' readers and on the meeting excerpts.

python scripts/measure/names.py SCENES

LONGEAR_HOME must hold an index of SCENES; nothing is written to it. Each speaker that indexing
found is taken for the true one who says most of it. A recording's speakers are then matched with
those of all others, leaving out any recording that shares a sentence with it. Each is asked for
again as a stranger, with their own name taken out of the others.
"""

import argparse
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import longear
from longear import Span
from longear.library.suggestions import suggest

Turns = list[tuple[Span, str]]


def readers(scenes: Path) -> dict[str, tuple[Turns, set[str]]]:
    """By recording: who speaks when, and its sentences."""
    truths = {p.stem: json.loads(p.read_text("utf-8"))["speech"] for p in scenes.glob("truth/*")}
    return {
        name: (
            [(Span(u["start"], u["end"]), u["speaker"]) for u in said],
            {u["text"] for u in said},
        )
        for name, said in truths.items()
    }


def meetings(scenes: Path) -> dict[str, tuple[Turns, set[str]]]:
    turns: dict[str, Turns] = {}
    for path in scenes.glob("uncut/meeting/*.rttm"):
        for _, name, _, start, length, _, _, who, *_ in map(str.split, path.open(encoding="utf-8")):
            span = Span(float(start), float(start) + float(length))
            turns.setdefault(name.replace("trn00", "trñ00"), []).append((span, who))
    return {name: (own, {name}) for name, own in turns.items()}


def true_name(recording: longear.Recording, label: str, turns: Turns) -> str:
    seconds = Counter[str]()
    for utterance in recording.speech:
        for span, who in turns if utterance.speaker == label else ():
            seconds[who] += span.overlap(utterance)
    return seconds.most_common(1)[0][0]


def measure(
    title: str, library: longear.Library, truths: dict[str, tuple[Turns, set[str]]]
) -> None:
    people = {}
    for listing in library.recordings():
        if (name := listing.path.stem) in truths:
            recording = library.open(listing.path)
            people[name] = [
                (speaker, true_name(recording, speaker.name, truths[name][0]))
                for speaker in recording.speakers
            ]
    counts = Counter[str]()
    for name, own in people.items():
        known = [
            (replace(speaker.voice, speaker=who), Path(other))
            for other, theirs in people.items()
            if truths[name][1].isdisjoint(truths[other][1])
            for speaker, who in theirs
        ]
        for speaker, who in own:
            others = [pair for pair in known if pair[0].speaker != who]
            counts.update(strangers=1, misnamed=len(suggest([speaker], others)))
            if len(others) < len(known):
                names = [suggestion.name for suggestion in suggest([speaker], known)]
                counts.update(known=1, right=names == [who], wrong=names not in ([], [who]))
    cells = (counts[key] for key in ("known", "right", "wrong", "strangers", "misnamed"))
    print(f"| {title} | {' | '.join(map(str, cells))} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path)
    scenes = parser.parse_args().scenes
    print("| speakers | named elsewhere | right name | wrong name | as strangers | given a name |")
    print("|---" * 6 + "|")
    measure("readers", longear.Library(scenes), readers(scenes))
    measure("meetings", longear.Library(scenes), meetings(scenes))


if __name__ == "__main__":
    main()
