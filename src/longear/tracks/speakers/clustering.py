"""Agglomerative clustering of segments into speakers, in linear time and fixed memory.

Two clusters are one person while their distance is under 1, after three allowances. The constants
were chosen on real conversations, and serve every encoder.
"""

import math

import numpy as np

from longear.models.arrays import Array
from longear.tracks.speakers import MOST_SPEAKERS
from longear.tracks.speakers.clusters import Clusters

# A short stretch is far from everything by chance. The limit grows by this many seconds over
# each cluster's own.
UNSURE = 1.0
# The longer someone talks, the odder their oddest stretch. The limit grows as this power of the
# ratio of the two clusters' seconds, each counted up to `LONG`.
WANDERING, LONG = 0.17, 120.0
# People seldom finish each other's sentences. The limit grows by this much times the share of a
# cluster's links, from one segment of a sentence to the next, that lead to the other cluster.
LINKED = 4.0
# Two people under one name mislead more than one under two. So the last merge has a lower limit.
LAST = 0.85
# A word or two says as much about the word as about the voice, and a thousand "okay"s would pass
# for a person. Segments of fewer seconds than this only join speakers found without them.
SHORTEST = 0.7
LEAST_SPEECH = 1.5  # seconds; a smaller cluster is a laugh, or two people at once


def cluster(rows: Clusters, links: Array, count: int | None) -> Array:
    """Each row's speaker, numbered from 0. `links` holds pairs of rows that share a sentence."""
    longest = np.sort(rows.seconds)[-(count or 1) :]
    telling = rows.seconds >= min(SHORTEST, longest[0])
    found = _agglomerate(rows[telling], _among(links, telling), count)
    centres = rows[telling].pooled(found)
    if not count:
        large = centres.seconds >= min(LEAST_SPEECH, centres.seconds.max())
        telling[telling] = large[found]
        centres, found = centres[large], (np.cumsum(large) - 1)[found[large[found]]]
    speakers: Array = rows.distances(centres).argmin(1)
    speakers[telling] = found
    return speakers


def _among(links: Array, kept: Array) -> Array:
    """The links between kept rows, numbered as those rows are once the rest are gone."""
    renumbered: Array = (np.cumsum(kept) - 1)[links[kept[links].all(1)]]
    return renumbered


def _agglomerate(rows: Clusters, links: Array, count: int | None) -> Array:
    speakers = np.arange(len(rows))
    while len(rows) > 2 * MOST_SPEAKERS:
        halved = _halve(rows, links)
        speakers, rows, links = halved[speakers], rows.pooled(halved), halved[links]
    last: Array = _merge(rows, links, count, math.inf) if count else _merge(rows, links, 1, 1)
    numbered: Array = last[speakers]
    return numbered


def _halve(rows: Clusters, links: Array) -> Array:
    """Merge neighbours in time, a batch at a time, so that no distance table grows large."""
    batches = np.arange(len(rows)) // (2 * MOST_SPEAKERS)
    merged, taken = [], 0
    for inside in (batches == batch for batch in range(batches[-1] + 1)):
        groups = _merge(rows[inside], _among(links, inside), MOST_SPEAKERS, math.inf)
        merged.append(groups + taken)
        taken += groups.max() + 1
    return np.concatenate(merged)


def _merge(rows: Clusters, links: Array, fewest: int, limit: float) -> Array:
    """Join the cheapest pair until `fewest` groups are left, or every pair costs over `limit`."""
    groups = np.arange(len(rows))
    sums = rows.pooled(groups)
    shared = np.zeros((len(rows), len(rows)), np.float32)
    np.add.at(shared, tuple(np.concatenate([links, links[:, ::-1]]).T), 1)
    linked = shared.sum(1)

    def costs_of(these: slice) -> Array:
        ours, theirs = sums.seconds[these, None], sums.seconds
        unsure = 1 + UNSURE * (1 / ours + 1 / theirs)
        wandering = np.exp(WANDERING * np.abs(np.log(ours.clip(max=LONG) / theirs.clip(max=LONG))))
        # One link in a cluster that has no others may be a mistake of punctuation.
        share = shared[these] / (np.minimum(linked[these, None], linked) + 2)
        costs: Array = sums[these].distances(sums) / (unsure * wandering * (1 + LINKED * share))
        return costs

    costs = costs_of(slice(None))
    np.fill_diagonal(costs, np.inf)
    for left in range(len(rows), fewest, -1):
        kept, gone = divmod(int(costs.argmin()), len(rows))
        if costs[kept, gone] > limit * (LAST if left == 2 else 1):
            break
        groups[groups == gone] = kept
        for values in (sums.voice, sums.channels, sums.seconds, linked, shared, shared.T):
            values[kept] += values[gone]
        costs[gone] = costs[:, gone] = np.inf
        fresh = np.where(np.isinf(costs[kept]), np.inf, costs_of(slice(kept, kept + 1))[0])
        costs[kept] = costs[:, kept] = fresh
    return np.unique(groups, return_inverse=True)[1]
