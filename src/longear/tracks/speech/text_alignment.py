"""Make a whole given text the speech track, or refuse it if it is another recording's.

    lines --> rough times, from the words in common with ours --> forced alignment --> sentences

A person's text is trusted over the recogniser: only what plainly is not said is left out.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise

import numpy as np

from longear.errors import InputError
from longear.span import Span, merge
from longear.text.transcripts import Line
from longear.tracks.records import Utterance, Word
from longear.tracks.speech.forced_alignment import UNSAID, USUAL_BYTE
from longear.tracks.speech.matching import correspondence, size, spread
from longear.tracks.speech.sentences import sentences

# Shares of a text's letters. An unrelated text agrees with ours in up to a sixth. One from the same
# script, as in a call centre, agrees in far more, but the audio contradicts its names and numbers.
LEAST_AGREEMENT = 0.35
MOST_CONTRADICTED = 0.2
LONGEST_ASIDE = 60  # bytes, or about 15 words, that may be said unheard under another voice
SHORTEST_WORD = 0.02  # seconds
SHORTEST_OMISSION = 5.0  # seconds of speech without text that are worth telling of

Aligner = Callable[[Sequence[Utterance]], Sequence[Utterance | None]]


@dataclass(frozen=True)
class AlignedText:
    speech: tuple[Utterance, ...]
    unsaid: tuple[str, ...]
    """The given sentences that were left out, such as a title or a passage that was cut."""
    omitted: tuple[Span, ...]
    """The stretches of speech for which the text has no words."""


def align_text(
    lines: Sequence[Line], heard: Sequence[Utterance], whole: Span, align: Aligner
) -> AlignedText:
    """`lines` with a time for each word. `heard` is our own transcript of the same audio."""
    own = [word for utterance in heard for word in utterance.words]
    if not lines:
        raise InputError("it holds no words; check the file")
    if not own:
        raise InputError("no speech is heard in the recording; check that it is the right one")
    rough = _roughly_timed(lines, heard, whole)
    settled = _settled(rough, align(rough), own, whole)
    kept = list(filter(None, settled))
    unsaid = (given.text for given, found in zip(rough, settled, strict=True) if not found)
    _require_support([word for sentence in kept for word in sentence.words])
    speech = tuple(_as_sentences(kept, whole))
    return AlignedText(speech, tuple(unsaid), tuple(_omissions(speech, own)))


def _roughly_timed(
    lines: Sequence[Line], heard: Sequence[Utterance], whole: Span
) -> list[Utterance]:
    """Each line's sentences, moved to where the words that they share with `heard` are said."""
    units = [(unit, u.language) for u in heard for w in u.words for unit in spread(w.text, w)]
    divided = list(_words_by_line(lines))
    words = [word for line in divided for word in line]
    same, replaced = correspondence(words, [unit for unit, _ in units])
    _require_agreement(words, same)
    # Without times of its own, a misheard word is best placed by the word heard in its stead.
    guides = dict(sorted((same if lines[0].span else same | replaced).items()))
    drifts = [units[place][0].middle - words[n].middle for n, place in guides.items()]
    drift = np.interp(np.arange(len(words)), list(guides), drifts)
    times = np.array([(word.start, word.end) for word in words]) + drift[:, None]
    times = np.maximum.accumulate(times.clip(0, whole.end))
    nearest = np.searchsorted([unit.end for unit, _ in units[:-1]], times.mean(1))
    rows = [(float(start), float(end)) for start, end in times]
    rough: list[Utterance] = []
    edges = pairwise(accumulate(map(len, divided), initial=0))
    for line, (first, stop) in zip(lines, edges, strict=True):
        language = units[nearest[(first + stop) // 2]][1]
        said = [(*rows[n], words[n].text, language) for n in range(first, stop)]
        rough += (replace(found, speaker=line.speaker) for found in sentences(said, whole.end))
    return rough


def _words_by_line(lines: Sequence[Line]) -> Iterator[list[Word]]:
    """A line with no time follows the one before, at the usual pace."""
    end = 0.0
    for line in lines:
        start, end = end, end + USUAL_BYTE * size([Word(0, 0, line.text)])
        yield spread(line.text, line.span or Span(start, end))


def _require_agreement(words: Sequence[Word], same: dict[int, int]) -> None:
    agreement = size(words[n] for n in same) / size(words)
    if agreement < LEAST_AGREEMENT:
        raise InputError(
            f"only {agreement:.0%} of it is heard in the recording; check that it is the "
            "transcript of this recording, and in the language spoken"
        )


def _require_support(words: Sequence[Word]) -> None:
    unlikely = (w for w in words if w.confidence is not None and w.confidence < math.exp(UNSAID))
    contradicted = size(unlikely) / size(words) if words else 1.0
    if contradicted > MOST_CONTRADICTED:
        raise InputError(
            f"the recording says something else in {contradicted:.0%} of it; "
            "check that it is the transcript of this recording"
        )


def _settled(
    rough: Sequence[Utterance],
    found: Sequence[Utterance | None],
    heard: Sequence[Word],
    whole: Span,
) -> list[Utterance | None]:
    """`found`, with rough times for the sentences that it lacks wherever there is room for them."""
    middles, sizes = [word.middle for word in heard], np.cumsum([0, *(size([w]) for w in heard)])
    speakers = {sentence.speaker for sentence in found if sentence and sentence.speaker}
    settled = list(found)
    for missed, run in groupby(range(len(rough)), key=lambda n: found[n] is None):
        if not missed:
            continue
        numbers = list(run)
        before = found[numbers[0] - 1] if numbers[0] else None
        after = found[numbers[-1] + 1] if numbers[-1] + 1 < len(found) else None
        if not (before and after):  # Titles and credits stand here, and belong to no speaker.
            numbers = [n for n in numbers if rough[n].speaker in speakers]
        start = before.end if before else 0.0
        gap = Span(start, max(start, after.start if after else whole.end))
        first, stop = np.searchsorted(middles, (gap.start, gap.end))
        room = LONGEST_ASIDE + 2 * (sizes[stop] - sizes[first])
        if size(word for n in numbers for word in rough[n].words) <= room:
            # Other words in the gap speak against it. With none, it may lie under another voice.
            confidence = 0.0 if stop > first else None
            for n in numbers:
                words = (replace(word.clip(gap), confidence=confidence) for word in rough[n].words)
                settled[n] = replace(rough[n], words=tuple(words))
    return settled


def _as_sentences(aligned: Sequence[Utterance], whole: Span) -> Iterator[Utterance]:
    """Each turn divided as our own transcripts are, wherever the given lines were broken."""
    said = [(word, sentence) for sentence in aligned for word in sentence.words]
    times = _apart(np.array([(word.start, word.end) for word, _ in said]), whole).tolist()
    for speaker, turn in groupby(zip(times, said, strict=True), key=lambda row: row[1][1].speaker):
        rows = [(start, end, word.text, s.language) for (start, end), (word, s) in turn]
        yield from (replace(sentence, speaker=speaker) for sentence in sentences(rows, whole.end))


def _apart(times: np.ndarray, whole: Span) -> np.ndarray:
    """The same (start, end) rows in order and within `whole`, none empty and none overlapping."""
    least = min(SHORTEST_WORD, whole.end / len(times))
    before = least * np.arange(len(times))
    starts = np.maximum.accumulate(times[:, 0] - before).clip(0, whole.end - least * len(times))
    starts += before
    ends = times[:, 1].clip(starts + least, np.append(starts[1:], whole.end))
    return np.stack([starts, ends], 1).round(3).clip(0, whole.end)


def _omissions(speech: Sequence[Utterance], heard: Sequence[Word]) -> list[Span]:
    places = np.searchsorted([s.start for s in speech], [word.middle for word in heard], "right")
    outside = (
        word.span
        for word, place in zip(heard, places, strict=True)
        if not (place and speech[place - 1].covers(word.middle))
    )
    return [span for span in merge(outside, gap=2.0) if span.duration >= SHORTEST_OMISSION]
