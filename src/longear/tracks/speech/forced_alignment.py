"""Forced alignment: when each sentence of a given text is said.

Words are first pinned to those that were heard, which undoes drift. Wherever a sentence does not
begin or end as it was heard, Whisper is made to write the given text, and its attention gives the
times, as it does in a transcript.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from longear.jobs import Progress, no_progress
from longear.models.whisper.model import FRAME_RATE, WINDOW_SECONDS, Whisper
from longear.span import Span
from longear.tracks.records import Utterance, Word, join_words
from longear.tracks.speech.alignment import place
from longear.tracks.speech.matching import SLOWEST_BYTE, letters_of, pinned, size, spread
from longear.tracks.speech.windows import Window

CONTEXT = 3.0  # seconds read on either side of doubtful words: more than given times are out by
LONGEST = WINDOW_SECONDS - 0.1  # seconds, which leaves room to round to frames
MOST_TOKENS = 400  # of the decoder's 448 positions
QUICKEST_BYTE, USUAL_BYTE = 0.02, 0.06  # seconds
BREATH = 1.0  # seconds that may part a sentence's doubtful end from the rest of it
SHORTEST_PAUSE = 0.3  # seconds
UNSAID = -4.0  # A sentence whose words have a lower mean log-probability was never said.


def align(
    sentences: Sequence[Utterance],
    heard: Sequence[Word],
    listen: Callable[[Span], Window],
    model: Whisper,
    whole: Span,
    progress: Progress = no_progress,
) -> list[Utterance | None]:
    """Each sentence, in order, with its true times and its words; None if it is not said there.

    A sentence comes with rough times, and may have them for each of its words. A word that
    was not pinned, and that Whisper was made to write, gets its probability as its confidence.
    """
    text = _Text(sentences, heard, whole)
    doubts = list(text.doubts())
    for done, core in enumerate(doubts):
        progress("Aligning", done, len(doubts))
        text.force(core, listen, model)
    return list(map(text.timed, sentences, text.sentences))


class _Text:
    """The given words, with all that is so far known of their times. NaN stands for unknown."""

    def __init__(self, sentences: Sequence[Utterance], heard: Sequence[Word], whole: Span) -> None:
        words = [sentence.words or spread(sentence.text, sentence) for sentence in sentences]
        self._words, self._whole = [word for own in words for word in own], whole
        self._languages = [s.language for s, own in zip(sentences, words, strict=True) for _ in own]
        self.sentences = [slice(*p) for p in pairwise(accumulate(map(len, words), initial=0))]
        self._times = np.full((len(self._words), 2), np.nan)
        for word, span in pinned(self._words, self.sentences, heard).items():
            self._times[word] = span.start, span.end
        self._pinned = ~np.isnan(self._times[:, 0])
        self._pins = np.flatnonzero(self._pinned)
        self._logprobs = np.full(len(self._words), np.nan)
        self._rough = self._estimated()

    def doubts(self) -> Iterator[slice]:
        """Runs of words, each within one window, that hold all that pins cannot place.

        Those are a sentence's unpinned edges, and unpinned words that share a gap with a pause.
        """
        doubtful = np.zeros_like(self._pinned)
        for sentence in self.sentences:
            seen = self._pinned[sentence]
            doubtful[sentence] = (seen.cumsum() == 0) | (seen[::-1].cumsum()[::-1] == 0)
        for before, after in pairwise(self._pins):
            gap = self._times[after, 0] - self._times[before, 1]
            if gap > SHORTEST_PAUSE + SLOWEST_BYTE * size(self._words[before + 1 : after]):
                doubtful[before + 1 : after] = True
        words = np.flatnonzero(doubtful & ~np.isnan(self._rough[:, 0]))
        while len(words):
            beyond = self._rough[words, 1] > self._rough[words[0], 0] + LONGEST - 2 * CONTEXT
            count = max(1, int(np.append(beyond, True).argmax()))
            yield slice(words[0], words[count - 1] + 1)
            words = words[count:]

    def force(self, core: slice, listen: Callable[[Span], Window], model: Whisper) -> None:
        """Time the unpinned words of `core`, by reading them with the words around them."""
        span, chosen = self._around(core)
        if not (chosen and span.duration > 1 / FRAME_RATE):
            return
        texts, language = [self._words[word].text for word in chosen], self._languages[core.start]
        vocabulary, window = model.vocabulary, listen(span)
        text = join_words(texts, language)
        tokens = vocabulary.encode(" " * text[0].isascii() + text)[:MOST_TOKENS]
        prompt = vocabulary.prompt(language if language in vocabulary.languages else "en")
        (reading,) = model.read([model.encode(window.audio())], prompt, [len(tokens)], [tokens])
        # Whisper divides words in its own way, so times pass from its words to ours by letter.
        letters = [
            (*(window.clock[0] + np.array(frames)) / FRAME_RATE, placed.logprob)
            for placed in place(reading, vocabulary.pieces(tokens), window)
            for frames in pairwise(
                np.linspace(placed.first, placed.last, len(letters_of(placed.text)) + 1)
            )
        ]
        edges = pairwise(accumulate((len(letters_of(text)) for text in texts), initial=0))
        for word, (first, stop) in zip(chosen, edges, strict=True):
            if core.start <= word < core.stop and stop <= len(letters) and not self._pinned[word]:
                times = letters[first][0], letters[stop - 1][1]
                self._times[word] = np.clip(times, *self._between_pins(word))
                self._logprobs[word] = letters[first][2]

    def timed(self, sentence: Utterance, part: slice) -> Utterance | None:
        words, times = self._words[part], self._times[part].copy()
        if len(pins := np.flatnonzero(self._pinned[part])):
            _rein_in(times[: pins[0] + 1], words[: pins[0]], 1)
            _rein_in(times[pins[-1] :][::-1, ::-1], words[: pins[-1] : -1], -1)
        known = np.flatnonzero(~np.isnan(times[:, 0]))
        if not len(known):
            return None
        # Whisper writes a likely sentence readily enough, but finds no time for it.
        squeezed = np.ptp(times[known]) < QUICKEST_BYTE * size(words[n] for n in known)
        if not len(pins) and (squeezed or self._logprobs[part][known].mean() < UNSAID):
            return None
        # Each word's start and end in turn, with those that are unknown spread between the rest.
        steps = np.repeat(np.cumsum([0, *(size([word]) for word in words)]), 2)[1:-1]
        steps = (steps + np.arange(len(steps)) / len(steps)).reshape(-1, 2)
        edges = np.interp(steps.ravel(), steps[known].ravel(), times[known].ravel())
        edges = np.maximum.accumulate(edges).clip(0, self._whole.end).round(3).tolist()
        chances = (
            None if np.isnan(p) else round(p, 3) for p in np.exp(self._logprobs[part]).tolist()
        )
        said = tuple(map(Word, edges[::2], edges[1::2], (word.text for word in words), chances))
        return replace(sentence, start=said[0].start, end=said[-1].end, words=said)

    def _between_pins(self, word: int) -> tuple[float, float]:
        after = np.searchsorted(self._pins, word)
        earliest = self._times[self._pins[after - 1], 1] if after else 0.0
        latest = self._times[self._pins[after], 0] if after < len(self._pins) else self._whole.end
        return earliest, max(earliest, latest)

    def _estimated(self) -> np.ndarray:
        """Given times, moved as the nearest pinned words were. NaN where there is no room."""
        rough = np.array([(word.start, word.end) for word in self._words]).reshape(-1, 2)
        known, steps = self._pins, np.arange(len(rough))
        if not len(known):
            return rough
        drift = (self._times - rough).mean(1)
        for part in self.sentences:
            first, stop = np.searchsorted(known, (part.start, part.stop))
            guides = known[first:stop] if stop > first else known[max(first - 1, 0) : first + 1]
            rough[part] += np.interp(steps[part], guides, drift[guides])[:, None]
            earliest = self._times[known[first - 1], 1] if first else 0.0
            latest = self._times[known[stop], 0] if stop < len(known) else self._whole.end
            crowded = first == stop and latest - earliest < QUICKEST_BYTE * size(self._words[part])
            rough[part] = np.nan if crowded else rough[part].clip(earliest, latest)
        rough[known] = self._times[known]
        return rough

    def _around(self, core: slice) -> tuple[Span, list[int]]:
        """The audio to read `core` in, and the words said there. It cuts no word in two."""
        starts, ends = self._rough.T
        start = max(0.0, starts[core.start] - CONTEXT)
        end = min(max(start, ends[core.stop - 1] + CONTEXT), start + LONGEST)
        chosen = np.flatnonzero((starts >= start) & (ends <= end))
        start = np.max(ends[(starts < start) & (ends < end)], initial=start)
        end = np.min(starts[(ends > end) & (starts > start)], initial=end)
        return Span(float(start), float(end)).clip(self._whole), chosen.tolist()


def _rein_in(times: np.ndarray, words: Sequence[Word], direction: int) -> None:
    """Keep a sentence's loose `words` beside its pinned part, whose first time follows theirs.

    They stray into speech that the text leaves out. For an end, all is given in reverse.
    """
    needed = size(words)
    reach = direction * (times[-1, 0] - times[0, 0])
    if words and not QUICKEST_BYTE * needed <= reach <= BREATH + SLOWEST_BYTE * needed:
        times[:-1] = np.nan
        times[0] = times[-1, 0] - direction * USUAL_BYTE * np.array([needed, size(words[1:])])
