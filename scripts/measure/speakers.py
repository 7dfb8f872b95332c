"""Who speaks when: on the scenes, in the uncut interview and in the meeting excerpts.

python scripts/measure/speakers.py SCENES
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

import longear
from longear.span import Span
from longear.tracks.records import Utterance

Speech = Sequence[Utterance]
Turns = list[tuple[Span, str]]
Table = Counter[tuple[str, str]]
"""Seconds or words, by our speaker and the true one."""


def agreed(table: Table) -> float:
    """How much of the table lies on the best one-to-one pairing of our speakers with true ones."""
    ours, theirs = (sorted({pair[side] for pair in table}) for side in (0, 1))
    matrix = np.array([[table[a, b] for b in theirs] for a in ours]).reshape(len(ours), len(theirs))
    return matrix[linear_sum_assignment(matrix, maximize=True)].sum()


def by_time(speech: Speech, turns: Turns) -> tuple[float, float]:
    """Seconds given to the right person, and all the seconds in which both have a speaker."""
    table = Table()
    for utterance in speech:
        for span, speaker in turns:
            if shared := utterance.overlap(span):
                table[utterance.speaker, speaker] += shared
    return agreed(table), table.total()


def by_word(speech: Speech, turns: Turns) -> tuple[float, float]:
    """Words given to someone who is speaking at their middle, and all words where anyone is."""
    table, count = Table(), 0
    for utterance in speech:
        for word in utterance.words:
            speaking = {speaker for span, speaker in turns if span.covers(word.middle)}
            table.update((utterance.speaker, speaker) for speaker in speaking)
            count += bool(speaking)
    return agreed(table), count


def by_text(speech: Speech, transcript: str) -> tuple[float, float]:
    """The same for an untimed transcript of `NAME: text` lines, over the words that align."""
    lines = re.findall(r"^(\w+):(.*)", transcript, re.MULTILINE)
    true = [(token, speaker) for speaker, text in lines for token in _tokens(text)]
    heard = [(token, u.speaker) for u in speech for token in _tokens(u.text)]
    matcher = SequenceMatcher(None, [t for t, _ in heard], [t for t, _ in true], autojunk=False)
    table = Table(
        (heard[ours + i][1], true[theirs + i][1])
        for ours, theirs, size in matcher.get_matching_blocks()
        for i in range(size)
    )
    return agreed(table), table.total()


def _tokens(text: str) -> list[str]:
    return re.findall(r"[\w']+", text.lower())


def scenes(folder: Path, listen: Callable[[Path], Speech]) -> None:
    scores = []
    for path in sorted(folder.glob("audio/*.opus")):
        truth = json.loads((folder / f"truth/{path.stem}.json").read_bytes())
        turns = [(Span(u["start"], u["end"]), u["speaker"]) for u in truth["speech"]]
        speech = listen(path)
        scores.append(by_time(speech, turns))
        _show(path.stem, speech, len({speaker for _, speaker in turns}), *scores[-1])
    right, total = np.sum(scores, 0)
    print(f"scenes: speaker confusion {1 - right / total:.1%} of {total:.0f} s")


def interview(folder: Path, listen: Callable[[Path], Speech]) -> None:
    for path in folder.glob("uncut/interview/*.mp3"):
        speech = listen(path)
        right, total = by_text(speech, path.with_suffix(".txt").read_text("utf-8-sig"))
        _show(path.stem, speech, 2, right, total)
        print(f"interview: {right / total:.1%} of {total} words given to the right person")


def meetings(folder: Path, listen: Callable[[Path], Speech]) -> None:
    excerpts: dict[str, Turns] = defaultdict(list)
    for line in next(folder.glob("uncut/meeting/*.rttm")).read_text("utf-8-sig").splitlines():
        _, name, _, start, length, _, _, speaker, *_ = line.split()
        excerpts[name].append((Span(float(start), float(start) + float(length)), speaker))
    scores, alone = [], []
    for path in sorted(folder.glob("uncut/meeting/*.flac")):
        speech, turns = listen(path), excerpts[path.stem.replace("ñ", "n")]
        scores.append(by_word(speech, turns))
        alone.append(by_word([Utterance.of(u.words, "en", "one") for u in speech], turns)[0])
        _show(path.stem, speech, len({speaker for _, speaker in turns}), *scores[-1])
    right, total = np.sum(scores, 0)
    print(f"meetings: {right / total:.1%} of {total:.0f} words given to the right person")
    print(f"  giving every word to one person would score {sum(alone) / total:.1%}")


def _show(name: str, speech: Speech, people: int, right: float, total: float) -> None:
    found = len({utterance.speaker for utterance in speech})
    print(f"  {name:12} {found} of {people} speakers; {right:.0f} of {total:.0f} right")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path)
    folder = parser.parse_args().scenes
    for part in (scenes, interview, meetings):
        part(folder, lambda path: longear.open(path).speech)
