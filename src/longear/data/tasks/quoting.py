"""A few words of a sentence, to find it by."""

import random
import re
from itertools import combinations
from typing import Literal

from longear.data.records import Sentence
from longear.text.lexical import content, words
from longear.tracks.records import UNSPACED_LANGUAGES

Edge = Literal["start", "end"] | None

WORDS, CHARACTERS = range(5, 13), range(8, 19)  # in a quotation
FEWEST_CONTENT_WORDS = 3  # Fewer would not be remembered.

_CLAUSE = re.compile(r"(?<=[,;:]) |(?<=[，；：])")
_LOOSE = " ,;:.，；：。、"


def quotable(said: Sentence, edge: Edge, rng: random.Random) -> str:
    """Whole clauses from that edge of the sentence, or from anywhere; or else its words, cut off.

    It is empty where the sentence says too little.
    """
    space, sizes = ("", CHARACTERS) if said.language in UNSPACED_LANGUAGES else (" ", WORDS)
    text = re.sub('["“”]', "", said.transcription).strip(_LOOSE)
    clauses = _CLAUSE.split(text)
    runs = [
        space.join(clauses[first:stop]).strip(_LOOSE)
        for first, stop in combinations(range(len(clauses) + 1), 2)
        if stop - first < sizes.stop
        and {"start": first == 0, "end": stop == len(clauses), None: True}[edge]
    ]
    fitting = [run for run in runs if len(words(run)) in sizes]
    quote = rng.choice(fitting) if fitting else _cut(text, space, sizes[-1], edge)
    enough = len(words(quote)) >= sizes.start and len(content(quote)) >= FEWEST_CONTENT_WORDS
    return quote if enough else ""


def _cut(text: str, space: str, most: int, edge: Edge) -> str:
    """The first or last words, with a mark where the rest was."""
    import rjieba  # Its dictionary takes 0.1 s to load.

    units = text.split() if space else rjieba.cut(text)
    kept: list[str] = []
    for unit in reversed(units) if edge == "end" else units:
        if len(words(" ".join([*kept, unit]))) > most:
            break
        kept.append(unit)
    mark = "…" * (len(kept) < len(units))
    if edge == "end":
        return mark + space.join(reversed(kept)).strip(_LOOSE)
    return space.join(kept).strip(_LOOSE) + mark
