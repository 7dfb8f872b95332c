"""Make mixtures and keep their features, so that training never runs the front end."""

import argparse
import json
import pickle
from pathlib import Path

import numpy as np
from numpy.lib.format import open_memmap
from rich.progress import track

from longear.models.mel import log_mel
from longear.models.sound_events import FrontEnd
from longear.models.sound_events.head import coarse, pooled
from scripts.fit.sounds import corpus, synthetic
from scripts.fit.sounds.conversation import Conversation
from scripts.fit.sounds.mixtures import Mixer, Mixture

SHARD = 400  # mixtures
DEEPEST_REST = 3.5  # log10 power below the mixture, past which the rest cannot be told


def draw(mixer: Mixer, events: list[int]) -> Mixture:
    rng = mixer.rng
    bed, music, speech = rng.random(3) < [0.3, 0.3, 0.9]
    return mixer.mix(rng.choice(events), bed, music, speech)


def write(folder: Path, mixer: Mixer, events: list[int]) -> None:
    """One shard, unless it is there already. Each mixture has one of the counts of `events`."""
    if (folder / "spans.json").exists():
        return
    folder.mkdir(exist_ok=True)
    front_end, arrays, spans = FrontEnd(), {}, []
    for i in track(range(SHARD), folder.name):
        mixture = draw(mixer, events)
        features = front_end.features(mixture.samples)
        rest = (coarse(log_mel(mixture.rest)) - coarse(features.mel)).clip(-DEEPEST_REST, 0)
        row = {"pooled": pooled(features), "scaled": features.scaled, "rest": rest}
        for name, x in row.items():
            if name not in arrays:
                shape = (SHARD, *x.shape)
                arrays[name] = open_memmap(folder / f"{name}.npy", "w+", np.float16, shape)
            arrays[name][i] = x
        spans.append(mixture.spans)
    (folder / "spans.json").write_text(json.dumps(spans), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, help="the folder that holds clips.tsv")
    parser.add_argument("packages", type=Path, help="the packages of debian.tsv, unpacked")
    parser.add_argument("work", type=Path, help="a folder with 8 GB of room")
    parser.add_argument("--shards", type=int, default=8)
    parser.add_argument("--conversations", type=int, default=2, help="more shards, of lively talk")
    args = parser.parse_args()

    args.work.mkdir(parents=True, exist_ok=True)
    decoded = args.work / "clips.pkl"
    if not decoded.exists():
        decoded.write_bytes(pickle.dumps(corpus.load(args.clips, args.packages)))
    clips = pickle.loads(decoded.read_bytes())
    synthesised = synthetic.make(np.random.default_rng(0), clips)
    training = [*(clip for clip in clips if not clip.held), *synthesised]
    held = [clip for clip in clips if clip.held]
    write(args.work / "validation", Mixer(held, np.random.default_rng(0), False), [0, 2, 3, 3])
    write(args.work / "validation-talk", Conversation(held, np.random.default_rng(0), False), [0])
    for shard in range(1, args.shards + 1):
        mixer = Mixer(training, np.random.default_rng(shard), vary=True)
        write(args.work / f"training-{shard}", mixer, [0, 0, 3, 6, 6, 7, 8])
    for shard in range(1, args.conversations + 1):
        mixer = Conversation(training, np.random.default_rng([shard, 1]), vary=True)
        write(args.work / f"conversation-{shard}", mixer, [0, 0, 0, 2, 4, 5])


if __name__ == "__main__":
    main()
