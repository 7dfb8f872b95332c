"""Planted edits found in the anchor recordings, and false ones in recordings that have none.

python scripts/measure/edits.py SCENES
"""

import argparse
import json
from collections.abc import Callable, Sequence
from pathlib import Path

from sounds import Tally

import longear
from longear.audio.operators import KINDS
from longear.tracks.records import Event


def report(folder: Path, listen: Callable[[Path], tuple[Sequence[Event], float]]) -> None:
    """`listen` gives a recording's edits and its duration."""
    tally = Tally()
    for path in sorted([*folder.glob("audio/anchor/*.opus"), *folder.glob("audio/*.opus")]):
        planted = json.loads((folder / f"truth/{path.stem}.json").read_bytes())["edits"]
        # A planted sound goes by its own label, and belongs to the sound track.
        true = [Event(e["start"], e["end"], e["label"], 1) for e in planted if e["label"] in KINDS]
        found, duration = listen(path)
        tally.add_events(found, true)
        if not true:
            _show_false(path, found, duration)
    for path in folder.glob("uncut/interview/*.mp3"):
        _show_false(path, *listen(path))
    for kind in sorted(tally.true):
        figures = "P {:.0f}  R {:.0f}  F1 {:.0f}".format(*tally.scores(kind))
        print(f"{kind:8} {figures}  of {tally.true[kind]}")
    print(f"{'all':8} {tally}")


def _show_false(path: Path, found: Sequence[Event], duration: float) -> None:
    listed = ", ".join(f"{event.label} {event.clock()}" for event in found)
    print(f"  {path.stem:12} no edits in {duration / 60:.1f} min; reported {len(found)} {listed}")


def _listen(path: Path) -> tuple[Sequence[Event], float]:
    recording = longear.open(path)
    return recording.edits, recording.duration


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path)
    report(parser.parse_args().scenes, _listen)
