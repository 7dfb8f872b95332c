"""Give each segment its speaker: cluster them, then resegment with what the words say of turns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from longear.models.arrays import Array
from longear.tracks.paths import best_path
from longear.tracks.records import Utterance
from longear.tracks.speakers.clustering import cluster
from longear.tracks.speakers.clusters import Clusters
from longear.tracks.speakers.segments import PAUSE, Segment

ROUNDS = 3  # of choosing the path and learning the voices from it
SHARPNESS = 6.0  # log-odds for a distance of 1, over a second of speech

# The log-odds against a change of speaker. After a question, a change is likelier than none.
IN_A_PHRASE, AT_A_PAUSE, BETWEEN_SENTENCES = 3.5, 2.0, 0.7
AFTER_A_QUESTION, BEFORE_A_REPLY = -0.5, -2.5
REPLY = 1.0  # seconds; a sentence this brief, such as "No.", seldom answers its own speaker
_QUESTION_MARKS = tuple("?？؟")


def label(
    segments: Sequence[Segment], rows: Clusters, utterances: Sequence[Utterance], count: int | None
) -> Array:
    """Each segment's speaker, numbered from 0 by first appearance."""
    changes = np.array([0, *(_change_cost(*pair, utterances) for pair in pairwise(segments))])
    joined = np.flatnonzero(np.diff([segment.sentence for segment in segments]) == 0)
    links = np.stack([joined, joined + 1], axis=1)
    speakers = cluster(rows, links, count)
    for _ in range(ROUNDS):
        misfit = rows.distances(rows.pooled(speakers)) * SHARPNESS * np.sqrt(rows.seconds[:, None])
        path = np.unique(best_path(-misfit, changes), return_inverse=True)[1]
        if count and path.max() < speakers.max():
            break  # The path would lose one of the speakers who are known to be there.
        # The path has weighed the links, so one that it cut says nothing against the cut.
        speakers = path if count else cluster(rows.pooled(path), links[:0], None)[path]
    firsts = np.unique(speakers, return_index=True)[1]
    numbered: Array = firsts.argsort().argsort()[speakers]
    return numbered


def _change_cost(before: Segment, after: Segment, utterances: Sequence[Utterance]) -> float:
    if before.sentence == after.sentence:
        return AT_A_PAUSE if before.gap(after) >= PAUSE else IN_A_PHRASE
    sentence = utterances[after.sentence]
    if not before.words[-1].text.endswith(_QUESTION_MARKS):
        return BETWEEN_SENTENCES
    if sentence.text.endswith(_QUESTION_MARKS):
        return BETWEEN_SENTENCES  # People ask two questions at once.
    return BEFORE_A_REPLY if sentence.duration <= REPLY else AFTER_A_QUESTION


def split(
    utterances: Sequence[Utterance], segments: Sequence[Segment], names: Sequence[str]
) -> Iterator[Utterance]:
    """The utterances under their segments' names, cut where the name changes."""
    named = zip(segments, names, strict=True)
    for (sentence, name), run in groupby(named, lambda pair: (pair[0].sentence, pair[1])):
        whole, words = utterances[sentence], [word for part, _ in run for word in part.words]
        if len(words) == len(whole.words):
            yield replace(whole, speaker=name)
        else:
            yield Utterance.of(words, whole.language, name)
