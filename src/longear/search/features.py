"""How well ranges of sentences fit a query, as the features that `weights.json` weighs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from longear.models.arrays import Arrays, Floats, unit
from longear.models.embedder import Vectors
from longear.search.document import Document
from longear.search.embedding import cosines
from longear.search.query import Query
from longear.search.ranges import Ranges
from longear.search.transcript import Mask, Transcript

CONTEXT = 2  # sentences on either side of a window, where a summary finds more of its words
LONG_QUERY = 40  # tokens; more than this add no certainty
COMMON_IDS = 20  # The vocabulary is in order of frequency, and begins with punctuation and "the".
RERANKER_FLOOR = -12.0  # Its log-odds crowd against this, where small differences still tell.

RESTATED = 0.6  # Past this coverage by one sentence, the query begins to repeat that sentence.
SURROUNDINGS = 40  # sentences on either side that show the kind of talk
SUBSTANTIAL = 6  # tokens that a sentence needs for its vector to say anything
# The mean cosine of neighbouring sentences: stories and talk have 0.2 or more, a list about 0.1.
UNRELATED, RELATED = 0.14, 0.2
INNER_CUES = ("pause", "cohesion", "turn", "new_question")  # which are also summed within a range


def token_weights(query: Query, transcripts: Sequence[Transcript]) -> Floats:
    """They sum to one. A token counts for more if it is rare, both here and in the language."""
    ids, sentences = np.array(query.ids), sum(map(len, transcripts))
    said = np.sort(np.concatenate([transcript.ids for transcript in transcripts]))
    counts = np.searchsorted(said, ids, "right") - np.searchsorted(said, ids)
    weights: Floats = np.log((sentences + 1) / (np.minimum(counts, sentences) + 0.5))
    weights *= np.log((ids + 1) / COMMON_IDS + 1)
    return weights / float(weights.sum())


def reranked(odds: Floats) -> Floats:
    logs: Floats = np.log(np.maximum(odds - RERANKER_FLOOR, 0.2))
    return logs


@dataclass(frozen=True)
class Fit:
    """One query against one document."""

    query: Query
    document: Document
    closest: Vectors
    """For each sentence and each token of the query, the cosine of the closest token there."""
    weights: Floats
    """Of the query's tokens."""
    exact: Mask
    """Which sentences have the query's very words."""

    def of_windows(self, windows: Ranges) -> Arrays:
        context = self._coverage(windows.widened(CONTEXT))
        features = self._relevance(windows) | {"context": context}
        return features | {"scaled_context": self._scale * context}

    def english(self) -> Floats:
        """The retriever's cosine for each window."""
        return cosines(self.document.transcript.english, self.query.english_vector)

    def of_passages(self, ranges: Ranges, breadth: float) -> Arrays:
        """`breadth` is how many times longer than usual the query says that its passage is."""
        features = self._relevance(ranges)
        for name, cue in self.document.boundary_cues.items():
            gaps = np.r_[0.0, cue, 0.0]
            features[f"opening_{name}"] = gaps[ranges.first]
            features[f"closing_{name}"] = gaps[ranges.last + 1]
            if name in INNER_CUES:
                features[f"inner_{name}"] = ranges.total(gaps) - gaps[ranges.first]
        transcript = ranges.transcript
        length = np.log((ranges.ends - ranges.starts + 1) / breadth)
        middle = int(np.median(ranges.first))
        around = slice(max(0, middle - SURROUNDINGS), middle + SURROUNDINGS)
        # The usual length of a passage depends on the kind of talk, and on the query.
        alone = (self.closest[ranges.first.min() : ranges.last.max() + 1] @ self.weights).max()
        stretching = {
            "": 1,
            "_squared": length,
            "_by_query": np.log(len(self.query.ids)),
            "_by_coverage": features["coverage"].max(),
            "_if_restated": max(0, alone - RESTATED) * self._scale,
            "_if_spread": features["coverage"].max() - alone,
            "_by_turns": transcript.turns[around].mean(),
            "_by_questions": transcript.questions[around].mean(),
            "_in_a_list": _listlike(transcript, around),
        }
        return features | {
            "opens_all": ranges.first == 0,
            "closes_all": ranges.last == len(transcript) - 1,
            "sentences": np.log(ranges.last - ranges.first + 1),
            **{f"length{name}": length * factor for name, factor in stretching.items()},
        }

    def best_of(self, sentences: range) -> int:
        return sentences[int(np.argmax(self.closest[sentences] @ self.weights))]

    def _relevance(self, ranges: Ranges) -> Arrays:
        transcript, coverage = ranges.transcript, self._coverage(ranges)
        direction = unit(self.query.vector - transcript.mean)
        return {
            "coverage": coverage,
            "scaled_coverage": self._scale * coverage,
            "cosine": unit(ranges.total(transcript.centred)) @ direction,
            "exact": ranges.total(self.exact) > 0,
        }

    def _coverage(self, ranges: Ranges) -> Floats:
        """The mean, over the query's tokens, of the closest match in the range."""
        coverage: Floats = ranges.highest(self.closest) @ self.weights
        return coverage

    @property
    def _scale(self) -> float:
        """The error of a mean falls as the square root of the number of tokens."""
        return float(np.sqrt(min(len(self.query.ids) / LONG_QUERY, 1)))


def _listlike(transcript: Transcript, around: slice) -> float:
    """From 0 to 1, how far the sentences have nothing to do with each other."""
    vectors = transcript.vectors[around][transcript.sizes[around] >= SUBSTANTIAL]
    neighbours = (vectors[1:] * vectors[:-1]).sum(1)
    cohesion = (neighbours.sum() + RELATED) / (len(neighbours) + 1)
    return float(np.interp(cohesion, [UNRELATED, RELATED], [1, 0]))
