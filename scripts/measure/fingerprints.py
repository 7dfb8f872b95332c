"""How well fingerprints know the same audio again, see redactions, and tell strangers apart.

    python scripts/measure/fingerprints.py AUDIO...

The first 20 s of each file are coded again by the `ffmpeg` program, and have a moment of their
sound replaced. Every piece is also compared with every other, and with the next 20 s of its file.
"""

import subprocess
import sys
import tempfile
from collections import defaultdict
from itertools import permutations
from pathlib import Path

import numpy as np

from longear import Span, audio
from longear.store.corrections.restriction import MARGIN
from longear.store.fingerprint import Fingerprint, bands_of

SECONDS = 20
CODINGS = {
    "MP3, 64 kb/s": ("mp3", "-b:a 64k"),
    "MP3, 24 kb/s, delay not recorded": ("mp3", "-b:a 24k -write_xing 0"),
    "AAC, 32 kb/s, delay not recorded, -12 dB": ("aac", "-b:a 32k -af volume=-12dB"),
    "Opus, 16 kb/s": ("opus", "-b:a 16k"),
    "telephone: 8 kHz mu-law": ("wav", "-ar 8000 -c:a pcm_mulaw -af highpass=300"),
    "loudness normalised": ("flac", "-af loudnorm -ar 16000"),
}
rng = np.random.default_rng(0)


def fingerprint(samples):
    return Fingerprint.of(bands_of(samples))


def coded(samples, suffix, flags):
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "source.wav"), Path(folder, f"target.{suffix}")
        audio.write(samples, source)
        subprocess.run(["ffmpeg", "-v", "error", "-i", source, *flags.split(), target], check=True)
        return audio.read(target)


def redactions(samples, seconds):
    """The span of a random moment among the louder half, and the audio with it replaced."""
    size = round(seconds * audio.RATE)
    cells = samples[: len(samples) // size * size].reshape(-1, size)
    levels = cells.std(1)
    loud = np.flatnonzero(levels > np.median(levels))
    chosen, other = rng.choice(loud, 2, replace=False)
    tone = 2**0.5 * np.sin(2 * np.pi * 1000 * np.arange(size) / audio.RATE)
    fills = {
        "muted": np.zeros(size),
        "bleeped": levels[chosen] * tone,
        "covered with noise": levels[chosen] * rng.normal(size=size),
        "replaced with another moment": cells[other],
    }
    for name, fill in fills.items():
        edited = cells.copy()
        edited[chosen] = fill
        yield name, Span(chosen * seconds, (chosen + 1) * seconds), edited.ravel()


def main(paths):
    results, strangers = defaultdict(list), []
    for path in paths:
        samples = audio.Source(path).crop(Span(0, 2 * SECONDS))
        samples, following = np.split(samples, [SECONDS * audio.RATE])
        original = fingerprint(samples)
        strangers += [original, *([fingerprint(following)] if len(following) else [])]
        for name, (suffix, flags) in CODINGS.items():
            copy = fingerprint(coded(samples, suffix, flags))
            found = original.compare(copy)
            results[f"{name}: looked up"].append(bool({*original.keys()} & {*copy.keys(True)}))
            results[f"{name}: the same audio"].append(found.unchanged > 0.8)
            results[f"{name}: no edit seen"].append(not found.changed)
        for seconds in (0.15, 0.4) * 3:
            for name, span, edited in redactions(samples, seconds):
                found = original.compare(fingerprint(edited))
                # A word there would be dropped, or the whole would count as other audio.
                seen = any(span.overlap(changed.pad(MARGIN)) for changed in found.changed)
                results[f"{seconds} s {name}: seen"].append(seen)
    for one, other in permutations(strangers, 2):
        results["other audio: told apart"].append(not one.compare(other).unchanged)
    for name, outcomes in results.items():
        print(f"{name}: {sum(outcomes)} of {len(outcomes)}")


if __name__ == "__main__":
    main(sys.argv[1:])
