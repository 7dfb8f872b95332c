"""Which minutes of speech are worth reading: dense retrieval and BM25, fused by rank."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from longear.models.arrays import Array, Floats
from longear.search.document import Document
from longear.search.embedding import cosines
from longear.search.query import Query
from longear.search.relations import Bound, closeness
from longear.search.transcript import BATCH
from longear.span import Span, merge
from longear.text.lexical import content
from longear.tracks.records import Tracks

Scope = Mapping[int, Sequence[Bound]]
"""The documents to search, by position, each with the relations that a match has to keep."""

READ = 20  # batches that are read token by token at a time, which is 80 minutes
DEPTH = 2000  # windows that each retriever ranks
RANK_OFFSET = 10  # of reciprocal rank fusion: a window gets 1 / (RANK_OFFSET + rank) from each
SATURATION = 1.2  # BM25's k1. Windows are all of about one length, so it needs no b.
MARGIN = 20.0  # seconds around a window that its passage may reach into


@dataclass(frozen=True)
class Excerpt:
    """Consecutive batches of a recording, as a document of their own."""

    position: int
    """Of the recording, among the engine's documents."""
    offset: int
    """Sentences before it."""
    document: Document


def retrieve(documents: Sequence[Document], scope: Scope, query: Query) -> Iterator[list[Excerpt]]:
    """The likeliest `READ` batches, then the next likeliest, and so on."""
    if sum(documents[position].whole.end // BATCH + 1 for position in scope) <= READ:
        yield [Excerpt(p, 0, documents[p]) for p in scope if documents[p].tracks.speech]
        return
    batches = _batches(documents, scope, query)
    while chosen := list(islice(batches, READ)):
        spans = defaultdict(list)
        for position, batch in chosen:
            spans[position].append(Span(batch * BATCH, (batch + 1) * BATCH))
        excerpts = (_excerpt(documents, p, span) for p, own in spans.items() for span in merge(own))
        yield [excerpt for excerpt in excerpts if excerpt.document.tracks.speech]


def _batches(
    documents: Sequence[Document], scope: Scope, query: Query
) -> Iterator[tuple[int, int]]:
    """The position of a document and the number of a batch, in the order of their best windows."""
    windows = [documents[position].windows for position in scope]
    times = np.concatenate([own["times"] for own in windows])
    positions = np.repeat(list(scope), [len(own["times"]) for own in windows])
    allowed = np.concatenate(
        [closeness(b, *own["times"].T) > 0 for b, own in zip(scope.values(), windows, strict=True)]
    )
    rankings = [
        np.concatenate([cosines(own["vectors"], query.vector) for own in windows]),
        _bm25([documents[position] for position in scope], query),
    ]
    if query.is_english and any(own["english"].any() for own in windows):
        vector = query.english_vector
        rankings.append(np.concatenate([cosines(own["english"], vector) for own in windows]))
    fused = np.zeros(len(times))
    for scores in rankings:
        best = _best(scores * allowed)
        fused[best] += 1 / (RANK_OFFSET + np.arange(len(best)))
    seen = set()
    for row in _best(fused):
        reach = Span(*times[row]).pad(MARGIN)
        for batch in range(int(reach.start // BATCH), int(reach.end // BATCH) + 1):
            if (place := (int(positions[row]), batch)) not in seen:
                seen.add(place)
                yield place


def _best(scores: Array) -> Array:
    """The rows of the highest scores, in order, as far as they are above zero."""
    rows = (
        np.argpartition(-scores, DEPTH)[:DEPTH] if len(scores) > DEPTH else np.arange(len(scores))
    )
    rows = rows[scores[rows] > 0]
    return rows[np.argsort(-scores[rows], kind="stable")]


def _bm25(documents: Sequence[Document], query: Query) -> Floats:
    total = np.zeros(sum(len(document.windows["rows"]) for document in documents))
    for word in dict.fromkeys(content(query.subject)):
        limits = (
            np.searchsorted(d.concordance.sentences(word), d.windows["rows"]) for d in documents
        )
        counts = np.diff(np.concatenate(list(limits)))[:, 0]
        holding = np.count_nonzero(counts)
        rarity = np.log1p((len(counts) - holding + 0.5) / (holding + 0.5))
        total += rarity * counts / (counts + SATURATION)
    return total


def _excerpt(documents: Sequence[Document], position: int, span: Span) -> Excerpt:
    whole = documents[position]
    first, stop = np.searchsorted(whole.times[0], [span.start, span.end]).tolist()
    tracks = Tracks(whole.whole.end, whole.tracks.speech[first:stop])
    return Excerpt(position, first, Document(tracks, whole.notes))
