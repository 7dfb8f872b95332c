"""How well the SRT export keeps the broadcasters' limits, as pysubs2 reads it back.

python scripts/measure/subtitles.py RECORDING...
"""

import argparse
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pysubs2

import longear
from longear import export

# Stated here apart from the exporter's own, so that a mistake in one shows against the other.
SPEED, HAN_SPEED, SHORTEST, LONGEST, LINE, HAN_LINE, GAP = 20, 9, 5 / 6, 7, 42, 16, 2 / 24
_HAN = re.compile(r"[\u3400-\u9fff]")
_TITLE = re.compile(r"\b(Mr|Mrs|Ms|Dr|Prof)\.$")
_FUNCTION_WORD = re.compile(r"\b(a|an|the|of|to|in|my|your|and|I|we)$")


def faults(srt: str) -> Counter[str]:
    cues = pysubs2.SSAFile.from_string(srt, "srt")
    found = Counter({"cues": len(cues)})
    for cue in cues:
        lines, seconds = cue.plaintext.splitlines(), cue.duration / 1000
        speed, line = (HAN_SPEED, HAN_LINE) if _HAN.search(cue.text) else (SPEED, LINE)
        # Beside Chinese, a Latin letter counts as half a character.
        sizes = [len(t) - (line == HAN_LINE) * sum(map(str.isascii, t)) / 2 for t in lines]
        found["over 20 characters a second"] += sum(sizes) > speed * seconds
        found["over 25 characters a second"] += sum(sizes) > 1.25 * speed * seconds
        found["under 5/6 s"] += seconds < SHORTEST
        found["over 7 s, or two lines"] += seconds > LONGEST or len(lines) > 2 or max(sizes) > line
        found["lines"] += len(lines)
        found["lines ending in a title"] += sum(bool(_TITLE.search(t)) for t in lines)
        found["lines ending in a function word"] += sum(
            bool(_FUNCTION_WORD.search(t)) for t in lines
        )
    found["gaps under two frames"] = sum(b.start - a.end < 1000 * GAP for a, b in pairwise(cues))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", nargs="+", type=Path)
    recordings = [longear.open(path) for path in parser.parse_args().recordings]
    for speakers in (True, False):
        total = Counter[str]()
        for recording in recordings:
            total.update(faults(export.render(recording, "srt", speakers=speakers)))
        print("with names:" if speakers else "without names:", dict(total))


if __name__ == "__main__":
    main()
