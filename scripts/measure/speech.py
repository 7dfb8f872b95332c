"""Speed and accuracy of indexing, side by side with faster-whisper on the same checkpoint.

    pip install ".[dev]" faster-whisper pocketsphinx
    python scripts/measure/speech.py SCENES Bench_EN_1 Bench_EN_5 Bench_CN_1

Both sides run as whole processes, one after the other, with models already converted. The scenes
mark no words, so word edges are measured against PocketSphinx's forced alignment of the reference.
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

import jiwer
import numpy as np
import opencc
from rapidfuzz.distance import Levenshtein

import longear
from longear import audio, jobs
from longear.models import hub
from longear.tracks.speech import ENGLISH_MODEL, MULTILINGUAL_MODEL

EXAMPLES = ("examples/talk.opus", "tests/data/mandarin.opus")


def timed(command):
    """A process's output, its seconds, and its peak memory in MB."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return output, time.perf_counter() - started, usage.ru_maxrss / 1024


def run_peer(path, model=ENGLISH_MODEL):
    def convert(source, target):
        arguments = ["--model", source, "--output_dir", target, "--force", "--quantization", "int8"]
        converter = [sys.executable, "-m", "ctranslate2.converters.transformers"]
        subprocess.run([*converter, *arguments, "--copy_files", "tokenizer.json"], check=True)

    folder = hub.converted(model, "ctranslate2", ["*.json", "*.txt", "*.safetensors"], convert)
    script = Path(__file__).with_name("speech_peer.py")
    output, *cost = timed([sys.executable, script, folder, path, str(jobs.cores())])
    words = json.loads(output)
    return "".join(text for *_, text in words), words, *cost


def run_longear(path):
    with tempfile.TemporaryDirectory() as home:
        os.environ["LONGEAR_HOME"] = home
        _, *cost = timed([sys.executable, "-m", "longear", "index", path])
        speech = longear.open(path).speech
    words = [(word.start, word.end, word.text) for said in speech for word in said.words]
    return " ".join(said.text for said in speech), words, *cost


def error_rate(reference, text, chinese):
    """Characters in Chinese, without punctuation; words in English, after Whisper's normaliser."""
    if chinese:
        simplify = opencc.OpenCC("t2s").convert
        return jiwer.cer(*(re.sub(r"[\W_]", "", simplify(t).lower()) for t in (reference, text)))
    from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

    spellings = hub.fetch(ENGLISH_MODEL, ["normalizer.json"]) / "normalizer.json"
    normalise = EnglishTextNormalizer(json.loads(spellings.read_bytes()))
    return jiwer.wer(normalise(reference), normalise(text))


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


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("scenes", type=Path)
    parser.add_argument("names", nargs="+")
    arguments = parser.parse_args()
    for example in EXAMPLES:  # These convert the models, and bring them into the disk cache.
        run_longear(Path(__file__).parents[2] / example)
    print("| recording | system | seconds | x real time | x peer | error % | edges ms | peak MB |")
    print("|---" * 8 + "|")
    for name in arguments.names:
        path = arguments.scenes / "audio" / f"{name}.opus"
        truth = json.loads((arguments.scenes / "truth" / f"{name}.json").read_bytes())
        reference, chinese = " ".join(said["text"] for said in truth["speech"]), "_CN_" in name
        peer = run_peer(path, MULTILINGUAL_MODEL if chinese else ENGLISH_MODEL)
        results = {"peer": peer, "longear": run_longear(path)}
        if chinese:
            results["peer on base"] = run_peer(path)
        marks = [] if chinese else list(aligned_words(path, truth["speech"]))
        for system, (text, words, seconds, memory) in results.items():
            edges = f"{1000 * edge_error(marks, words):.0f}" if marks else ""
            print(
                f"| {name} | {system} | {seconds:.1f} | {truth['duration'] / seconds:.1f} "
                f"| {results['peer'][2] / seconds:.2f} "
                f"| {100 * error_rate(reference, text, chinese):.1f} | {edges} | {memory:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
