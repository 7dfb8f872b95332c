"""Speed and accuracy of indexing, side by side with faster-whisper.

    pip install ".[dev]" faster-whisper pocketsphinx
    python scripts/measure/speech.py TALK SCENES call meeting voices-en Bench_EN_1 [--model M]

Each name stands for the recordings that begin with it, which are pooled. Each side runs as one
process over all of them; run it once beforehand, to convert the models. The scenes mark no words,
so word edges are measured against PocketSphinx's forced alignment of the reference.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein
from word_errors import errors

import longear
from longear import audio, jobs
from longear.models import hub
from longear.tracks.hesitations import verbatim

BASE = "openai/whisper-base"
EDITED = "townhall"  # Its text leaves repeats out, so added words are no errors.


def timed(command):
    """A process's output, its seconds, and its peak memory in MB."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return output, time.perf_counter() - started, usage.ru_maxrss / 1024


def run_peer(paths, model=BASE):
    """Each recording's text and timed words, then the seconds and the memory."""

    def convert(source, target):
        arguments = ["--model", source, "--output_dir", target, "--force", "--quantization", "int8"]
        files = ["--copy_files", "tokenizer.json", "preprocessor_config.json"]
        converter = [sys.executable, "-m", "ctranslate2.converters.transformers"]
        subprocess.run([*converter, *arguments, *files], check=True)

    folder = hub.converted(model, "ctranslate2-2", ["*.json", "model.safetensors"], convert)
    script = Path(__file__).with_name("speech_peer.py")
    output, *cost = timed([sys.executable, script, folder, str(jobs.cores()), *paths])
    return [("".join(w[2] for w in words), words) for words in json.loads(output)], *cost


def run_longear(paths, model=None):
    with tempfile.TemporaryDirectory() as home:
        os.environ["LONGEAR_HOME"] = home
        chosen = ["--speech-model", model] if model else []
        _, *cost = timed([sys.executable, "-m", "longear", "index", *paths, *chosen])
        speeches = [verbatim(longear.open(path).tracks).speech for path in paths]
    return [
        (" ".join(u.text for u in s), [(w.start, w.end, w.text) for u in s for w in u.words])
        for s in speeches
    ], *cost


def aligned_words(path, utterances):
    from pocketsphinx import Decoder

    aligner, samples = Decoder(lm=None, bestpath=False, loglevel="FATAL"), audio.read(path)
    for said in utterances:
        if not all(map(aligner.lookup_word, said["text"].split())):
            continue
        clip = samples[int(said["start"] * audio.RATE) : int(said["end"] * audio.RATE)]
        aligner.set_align_text(said["text"])
        aligner.start_utt()
        aligner.process_raw((clip.clip(-1, 1) * 32767).astype("<i2").tobytes(), full_utt=True)
        aligner.end_utt()
        for word in aligner.seg() or []:
            if word.word[0].isalpha():
                frames = np.array([word.start_frame, word.end_frame + 1])
                yield *(said["start"] + frames / 100), word.word.partition("(")[0]


def edge_error(reference, words):
    """Mean seconds between edges, over runs of four or more words that both texts share."""
    texts = ([re.sub(r"[^a-z']", "", w[2].lower()) for w in side] for side in (reference, words))
    blocks = [b for b in Levenshtein.opcodes(*texts).as_matching_blocks() if b.size >= 4]
    pairs = [(reference[b.a + i][:2], words[b.b + i][:2]) for b in blocks for i in range(b.size)]
    return np.abs(np.diff(pairs, axis=1)).mean()


def references(talk, scenes, name):
    """Each recording's path, language and true utterances."""
    for file in sorted((talk / "truth").glob(f"{name}*.json")):
        truth = json.loads(file.read_bytes())
        yield talk / truth["audio"], truth["language"], truth["turns"] * truth["human_text"]
    for file in sorted((scenes / "truth").glob(f"{name}*.json")):
        path, language = scenes / f"audio/{file.stem}.opus", "zh" if "_CN_" in file.stem else "en"
        yield path, language, json.loads(file.read_bytes())["speech"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("talk", type=Path)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--model", help="longear's --speech-model")
    parser.add_argument("--peer", default=BASE, help="the peer's checkpoint")
    parser.add_argument("--edges", action="store_true", help="measure word edges, in the scenes")
    given = parser.parse_args()
    print("| recordings | system | seconds | x peer | error % | edges ms | peak MB |")
    print("|---" * 7 + "|")
    for name in given.names:
        paths, languages, truths = zip(*references(given.talk, given.scenes, name), strict=True)
        results = {"peer": run_peer(paths, given.peer), "longear": run_longear(paths, given.model)}
        marks = list(aligned_words(paths[0], truths[0])) if given.edges else []
        for system, (heard, seconds, memory) in results.items():
            counts = [
                errors(" ".join(said["text"] for said in truth), text, language)
                for truth, (text, _), language in zip(truths, heard, languages, strict=True)
            ]
            *wrong, length = np.sum(counts, 0)
            wrong = wrong[:2] if name.startswith(EDITED) else wrong
            error = f"{100 * sum(wrong) / length:.1f}" if length else ""
            edges = f"{1000 * edge_error(marks, heard[0][1]):.0f}" if marks else ""
            speed = results["peer"][1] / seconds
            cells = name, system, f"{seconds:.1f}", f"{speed:.2f}", error, edges, f"{memory:.0f}"
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
