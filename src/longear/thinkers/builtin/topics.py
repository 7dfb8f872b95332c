"""The names and things that a stretch of speech dwells on.

English has no tagger here. A noun phrase is known by its frame: content words that follow an
article or a preposition, and that no other content word follows.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from longear.search.document import Document
from longear.text.lexical import HAN, content, listed, normal
from longear.tracks.records import Utterance

SAID_ONCE = 0.25  # the weight of a word that never recurs; one said twice has about 1
NAME = 1.3  # A name tells more than a thing that is said as often.

_TOKEN = re.compile(r"(?:Mrs?|Ms|Dr|St)\.|[^\W\d_]+(?:['-][^\W\d_]+)*|\S")


@dataclass(frozen=True)
class Topic:
    text: str
    """With "the" where it is spoken with an article."""
    stems: frozenset[str]
    name: bool


def stems_in(speech: Sequence[Utterance]) -> Counter[str]:
    """In how many sentences each word occurs."""
    return Counter(stem for utterance in speech for stem in _read(utterance.text)[1])


@lru_cache(maxsize=1)
def stems_overall(document: Document) -> Counter[str]:
    return stems_in(document.tracks.speech)


def salience(
    speech: Sequence[Utterance], around: Counter[str], overall: Counter[str]
) -> dict[Topic, float]:
    """Each noun phrase of `speech`, by how far its words recur `around` it and nowhere else."""
    languages = Counter(utterance.language for utterance in speech)
    # A stray sentence in another language is more often misheard than meant.
    main = [u for u in speech if 4 * languages[u.language] >= len(speech)]
    counts = Counter(topic for utterance in main for topic in _read(utterance.text)[0])

    def worth(topic: Topic) -> float:
        weights = [
            (SAID_ONCE + math.log(around[stem])) * math.sqrt(around[stem] / overall[stem])
            for stem in topic.stems
        ]
        # Words that stand together only once may not be a phrase at all.
        fixed = counts[topic] > 1 or topic.name
        words = math.fsum(weights) / math.pow(len(weights), 0.7) if fixed else min(weights)
        return words * math.pow(counts[topic], 0.3) * (NAME if topic.name else 1)

    return {topic: worth(topic) for topic in counts}


def best(worth: dict[Topic, float], most: int) -> list[Topic]:
    """The worthiest topics, no two of which share a word."""
    chosen: list[Topic] = []
    for topic in sorted(worth, key=lambda topic: -worth[topic]):
        if len(chosen) < most and not any(topic.stems & other.stems for other in chosen):
            chosen.append(topic)
    return chosen


@lru_cache(maxsize=2**14)
def _read(text: str) -> tuple[list[Topic], set[str]]:
    """A sentence's noun phrases, and its words."""
    found = [t for t in (_chinese(text) if HAN.search(text) else _spaced(text)) if t.stems]
    return found, {*content(text), *(stem for topic in found for stem in topic.stems)}


def _spaced(text: str) -> Iterator[Topic]:
    tokens = [".", *_TOKEN.findall(normal(text)), "."]

    def kind(place: int) -> str | None:
        word = tokens[place]
        if len(word) < 3 or word.lower() in listed("function"):
            return None
        if word[0].isupper() and tokens[place - 1] not in ".!?\"“'":
            return "name"
        return None if word.endswith(("ly", "ed")) else "thing"

    for found, group in groupby(range(len(tokens)), key=kind):
        first, *_ = places = list(group)
        if not found:
            continue
        before, after = tokens[first - 1].lower(), tokens[places[-1] + 1]
        phrase = [re.sub(r"'s$", "", tokens[place]) for place in places]
        article = before in listed("article")
        framed = article or before in listed("preposition")
        if found == "name":
            # "An American" and "a Tuesday" name no one.
            if before not in ("a", "an") and not (len(phrase) == 1 and _is_common(phrase[0])):
                yield _topic(phrase, before == "the", True)
        elif framed and _is_thing(tokens[places[-1] - 1], phrase[-1], after):
            yield _topic(phrase[-1:], article, False)
            if len(phrase) > 1 and phrase[-2].lower() not in listed("general"):
                yield _topic(phrase[-2:], article, False)


def _is_common(name: str) -> bool:
    """A date, or an adjective with a capital, such as "English"."""
    return name.lower() in listed("calendar") or _seldom_noun(name)


def _seldom_noun(word: str) -> bool:
    return word.lower() in listed("seldom_nouns", "wordnet")


def _is_thing(before: str, head: str, after: str) -> bool:
    """Not "the young" of "the young Rachel", nor "a quarter" of "a quarter of an hour"."""
    unfinished = (
        after == "of" or after in listed("article") or after[0].isupper() or head.endswith("ing")
    )
    # "Launch" is mostly a verb, but not in "the launch".
    verb = _seldom_noun(head) and before.lower() not in ("a", "an", "the")
    return not (unfinished or verb or head.lower() in listed("general"))


def _topic(words: list[str], article: bool, name: bool) -> Topic:
    text = " ".join(words)
    return Topic(f"the {text}" if article else text, frozenset(content(text)), name)


def _chinese(text: str) -> Iterator[Topic]:
    """Nouns of two characters or more."""
    import rjieba  # Its dictionary takes 0.1 s to load.

    for word, tag in rjieba.tag(normal(text)):
        if tag.startswith("n") and len(word) > 1 and word not in listed("general"):
            yield Topic(word, frozenset([word]), tag != "n")
