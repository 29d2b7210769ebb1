"""Combine two-class machines into a score or a probability for each class.

Every array here has a row for each machine or class, and a column for each row of data.
One-vs-one machines come in the order (0, 1), (0, 2), …, (1, 2), ….
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelflow_ml.arrays import Floats


def tally(for_first: NDArray[Any], for_second: NDArray[Any], class_count: int) -> Floats:
    """Add up what each one-vs-one machine gives to its first class and to its second."""
    totals = np.zeros((class_count, for_first.shape[1]))
    end = 0
    for code in range(class_count - 1):
        start, end = end, end + class_count - 1 - code
        totals[code] += for_first[start:end].sum(axis=0)
        totals[code + 1 :] += for_second[start:end]
    return totals


def votes(decisions: Floats, class_count: int) -> Floats:
    """One-vs-one votes, plus less than a third of a vote from the decision values."""
    sums = tally(decisions, -decisions, class_count)
    tie_breaks: Floats = sums / (3 * (np.abs(sums) + 1))
    return tally(decisions >= 0, decisions < 0, class_count) + tie_breaks


def normalised_logistic(scores: Floats) -> Floats:
    """1 / (1 + exp(−score)), divided by its sum over the classes."""
    logs = -np.logaddexp(0, -scores)
    chances = np.exp(logs - logs.max(axis=0))
    normalised: Floats = chances / chances.sum(axis=0)
    return normalised


def couple(log_odds: Floats, class_count: int) -> Floats:
    """The class probabilities that best agree with the odds within each pair.

    With r[i, j] = P(i | i or j), they minimise Σ (r[j, i] p[i] − r[i, j] p[j])² with Σ p = 1:
    the second method of Wu, Lin and Weng (2004).
    """
    wins = np.exp(-np.logaddexp(0, -log_odds)).clip(1e-7, 1 - 1e-7)
    first, second = np.triu_indices(class_count, 1)
    codes = np.arange(class_count)
    # Adding 1 to every entry puts the constraint into the equations, up to a factor.
    system = np.ones((wins.shape[1], class_count, class_count))
    system[:, first, second] = system[:, second, first] = 1 - (wins * (1 - wins)).T
    system[:, codes, codes] += tally((1 - wins) ** 2, wins**2, class_count).T
    chances = np.linalg.solve(system, np.ones(class_count)).T.clip(0)
    normalised: Floats = chances / chances.sum(axis=0)
    return normalised
