"""The SMO of `pairs_plain`, compiled. Its loops have no branches, so they vectorise."""

from typing import Any

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, Reals
from kernelflow_ml.compiling import compiled, helper
from kernelflow_ml.smo.problem import State

_POSITION = 2**11 - 1  # The bits that hold a position, so a block has at most 2,048 rows.
_LOWEST = np.int32(-(2**31))


def optimise_pairs(state: State, block: Reals, goal: float, step_limit: int) -> int:
    """Move pairs of variables until the gap is below `goal`, and count the steps."""
    scratch = np.empty((4, len(state)), block.dtype)
    flat = float(np.finfo(block.dtype).eps)
    values = state.residual, state.beta, state.lower, state.upper, state.edges
    return _optimise(block, *values, goal, flat, step_limit, scratch)


@helper
def _ranked(score: Any, position: Any) -> Any:
    """An integer that sorts as the score does and ends in the position: max() is then argmax()."""
    bits = np.float32(score).view(np.int32)
    ordered = np.int32(bits ^ (bits >> 31 & 0x7FFFFFFF))
    return np.int32(ordered & ~_POSITION | np.int32(position))


@compiled
def _optimise(
    block: Reals,
    start: Floats,
    beta: Floats,
    lower: Floats,
    upper: Floats,
    edges: Indices,
    goal: float,
    flat: float,
    step_limit: int,
    scratch: Reals,
) -> int:
    real = block.dtype.type
    zero, barred = real(0), real(np.inf)
    residual, diagonal, no_rise, no_fall = scratch[0], scratch[1], scratch[2], scratch[3]
    groups = len(edges) - 1
    for group in range(groups):
        for k in range(edges[group], edges[group + 1]):
            # Only differences count, and near zero float32 still resolves a small gap.
            residual[k], diagonal[k] = start[k] - start[edges[group]], block[k, k]
            no_rise[k] = zero if beta[k] < upper[k] else barred
            no_fall[k] = zero if beta[k] > lower[k] else barred
    steps = group = settled = 0
    while steps < step_limit and settled < groups:
        group = group + 1 if group + 1 < groups else 0
        first, last = np.uintp(edges[group]), np.uintp(edges[group + 1])
        highest = best = steepest = _LOWEST
        for k in range(first, last):
            highest = max(highest, _ranked(residual[k] - no_rise[k], k))
        i = highest & _POSITION
        top, own = residual[i] - no_rise[i], diagonal[i]
        least = real(flat * abs(own) + 1e-30)
        for k in range(first, last):
            slope = max(top - residual[k] - no_fall[k], zero)
            curvature = max(own + diagonal[k] - real(2) * block[i, k], least)
            best = max(best, _ranked(slope * slope / curvature, k))
            steepest = max(steepest, _ranked(slope, k))
        j = steepest & _POSITION
        if first == last or top - residual[j] - no_fall[j] <= goal:
            settled += 1
            continue
        if best > _POSITION:  # Otherwise every gain was too small for a float32.
            j = best & _POSITION
        curvature = max(own + diagonal[j] - real(2) * block[i, j], least)
        rise, fall = upper[i] - beta[i], beta[j] - lower[j]
        move = min(np.float64(top - residual[j]) / curvature, min(rise, fall))
        beta[i] = upper[i] if move == rise else beta[i] + move
        beta[j] = lower[j] if move == fall else beta[j] - move
        no_rise[i], no_fall[i] = zero if beta[i] < upper[i] else barred, zero
        no_rise[j], no_fall[j] = zero, zero if beta[j] > lower[j] else barred
        for k in range(len(beta)):
            residual[k] -= real(move) * (block[i, k] - block[j, k])
        steps, settled = steps + 1, 0
    return steps
