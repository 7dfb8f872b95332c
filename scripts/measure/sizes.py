"""Time each feature on each recording, through the command line and from Python.

    python scripts/measure/sizes.py FILE... [--peer] [--home FOLDER [--indexed]] [--repeats N]

`recordings.py` writes suitable files. A command is a whole process; Python is a later call on an
open recording. Each figure is a median.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from speech import run_peer, timed

import longear
from longear import export

QUERIES = (
    "someone explains why a plan had to change",
    "the second time a dog barks",
    "有人在谈论天气",
)
READ = ("Where does the old man live?", "What did she bring?", "Did anybody fall ill?")
LONGEST_CAPTIONED = 4000  # seconds; the reader takes about a second for each minute
CHOICE = ("Why is he angry?", "A debt", "A letter")


def command(*arguments):
    """Seconds, and peak memory in MB."""
    return timed([sys.executable, "-m", "longear", *arguments])[1:]


def median(calls, repeats):
    seconds = []
    for call in calls if len(calls) > 1 else calls * repeats:
        started = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)


def features(path):
    """By name: the commands, and the calls that do the same."""
    recording, (question, first, second) = longear.open(path), CHOICE
    recording.find("a first query loads the models")
    recording.ask("What does a first question load?")
    questions = ["Who speaks the most?", "How many times is the word little said?"]
    return {
        "summary": ([("summary",)], [recording.summary]),
        "timeline": ([("timeline",)], [recording.timeline]),
        "find": ([("find", q) for q in QUERIES], [partial(recording.find, q) for q in QUERIES]),
        "find --like": ([("find", "--like", "10-12")], [partial(recording.find, like=(10, 12))]),
        "ask, of the tracks": (
            [("ask", q) for q in questions],
            [partial(recording.ask, q) for q in questions],
        ),
        "ask, to be read": ([("ask", q) for q in READ], [partial(recording.ask, q) for q in READ]),
        "ask, options about content": (
            [("ask", question, "--option", first, "--option", second)],
            [partial(recording.ask, question, [first, second])],
        ),
        "caption --at": ([("caption", "--at", "5-25")], [partial(recording.describe, 5, 25)]),
        "export srt": ([("export", "-f", "srt")], [partial(export.render, recording, "srt")]),
        "export md": ([("export", "-f", "md")], [partial(export.render, recording, "md")]),
        "export json": ([("export", "-f", "json")], [partial(export.render, recording, "json")]),
    }


def indexing(path, arguments):
    column = {}
    if arguments.peer:
        column["the peer's transcript"] = "{:.1f} s, {:.0f} MB".format(*run_peer([path])[1:])
    if not arguments.indexed:
        column["index"] = "{:.1f} s, {:.0f} MB".format(*command("index", path))
    return column


def queries(path, repeats):
    column, long = {}, longear.open(path).duration > LONGEST_CAPTIONED
    for verb in ("timeline", "summary", "caption"):
        skipped = long and verb == "caption"
        column[f"{verb}, the first time"] = "" if skipped else f"{command(verb, path)[0]:.1f}"
    for name, (commands, calls) in features(path).items():
        processes = [partial(command, verb, path, *rest) for verb, *rest in commands]
        whole, warm = (median(each, repeats) for each in (processes, calls))
        column[name] = f"{whole:.2f} / {warm:.3f}"
    return column


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--peer", action="store_true", help="also time faster-whisper")
    parser.add_argument("--home", help="keep the index in this folder")
    parser.add_argument("--indexed", action="store_true", help="time only queries, in --home")
    parser.add_argument("--index-only", action="store_true", help="time no query")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["LONGEAR_HOME"] = arguments.home or home
        # A child's peak memory starts from this process's, so nothing is loaded here till later.
        columns = {path.name: indexing(path, arguments) for path in arguments.files}
        for path in () if arguments.index_only else arguments.files:
            columns[path.name] |= queries(path, arguments.repeats)
    print("| command / Python, seconds |", " | ".join(columns), "|")
    print("|---" * (len(columns) + 1) + "|")
    for name in next(iter(columns.values())):
        print(f"| {name} |", " | ".join(column[name] for column in columns.values()), "|")
    print(f"\n--help: {median([partial(command, '--help')], 5):.3f} s")


if __name__ == "__main__":
    main()
