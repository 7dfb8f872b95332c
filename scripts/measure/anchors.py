"""What rules that never listen score on chains drawn from a set's transcripts. No audio is made.

python scripts/measure/anchors.py SET [--chains 3000] [--meaning]
"""

import argparse
import random
import time
from functools import cache
from itertools import cycle

import blind_rules
import numpy as np

from longear.audio.operators import KINDS
from longear.data.anchors.chains import draw_chain
from longear.data.anchors.layout import choice_fields
from longear.data.anchors.sites import SiteSampler, Transcript
from longear.data.folder import SetFolder
from longear.models.embedder import Embedder
from longear.reasoning.tasks import Refusal


def draw(folder: SetFolder, count: int, seed: int) -> tuple[list[list[dict]], float]:
    """The chains, and the hours of audio that they would have."""
    sources = [(Transcript(a), a.language) for a in folder.annotations()]
    chains, hours = [], 0.0
    for number, (transcript, language) in zip(range(count), cycle(sources)):
        rng = random.Random(f"{seed} {number}")
        kind = rng.choice(KINDS)
        seconds = round(rng.uniform(0.8, 9), 2) if kind == "sound" else None
        try:
            chain = draw_chain(
                SiteSampler(transcript, kind, np.ones(1), seconds, rng), language, "a bell"
            )
        except Refusal:
            continue
        rows = [{"question": s.question} | choice_fields(s.options, s.right) for s in chain.links]
        chains.append(rows)
        hours += transcript.whole.end / 3600
    return chains, hours


def embedder() -> blind_rules.Embed:
    model = Embedder()
    # Times and counts have no meaning to compare, and are all different.
    one = cache(lambda text: model([text])[0])
    return lambda texts: np.array(
        [one(texts[4] if n < 4 else t) * (n >= 4) for n, t in enumerate(texts)]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=SetFolder)
    parser.add_argument("--chains", type=int, default=3000)
    parser.add_argument("--meaning", action="store_true", help="also compare options by MiniLM")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    began = time.process_time()
    chains, hours = draw(given.set, given.chains, given.seed)
    spent = (time.process_time() - began) / hours
    print(f"{len(chains)} chains of {given.chains}; {spent:.3f} CPU s an hour of anchor audio")
    margin = 100 * 1.96 * (0.25 * 0.75 / len(chains)) ** 0.5
    print(f"chance: 25.0 ± {margin:.1f} a step, {100 * blind_rules.CHAIN_CHANCE:.1f} a chain")
    print(f"{'rule':48}    Q1    Q2    Q3  chain")
    for name, right in blind_rules.verdicts(chains, embedder() if given.meaning else None).items():
        figures = [*right.mean(0), blind_rules.mean_chain_score(right)]
        print(f"{name:48}", *(f"{100 * figure:5.1f}" for figure in figures))


if __name__ == "__main__":
    main()
