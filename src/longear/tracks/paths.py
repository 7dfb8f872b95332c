"""Choose a state for each step, such as a speaker or a language, without flickering."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def best_path(evidence: NDArray[np.floating[Any]], costs: ArrayLike) -> NDArray[np.intp]:
    """Viterbi's search over (steps, states), for the most evidence less the costs of changes.

    `costs` is one number, or that of a change just before each step. It is the same between any two
    states, so the search is linear in their number. A negative cost rewards a change.
    """
    totals = np.zeros(evidence.shape[1])
    states = np.arange(evidence.shape[1])
    previous = np.zeros(evidence.shape, np.min_scalar_type(len(states)))
    for step, cost in enumerate(np.broadcast_to(costs, len(evidence)).tolist()):
        source: Any = totals.argmax()
        if cost < 0:  # The leader can earn it only by taking over from the runner-up.
            runner_up = np.where(states == source, -np.inf, totals).argmax()
            source = np.where(states == source, runner_up, source)
        changed = totals[source] - cost
        previous[step] = np.where(totals >= changed, states, source)
        totals = np.maximum(totals, changed) + evidence[step]
    path, state = np.zeros(len(evidence), np.intp), totals.argmax()
    for step in reversed(range(len(evidence))):
        path[step] = state
        state = previous[step, state]
    return path
