"""Checks of task labels against the atomic annotation of their recording."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from longear.data.records import TRACKS, Label, Sentence, Sound
from longear.data.reliability import is_sure, unsure_in, unsure_words
from longear.data.review.checks import Flag, Flagged
from longear.data.review.claims import Claim
from longear.span import Span, merge
from longear.text.lexical import HAN, content, normal, terms

NEAR = 1.0  # seconds by which an entry may miss a label and still be what it speaks of
RARE = 3  # A word in more sentences than this points to no one place.
# A paraphrase shares a stray word or two with any passage, but seldom this many with the wrong one.
FEWEST_WORDS = 3
SHORTEST_PASSAGE = 15.0  # seconds
SAME_SOUND = 0.5  # IoU


def check_against_annotation(claims: Sequence[Claim]) -> Iterator[Flagged]:
    """`claims` are all those about one recording."""
    entries = [claim for claim in claims if claim.kind in TRACKS]
    labels = [(claim, claim.record) for claim in claims if isinstance(claim.record, Label)]
    if not entries or not labels:
        return
    annotation = _Annotation(entries)
    for claim, label in labels:
        own = claim.content.span
        places = [span.pad(NEAR) for span in (own, *label.landmarks)]
        words = _words(claim.content.text)
        if not any(map(own.overlap, annotation.covered)):
            yield claim, Flag("unannotated", "The annotation has nothing at this time.")
        elif place := annotation.said_elsewhere(words, own, places):
            yield claim, Flag("said-elsewhere", f"Its words fit what is said at {place.clock()}.")
        elif absent := annotation.heard_elsewhere(words, places):
            place = absent.content.span
            message = f"The annotation has “{absent.content.text}” at {place.clock()}, not here."
            yield claim, Flag("heard-elsewhere", message)


def check_reliability(claims: Sequence[Claim]) -> Iterator[Flagged]:
    """Entries that the models were unsure of, and the labels that rest on them."""
    speech = [claim.record for claim in claims if isinstance(claim.record, Sentence)]
    sounds = [claim.record for claim in claims if isinstance(claim.record, Sound)]
    for claim in claims:
        words, record = list[str](), claim.record
        if isinstance(record, Sentence):
            words = unsure_words([record])
        elif isinstance(record, Label):
            near = [s for s in speech if any(map(s.overlap, (record, *record.landmarks)))]
            words = unsure_in(record.text, near)
        if words:
            yield claim, Flag("doubtful-words", f"These may be misheard: {' '.join(words)}")
        if isinstance(record, Sound) and not is_sure(record):
            yield claim, Flag("doubtful-sound", "The detector was unsure of it.")
        elif isinstance(record, Label):
            named = [s for s in sounds if s.overlap(record) and s.description in record.text]
            if named and not any(map(is_sure, named)):
                message = f"The detector was unsure of “{named[0].description}”."
                yield claim, Flag("doubtful-sound", message)


class _Annotation:
    def __init__(self, entries: Sequence[Claim]) -> None:
        self.covered = merge(entry.content.span for entry in entries)
        self._sounds = [entry.content.span for entry in entries if entry.kind != "speech"]
        self._said: dict[str, list[Span]] = defaultdict(list)
        self._heard: dict[frozenset[str], list[Claim]] = defaultdict(list)
        for entry in entries:
            words = _words(entry.content.text)
            if entry.kind == "speech":
                for word in words:
                    self._said[word].append(entry.content.span)
            elif words:
                self._heard[words].append(entry)

    def said_elsewhere(
        self, words: frozenset[str], own: Span, places: Sequence[Span]
    ) -> Span | None:
        """Another passage that has many more of the label's rare words than its own has.

        A label on a sound is passed over, since it may rightly quote words that the sound follows.
        """
        if any(sound.iou(own) >= SAME_SOUND for sound in self._sounds):
            return None
        rare = {word: said for word in words if 0 < len(said := self._said.get(word, ())) <= RARE}
        missing = {word: said for word, said in rare.items() if not _touches(said, places)}
        hits = sorted((span, word) for word, said in missing.items() for span in said)
        starts, length = [span.start for span, _ in hits], max(own.duration, SHORTEST_PASSAGE)
        runs = [hits[at : bisect_right(starts, start + length)] for at, start in enumerate(starts)]
        best = max(runs, key=lambda run: len({word for _, word in run}), default=[])
        found = len({word for _, word in best})
        if found >= FEWEST_WORDS and found > 2 * (len(rare) - len(missing)):
            return Span(best[0][0].start, best[-1][0].end)
        return None

    def heard_elsewhere(self, words: frozenset[str], places: Sequence[Span]) -> Claim | None:
        """A sound that the label names, if none that it names is heard, or spoken of, there."""
        spoken = {word for word in words if _touches(self._said.get(word, ()), places)}
        named = [
            entry
            for name, entries in self._heard.items()
            if name <= words and not name <= spoken
            for entry in entries
        ]
        if _touches([entry.content.span for entry in named], places):
            return None
        return min(named, key=lambda entry: entry.content.span.gap(places[0]), default=None)


def _words(text: str) -> frozenset[str]:
    """Stems that are more than grammar, and pairs of Chinese characters."""
    text = normal(text)
    found = content(HAN.sub(" ", text))
    if HAN.search(text):
        found += [term for term in terms(text) if len(term) == 2 and HAN.match(term)]
    return frozenset(found)


def _touches(spans: Sequence[Span], places: Sequence[Span]) -> bool:
    return any(not span.gap(place) for span in spans for place in places)
