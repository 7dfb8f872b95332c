"""How far forced alignment pulls back sentence times that are 700 ms out.

    pip install pocketsphinx
    python scripts/measure/alignment.py SCENES [NAME...] [--minutes N] [--unpinned] [--garble]

The text is the scenes' human transcript, so it differs from what Whisper hears. The scenes' own
times include the silence around each sentence. The reference is therefore PocketSphinx's forced
alignment in English, and in Chinese the first and last frame that stands out of that silence.
"""

import argparse
import json
import random
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import longear
from longear import audio
from longear.recording.aligning import align
from longear.span import Span
from longear.tracks.records import Utterance

JITTER = 0.7  # seconds: the mean distance by which each edge is moved, at random
FRAME = audio.RATE // 100
WITHIN_PEAK = 30  # dB below a sentence's loud frames that still count as its speech
ABOVE_FLOOR = 10  # dB


def sphinx_edges(decoder, samples, text):
    if not all(map(decoder.lookup_word, text.split())):
        return None
    decoder.set_align_text(text)
    decoder.start_utt()
    decoder.process_raw((samples.clip(-1, 1) * 32767).astype("<i2").tobytes(), full_utt=True)
    decoder.end_utt()
    words = [word for word in decoder.seg() or [] if word.word[0].isalpha()]
    whole = len(words) == len(text.split())
    return Span(words[0].start_frame / 100, (words[-1].end_frame + 1) / 100) if whole else None


def energy_edges(samples):
    frames = np.diff(samples)[: (len(samples) - 1) // FRAME * FRAME].reshape(-1, FRAME)
    levels = 10 * np.log10(np.square(frames).mean(1) + 1e-12)
    floor, peak = np.percentile(levels, (5, 95))
    loud = levels > max(peak - WITHIN_PEAK, floor + ABOVE_FLOOR)
    held = np.flatnonzero(np.convolve(loud, np.ones(8), "valid") == 8)  # not a click of the lips
    return Span(held[0] / 100, (held[-1] + 8) / 100)


def references(recording, truth, minutes):
    """Each sentence, with its reference times or None. Energy is no guide under another sound."""
    from pocketsphinx import Decoder

    decoder = Decoder(lm=None, bestpath=False, loglevel="FATAL")
    sounds = [Span(sound["start"], sound["end"]) for sound in truth["sounds"]]
    for said in (said for said in truth["speech"] if said["end"] <= 60 * minutes):
        span, text = Span(said["start"], said["end"]), said["text"]
        samples = recording.source.crop(span)
        if text.isascii():
            edges = sphinx_edges(decoder, samples, text)
        else:
            edges = None if any(map(span.overlap, sounds)) else energy_edges(samples)
        edges = edges and edges.shift(span.start)
        language = "en" if text.isascii() else "zh"
        yield Utterance((edges or span).start, (edges or span).end, text, language, ()), edges


def jittered(sentence, rng):
    spread = JITTER * (np.pi / 2) ** 0.5
    start, end = sorted(max(0, t + rng.gauss(0, spread)) for t in (sentence.start, sentence.end))
    return replace(sentence, start=start, end=end)


def garbled(pairs, rng):
    """One sentence in ten is left out, one in ten is followed by one never said there, and one
    word in ten is swapped for another."""
    space = " " if pairs[0][0].language == "en" else ""
    pool = [word for s, _ in pairs for word in (s.text.split() if space else s.text)]
    for place, (sentence, edges) in enumerate(pairs):
        words = sentence.text.split() if space else sentence.text
        text = space.join(rng.choice(pool) if rng.random() < 0.1 else word for word in words)
        if place % 10 != 3:
            yield replace(sentence, text=text), edges
        if place % 10 == 7:
            far = pairs[(place + len(pairs) // 2) % len(pairs)][0]
            yield replace(far, start=sentence.end, end=sentence.end + far.duration), "invented"


def errors(sentences, pairs):
    both = [(s, e) for s, (_, e) in zip(sentences, pairs, strict=True) if s and isinstance(e, Span)]
    return 1000 * np.abs([(s.start - e.start, s.end - e.end) for s, e in both]).ravel()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("names", nargs="*", default=["Bench_EN_1", "Bench_EN_5", "Bench_CN_1"])
    parser.add_argument("--minutes", type=float, default=10, help="how much of each to align")
    parser.add_argument("--unpinned", action="store_true", help="use none of the indexed words")
    parser.add_argument("--garble", action="store_true", help="spoil the text as well")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    print("| recording | sentences | before | after | median | 95% | lost | invented, kept | CPU |")
    print("|---|---|---|---|---|---|---|---|---|")
    for name in arguments.names:
        recording = longear.open(arguments.scenes / f"audio/{name}.opus", threads=arguments.threads)
        truth = json.loads((arguments.scenes / f"truth/{name}.json").read_text("utf-8"))
        pairs, rng = list(references(recording, truth, arguments.minutes)), random.Random(0)
        pairs = list(garbled(pairs, rng)) if arguments.garble else pairs
        given = [jittered(sentence, rng) for sentence, _ in pairs]
        heard = [w for u in recording.speech for w in u.words if w.start < 60 * arguments.minutes]
        began = time.process_time()
        aligned = align(recording, given, () if arguments.unpinned else heard)
        seconds, before, after = (
            time.process_time() - began,
            errors(given, pairs),
            errors(aligned, pairs),
        )
        invented = [bool(s) for s, (_, e) in zip(aligned, pairs, strict=True) if e == "invented"]
        print(
            f"| {name} | {len(before) // 2} | {before.mean():.0f} ms | **{after.mean():.0f} ms** "
            f"| {np.median(after):.0f} ms | {np.percentile(after, 95):.0f} ms "
            f"| {(len(before) - len(after)) // 2} | {sum(invented)} of {len(invented)} "
            f"| {seconds:.0f} s |",
            flush=True,
        )


if __name__ == "__main__":
    main()
