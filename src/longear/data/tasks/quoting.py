"""The words of a sentence that a query finds it by."""

import random
import re
from itertools import combinations

from longear.data.records import Sentence
from longear.text.lexical import content, words
from longear.tracks.records import UNSPACED_LANGUAGES

WORDS, CHARACTERS = range(4, 17), range(6, 25)  # in a quotation
FEWEST_CONTENT_WORDS = 3  # Fewer would not be remembered.

_CLAUSE = re.compile(r"(?<=[;:]) |(?<=,) (?=(?:and|but|so|because) )|(?<=[，；：])")
_LOOSE = " ,;:.，；：。、"


def quotation(said: Sentence, rng: random.Random) -> str:
    """The sentence, or whole clauses of a long one. Empty where no such part says enough."""
    space, sizes = ("", CHARACTERS) if said.language in UNSPACED_LANGUAGES else (" ", WORDS)
    text = re.sub('["“”]', "", said.transcription).strip(_LOOSE)
    clauses = [text] if len(words(text)) in sizes else _CLAUSE.split(text)
    runs = (
        space.join(clauses[first:stop]).strip(_LOOSE)
        for first, stop in combinations(range(len(clauses) + 1), 2)
        if stop - first < sizes.stop
    )
    fitting = [
        r for r in runs if len(words(r)) in sizes and len(content(r)) >= FEWEST_CONTENT_WORDS
    ]
    return rng.choice(fitting or [""])
