"""Logistic models, fitted on standardised features with a ridge penalty."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

Features = Mapping[str, np.ndarray]
Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]
"""From the log-odds of every row, the loss and its gradient."""


def fit_choice(groups: Sequence[tuple[Features, np.ndarray]], ridge: float) -> dict[str, float]:
    """A softmax over each group's candidates that maximises the log of the expected reward."""
    names = list(groups[0][0])
    tables = [np.column_stack([features[name] for name in names]) for features, _ in groups]
    rewards = np.concatenate([reward for _, reward in groups])
    sizes = [len(table) for table in tables]
    starts = np.cumsum([0, *sizes[:-1]])

    def each(reduce: np.ufunc, values: np.ndarray) -> np.ndarray:
        return np.repeat(reduce.reduceat(values, starts), sizes)

    def loss(odds: np.ndarray) -> tuple[float, np.ndarray]:
        chances = np.exp(odds - each(np.maximum, odds))
        chances /= each(np.add, chances)
        expected = each(np.add, chances * rewards) + 1e-12
        return -np.log(expected[starts]).sum(), chances * (1 - rewards / expected)

    centred = np.vstack([table - table.mean(0) for table in tables])
    return dict(zip(names, _solve(centred, loss, ridge).tolist(), strict=True))


def fit_binary(rows: Sequence[tuple[Features, bool]], ridge: float) -> dict[str, float]:
    """The feature `constant` takes the intercept."""
    names = [name for name in rows[0][0] if name != "constant"]
    table = np.array([[features[name] for name in names] for features, _ in rows], float)
    labels, means = np.array([label for _, label in rows]), table.mean(0)

    def loss(odds: np.ndarray) -> tuple[float, np.ndarray]:
        return (np.logaddexp(0, odds) - labels * odds).sum(), expit(odds) - labels

    *weights, intercept = _solve(np.c_[table - means, np.ones(len(rows))], loss, ridge).tolist()
    return dict(zip(names, weights, strict=True)) | {"constant": intercept - means @ weights}


def _solve(table: np.ndarray, loss: Loss, ridge: float) -> np.ndarray:
    spread = table.std(0)
    penalty, scale = ridge * (spread > 0), np.where(spread > 0, spread, 1)
    standard = table / scale

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(standard @ weights)
        return value + penalty @ weights**2 / 2, gradient @ standard + penalty * weights

    return minimize(objective, np.zeros(len(scale)), jac=True, method="L-BFGS-B").x / scale
