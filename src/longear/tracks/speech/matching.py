"""Pin a given text to the words that were heard, wherever the two agree.

given   The wood cutters always came.
heard   the woodcutters  always came        Case, punctuation and script do not count.
pinned                   ^^^^^^ ^^^^        "The" alone might agree by chance.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from longear.span import Span
from longear.tracks.records import UNSPACED, Word
from longear.tracks.speech.script import simplified

SHORTEST_RUN = 6  # bytes of UTF-8: six Latin letters or two characters seldom agree by chance
MOST_DRIFT = 30.0  # seconds between a given time and a heard one that may still be the same place
LONGEST_PAUSE = 2.5  # seconds within a sentence; what lies past a longer one was matched by chance
SLOWEST_BYTE = 0.15  # seconds; 0.06 is usual, in English and Chinese alike

_OPENING = "“‘「『《（(¿¡«"
_WORD = re.compile(
    rf"[{_OPENING}]*"
    rf"(?:{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})\S)*(?!{UNSPACED.pattern})[^\W_])"
    rf"[^\w\s{_OPENING}]*"
)
_TRIGRAM = 3  # words

Run = dict[int, int]
"""Neighbouring given words, each with the place of the heard word that it is."""


def letters_of(text: str) -> str:
    return "".join(letter.lower()[0] for letter in text if letter.isalnum())


def size(words: Iterable[Word]) -> int:
    """Bytes of letters, which take much the same time to say in any script."""
    return sum(len(letters_of(word.text).encode()) for word in words)


def spread(text: str, span: Span) -> list[Word]:
    """`text` as words, each Chinese character being one, spoken at an even pace over `span`."""
    texts = _divided(text)
    words, total, done = [], len(letters_of("".join(texts)).encode()), 0
    for word in texts:
        before, done = done, done + len(letters_of(word).encode())
        start, end = (span.start + span.duration * n / total for n in (before, done))
        words.append(Word(start, end, word))
    return words


def _divided(text: str) -> list[str]:
    """Nothing is lost: what has no letter, as in "bien ?" or "R & D", joins the word before."""
    starts = [match.start() for match in _WORD.finditer(text) if letters_of(match[0])]
    edges = pairwise([0, *starts[1:], len(text)] if starts else [])
    return [" ".join(text[start:end].split()) for start, end in edges]


def phrases_in(heard: Iterable[Word]) -> Callable[[str], bool]:
    """A test of whether a phrase is among the `heard` words."""

    def spelt(texts: Iterable[str]) -> str:
        return f" {simplified(' '.join(letters_of(w) for text in texts for w in _divided(text)))} "

    everything = spelt(word.text for word in heard)
    return lambda phrase: spelt([phrase]) in everything


def correspondence(given: Sequence[Word], heard: Sequence[Word]) -> tuple[Run, Run]:
    """The given words that were heard as written, and those in whose place another was heard."""
    return _correspondence(_spellings(given), _spellings(heard))


def _correspondence(ours: list[str], theirs: list[str]) -> tuple[Run, Run]:
    """Runs of several words are paired first, so that an excerpt is not strewn over the whole."""
    trigrams = (
        [" ".join(words[n : n + _TRIGRAM]) for n in range(len(words) - _TRIGRAM + 1)]
        for words in (ours, theirs)
    )
    anchors = Levenshtein.opcodes(*trigrams).as_matching_blocks()
    cuts = [(block.a, block.b) for block in anchors if block.size > 1]
    # What lies outside the first and last anchors is sought only close to them.
    start = max(0, cuts[0][1] - 2 * cuts[0][0]) if cuts else 0
    end = cuts[-1][1] + 2 * (len(ours) - cuts[-1][0]) if cuts else len(theirs)
    paired: dict[str, Run] = {"equal": {}, "replace": {}}
    for (a, b), (next_a, next_b) in pairwise([(0, start), *cuts, (len(ours), end)]):
        for step in Levenshtein.opcodes(ours[a:next_a], theirs[b:next_b]):
            if step.tag in paired:
                shift = b + step.dest_start - a - step.src_start
                paired[step.tag] |= {
                    n: n + shift for n in range(a + step.src_start, a + step.src_end)
                }
    return paired["equal"], paired["replace"]


def pinned(
    given: Sequence[Word], sentences: Sequence[slice], heard: Iterable[Word]
) -> dict[int, Span]:
    """By its place, the heard time of each given word that lies in a run common to both."""
    units = [unit for word in heard for unit in spread(word.text, word)]
    ours, theirs = _spellings(given), _spellings(units)
    places, _ = _correspondence(ours, theirs)
    times: dict[int, Span] = {}
    for sentence in sentences:
        runs = [
            run
            for run in _runs(places, sentence, ours, theirs)
            if size(given[n] for n in run) >= min(SHORTEST_RUN, size(given[sentence]))
            and given[min(run)].gap(units[min(run.values())]) <= MOST_DRIFT
        ]
        times |= {n: units[at].span for n, at in _together(runs, given, units).items()}
    return times


def _spellings(words: Iterable[Word]) -> list[str]:
    return simplified(" ".join(letters_of(word.text) for word in words)).split()


def _runs(places: Run, sentence: slice, ours: list[str], theirs: list[str]) -> Iterator[Run]:
    """Each run as long as it can be. Where speech was skipped, an edit script breaks some up."""
    own = range(sentence.start, sentence.stop)
    offsets = dict.fromkeys(places[n] - n for n in own if n in places)
    runs: list[Run] = []
    for offset in offsets:
        runs.append({})
        for n in own:
            if 0 <= n + offset < len(theirs) and ours[n] == theirs[n + offset]:
                runs[-1][n] = n + offset
            elif runs[-1]:
                runs.append({})
    taken: set[int] = set()
    for run in sorted(filter(None, runs), key=len, reverse=True):
        if taken.isdisjoint(run) and any(places.get(n) == at for n, at in run.items()):
            taken.update(run)
            yield run


def _together(runs: list[Run], given: Sequence[Word], heard: Sequence[Word]) -> Run:
    """The largest group of runs that can be one sentence."""
    runs = sorted(runs, key=min)
    groups = [dict(runs[0]) if runs else {}]
    for before, run in pairwise(runs):
        pause = heard[run[min(run)]].start - heard[before[max(before)]].end
        if pause > LONGEST_PAUSE + SLOWEST_BYTE * size(given[max(before) + 1 : min(run)]):
            groups.append({})
        groups[-1] |= run
    return max(groups, key=len)
