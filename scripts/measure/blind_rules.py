"""Rules that answer AudioSpan chains without listening. On a sound set, each stays at chance."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from longear.bench.metrics import chain_score
from longear.reasoning.replies import unlabelled
from longear.span import parse_time
from longear.text.lexical import content, terms

Chain = Sequence[dict]
"""Its three rows, in order."""
Embed = Callable[[Sequence[str]], np.ndarray]

STEP_CHANCE = 1 / 4
CHAIN_CHANCE = (1 / 4 + 1 / 16 + 1 / 64) / 3
LETTERS = "ABCD"


def features(chain: Chain, embed: Embed | None = None) -> dict[str, np.ndarray]:
    """By name, a number for each step and option."""
    options = [[unlabelled(option) for option in row["options"]] for row in chain]
    bags = [[set(terms(option)) for option in step] for step in options]
    asked = [set(terms(row["question"])) for row in chain]
    times = np.array([[_time(option) for option in step] for step in options])
    counts = np.array([[_count(option) for option in step] for step in options])
    found = {
        f"letter {letter}": np.tile(np.arange(4) == n, (3, 1)) for n, letter in enumerate(LETTERS)
    }
    found |= {
        "length": [[len(option) for option in step] for step in options],
        "content words": [[len(content(option)) for option in step] for step in options],
        "ends a sentence": [[option[-1] in ".?!。？！" for option in step] for step in options],
        "count": counts,
        "time": times,
        "count times time": counts * times,
        "central count": -abs(counts - counts.mean(1, keepdims=True)),
        "central time": -abs(times - times.mean(1, keepdims=True)),
        "shared count": (counts[:, :, None] == counts[:, None]).sum(2),
        "shared time": (times[:, :, None] == times[:, None]).sum(2),
        "overlap with the question": [
            [_overlap(bag, question) for bag in step]
            for step, question in zip(bags, asked, strict=True)
        ],
    }
    for name, likeness in _likenesses(options, bags, embed).items():
        found[f"{name} with its rivals"] = [likeness[s, :, s].sum(1) for s in range(3)]
        found[f"{name} with other steps"] = [
            np.delete(likeness[s], s, axis=1).max((1, 2)) for s in range(3)
        ]
    return {name: np.array(values, float) for name, values in found.items()}


def verdicts(chains: Sequence[Chain], embed: Embed | None = None) -> dict[str, np.ndarray]:
    """By rule, whether it is right at each step of each chain. Ties are broken at random."""
    right = np.array([[LETTERS.index(row["correct_option"]) for row in chain] for chain in chains])
    each = [features(chain, embed) for chain in chains]
    table = {name: np.array([found[name] for found in each]) for name in each[0]}
    scores = {f"most: {name}": values for name, values in table.items()}
    scores |= {f"least: {name}": -v for name, v in table.items() if not name.startswith("letter")}
    scores["trained on all of these"] = _trained(np.stack(list(table.values()), -1), right)
    scores |= _followed(chains, right, embed)
    rng = np.random.default_rng(0)
    return {
        name: (values + rng.random(values.shape) * 1e-9).argmax(-1) == right
        for name, values in scores.items()
    }


def mean_chain_score(right: np.ndarray) -> float:
    return float(np.mean([chain_score(steps) for steps in right.tolist()]))


def _followed(chains, right, embed) -> dict[str, np.ndarray]:
    """Rules that are told each step's answer, and pick the next option by its likeness to that."""
    scores: dict[str, list] = {}
    for chain, told in zip(chains, right, strict=True):
        options = [[unlabelled(option) for option in row["options"]] for row in chain]
        bags = [[set(terms(option)) for option in step] for step in options]
        for name, likeness in _likenesses(options, bags, embed).items():
            links = [np.zeros(4), likeness[0, told[0], 1], likeness[1, told[1], 2]]
            scores.setdefault(name, []).append(links)
    return {
        f"{end}: {name} with the last step's answer": sign * np.array(links)
        for name, links in scores.items()
        for end, sign in (("most", 1), ("least", -1))
    }


def _likenesses(options, bags, embed: Embed | None) -> dict[str, np.ndarray]:
    """Of every option to every other: (step, option, step, option)."""
    flat = [bag for step in bags for bag in step]
    found = {"overlap": np.array([[_overlap(a, b) for b in flat] for a in flat])}
    if embed:
        vectors = embed([option for step in options for option in step])
        found["meaning"] = vectors @ vectors.T
    return {name: values.reshape(3, 4, 3, 4) for name, values in found.items()}


def _trained(table: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A softmax over options for each step, fitted on one half and applied to the other."""
    highest, lowest = table.max(2, keepdims=True), table.min(2, keepdims=True)
    centred = table - table.mean(2, keepdims=True)
    scaled = centred / (centred.std((0, 2), keepdims=True) + 1e-9)
    inputs = np.concatenate([scaled, table == highest, table == lowest], -1)
    scores, first = np.zeros(table.shape[:3]), np.arange(len(table)) < len(table) // 2
    for seen in (first, ~first):
        weights = np.zeros((3, inputs.shape[-1]))
        for _ in range(200):
            odds = np.exp(np.einsum("csof,sf->cso", inputs[seen], weights))
            error = np.eye(4)[right[seen]] - odds / odds.sum(-1, keepdims=True)
            weights += 0.2 * np.einsum("cso,csof->sf", error, inputs[seen]) / seen.sum()
        scores[~seen] = np.einsum("csof,sf->cso", inputs[~seen], weights)
    return scores


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one | other), 1)


def _time(option: str) -> float:
    clock = re.search(r"\d+(?::\d\d)+", option)
    return parse_time(clock[0]) if clock else 0.0


def _count(option: str) -> int:
    number = re.search(r"(?<![\d:])\d+(?![\d:])", option)
    return int(number[0]) if number else 0
