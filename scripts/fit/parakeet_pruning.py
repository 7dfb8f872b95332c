"""Find the feed-forward neurons of the default Parakeet that English hardly uses.

    python scripts/fit/parakeet_pruning.py CLIPS CONVERSATION...

A neuron's worth is the variance that it adds to its layer's output. The least are dropped, and
their mean goes into the bias. Nothing is trained. Give conversations that no figure is taken on.
"""

import argparse
import csv
import json
import tempfile
from pathlib import Path

import numpy as np

from longear import audio
from longear.models import hub
from longear.models.graph import Checkpoint
from longear.models.parakeet import convert, pruning
from longear.models.parakeet.model import FILES, Parakeet
from longear.models.runtime import Session
from longear.tracks.speech import PARAKEET

LOST = 0.005  # of the variance of each layer's output
MULTIPLE = 64  # neurons; the kernels work in blocks of this many
SECONDS, READERS, WILD, STRETCHES = 15, 50, 30, 16


class Probe(convert.Builder):
    """The whole encoder, with each neuron's mean and mean square as further outputs."""

    def activation(self, x, name):
        g, hidden = self.graph, super().activation(x, name)
        moments = (g.ReduceMean(x, [0]) for x in (hidden, g.Mul(hidden, hidden)))
        self.outputs[name] = g.Concat(*moments, axis=0)
        return hidden


def stretches(clips, conversations, rng):
    """Many voices and microphones, then talk. A third are made to sound like a telephone."""
    with (clips / "clips.tsv").open(encoding="utf-8") as file:
        rows = [*csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)]
    english = {r["group"]: clips / r["path"] for r in rows if "LibriSpeech" in r["credit"]}
    wild = sorted((clips / "voices-wild").glob("*/*.opus"))  # for their microphones and accents
    paths = [*rng.choice([*english.values()], READERS, False), *rng.choice(wild, WILD, False)]
    size = SECONDS * audio.RATE
    read = np.concatenate([audio.read(path) for path in paths])
    parts = np.array_split(read, len(read) // size + 1)
    for samples in map(audio.read, conversations):
        starts = np.linspace(0, len(samples) - size, STRETCHES).astype(int)
        parts += [samples[start : start + size] for start in starts]
    for number, part in enumerate(parts):
        spectrum = np.fft.rfft(part + rng.normal(0, part.std() * rng.uniform(0, 0.1), len(part)))
        spectrum[len(spectrum) // 2 :] *= number % 3 > 0
        yield np.fft.irfft(spectrum).astype(np.float32)


def measure(source, parts):
    """Each feed-forward layer's means and variances."""
    config, model = json.loads((source / "config.json").read_bytes()), Parakeet(PARAKEET)
    with tempfile.TemporaryDirectory() as folder:
        Probe(Checkpoint(source), config, int8=True).encoder(Path(folder) / "probe.onnx")
        probe = Session(Path(folder) / "probe.onnx")
        each = [
            probe(frames=model.subsample(model.features(part)), whole=np.array([0]))[:-1]
            for part in parts
        ]
    means, squares = np.mean(each, 0).transpose(1, 0, 2)
    return dict(zip(probe.outputs, zip(means, squares - means**2, strict=True), strict=False))


def choose(weights, moments, lost):
    arrays = {"checkpoint": pruning.fingerprint(weights)}
    for name, (means, variances) in moments.items():
        weight = weights[f"{name}.linear2.weight"]
        worth = variances * np.square(weight).sum(0)
        order = worth.argsort()
        count = np.searchsorted(worth[order].cumsum(), lost * worth.sum()) // MULTIPLE * MULTIPLE
        dropped = np.isin(np.arange(len(worth)), order[:count])
        arrays[f"{name}.kept"] = ~dropped
        arrays[f"{name}.shift"] = (weight[:, dropped] @ means[dropped]).astype(np.float16)
    kept = np.mean([mask for name, mask in arrays.items() if name.endswith(".kept")])
    print(f"{kept:.0%} of the neurons are kept")
    return arrays


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("clips", type=Path)
    parser.add_argument("conversations", type=Path, nargs="+")
    given, source = parser.parse_args(), hub.fetch(PARAKEET, FILES)
    moments = measure(source, stretches(given.clips, given.conversations, np.random.default_rng(0)))
    np.savez_compressed(pruning.FILE, **choose(Checkpoint(source), moments, LOST))


if __name__ == "__main__":
    main()
