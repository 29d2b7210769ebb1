"""Combine two-class machines into a score or a probability for each class.

Every array here has a row for each machine or class, and a column for each row of data.
One-vs-one machines come in the order (0, 1), (0, 2), …, (1, 2), ….
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelflow_ml.arrays import Floats

_CLASSES_SOLVED_DIRECTLY = 200


def tally(for_first: NDArray[Any], for_second: NDArray[Any], class_count: int) -> NDArray[Any]:
    """Add up what each one-vs-one machine gives to its first class and to its second."""
    kind = for_first.dtype
    if kind == np.bool_:  # Narrow counts are several times faster.
        kind = np.min_scalar_type(-class_count)
        for_first, for_second = for_first.view(np.int8), for_second.view(np.int8)
    totals = np.zeros((class_count, for_first.shape[1]), kind)
    end = 0
    for code in range(class_count - 1):
        start, end = end, end + class_count - 1 - code
        totals[code] += for_first[start:end].sum(axis=0, dtype=kind)
        totals[code + 1 :] += for_second[start:end]
    return totals


def votes(decisions: Floats, class_count: int) -> Floats:
    """One-vs-one votes, plus less than a third of a vote from the decision values."""
    sums = tally(decisions, -decisions, class_count)
    tie_breaks = sums / (3 * (np.abs(sums) + 1))
    scores: Floats = tally(decisions >= 0, decisions < 0, class_count) + tie_breaks
    return scores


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
    wins = (1 / (1 + np.exp(-log_odds.clip(-40, 40)))).clip(1e-7, 1 - 1e-7)
    diagonals = tally((1 - wins) ** 2, wins**2, class_count)
    solve = _solve_directly if class_count <= _CLASSES_SOLVED_DIRECTLY else _solve_iteratively
    chances = solve(diagonals.T, (wins * (1 - wins)).T).T.clip(0)
    normalised: Floats = chances / chances.sum(axis=0)
    return normalised


def _solve_directly(diagonals: Floats, couplings: Floats) -> Floats:
    """For each row of data, (Q + 1) p = 1, where Q has this diagonal and −couplings off it.

    Adding 1 to every entry puts the constraint into the equations, up to a factor.
    """
    rows, class_count = diagonals.shape
    first, second = np.triu_indices(class_count, 1)
    codes = np.arange(class_count)
    system = np.ones((rows, class_count, class_count))
    system[:, first, second] = system[:, second, first] = 1 - couplings
    system[:, codes, codes] += diagonals
    return np.linalg.solve(system, np.ones(class_count)).astype(float, copy=False)


def _solve_iteratively(diagonals: Floats, couplings: Floats) -> Floats:
    """The same by conjugate gradients, whose time grows with the machines and no faster."""
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import cg

    class_count = diagonals.shape[1]
    above = ~np.tri(class_count, dtype=bool)
    system, chances = np.empty(above.shape), np.empty(diagonals.shape)
    for row, (diagonal, coupling) in enumerate(zip(diagonals, couplings, strict=True)):
        system[above] = system.T[above] = 1 - coupling
        np.fill_diagonal(system, 1 + diagonal)
        scaling = diags_array(1 / (1 + diagonal))
        chances[row], failure = cg(system, np.ones(class_count), rtol=1e-13, maxiter=100, M=scaling)
        if failure:
            chances[row] = np.linalg.solve(system, np.ones(class_count))
    return chances
