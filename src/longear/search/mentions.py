"""Every sentence in a library that has some very words."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from longear.search.index import SearchIndex
from longear.search.plan import Speech
from longear.search.results import Match
from longear.search.speech import WORD_FOR_WORD, spelling
from longear.text.lexical import stems
from longear.tracks.records import Utterance


class Mention(NamedTuple):
    gist: SearchIndex
    sentence: Utterance
    score: float

    @property
    def match(self) -> Match:
        said = self.sentence
        return Match(said.start, said.end, self.score, said.text, said.speaker)


def nth(found: Iterable[Mention], place: int) -> Iterator[Mention]:
    """Each recording's mention at that place in time: 1 is the first, and -1 the last."""
    by_recording: dict[SearchIndex, list[Mention]] = {}
    for mention in found:
        by_recording.setdefault(mention.gist, []).append(mention)
    for own in by_recording.values():
        if 0 < abs(place) <= len(own):
            yield sorted(own, key=lambda mention: mention.sentence.start)[place - (place > 0)]


def mentions(gists: Sequence[SearchIndex], said: Speech) -> Iterator[Mention]:
    """Those with the words together and in order come first, and score 1."""
    parts = [f" {part} ".encode() for part in spelling(said)]
    phrase = parts[0] if len(parts) == 1 else f" {' '.join(stems(said.text))} ".encode()
    rarest = max(parts, key=len, default=None)  # by the only sign that costs nothing
    speaker = said.who and said.who.name
    apart = []
    for gist in gists if rarest else ():
        for row, line in _lines_with(gist.stems, rarest or b""):
            if all(part in line for part in parts):
                sentence = gist.sentence(row)
                if speaker and sentence.speaker != speaker:
                    continue
                if phrase in line:
                    yield Mention(gist, sentence, 1.0)
                else:
                    apart.append(Mention(gist, sentence, WORD_FOR_WORD))
    yield from apart


def _lines_with(text: bytes, part: bytes) -> Iterator[tuple[int, bytes]]:
    """The lines that hold `part`, with their numbers."""
    row = end = 0
    while (place := text.find(part, end)) >= 0:
        row += text.count(b"\n", end, place)
        end = text.find(b"\n", place) % (len(text) + 1)  # After the last line, that is the end.
        yield row, text[text.rfind(b"\n", 0, place) + 1 : end]
