"""Places where edits could go, drawn four at a time so that any of them could be the real one.

    speech    ----q----s1----r1------q----s2------r2---q--s3---r3-----q----s4---r4--
                       site  relative

Each site has a quote `q` beside it, and a relative: a sentence that comes after it and before
the next site. So each of the four has its own answer to every question.
"""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from longear.audio.operators import EDIT_SECONDS, USUAL_AMOUNTS, Edit, Kind
from longear.audio.samples import Samples
from longear.data.records import Annotation, Sentence
from longear.data.reliability import is_sure
from longear.reasoning.tasks import Refusal
from longear.span import Span
from longear.text.lexical import HAN, content, is_chinese, terms, words

OPTIONS = 4
MOST_EDITS = 3
LEGIBLE: tuple[Kind, ...] = ("slower", "louder", "quieter")
"""Edits under which speech can still be followed, so that a question may ask for it."""

ATTEMPTS = 300
CACHED = 8192  # sentences: more than three hours hold
FEWEST_WORDS = 6  # in a quote: shorter sentences are "yes" and "thank you"
LONGEST_QUOTE = 20.0  # seconds
LONGEST_SHARE = 1 / 20  # of a recording, for one edit: four sites must fit with room between
APART = 4.0  # seconds at least between edits, so that they are counted as two
LEAD = 0.15  # seconds from a quote's edge to its edit's: an index times sentences about so well
LEAST_SPEECH = 0.5  # of an edit's length: a change of speed or level in a pause cannot be heard


@dataclass(frozen=True)
class Site:
    quote: Sentence
    relative: Sentence
    edits: tuple[Edit, ...]
    """Those before it, its own, and then those that a higher count would add."""


class Transcript:
    """A recording's speech, with the sentences that can stand as options."""

    def __init__(self, annotation: Annotation) -> None:
        self.whole, self.speech = annotation.whole, annotation.speech

    @cached_property
    def quotable(self) -> list[Sentence]:
        """Long enough to tell apart, heard clearly, and said once only."""
        worded = {sentence: tuple(words(sentence.transcription)) for sentence in self.speech}
        said = Counter(worded.values())
        return [
            sentence
            for sentence, own in worded.items()
            if len(own) >= FEWEST_WORDS and said[own] == 1 and sentence.duration <= LONGEST_QUOTE
            if is_sure(sentence)
        ]

    def spoken(self, span: Span) -> float:
        return sum(map(span.overlap, self.speech)) / span.duration


@dataclass(frozen=True)
class SiteSampler:
    """Draws sites for one kind of edit."""

    transcript: Transcript
    kind: Kind
    overlay: Samples | None
    seconds: float | None
    """How long every edit lasts, where that is a planted sound's length."""
    rng: random.Random

    def sites(self, ordinal: int, most: int) -> list[Site]:
        """In time order. Each can be edit number `ordinal`, from 1, of as many as `most`."""
        quotable = self.transcript.quotable
        for _ in range(ATTEMPTS if len(quotable) >= 2 * OPTIONS else 0):
            quotes = sorted(self.rng.sample(quotable, OPTIONS), key=lambda quote: quote.start)
            try:
                return self._sites(quotes, ordinal, most)
            except Refusal:
                continue
        raise Refusal("too little speech; a chain needs a few minutes of distinct sentences")

    def _sites(self, quotes: Sequence[Sentence], ordinal: int, most: int) -> list[Site]:
        own = [self._beside(quote) for quote in quotes]
        limits = [*(quote.start for quote in quotes[1:]), self.transcript.whole.end]
        gaps = [
            [s for s in self.transcript.quotable if edit.end <= s.start and s.end <= limit]
            for edit, limit in zip(own, limits, strict=True)
        ]
        if not all(gaps) or not all(map(self._audible, own)):
            raise Refusal
        sites = []
        for quote, edit, gap in zip(quotes, own, gaps, strict=True):
            relative = self._unrelated(gap, quotes)
            taken: list[Span] = [quote, relative, edit]
            before = [self._other(Span(0, quote.start), taken) for _ in range(ordinal - 1)]
            rest = Span(edit.end, self.transcript.whole.end)
            after = [self._other(rest, taken) for _ in range(most - ordinal)]
            sites.append(Site(quote, relative, (*before, edit, *after)))
        return sites

    def _unrelated(self, gap: Sequence[Sentence], quotes: Sequence[Sentence]) -> Sentence:
        """One that shares no subject with any quote, so that no step's answer leads to the next."""
        # Chinese sentences seldom share no character at all, so sharing no pair will also do.
        for terms_of in (_terms, _subjects):
            told = set().union(*map(terms_of, (quote.transcription for quote in quotes)))
            if unrelated := [s for s in gap if not terms_of(s.transcription) & told]:
                return self.rng.choice(unrelated)
        raise Refusal

    def _beside(self, quote: Sentence) -> Edit:
        if self.kind in LEGIBLE:
            return self._edit(max(0.0, quote.start - LEAD), quote.duration + 2 * LEAD)
        return self._edit(quote.end + LEAD)

    def _other(self, bounds: Span, taken: list[Span]) -> Edit:
        """Another edit within `bounds` and clear of all that is `taken`, which it then joins."""
        starts = [s.start for s in self.transcript.speech if bounds.covers(s.start)]
        for start in self.rng.sample(starts, min(len(starts), ATTEMPTS // 10)):
            edit = self._edit(start)
            clear = all(edit.gap(span) >= APART for span in taken)
            if clear and edit.end <= bounds.end and self._audible(edit):
                taken.append(edit)
                return edit
        raise Refusal

    def _edit(self, start: float, least: float = 0.0) -> Edit:
        shortest, longest = EDIT_SECONDS
        longest = min(longest, max(shortest, self.transcript.whole.end * LONGEST_SHARE))
        seconds = self.seconds or max(least, self.rng.uniform(shortest, longest))
        amount, start = self.rng.uniform(*USUAL_AMOUNTS[self.kind]), round(start, 2)
        return Edit(start, round(start + seconds, 3), self.kind, round(amount, 2), self.overlay)

    def _audible(self, edit: Edit) -> bool:
        return self.kind in ("sound", "noise") or self.transcript.spoken(edit) >= LEAST_SPEECH


@lru_cache(CACHED)
def _terms(text: str) -> frozenset[str]:
    return frozenset(content(text)) | _subjects(text)


@lru_cache(CACHED)
def _subjects(text: str) -> frozenset[str]:
    """Its content words; in Chinese, its pairs of characters."""
    pairs = {t for t in terms(text) if len(t) > 1 and HAN.match(t)} if is_chinese(text) else ()
    return frozenset(pairs or content(text))
