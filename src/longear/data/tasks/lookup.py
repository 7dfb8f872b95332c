"""Look-ups in an annotation: what is said where, what can be quoted, and what occurs only once."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby, pairwise

from rapidfuzz import fuzz

from longear.data.records import Annotation, Passage, Sentence, Sound
from longear.data.reliability import CLOSED, is_fluent, is_sure
from longear.span import Span
from longear.text.lexical import content, normal
from longear.tracks.labels import labels
from longear.tracks.speech.matching import letters_of

# Words this like another place's, out of 100, may be the same words with some misheard.
SAME_WORDS = 75
TITLE_SAID, TITLE_LEAD = 0.6, 0.3  # shares of a title's words
APART = 5.0  # seconds; closer than this, two sounds of a kind may be heard as one
LONGEST_WAIT = 6.0  # seconds from a question to its answer
SENTENCE_PAUSE = 1.5  # seconds that end a sentence with no full stop


def alike(one: Sound, other: Sound) -> bool:
    """Whether a listener might use the same words for both."""
    if set(content(one.label)) & set(content(other.label)):
        return True
    if one.label in labels() and other.label in labels():
        return False
    mine, theirs = ({*content(f"{s.label} {s.description}")} for s in (one, other))
    return 2 * len(mine & theirs) >= min(len(mine), len(theirs))


def is_question(said: Sentence) -> bool:
    return said.transcription.endswith(("?", "？"))


class AnnotationIndex:
    def __init__(self, annotation: Annotation) -> None:
        self.annotation = annotation
        self.speech = sorted(annotation.speech, key=lambda said: said.middle)
        self._middles = [said.middle for said in self.speech]
        self.beds = sorted((*annotation.music, *annotation.environment), key=lambda s: s.span)
        self._everything = sorted((*annotation.sound, *self.beds), key=lambda s: s.span)
        self._kinds: dict[tuple[str, str], list[Sound]] = {}

    def said_in(self, span: Span) -> list[Sentence]:
        return self.speech[self._places(span)]

    def said_once(self, words: str, place: Span) -> bool:
        """Whether nothing like `words` is said outside `place`, in one sentence or across two."""
        own, sought = self._places(place), letters_of(normal(words))
        rest = "".join([*self._letters[: own.start], "|", *self._letters[own.stop :]])
        rest = rest.ljust(len(sought))  # The shorter text is the one that is searched for.
        return not (sought in rest or fuzz.partial_ratio(sought, rest, score_cutoff=SAME_WORDS))

    def runs_on(self, said: Sentence, following: Sentence) -> bool:
        """Whether two entries are parts of one sentence, which a pause or a voice has divided."""
        return not CLOSED.search(said.transcription) and said.gap(following) < SENTENCE_PAUSE

    @cached_property
    def sentences(self) -> dict[Sentence, None]:
        """The entries that are each a whole sentence, in order."""
        parts = {part for pair in pairwise(self.speech) if self.runs_on(*pair) for part in pair}
        whole = (s for s in self.speech if s not in parts and not s.transcription[:1].islower())
        return dict.fromkeys(whole)

    @cached_property
    def quotable(self) -> dict[Sentence, None]:
        """The whole sentences that were heard clearly and read well, in order."""
        return dict.fromkeys(s for s in self.sentences if is_sure(s) and is_fluent(s.transcription))

    @cached_property
    def exchanges(self) -> list[tuple[Sentence, list[Sentence]]]:
        """Each question that ends a turn, with the next turn, where that only answers."""
        turns = [list(turn) for _, turn in groupby(self.speech, key=lambda said: said.speaker)]
        return [
            (asked, turn)
            for (*_, asked), turn in pairwise(turns)
            if is_question(asked) and asked.gap(turn[0]) <= LONGEST_WAIT
            if turn[0] in self.sentences and not any(map(is_question, turn))
        ]

    def titled_once(self, passage: Passage) -> bool:
        """Whether its title's words are said in it, and in no other passage nearly as fully."""

        def share(other: Passage) -> float:
            said = content(" ".join(sentence.transcription for sentence in self.said_in(other)))
            return len(sought.intersection(said)) / len(sought)

        if not (sought := set(content(passage.title))):
            return False
        others = [share(other) for other in self.annotation.passages if other is not passage]
        return share(passage) >= max([TITLE_SAID, *(other + TITLE_LEAD for other in others)])

    def like(self, sound: Sound) -> list[Sound]:
        """Every entry of its kind, on any track and however unsure, in order."""
        key = sound.label, sound.description
        if key not in self._kinds:
            self._kinds[key] = [other for other in self._everything if alike(sound, other)]
        return self._kinds[key]

    def distinct(self, sound: Sound) -> bool:
        """Whether it is surely there, and stands apart from others of its kind."""
        others = (other for other in self.like(sound) if other is not sound)
        return is_sure(sound) and all(other.gap(sound) >= APART for other in others)

    def place(self, sound: Sound) -> tuple[int, int] | None:
        """Which of how many it is, counted from 1, unless a listener might count otherwise."""
        kind = self.like(sound)
        names = {s.label if s.label in labels() else s.description for s in kind}
        if len(names) > 1 or not _countable(kind):
            return None
        return kind.index(sound) + 1, len(kind)

    def _places(self, span: Span) -> slice:
        return slice(bisect_left(self._middles, span.start), bisect_left(self._middles, span.end))

    @cached_property
    def _letters(self) -> list[str]:
        return [letters_of(normal(sentence.transcription)) for sentence in self.speech]


def _countable(kind: Sequence[Sound]) -> bool:
    sure = all(map(is_sure, kind))
    return sure and all(one.gap(following) >= APART for one, following in pairwise(kind))
