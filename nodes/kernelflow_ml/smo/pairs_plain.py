"""SMO on one block, in NumPy: the form to read first, and the one that small fits use."""

import numpy as np

from kernelflow_ml.arrays import Reals
from kernelflow_ml.smo.problem import SolverState


def optimise_pairs(state: SolverState, block: Reals, goal: float, step_limit: int) -> int:
    """Move pairs of variables until the gap is below `goal`, and count the steps.

    One of a pair is the variable that most wants to rise. The other is the one whose fall then
    gains most (second-order selection: Fan, Chen and Lin, 2005). Only `state.beta` is changed.
    """
    beta, lower, upper, residual = state.beta, state.lower, state.upper, state.residual.copy()
    sums = np.add.outer(block.diagonal(), block.diagonal())
    # Flat or negative curvature becomes tiny, so that the step runs to a bound.
    curvatures = np.maximum(sums - 2 * block, 1e-15 * np.abs(sums) + 1e-100)
    no_rise, no_fall = np.where(beta < upper, 0, np.inf), np.where(beta > lower, 0, np.inf)
    groups = state.groups()
    steps = turn = settled = 0
    while steps < step_limit and settled < len(groups):
        group, turn = groups[turn % len(groups)], turn + 1
        i = group.start + int((residual - no_rise)[group].argmax())
        slopes = np.maximum(residual[i] - no_rise[i] - residual - no_fall, 0)
        if not slopes[group].max() > goal:
            settled += 1
            continue
        moves = slopes / curvatures[i]
        j = group.start + int((slopes * moves)[group].argmax())
        rise, fall = upper[i] - beta[i], beta[j] - lower[j]
        move = min(moves[j], rise, fall)
        beta[i] = upper[i] if move == rise else beta[i] + move
        beta[j] = lower[j] if move == fall else beta[j] - move
        no_rise[i], no_fall[i] = 0 if beta[i] < upper[i] else np.inf, 0
        no_rise[j], no_fall[j] = 0, 0 if beta[j] > lower[j] else np.inf
        residual -= move * (block[i] - block[j])
        steps, settled = steps + 1, 0
    return steps
