"""Import the true transcripts of real recordings, and those of other recordings.

    python scripts/measure/transcripts.py TALK [--foreign] [NAME...]

TALK holds `truth/NAME.json`, each with its `audio` and its `turns`. Each transcript is given as
plain text with speakers' labels and no times. The import is undone afterwards.
"""

import argparse
import json
import tempfile
import time
from itertools import permutations
from pathlib import Path

import numpy as np

import longear
from longear.errors import InputError
from longear.span import Span
from longear.tracks.speech.matching import correspondence, spread

SLACK = 0.3  # seconds by which a turn's own times may be out


def imported(recording, turns):
    """The words that importing `turns` gives."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "transcript.txt")
        path.write_text("".join(f"{t['speaker']}: {t['text']}\n" for t in turns), "utf-8")
        correction = recording.import_transcript(path).correction
    words = [word for utterance in recording.speech for word in utterance.words]
    recording.undo(correction.id)
    return words


def measure(recording, turns):
    began = time.process_time()
    words = imported(recording, turns)
    pace = 60 * (time.process_time() - began) / recording.duration
    spans = [Span(turn["start"], turn["end"]) for turn in turns]
    given = [
        (word, span, number == 0)
        for turn, span in zip(turns, spans, strict=True)
        for number, word in enumerate(spread(turn["text"], span))
    ]
    same, _ = correspondence([word for word, _, _ in given], words)
    pairs = [(words[place], *given[n][1:]) for n, place in same.items()]
    inside = np.mean([span.pad(SLACK).covers(word.middle) for word, span, _ in pairs])
    errors = [abs(word.start - span.start) for word, span, opens in pairs if opens]
    median, worst = np.quantile(errors, [0.5, 0.9])
    return (
        f"{len(same) / len(given):.1%} of words kept, {inside:.1%} within their turn; turn starts "
        f"out by {median:.2f} s (median), {worst:.2f} s (90%); {pace:.1f} CPU-s a minute"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("talk", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--foreign", action="store_true", help="give each text to the others")
    arguments = parser.parse_intermixed_args()
    truths = {p.stem: json.loads(p.read_bytes()) for p in sorted(arguments.talk.glob("truth/*"))}
    names = arguments.names or [name for name, truth in truths.items() if truth["turns"]]
    recordings = {n: longear.open(arguments.talk / truths[n]["audio"], threads=1) for n in names}
    for text, audio in (
        permutations(names, 2) if arguments.foreign else zip(names, names, strict=True)
    ):
        try:
            if text == audio:
                outcome = measure(recordings[audio], truths[text]["turns"])
            else:
                outcome = (
                    f"accepted, {len(imported(recordings[audio], truths[text]['turns']))} words"
                )
        except InputError as error:
            outcome = f"refused: {str(error).rpartition(': ')[2].partition(';')[0]}"
        print(f"{text} on {audio}: {outcome}", flush=True)


if __name__ == "__main__":
    main()
